import type { Chunk } from "../../market/sequence.js";
import { sum } from "../../stats/describe.js";
import { WINDOW_ROWS } from "./network/dimensions.js";

export const MOST_WINDOWS = 20_000;
/** With fewer disjoint windows than this, they overlap. */
export const ENOUGH_WINDOWS = 256;
/** Each divides the one before it, so that merged profiles can be thinned to the stride of their whole. */
const STRIDES = [WINDOW_ROWS, 50, 10];
/** The number of windows is an estimate, so a few more are embedded than can be used. */
const MARGIN = 1.1;

/** Windows start every `stride` rows of a sequence, and the share `keep` of them is embedded. */
export interface WindowChoice {
  stride: number;
  keep: number;
}

/** From the lengths of a sample of a side's sequences. */
export function chooseWindows(sampledRows: readonly number[], sequences: number): WindowChoice {
  const windowsAt = (stride: number): number =>
    (sum(sampledRows.map((rows) => Math.max(0, Math.floor((rows - WINDOW_ROWS) / stride) + 1))) * sequences) /
    sampledRows.length;
  const stride = STRIDES.find((candidate) => windowsAt(candidate) >= ENOUGH_WINDOWS) ?? STRIDES[STRIDES.length - 1];
  return { stride, keep: Math.min(1, (MARGIN * MOST_WINDOWS) / windowsAt(stride)) };
}

/** The chunk's rows at which the chosen windows start, of those that end among its new rows. */
export function windowStarts(
  { offset, lead, rows }: Chunk,
  sequence: number,
  { stride, keep }: WindowChoice,
): number[] {
  const starts: number[] = [];
  const first = Math.max(0, Math.floor((offset + lead - WINDOW_ROWS) / stride) + 1);
  for (let index = first; index * stride + WINDOW_ROWS <= offset + rows; index++) {
    // Roberts's R2 sequence spreads the kept windows evenly over sequences and steps.
    if ((sequence * 0.7548776662 + index * 0.569840291) % 1 < keep) starts.push(index * stride - offset);
  }
  return starts;
}
