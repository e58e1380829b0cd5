import { InputError } from "../common/input-error.js";
import { NS_PER_SECOND, type Sequence } from "../market/sequence.js";
import type { Reading, ReadOptions } from "./dataset.js";
import { pieceRows } from "./limits.js";
import { pickRows, range } from "./pieces.js";
import { type ProblemKind, report } from "./problems.js";
import { parseTime, SECONDS_PER_DAY } from "./times.js";

/** A longer silence than this many steps of the clock is a wrong time, not a pause in trading. */
const MAX_IDLE_STEPS = 10_000_000;

/** An option's time of day, in nanoseconds. */
export function timeOfDay(option: string, value: string | number): number {
  const time = parseTime(String(value).trim(), "s");
  if (typeof time === "string" || time[0] < 0 || time[0] > 2 * SECONDS_PER_DAY) {
    throw new InputError(`--${option} is "${value}", expected a time of day such as 09:45, 09:45:30.5 or 35100.`);
  }
  return time[0] * NS_PER_SECOND + time[1];
}

export function changesRows({ from, until, clock }: ReadOptions): boolean {
  return from !== undefined || until !== undefined || clock !== undefined;
}

function reportRow(reading: Reading, kind: ProblemKind, piece: Sequence, row: number): void {
  const origin = piece.messageOrigin ?? piece.bookOrigin;
  report(reading, kind, origin?.file, origin?.lines[row]);
}

async function* cut(pieces: AsyncIterable<Sequence>, options: ReadOptions, reading: Reading): AsyncGenerator<Sequence> {
  const from = options.from === undefined ? Number.NEGATIVE_INFINITY : timeOfDay("from", options.from);
  const until = options.until === undefined ? Number.POSITIVE_INFINITY : timeOfDay("until", options.until);
  for await (const piece of pieces) {
    const times = changesRows(options) ? piece.timeNs : undefined;
    if (!times && (options.from ?? options.until) !== undefined) {
      report(reading, "range-not-applied", piece.bookOrigin?.file, piece.bookOrigin?.lines[0], piece.rows);
    }
    const levels = Math.min(piece.levels, options.depth ?? piece.levels);
    const kept = range(0, piece.rows).filter((row) => {
      if (!times || (times[row] >= from && times[row] < until)) return true;
      reportRow(reading, Number.isNaN(times[row]) ? "no-time" : "outside-time-range", piece, row);
      return false;
    });
    if (kept.length === piece.rows && levels === piece.levels) yield piece;
    else if (kept.length > 0) yield pickRows(piece, kept, levels);
  }
}

/** The first book of each step, as DiffLOB samples them. A step without one repeats the book that stands. */
async function* onClock(pieces: AsyncIterable<Sequence>, seconds: number): AsyncGenerator<Sequence> {
  const stepNs = Math.round(seconds * NS_PER_SECOND);
  let next = Number.NaN;
  let standing: Sequence | undefined;
  for await (const piece of pieces) {
    const { timeNs } = piece;
    if (!timeNs) {
      yield piece;
      continue;
    }
    const books: Sequence = { ...piece, messages: undefined, messageOrigin: undefined };
    const full = pieceRows(piece.levels);
    let rows: number[] = [];
    const flush = (from: Sequence): Sequence => {
      const taken = pickRows(from, rows);
      taken.timeNs = Float64Array.from(rows, (_, row) => (next - taken.rows + row) * stepNs);
      rows = [];
      return taken;
    };
    for (let row = 0; row < piece.rows; row++) {
      const step = Math.floor(timeNs[row] / stepNs);
      if (Number.isNaN(next)) next = step;
      if (step - next > MAX_IDLE_STEPS) {
        const origin = piece.messageOrigin ?? piece.bookOrigin;
        const place = origin ? `${origin.file}, line ${origin.lines[row]}` : `Row ${row + 1}`;
        throw new InputError(
          `${place}: the time jumps by ${step - next} steps of the clock, above the limit of ${MAX_IDLE_STEPS}.`,
        );
      }
      while (next <= step) {
        const fromEarlierPiece = row === 0 && next < step;
        rows.push(next++ < step ? Math.max(row - 1, 0) : row);
        if (rows.length === full || (fromEarlierPiece && next === step))
          yield flush(fromEarlierPiece && standing ? standing : books);
      }
    }
    standing = pickRows(books, [piece.rows - 1]);
    if (rows.length > 0) yield flush(books);
  }
}

/** Applies the time range, the depth and the clock. */
export function select(
  pieces: AsyncGenerator<Sequence>,
  options: ReadOptions,
  reading: Reading,
): AsyncGenerator<Sequence> {
  const kept = changesRows(options) || options.depth !== undefined ? cut(pieces, options, reading) : pieces;
  return options.clock === undefined ? kept : onClock(kept, options.clock);
}
