import type { Command } from "commander";
import { type FitOptions, fit, type ModelName } from "../../api/fit.js";
import { counted, printable } from "../../report/words.js";
import { count, positiveNumber, wholeNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

export function register(program: Command): void {
  const command = program
    .command("fit")
    .description("fit a generator to real data")
    .argument("<model>", "zi (Zero Intelligence), cst (Cont-Stoikov-Talreja) or hawkes (Compound Hawkes)")
    .argument("<real...>", "real data of one instrument, with messages")
    .requiredOption("--out <file>", "write the generator here")
    .option("--force", "replace that file if it exists")
    .option("--tick <size>", "the price step, in the data's unit (default: inferred)", positiveNumber)
    .option("--max-rows <count>", "fit on at most so many rows (default: 500000 at ten levels)", count)
    .option("--seed <number>", "for fits that draw random numbers (default: 0)", wholeNumber);
  addReadOptions(command).action(async (name: ModelName, real: string[], options: FitOptions) => {
    const { model, data, notes } = await withProgress((onProgress) => fit(name, real, { ...options, onProgress }));
    for (const note of notes) console.error(printable(note));
    const rows = `${counted(data.rows, "row")} of ${data.name} (${counted(data.levels, "level")}, tick ${data.tick})`;
    console.log(printable(`Fitted ${model} on ${rows} and wrote ${options.out}`));
  });
}
