import { existsSync } from "node:fs";
import { InputError } from "../common/input-error.js";
import type { Values } from "./tensor.js";
import type { TrainingState } from "./train.js";
import { readWeightFile, writeWeightFile } from "./weight-file.js";

/** All that decides a run's course, by names that a user would know, such as `{ data: hash, seed: 1 }`. */
export type RunIdentity = Record<string, string | number>;

const FORMAT = { kind: "checkpoint", version: 1 };

export function saveCheckpoint(file: string, identity: RunIdentity, state: TrainingState): Promise<void> {
  const { step, weights, meanGradient, meanSquare, best } = state;
  const groups = Object.entries({ weights, meanGradient, meanSquare, best: best?.weights ?? {} });
  const arrays = groups.flatMap(([group, values]) =>
    Object.entries(values).map(([name, array]) => [`${group}/${name}`, array]),
  );
  const about = { identity, step, bestStep: best?.step, bestLoss: best?.loss };
  return writeWeightFile(file, FORMAT, about, Object.fromEntries(arrays));
}

/** Undefined where there is no such file. A checkpoint of another run is an error that says what differs. */
export async function loadCheckpoint(file: string, identity: RunIdentity): Promise<TrainingState | undefined> {
  if (!existsSync(file)) return undefined;
  const { about, arrays } = await readWeightFile(file, FORMAT);
  const stored: RunIdentity = Object(about.identity);
  const changed = Object.keys({ ...stored, ...identity }).filter((key) => stored[key] !== identity[key]);
  if (changed.length > 0) {
    const differences = changed.map((key) => `${key} was ${stored[key]} and is now ${identity[key]}`).join("; ");
    throw new InputError(`${file} is from another run: ${differences}. Repeat that run, or remove the file.`);
  }

  const group = (name: string): Values =>
    Object.fromEntries(
      Object.entries(arrays).flatMap(([key, array]) =>
        key.startsWith(`${name}/`) ? [[key.slice(name.length + 1), array]] : [],
      ),
    );
  const [weights, meanGradient, meanSquare, best] = ["weights", "meanGradient", "meanSquare", "best"].map(group);
  const { step, bestStep, bestLoss } = about;
  const validated = typeof bestStep === "number" && typeof bestLoss === "number";
  const complete = [meanGradient, meanSquare, validated ? best : weights].every((values) =>
    Object.entries(weights).every(([name, { length }]) => values[name]?.length === length),
  );
  if (typeof step !== "number" || !complete) throw new InputError(`${file} is damaged. Remove it to start again.`);
  return {
    ...{ step, weights, meanGradient, meanSquare },
    ...(validated && { best: { step: bestStep, loss: bestLoss, weights: best } }),
  };
}
