import type { Command } from "commander";
import { readResult } from "../../api/report.js";
import { addOutputOptions, checkOutputs, type OutputOptions, writeOutputs } from "../outputs.js";

export function register(program: Command): void {
  const command = program
    .command("report")
    .description("draw the summary, the report or the leaderboard again from a stored result")
    .argument("<result>", "the file that --json wrote (- for standard input)");
  addOutputOptions(command).action(async (path: string, options: OutputOptions) => {
    checkOutputs(options);
    await writeOutputs(await readResult(path), options);
  });
}
