import { InputError } from "../../../common/input-error.js";
import { type Sequence, sliceRows } from "../../../market/sequence.js";
import type { Protocol } from "../../../result/result.js";
import { concatenate } from "../../../stats/arrays.js";
import { COLUMNS, NETWORK_LEVELS, WINDOW_ROWS } from "./dimensions.js";
import { type FeatureWriter, featureWriter } from "./features.js";
import { EXAMPLE_ROWS, labelOf, midTrends, stationaryThreshold } from "./labels.js";
import { fitNormalisation } from "./normalisation.js";

/** One instrument's sequences in order of time, with prices in ticks. */
export interface Instrument {
  name: string;
  sequences: Sequence[];
}

/** The labelled windows of one part of the data, counted across instruments. */
export interface Examples {
  labels: Uint8Array;
  levelsOf(index: number): number;
  /** Writes an example's features, of at most `levels` levels, as window `slot` of a batch. */
  write(index: number, batch: Float32Array, slot: number, levels?: number): void;
}

export type Part = "training" | "validation" | "test";

export interface SplitData extends Record<Part, Examples> {
  /** Windows without a label, because a book in or after them is empty. */
  unlabelled: number;
  /** Instruments with no window to train on. */
  tooShort: string[];
}

/** Consecutive rows that lie in one part, and the windows in them that have a label. */
interface Stretch {
  sequence: Sequence;
  starts: Int32Array;
  trends: Float64Array;
}

interface Labelled extends Stretch {
  threshold: number;
  writerFor(levels: number): FeatureWriter;
}

/** Each part's share of an instrument's rows, from the first to the last. No window or label crosses between them. */
const SHARES: Record<Part, [number, number]> = { training: [0, 0.7], validation: [0.7, 0.8], test: [0.8, 1] };
const PARTS = Object.keys(SHARES) as Part[];
const FEWEST_WINDOWS = 100;

function rowsOf({ sequences }: Instrument): number {
  return sequences.reduce((rows, sequence) => rows + sequence.rows, 0);
}

function stretchesOf(instrument: Instrument, part: Part): Stretch[] {
  let [from, to] = SHARES[part].map((share) => Math.floor(share * rowsOf(instrument)));
  return instrument.sequences.flatMap((whole) => {
    const [first, end] = [Math.max(from, 0), Math.min(to, whole.rows)];
    [from, to] = [from - whole.rows, to - whole.rows];
    if (end - first < EXAMPLE_ROWS) return [];
    const sequence = sliceRows(whole, first, end);
    const trends = midTrends(sequence);
    const starts = Int32Array.from(trends.keys()).filter((start) => !Number.isNaN(trends[start]));
    return [{ sequence, starts, trends: trends.filter((trend) => !Number.isNaN(trend)) }];
  });
}

function examplesOf(stretches: readonly Labelled[]): Examples {
  const count = stretches.reduce((total, { starts }) => total + starts.length, 0);
  const [labels, owners, starts] = [new Uint8Array(count), new Int32Array(count), new Int32Array(count)];
  let index = 0;
  for (const [owner, stretch] of stretches.entries()) {
    starts.set(stretch.starts, index);
    owners.fill(owner, index, index + stretch.starts.length);
    for (const trend of stretch.trends) labels[index++] = labelOf(trend, stretch.threshold);
  }
  return {
    labels,
    levelsOf: (example) => stretches[owners[example]].sequence.levels,
    write(example: number, batch: Float32Array, slot: number, levels = NETWORK_LEVELS): void {
      const { sequence, writerFor } = stretches[owners[example]];
      const write = writerFor(Math.min(levels, sequence.levels));
      write(sequence, starts[example], starts[example] + WINDOW_ROWS, batch, slot * WINDOW_ROWS * COLUMNS);
    },
  };
}

/** Splits each instrument in time. Its normalisation and its label threshold come from its own training part. */
export function splitData(instruments: readonly Instrument[], protocol: Protocol): SplitData {
  const parts: Record<Part, Labelled[]> = { training: [], validation: [], test: [] };
  const tooShort: string[] = [];
  let unlabelled = 0;
  for (const instrument of instruments) {
    const training = stretchesOf(instrument, "training");
    if (training.every(({ starts }) => starts.length === 0)) {
      tooShort.push(instrument.name);
      continue;
    }
    const threshold = stationaryThreshold(concatenate(training.map(({ trends }) => trends)));
    const sample = training.map(({ sequence }) => sequence);
    const writers: FeatureWriter[] = [];
    const writerFor = (levels: number): FeatureWriter => {
      writers[levels] ??= featureWriter(protocol, fitNormalisation(sample, levels), levels);
      return writers[levels];
    };
    for (const part of PARTS) {
      for (const stretch of part === "training" ? training : stretchesOf(instrument, part)) {
        parts[part].push({ ...stretch, threshold, writerFor });
        unlabelled += stretch.sequence.rows - EXAMPLE_ROWS + 1 - stretch.starts.length;
      }
    }
  }

  const [training, validation, test] = PARTS.map((part) => examplesOf(parts[part]));
  const counts = [training, validation, test].map(({ labels }) => labels.length);
  if (Math.min(...counts) < FEWEST_WINDOWS) {
    const rows = instruments.reduce((total, instrument) => total + rowsOf(instrument), 0);
    throw new InputError(
      `Too little data to train on: ${rows} rows give ${counts[0]} windows for training, ${counts[1]} for validation ` +
        `and ${counts[2]} for the test, and each needs ${FEWEST_WINDOWS}. A window and its label take ${EXAMPLE_ROWS} ` +
        "consecutive rows, so one sequence needs 3,000. " +
        "Give many short files as their folder, with --consecutive if they continue one another.",
    );
  }
  if (training.labels.every((label) => label === training.labels[0])) {
    throw new InputError(
      "Every training window has the same label, so there is nothing to learn. Does the mid price move?",
    );
  }
  return { training, validation, test, unlabelled, tooShort };
}
