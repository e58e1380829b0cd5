import { z } from "zod";
import { choose } from "../../common/choose.js";
import { InputError } from "../../common/input-error.js";
import type { Config, LearningOptions } from "./options.js";

/** A whole number from 1 to `most`. The limit refuses a slip of the finger before it fills the memory. */
export const upTo = (most: number): z.ZodInt => z.int().min(1).max(most);

/** What every model's config has. */
export const SCHEDULE = {
  steps: upTo(1e9),
  /** Examples in a step. */
  batch: upTo(4096),
  /** The peak rate. */
  learningRate: z.number().positive().max(1),
};

export type Schedule = z.infer<z.ZodObject<typeof SCHEDULE>>;

/** The preset with the user's changes, checked. */
export function configure<Full extends Config>(
  schema: z.ZodType<Full>,
  preset: Full,
  { set = {}, steps }: LearningOptions,
): Full {
  const changes = Object.entries({ ...set, ...(steps !== undefined && { steps }) }).map(([name, value]) => [
    choose("setting", name.replace(/[_-]/g, ""), Object.keys(preset)),
    value,
  ]);
  const wanted: Config = { ...preset, ...Object.fromEntries(changes) };
  const { data, error } = schema.safeParse(wanted);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  const name = path.join(".");
  throw new InputError(`Cannot use ${name ? `${name}=${wanted[name]}` : "these settings"}. ${message}.`);
}
