import { InputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { type Sequence, sliceRows } from "../market/sequence.js";
import { orNull } from "../measures/draft.js";
import { WINDOW_ROWS } from "../measures/lob-id/network/dimensions.js";
import type { Attacked, StudiedDay } from "../result/study.js";

/** One instrument's books of one day, in order of time, with prices in ticks. All days of a study have one depth. */
export interface Day extends StudiedDay {
  sequences: Sequence[];
}

/** Of more instrument-days, so many are taken, evenly spread. */
export const MOST_DAYS = 60;

/** What every study runs with. */
export interface Setting {
  seed: number;
  threads: number;
  onProgress: OnProgress;
  /** A study adds what its reader must know. */
  notes: string[];
}

/** Every stretch of `rows` rows that starts at a multiple of `stride` in its sequence, as views. */
export function cutBlocks(sequences: readonly Sequence[], rows: number, stride: number = rows): Sequence[] {
  return sequences.flatMap((sequence) =>
    Array.from({ length: Math.floor((sequence.rows - rows) / stride) + 1 }, (_, i) =>
      sliceRows(sequence, i * stride, i * stride + rows),
    ),
  );
}

/** Throws unless `name` has as many of something, such as "windows of 100 rows", as a study needs. */
export function requireEnough(name: string, found: number, needed: number, what: string, advice: string = ""): void {
  if (found >= needed) return;
  throw new InputError(`Too little data: the study needs ${needed} ${what}, and ${name} has ${found}.${advice}`);
}

/** What a study needs of each day. */
export interface Need {
  least: number;
  what: string;
  count(day: Day): number;
}

export const WINDOWS = `windows of ${WINDOW_ROWS} rows`;

export function needWindows(least: number): Need {
  return { least, what: WINDOWS, count: ({ sequences }) => cutBlocks(sequences, WINDOW_ROWS).length };
}

/** Leaves out the days that are too short, with a note, unless all are. */
export function usableDays(days: readonly Day[], { least, what, count }: Need, notes: string[]): Day[] {
  const counts = days.map(count);
  const most = Math.max(...counts);
  requireEnough(days[counts.indexOf(most)].name, most, least, what);
  const short = days.filter((_, i) => counts[i] < least);
  if (short.length > 0)
    notes.push(`Left out, with fewer than ${least} ${what}: ${short.map(({ name }) => name).join(", ")}.`);
  return days.filter((day) => !short.includes(day));
}

const STRIDES = [WINDOW_ROWS, 50, 25, 10];

/** The widest step between windows that gives `wanted` of them in the days, or else the narrowest. */
export function strideFor(days: readonly Day[], wanted: number): number {
  const sequences = days.flatMap((day) => day.sequences);
  return STRIDES.find((stride) => cutBlocks(sequences, WINDOW_ROWS, stride).length >= wanted) ?? Math.min(...STRIDES);
}

export function attacked(value: number, floor: number): Attacked {
  return { value, floor, ratio: orNull(value / floor) };
}

export function requireDepth(days: readonly Day[], what: string): void {
  if (days[0].levels < 2) throw new InputError(`${what} needs two levels or more, and some of the data has only one.`);
}
