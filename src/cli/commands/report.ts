import type { Command } from "commander";
import { type ReportOptions, readResult } from "../../api/report.js";
import { InputError } from "../../common/input-error.js";
import { list } from "../option-values.js";
import { addOutputOptions, checkOutputs, type OutputOptions, writeOutputs } from "../outputs.js";

export function register(program: Command): void {
  const command = program
    .command("report")
    .description("draw the summary, the report or the leaderboard again from a stored result")
    .argument("<result>", "the file that --json wrote (- for standard input)")
    .option("--models <names>", "the models that the figures of --html draw (default: the best six)", list);
  addOutputOptions(command).action(async (path: string, options: OutputOptions & ReportOptions) => {
    if (options.models && !options.html)
      throw new InputError("--models chooses the figures of --html. Add --html FILE.");
    checkOutputs(options);
    await writeOutputs(await readResult(path), options, { models: options.models });
  });
}
