import type { Command } from "commander";
import {
  type ClassScores,
  LEARNING_RATES,
  TRAIN_DEFAULTS,
  type TrainOptions,
  type TrainResult,
  train,
} from "../../api/train.js";
import { printable, problemPhrase, whole } from "../../common/words.js";
import { deviceOption } from "../device-option.js";
import { count, positiveNumber, wholeNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";
import { resumable } from "../resumable.js";

const WHY_STOPPED: Record<TrainResult["stopped"], string> = {
  steps: "the last step",
  patience: "no longer improving",
  time: "out of time",
};

function summary(result: TrainResult): string[] {
  const { test, windows } = result;
  const row = (label: string, { accuracy, macroF1 }: ClassScores): string =>
    `  ${label.padEnd(16)}${[accuracy, macroF1].map((share) => `${(100 * share).toFixed(1)}%`.padStart(10)).join("")}`;
  return [
    `Trained ${result.name} (${result.protocol}) on ${whole(windows.training)} windows of:`,
    ...result.instruments.map(
      ({ name, rows, levels, tick }) => `  ${name}: ${whole(rows)} rows, depth ${levels}, tick ${tick}`,
    ),
    `Stopped at step ${whole(result.steps)} (${WHY_STOPPED[result.stopped]}), and kept step ${whole(result.bestStep)}, ` +
      `with a validation loss of ${result.validationLoss.toFixed(3)}.`,
    "",
    `Mid-price trend on ${whole(test.windows)} windows of the last 20%, which training never saw:`,
    `${"accuracy".padStart(28)}${"macro-F1".padStart(10)}`,
    row("network", test),
    row("majority class", test.majority),
    "",
    `Wrote ${result.file}. Give it to compare as --embedding.`,
  ];
}

function notes(result: TrainResult): string[] {
  const { problems, resumedFrom, kept, test, runtime } = result;
  return [
    ...result.notes,
    ...problems.map((problem) => `${problemPhrase(problem)}, first in ${problem.file}.`),
    resumedFrom !== null && `Resumed from step ${resumedFrom}.`,
    kept.length > 0 && `Networks along the way: ${kept.length}, from ${kept[0]} on.`,
    test.accuracy <= test.majority.accuracy &&
      "The network is no better than the majority class. Give it more data or steps.",
    runtime === "wasm" &&
      "This ran on the portable runtime. With the package onnxruntime-node it is several times faster.",
  ].filter((note) => note !== false);
}

function run(real: string[], options: TrainOptions): Promise<void> {
  return resumable(options.out, async (signal) => {
    const result = await withProgress((onProgress) => train(real, { ...options, signal, onProgress }));
    for (const note of notes(result)) console.error(printable(note));
    console.log(summary(result).map(printable).join("\n"));
  });
}

export function register(program: Command): void {
  const { protocol, steps, patience, batch, seed } = TRAIN_DEFAULTS;
  const rates = `${LEARNING_RATES.robust} for robust, ${LEARNING_RATES.published} for published`;
  const command = program
    .command("train")
    .description("train an embedding network on your own real data, for compare --embedding")
    .argument("<real...>", "files, folders or globs of real data")
    .requiredOption("--out <file>", "the network's file, such as mine.safetensors")
    .option("--name <name>", "what results call the network (default: the file's name)")
    .option("--protocol <name>", "what the network sees and learns: robust or published", protocol)
    .option("--tick <price>", "the tick, in the data's price unit (default: inferred)", positiveNumber)
    .option("--steps <n>", "the most steps to take", count, steps)
    .option("--minutes <n>", "stop after this long, with the best network so far", positiveNumber)
    .option("--patience <n>", "stop after so many validations without a better loss", count, patience)
    .option("--batch <windows>", "windows in a step; each 8 can use a thread", count, batch)
    .option("--learning-rate <rate>", `Adam's step size (default: ${rates})`, positiveNumber)
    .option("--seed <n>", "the same seed gives the same network", wholeNumber, seed)
    .addOption(deviceOption())
    .option("--threads <n>", "threads to use (default: all cores)", count)
    .option("--keep-every <steps>", "also write the network as it stands every so many steps", count)
    .option("--force", "replace existing files");
  addReadOptions(command).action(run);
}
