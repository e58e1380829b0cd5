import type { Command } from "commander";
import { type GenerateOptions, generate } from "../../api/generate.js";
import { describeRepairs } from "../../api/generators/repairs.js";
import { counted, printable } from "../../common/words.js";
import { deviceOption } from "../device-option.js";
import { count, positiveNumber, wholeNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

export function register(program: Command): void {
  const command = program
    .command("generate")
    .description("continue real prompts with a fitted generator")
    .argument("<file>", "a generator from lobscore fit")
    .requiredOption("--prompt <real>", "real data to cut prompts from, or a LOB-Bench folder with data_cond")
    .requiredOption("--out <folder>", "write data_cond, data_real and data_gen here")
    .option("--rows <count>", "rows in a rollout (default: 500; with --long, as many as the data has)", count)
    .option("--prompt-rows <count>", "rows in a prompt (default: 500)", count)
    .option("--prompts <count>", "continue at most so many prompts (default: 1000, or one per sequence)", count)
    .option("--rollouts <count>", "rollouts of each prompt (default: 1)", count)
    .option("--long", "write one long run from the first prompt, as one LOBSTER pair")
    .option("--regime <regime>", "difflob: history (default), null, future, or such as trend=high,liquidity=low")
    .addOption(deviceOption())
    .option("--guidance <weight>", "difflob: how strongly to follow the regime (default: 1.5)", positiveNumber)
    .option("--force", "replace earlier output in the folder")
    .option("--tick <size>", "the price step, in the prompts' unit (default: inferred)", positiveNumber)
    .option("--seed <number>", "the same seed gives the same rows (default: 0)", wholeNumber);
  addReadOptions(command).action(async (file: string, options: GenerateOptions) => {
    const result = await withProgress((onProgress) => generate(file, { ...options, onProgress }));
    const { model, prompts, sequences, rows, repairs, notes } = result;
    for (const note of notes) console.error(printable(note));
    const made = `${counted(sequences, "rollout")} of ${counted(rows, "row")} from ${counted(prompts, "prompt")}`;
    console.log(printable(`Wrote ${made} to ${options.out}`));
    console.log(`${model}: ${describeRepairs(repairs)}`);
    if (result.oracle)
      console.log("They saw what really followed. Give compare --oracle with their name, to list them unranked.");
  });
}
