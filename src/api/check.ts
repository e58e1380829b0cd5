import { availableParallelism } from "node:os";
import { checkOptions, POSITIVE } from "../common/check-options.js";
import { isInputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { findBenchFolders } from "../formats/bench-folders.js";
import type { DataInput, ReadOptions } from "../formats/dataset.js";
import { inspect } from "../formats/inspect.js";
import { openData } from "../formats/open.js";
import { readOptionsOf } from "../formats/options.js";
import type { CheckedData, CheckResult } from "../result/check.js";

export { renderCheck } from "../report/check-text.js";

export interface CheckOptions extends ReadOptions {
  /** In the data's price unit. By default it is inferred for each instrument. */
  tick?: number;
  /** Threads that parse a large file. All cores by default. */
  threads?: number;
  onProgress?: OnProgress;
}

/** A LOB-Bench folder or tree stands for each of its data folders. */
async function expand(input: DataInput): Promise<DataInput[]> {
  const folders = typeof input === "string" ? await findBenchFolders(input) : [];
  return folders.length > 0
    ? folders.flatMap(({ prompts, real, generated }) => [prompts ?? [], real, generated].flat())
    : [input];
}

async function checkOne(input: DataInput, options: CheckOptions): Promise<CheckedData> {
  const { tick, onProgress, threads = availableParallelism() } = options;
  try {
    const dataset = await openData(input, options);
    const checked = await inspect(dataset, { tick, threads, onProgress });
    return typeof input === "string" ? { ...checked, name: input } : checked;
  } catch (error) {
    if (!isInputError(error)) throw error;
    const name = typeof input === "string" ? input : "arrays";
    return {
      name,
      formats: [],
      rows: 0,
      sequences: 0,
      instruments: [],
      problems: [],
      errors: [error.message],
      ignored: [],
      notes: [],
    };
  }
}

/**
 * Says what the data holds and what is wrong with it. Several paths are checked one by one. Data that cannot be read
 * does not stop the rest: its error is part of the result.
 */
export async function check(data: DataInput | readonly string[], options: CheckOptions = {}): Promise<CheckResult> {
  readOptionsOf(options);
  checkOptions(options, { tick: POSITIVE });
  const given = Array.isArray(data) && typeof data[0] === "string" ? (data as string[]) : [data as DataInput];
  const checked: CheckedData[] = [];
  for (const argument of given)
    for (const input of await expand(argument)) checked.push(await checkOne(input, options));
  return { schema: 1, data: checked };
}
