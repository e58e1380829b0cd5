import { InputError } from "../../../common/input-error.js";
import type { Sequence } from "../../../market/sequence.js";
import type { Protocol } from "../../../result/result.js";
import { concatenate, countBelow, evenlySpread } from "../../../stats/arrays.js";
import { sum } from "../../../stats/describe.js";
import { allOf, type Books, PASS_ROWS, type Pass, partOf, partsOf, rowsIn } from "./books.js";
import { COLUMNS, NETWORK_LEVELS, WINDOW_ROWS } from "./dimensions.js";
import { type FeatureWriter, featureWriter } from "./features.js";
import { EXAMPLE_ROWS, labelOf, midTrends, stationaryThreshold } from "./labels.js";
import { fitNormalisation, type Normalisation } from "./normalisation.js";

/** One instrument's sequences in order of time, with prices in ticks. */
export interface Instrument {
  name: string;
  sequences: Books[];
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
  /** An example's books, which must not be changed. */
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

/** Windows with a label that start at consecutive rows of a stretch, which is a sequence's rows within one part. */
interface Run {
  stretch: Books;
  start: number;
  labels: Uint8Array;
  /** The same function for all runs of an instrument. */
  scalesAt: Group["scalesAt"];
}

/** Each part's share of an instrument's rows, from the first to the last. No window or label crosses between them. */
const SHARES: Record<Part, [number, number]> = { training: [0, 0.7], validation: [0.7, 0.8], test: [0.8, 1] };
const PARTS = Object.keys(SHARES) as Part[];
const FEWEST_WINDOWS = 100;
/** Of more rows, the label threshold comes from an even sample. */
const THRESHOLD_ROWS = 3_000_000;

export function rowsOf({ sequences }: Instrument): number {
  return sum(sequences.map(({ rows }) => rows));
}

function stretchesOf(instrument: Instrument, part: Part): Books[] {
  let [from, to] = SHARES[part].map((share) => Math.floor(share * rowsOf(instrument)));
  return instrument.sequences.flatMap((whole) => {
    const [first, end] = [Math.max(from, 0), Math.min(to, whole.rows)];
    [from, to] = [from - whole.rows, to - whole.rows];
    return end - first < EXAMPLE_ROWS ? [] : [partOf(whole, first, end)];
  });
}

/** Each holds the examples that start in `PASS_ROWS` rows. */
function piecesOf(stretch: Books): Books[] {
  return partsOf(stretch, PASS_ROWS, EXAMPLE_ROWS - 1);
}

/** Undefined where no window has a label. */
function* thresholdOf(stretches: readonly Books[]): Pass<number | undefined> {
  const pieces = stretches.flatMap(piecesOf);
  const share = THRESHOLD_ROWS / sum(pieces.map(({ rows }) => rows));
  const trends: Float64Array[] = [];
  for (const piece of evenlySpread(pieces, Math.ceil(share * pieces.length))) {
    trends.push(midTrends(allOf(piece)).filter((trend) => !Number.isNaN(trend)));
    yield 0;
  }
  return trends.some(({ length }) => length > 0) ? stationaryThreshold(concatenate(trends)) : undefined;
}

function* addRuns(runs: Run[], stretch: Books, threshold: number, scalesAt: Group["scalesAt"]): Pass<void> {
  for (const [index, piece] of piecesOf(stretch).entries()) {
    const trends = midTrends(allOf(piece));
    const labels = new Uint8Array(trends.length).map((_, i) => labelOf(trends[i], threshold));
    for (let from = 0, to = 0; from < trends.length; from = ++to) {
      while (to < trends.length && !Number.isNaN(trends[to])) to++;
      if (to > from)
        runs.push({ stretch, start: index * PASS_ROWS + from, labels: labels.subarray(from, to), scalesAt });
    }
    yield Math.min(piece.rows, PASS_ROWS);
  }
}

function examplesOf(runs: readonly Run[]): Examples {
  const firsts = new Float64Array(runs.length + 1);
  const groups: Group[] = [];
  for (const [i, { labels, scalesAt }] of runs.entries()) {
    if (groups.at(-1)?.scalesAt !== scalesAt) groups.push({ first: firsts[i], count: 0, scalesAt });
    groups[groups.length - 1].count += labels.length;
    firsts[i + 1] = firsts[i] + labels.length;
  }
  const find = (example: number): Omit<Run, "labels"> => {
    const i = countBelow(firsts, example + 1) - 1;
    return { ...runs[i], start: runs[i].start + example - firsts[i] };
  };
  return {
    labels: concatenate([new Uint8Array(0), ...runs.map(({ labels }) => labels)]),
    groups,
    windowOf(example: number): Sequence {
      const { stretch, start } = find(example);
      return rowsIn(stretch, start, start + WINDOW_ROWS);
    },
    levelsOf: (example) => find(example).stretch.levels,
    write(example: number, batch: Float32Array, slot: number, levels = NETWORK_LEVELS): void {
      const { stretch, start, scalesAt } = find(example);
      // Features may read the row before.
      const lead = Math.min(start, 1);
      const books = rowsIn(stretch, start - lead, start + WINDOW_ROWS);
      scalesAt(Math.min(levels, books.levels)).write(books, lead, books.rows, batch, slot * WINDOW_ROWS * COLUMNS);
    },
  };
}

/** Splits each instrument in time. Its normalisation and its label threshold come from its own training part. */
export function* splitting(instruments: readonly Instrument[], protocol: Protocol): Pass<SplitData> {
  const parts: Record<Part, Run[]> = { training: [], validation: [], test: [] };
  const tooShort: string[] = [];
  let windows = 0;
  for (const instrument of instruments) {
    const sample = stretchesOf(instrument, "training");
    const threshold = yield* thresholdOf(sample);
    if (threshold === undefined) {
      tooShort.push(instrument.name);
      continue;
    }
    const scales: Scales[] = [];
    const scalesAt = (levels: number): Scales => {
      if (!scales[levels]) {
        const normalisation = fitNormalisation(sample, levels);
        scales[levels] = { normalisation, write: featureWriter(protocol, normalisation, levels) };
      }
      return scales[levels];
    };
    for (const part of PARTS) {
      for (const stretch of stretchesOf(instrument, part)) {
        yield* addRuns(parts[part], stretch, threshold, scalesAt);
        windows += stretch.rows - EXAMPLE_ROWS + 1;
      }
    }
  }

  const [training, validation, test] = PARTS.map((part) => examplesOf(parts[part]));
  const counts = [training, validation, test].map(({ labels }) => labels.length);
  if (Math.min(...counts) < FEWEST_WINDOWS) {
    const rows = sum(instruments.map(rowsOf));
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
  return { training, validation, test, unlabelled: windows - sum(counts), tooShort };
}

/** `splitting` in one go. */
export function splitData(instruments: readonly Instrument[], protocol: Protocol): SplitData {
  const pass = splitting(instruments, protocol);
  let step = pass.next();
  while (!step.done) step = pass.next();
  return step.value;
}
