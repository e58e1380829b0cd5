import { InputError } from "../../../common/input-error.js";
import { type Sequence, sliceRows } from "../../../market/sequence.js";
import type { Protocol } from "../../../result/result.js";
import { concatenate } from "../../../stats/arrays.js";
import { COLUMNS, NETWORK_LEVELS, WINDOW_ROWS } from "./dimensions.js";
import { type FeatureWriter, featureWriter } from "./features.js";
import { EXAMPLE_ROWS, labelOf, midTrends, stationaryThreshold } from "./labels.js";
import { fitNormalisation, type Normalisation } from "./normalisation.js";

/** One instrument's sequences in order of time, with prices in ticks. */
export interface Instrument {
  name: string;
  sequences: Sequence[];
}

/** How an instrument's books become features, at one depth. */
export interface Scales {
  normalisation: Normalisation;
  write: FeatureWriter;
}

/** One instrument's examples: those from `first` on. */
export interface Group {
  first: number;
  count: number;
  scalesAt(levels: number): Scales;
}

/** The labelled windows of one part of the data, counted across instruments. */
export interface Examples {
  labels: Uint8Array;
  groups: Group[];
  /** An example's books, as a view. */
  windowOf(index: number): Sequence;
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
  /** The same function for all stretches of an instrument. */
  scalesAt: Group["scalesAt"];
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
  const groups: Group[] = [];
  let index = 0;
  for (const [owner, stretch] of stretches.entries()) {
    const { scalesAt } = stretch;
    if (groups.at(-1)?.scalesAt !== scalesAt) groups.push({ first: index, count: 0, scalesAt });
    groups[groups.length - 1].count += stretch.starts.length;
    starts.set(stretch.starts, index);
    owners.fill(owner, index, index + stretch.starts.length);
    for (const trend of stretch.trends) labels[index++] = labelOf(trend, stretch.threshold);
  }
  return {
    labels,
    groups: groups.filter((group) => group.count > 0),
    windowOf: (example) =>
      sliceRows(stretches[owners[example]].sequence, starts[example], starts[example] + WINDOW_ROWS),
    levelsOf: (example) => stretches[owners[example]].sequence.levels,
    write(example: number, batch: Float32Array, slot: number, levels = NETWORK_LEVELS): void {
      const { sequence, scalesAt } = stretches[owners[example]];
      const { write } = scalesAt(Math.min(levels, sequence.levels));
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
    const scales: Scales[] = [];
    const scalesAt = (levels: number): Scales => {
      if (!scales[levels]) {
        const normalisation = fitNormalisation(sample, levels);
        scales[levels] = { normalisation, write: featureWriter(protocol, normalisation, levels) };
      }
      return scales[levels];
    };
    for (const part of PARTS) {
      for (const stretch of part === "training" ? training : stretchesOf(instrument, part)) {
        parts[part].push({ ...stretch, threshold, scalesAt });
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
