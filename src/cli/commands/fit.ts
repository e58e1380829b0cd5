import { type Command, InvalidArgumentError } from "commander";
import type { Training } from "../../api/fit.js";
import { type Config, type FitOptions, fit, loadModel, MODEL_NAMES, type ModelName, PRESETS } from "../../api/fit.js";
import { choose } from "../../common/choose.js";
import { counted, figure, printable, whole } from "../../common/words.js";
import { deviceOption } from "../device-option.js";
import { count, list, positiveNumber, wholeNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";
import { resumable } from "../resumable.js";

type Flags = FitOptions & { out: string };

/** NAME=VALUE,...; a value is a number where it reads as one. */
function changes(text: string, earlier: Config = {}): Config {
  const pairs = list(text).map((pair) => {
    const [, name, value] = /^([^=]+?)\s*=\s*(.+)$/.exec(pair) ?? [];
    if (!name) throw new InvalidArgumentError("Expected NAME=VALUE, as in width=64,batch=32.");
    return [name, Number.isNaN(Number(value)) ? value.toLowerCase() : Number(value)];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

function describeTraining({ trainingRows, heldOutRows, stages }: Training): string[] {
  return [
    `Trained on the first ${whole(trainingRows)} rows, and held out the last ${whole(heldOutRows)}.`,
    ...stages.map(
      ({ name, steps, bestStep, heldOutLoss, stopped }) =>
        `${name}: ${counted(steps, "step")}${stopped === "time" ? " (out of time)" : ""}; ` +
        `kept step ${whole(bestStep)}, with a held-out loss of ${figure(heldOutLoss)}.`,
    ),
  ];
}

async function report(name: ModelName, real: string[], options: Flags): Promise<void> {
  const fitted = await withProgress((onProgress) => fit(name, real, { ...options, onProgress }));
  const { model, data, notes } = fitted;
  const { training } = fitted.parameters as { training?: Training };
  for (const note of notes) console.error(printable(note));
  if (training) console.log(describeTraining(training).join("\n"));
  const rows = `${counted(data.rows, "row")} of ${data.name} (${counted(data.levels, "level")}, tick ${data.tick})`;
  console.log(printable(`Fitted ${model} on ${rows} and wrote ${options.out}`));
}

async function run(name: string, real: string[], options: Flags): Promise<void> {
  const model = choose("model", name, MODEL_NAMES);
  // A classical fit has no state to keep, so an interrupt simply ends it.
  if (!(await loadModel(model)).configOf) return report(model, real, options);
  return resumable(options.out, (signal) => report(model, real, { ...options, signal }));
}

export function register(program: Command): void {
  const command = program
    .command("fit")
    .description("fit a generator to real data")
    .argument("<model>", `one of ${MODEL_NAMES.join(", ")}`)
    .argument("<real...>", "real data of one instrument")
    .requiredOption("--out <file>", "write the generator here")
    .option("--force", "replace that file if it exists")
    .option("--tick <size>", "the price step, in the data's unit (default: inferred)", positiveNumber)
    .option("--max-rows <count>", "fit on at most so many rows (default: 500000 at ten levels)", count)
    .option("--seed <number>", "for fits that draw random numbers (default: 0)", wholeNumber)
    .optionsGroup("Models that train a network:")
    .option("--preset <name>", `the network's size: ${PRESETS.join(" or ")} (default: small)`)
    .option("--set <name=value,...>", "change the preset, such as width=64,batch=32", changes)
    .option("--steps <count>", "steps to train for (default: the preset's)", count)
    .option("--minutes <number>", "finish within this long, with the best weights so far", positiveNumber)
    .addOption(deviceOption())
    .option("--threads <count>", "threads to use (default: all cores)", count);
  addReadOptions(command).action(run);
}
