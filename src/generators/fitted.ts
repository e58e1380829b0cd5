import { z } from "zod";
import { InputError } from "../common/input-error.js";
import { loadModel, MODEL_NAMES, type ModelName } from "./models.js";

export const FORMAT = "lobscore-generator";
export const FORMAT_VERSION = 1;

/** A fitted model, as in the file that `lobscore fit` writes: plain JSON but for `parameters.weights`. It holds no row of the data. */
export interface FittedGenerator {
  format: typeof FORMAT;
  /** Of the format. Every release reads all earlier ones. */
  version: typeof FORMAT_VERSION;
  model: ModelName;
  /** The release that fitted it. */
  lobscore: string;
  seed: number;
  /** Where its network was trained. */
  device?: string;
  /** What it was fitted on. `tick` is in the data's price unit, and `clock` the seconds between resampled books. */
  data: { name: string; rows: number; sequences: number; levels: number; tick: number; clock?: number };
  /** What was left out of the fit. */
  notes: string[];
  /** The model's own, with prices in ticks and times in seconds. */
  parameters: unknown;
}

const opening = z.object({ format: z.literal(FORMAT), version: z.int().positive(), model: z.string() });

/** Checks what was read from `origin`, a file's name or another description of its source. */
export async function checkFitted(value: unknown, origin: string): Promise<FittedGenerator> {
  const { data: head } = opening.safeParse(value);
  if (!head) throw new InputError(`${origin} is not a fitted generator. Make one with "lobscore fit".`);
  const model = MODEL_NAMES.find((name) => name === head.model);
  if (head.version > FORMAT_VERSION || !model) {
    const what = model ? `format version ${head.version}` : `the model ${JSON.stringify(head.model)}`;
    throw new InputError(`${origin} has ${what}, which this release does not know. Update lobscore.`);
  }
  const count = z.int().positive();
  const { data, error } = z
    .object({
      lobscore: z.string(),
      seed: z.int(),
      device: z.string().optional(),
      data: z.object({
        name: z.string(),
        rows: count,
        sequences: count,
        levels: count,
        tick: z.number().positive(),
        clock: z.number().positive().optional(),
      }),
      notes: z.array(z.string()),
      parameters: (await loadModel(model)).schema,
    })
    .safeParse(value);
  if (!error) return { format: FORMAT, version: FORMAT_VERSION, model, ...data };
  const [{ path, message }] = error.issues;
  throw new InputError(`${origin} is damaged at ${path.join(".")}: ${message}. Fit it again.`);
}
