import { mergeProblems } from "../market/validity.js";
import type { FactsPart } from "../measures/facts/recorder.js";
import type { EmbeddedWindows } from "../measures/lob-id/recorder.js";
import { chooseWindows } from "../measures/lob-id/windows.js";
import type { Problem } from "../result/result.js";
import { concatenate, shared } from "../stats/arrays.js";
import { mean } from "../stats/describe.js";
import type { Table } from "../stats/table.js";
import { cutIntoBlocks, ENOUGH_BLOCKS } from "./blocks.js";
import type { Surveyed } from "./calibrate.js";
import type { Job } from "./job.js";
import type { BatchRequest, ProfiledSequence, ProfilePart, Recipe } from "./profile-batch.js";

/** All that a comparison needs from one data set. It holds counts, sums and embeddings, and no rows. */
export interface Profile {
  name: string;
  ignored: string[];
  sequences: ProfiledSequence[];
  problems: Problem[];
  /** By score or conditional; the parts hold the segments in order. */
  tables: Record<string, Table[]>;
  impact: Float64Array;
  facts: FactsPart[];
  /** Ascending. */
  fingerprints: Int32Array;
  windows?: EmbeddedWindows & { stride: number };
}

/** A batch is large enough to repay sending it, and small enough to keep every thread busy to the end. */
const BATCH_ROWS = 50_000;
const BATCHES_PER_THREAD = 4;

/** `onBatch` is told how many sources have just been read. */
export async function profileData(
  job: Job,
  { dataset, lengths }: Surveyed,
  recipe: Recipe,
  priceScale: number,
  onBatch: (sources: number) => void,
): Promise<Profile> {
  const count = dataset.sources.length;
  const cuts = count < ENOUGH_BLOCKS ? cutIntoBlocks(lengths) : [];
  const sources = dataset.sources.map((source, index) => ({ source, index, blockStarts: cuts[index] ?? [0] }));
  const size = Math.ceil(Math.min(BATCH_ROWS / mean(lengths), count / (job.threads * BATCHES_PER_THREAD)));
  const common: Omit<BatchRequest, "sources"> = {
    recipe,
    tick: recipe.tick / priceScale,
    windows: chooseWindows(lengths, count),
    // Both sides are read at once, so each may use half the threads.
    readThreads: Math.max(1, Math.floor(job.threads / (2 * count))),
  };
  const batches = Array.from({ length: Math.ceil(count / size) }, async (_, batch) => {
    const request = { ...common, sources: sources.slice(batch * size, (batch + 1) * size) };
    const part = await job.runner.run("profile", request);
    onBatch(request.sources.length);
    return part;
  });
  const { name, ignored } = dataset;
  return { name, ignored, ...joinParts(await allInOrder(batches), common.windows.stride) };
}

/** As Promise.all, but the failure is that of the first in the list, so that threads do not change the message. */
export async function allInOrder<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  for (const promise of promises) promise.catch(() => {});
  const values: Value[] = [];
  for (const promise of promises) values.push(await promise);
  return values;
}

function joinParts(parts: ProfilePart[], stride: number): Omit<Profile, "name" | "ignored"> {
  let sequences = 0;
  const windows = parts.flatMap(({ windows: own, sequences: { length } }) => {
    const first = sequences;
    sequences += length;
    return own ? { ...own, sequences: own.sequences.map((sequence) => first + sequence) } : [];
  });
  return {
    sequences: parts.flatMap((part) => part.sequences),
    problems: mergeProblems(parts.flatMap((part) => part.problems)),
    tables: Object.fromEntries(
      Object.keys(parts[0].tables).map((name) => [name, parts.map((part) => part.tables[name])]),
    ),
    impact: shared(concatenate(parts.map((part) => part.impact))),
    facts: parts.flatMap((part) => part.facts),
    fingerprints: concatenate(parts.map((part) => part.fingerprints)).sort(),
    windows: windows[0] && {
      runtime: windows[0].runtime,
      stride,
      sequences: windows.flatMap((part) => part.sequences),
      starts: windows.flatMap((part) => part.starts),
      embeddings: concatenate(windows.map((part) => part.embeddings)),
    },
  };
}
