import { mergeProblems } from "../../market/validity.js";
import { joinTraces, type Traces } from "../../measures/copies/check.js";
import type { FactsPart } from "../../measures/facts/recorder.js";
import { takeEmbeddings } from "../../measures/lob-id/embeddings.js";
import { type EmbeddedWindows, embeddingsOf } from "../../measures/lob-id/recorder.js";
import { chooseWindows } from "../../measures/lob-id/windows.js";
import type { Problem } from "../../result/result.js";
import { concatenate, shared } from "../../stats/arrays.js";
import { mean } from "../../stats/describe.js";
import type { Table } from "../../stats/table.js";
import type { Job } from "../job.js";
import type { BatchRequest, ProfiledSequence, Recipe } from "./batch.js";
import { cutIntoBlocks, ENOUGH_BLOCKS } from "./blocks.js";
import type { Surveyed } from "./calibrate.js";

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
  traces: Traces;
  windows?: EmbeddedWindows & { stride: number };
}

/** A batch is large enough to repay sending it, and small enough to keep every thread busy to the end. */
const BATCH_ROWS = 50_000;
const BATCHES_PER_THREAD = 4;

/** Profiles the sources from `first` up to `end` as it would among all. `onBatch` is told how many have just been read. */
export async function profileData(
  job: Job,
  { dataset, lengths }: Pick<Surveyed, "dataset" | "lengths">,
  recipe: Recipe,
  priceScale: number,
  onBatch: (sources: number) => void,
  [first, end]: readonly [number, number] = [0, dataset.sources.length],
): Promise<Profile> {
  const count = dataset.sources.length;
  const cuts = count < ENOUGH_BLOCKS ? cutIntoBlocks(lengths) : [];
  const sources = dataset.sources
    .map((source, index) => ({ source, index, blockStarts: cuts[index] ?? [0] }))
    .slice(first, end);
  const size = Math.ceil(
    Math.min(BATCH_ROWS / mean(lengths), (sources.length || 1) / (job.threads * BATCHES_PER_THREAD)),
  );
  const common: Omit<BatchRequest, "sources"> = {
    recipe,
    tick: recipe.tick / priceScale,
    windows: chooseWindows(lengths, count),
    // Both sides are read at once, so each may use half the threads.
    readThreads: Math.max(1, Math.floor(job.threads / (2 * (sources.length || 1)))),
  };
  const { name, ignored } = dataset;
  const batches = Array.from({ length: Math.ceil(sources.length / size) || 1 }, async (_, batch): Promise<Profile> => {
    const request = { ...common, sources: sources.slice(batch * size, (batch + 1) * size) };
    const { tables, windows, ...part } = await job.runner.run("profile", request);
    onBatch(request.sources.length);
    const lists = Object.fromEntries(Object.entries(tables).map(([score, table]) => [score, [table]]));
    return { name, ignored, ...part, tables: lists, windows: windows && { ...windows, stride: common.windows.stride } };
  });
  return joinProfiles(await allInOrder(batches));
}

/** As Promise.all, but the failure is that of the first in the list, so that threads do not change the message. */
export async function allInOrder<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  for (const promise of promises) promise.catch(() => {});
  const values: Value[] = [];
  for (const promise of promises) values.push(await promise);
  return values;
}

/** One profile from several that were made alike, under the name of the first. */
export function joinProfiles(parts: readonly Profile[]): Profile {
  const sequences = parts.flatMap((part) => part.sequences);
  const scores = Object.keys(parts[0].tables);
  return {
    name: parts[0].name,
    ignored: [...new Set(parts.flatMap((part) => part.ignored))],
    sequences,
    problems: mergeProblems(parts.flatMap((part) => part.problems)),
    tables: Object.fromEntries(scores.map((score) => [score, parts.flatMap((part) => part.tables[score])])),
    impact: shared(concatenate(parts.map((part) => part.impact))),
    facts: parts.flatMap((part) => part.facts),
    traces: joinTraces(parts.map((part) => part.traces)),
    windows: joinWindows(parts, sequences),
  };
}

/** Parts that were each too short for disjoint windows are thinned to the stride that their whole would have had. */
function joinWindows(parts: readonly Profile[], all: ProfiledSequence[]): Profile["windows"] {
  const own = parts.flatMap(({ windows }) => windows ?? []);
  if (own.length < parts.length) return undefined;
  const lengths = all.map(({ rows }) => rows);
  const stride = Math.max(...own.map((windows) => windows.stride), chooseWindows(lengths, all.length).stride);
  const sequences: number[] = [];
  const starts: number[] = [];
  let first = 0;
  const embeddings = own.map((windows, part) => {
    const kept = [...windows.starts.keys()].filter((window) => windows.starts[window] % stride === 0);
    for (const window of kept) {
      sequences.push(first + windows.sequences[window]);
      starts.push(windows.starts[window]);
    }
    first += parts[part].sequences.length;
    return kept.length === windows.starts.length
      ? windows.embeddings
      : takeEmbeddings(embeddingsOf(windows), kept).data;
  });
  return { runtime: own[0].runtime, stride, sequences, starts, embeddings: shared(concatenate(embeddings)) };
}
