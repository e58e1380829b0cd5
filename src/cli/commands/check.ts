import type { Command } from "commander";
import { type CheckOptions, check, renderCheck } from "../../api/check.js";
import { complain } from "../complain.js";
import { EXIT_FAILED_CHECK, EXIT_UNUSABLE } from "../exit-codes.js";
import { count, positiveNumber } from "../option-values.js";
import { checkOutputs, write } from "../outputs.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

interface Flags extends CheckOptions {
  json?: string;
  strict?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("check")
    .summary("say what data holds and what is wrong with it")
    .description("Say what data holds (format, instruments, rows, levels, tick, time span) and what is wrong with it.")
    .argument("<path...>", "a file, a folder or a glob")
    .option("--json <file>", "write the findings as JSON (- for standard output)")
    .option("--strict", "exit with 1 if the data has a fault, such as a crossed book")
    .option("--tick <size>", "the tick, in the data's price unit (default: inferred)", positiveNumber)
    .option("--threads <n>", "threads that parse a large file (default: all cores)", count);
  addReadOptions(command).action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const { stdout } = process;
  checkOutputs({ json: flags.json });
  const result = await withProgress((onProgress) => check(paths, { ...flags, onProgress }));
  const json = `${JSON.stringify(result, null, 2)}\n`;
  if (flags.json !== undefined && flags.json !== "-") await write(flags.json, json);
  const errors = result.data.flatMap((data) => data.errors);
  if (flags.json === "-") stdout.write(json);
  else stdout.write(renderCheck(result, { colour: stdout.isTTY && stdout.hasColors(), width: stdout.columns || 120 }));
  const faulty = flags.strict && result.data.some(({ problems }) => problems.some(({ fault }) => fault));
  if (errors.length > 0) {
    complain(`lobscore: ${errors[0]}`);
    process.exitCode = EXIT_UNUSABLE;
  } else if (faulty) process.exitCode = EXIT_FAILED_CHECK;
}
