import type { Command } from "commander";
import { type ConvertOptions, convert } from "../../api/convert.js";
import { counted, printable, problemPhrase } from "../../common/words.js";
import { count, positiveNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

export function register(program: Command): void {
  const command = program
    .command("convert")
    .summary("write data of any format as LOBSTER files")
    .description("Write each sequence of the data as LOBSTER files, and print their paths.")
    .argument("<path>", "a file, a folder or a glob")
    .option("--to <format>", "the format to write", "lobster")
    .option("--out <folder>", "the folder to write to", "lobster")
    .option("--price-scale <factor>", "multiply prices by this (default: 10000 for decimal prices)", positiveNumber)
    .option("--force", "replace files of the same names")
    .option("--threads <n>", "threads that parse a large file (default: all cores)", count);
  addReadOptions(command).action(run);
}

async function run(path: string, flags: ConvertOptions): Promise<void> {
  const { files, rows, problems, ignored, notes } = await withProgress((onProgress) =>
    convert(path, { ...flags, onProgress }),
  );
  console.log(files.map(printable).join("\n"));
  const remarks = [
    ...notes,
    ...problems.map((problem) => `${problemPhrase(problem)}, first at ${problem.file}:${problem.line}.`),
    ...ignored.map((file) => `Ignored ${file}.`),
    `Wrote ${counted(rows, "row")}.`,
  ];
  console.error(remarks.map(printable).join("\n"));
}
