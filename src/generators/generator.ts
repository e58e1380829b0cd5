import type { ZodType } from "zod";
import type { OnProgress } from "../common/progress.js";
import type { Sequence } from "../market/sequence.js";
import type { Random } from "../stats/random.js";
import type { Config, LearningOptions, SampleOptions } from "./learned/options.js";

/** A model of order-book data. All prices that it sees and makes are in ticks. */
export interface Generator<Parameters> {
  /** What it learns from and makes: messages with their books, or books alone. */
  makes: "messages" | "books";
  /** Checks the parameters, which are plain JSON but for a network's `weights`, when a file is read. */
  schema: ZodType<Parameters>;
  /** Only a model that trains a network has it: the sizes and schedule that the options ask for, checked. */
  configOf?(options: LearningOptions): Config;
  /** The options of `generate` that it takes. */
  sampleOptions?: readonly (keyof SampleOptions)[];
  /** `data` is in order of time and has what `makes` names. Too little of it is an InputError. */
  fit(data: readonly Sequence[], settings: FitSettings): Promise<Parameters>;
  /** Prepares once what every batch needs, such as a network's runtime. */
  open(parameters: Parameters, options?: SampleOptions): Promise<Sampler>;
}

export interface FitSettings extends LearningOptions {
  seed: number;
  /** Where training keeps its state, and resumes from if the file exists. */
  checkpoint?: string;
  /** Stops training, which writes its checkpoint and rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: OnProgress;
  /** Told, in a sentence, of what the fit leaves out or changes. */
  onNote?: (note: string) => void;
}

export interface Sampler {
  /** It reads what really followed each prompt, so it is no competitor of those that do not. */
  oracle?: boolean;
  /**
   * Continues a batch of prompts by exactly `rows` rows each. Every yield holds the next piece of each rollout, in the
   * batch's order, and gives up its memory to the caller. A rollout depends on its own prompt and `random` alone.
   */
  sample(batch: readonly Rollout[], rows: number, repairs: Repairs): AsyncIterable<Sequence[]>;
  close?(): Promise<void>;
}

export interface Rollout {
  /** Its last book has both sides and is not crossed. The rollout has as many levels. */
  prompt: Sequence;
  /** What really followed. Only an oracle is given it. */
  future?: Sequence;
  random: Random;
}

/** How often a model's events could not happen as drawn. A sampler adds to the counts. */
export interface Repairs {
  /** Events drawn. A market order is one event, however many rows it writes. */
  events: number;
  /** Events that were impossible at first, such as a limit order across the spread, and were drawn again. */
  redrawn: number;
  /** Events changed to the nearest possible one, such as a partial cancel cut to the size of its order. */
  repaired: number;
  /** Levels added out of view, standing in for the deep book that the prompt does not show. */
  deepLevels: number;
}

export function noRepairs(): Repairs {
  return { events: 0, redrawn: 0, repaired: 0, deepLevels: 0 };
}
