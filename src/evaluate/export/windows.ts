import { InputError } from "../../common/input-error.js";
import type { Dataset } from "../../formats/dataset.js";
import { DIMENSIONS, WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import { mean } from "../../stats/describe.js";
import type { Job } from "../job.js";
import { reading } from "../profile/prepare.js";
import { allInOrder } from "../profile/profile.js";
import type { Instructions } from "../profile/rehearse.js";

/** Where each window starts: its sequence, counted from 0 and by name, and its row in it, from 1. */
export interface Places {
  sequence: number[];
  file: string[];
  row: number[];
}

/** 1.5 GB of embeddings. */
const MOST_WINDOWS = 4e6;
const BATCH_WINDOWS = 500;

/** The window at every `stride`-th row of each sequence: none is left out, as a comparison may do. */
export async function embedAll(
  job: Job,
  { name, sources }: Dataset,
  { recipe, priceScale, lengths }: Instructions,
  stride: number,
): Promise<{ places: Places; parts: Float32Array[]; short: number }> {
  const each = mean(lengths) / stride;
  if (each * sources.length > MOST_WINDOWS) {
    const least = Math.ceil((stride * each * sources.length) / MOST_WINDOWS);
    throw new InputError(`${name} has over ${MOST_WINDOWS / 1e6} million windows. Use --stride ${least} or more.`);
  }
  const size = Math.ceil(Math.min(BATCH_WINDOWS / each, sources.length / job.threads));
  const onBatch = reading(job, sources.length);
  const common = { recipe, tick: recipe.tick / priceScale, windows: { stride, keep: 1 }, readThreads: 1 };
  const batches = Array.from({ length: Math.ceil(sources.length / size) }, async (_, batch) => {
    const own = sources.slice(batch * size, (batch + 1) * size);
    const request = { ...common, sources: own.map((source, index) => ({ source, index, blockStarts: [0] })) };
    const { sequences, windows } = await job.runner.run("profile", request);
    onBatch(own.length);
    return { sequences, windows };
  });
  const places: Places = { sequence: [], file: [], row: [] };
  const parts: Float32Array[] = [];
  let [before, short] = [0, 0];
  for (const { sequences, windows } of await allInOrder(batches)) {
    for (const [window, sequence] of windows?.sequences.entries() ?? []) {
      places.sequence.push(before + sequence);
      places.file.push(sequences[sequence].name);
      places.row.push((windows?.starts[window] ?? 0) + 1);
    }
    if (windows) parts.push(windows.embeddings);
    before += sequences.length;
    short += sequences.filter(({ rows }) => rows < WINDOW_ROWS).length;
  }
  if (places.row.length > 0) return { places, parts, short };
  throw new InputError(
    `${name} has no sequence as long as a window of ${WINDOW_ROWS} rows. If its blocks continue one another, add --consecutive.`,
  );
}

/** A .npy file of version 1.0 with float32 [windows, 96]. Its header is padded so that the values start at byte 128. */
export function toNpy(parts: readonly Float32Array[], windows: number): Buffer {
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${windows}, ${DIMENSIONS}), }`;
  const opening = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.padEnd(117)}\n`, "latin1");
  return Buffer.concat([
    opening,
    ...parts.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)),
  ]);
}
