import { InputError } from "../common/input-error.js";
import { Replay, type ReplayFault } from "../market/replay.js";
import type { Messages, Sequence } from "../market/sequence.js";
import { sliceRows } from "../market/sequence.js";
import type { Reading, Source } from "./dataset.js";
import { pieceRows, REBUILT_LEVELS } from "./limits.js";
import { messagePriceFactor, scaleMessagePrices } from "./messages.js";
import type { PairContent } from "./pair.js";
import { copyRows, pickRows } from "./pieces.js";
import { type ProblemKind, report } from "./problems.js";
import { readSource } from "./read.js";

const PROBLEMS: Record<ReplayFault, ProblemKind> = {
  unusable: "not-applied",
  unknownOrder: "unknown-order",
  oversized: "oversized",
  duplicateId: "duplicate-id",
  marketable: "marketable-order",
};

/** Brings the book to the end of the prompt, and returns the prompt's last row. */
async function follow(replay: Replay, prompt: Source): Promise<Sequence> {
  // A prompt of no messages still has its starting state, in the book file.
  const { books: file } = prompt.content as PairContent;
  const booksAlone = { ...prompt, content: { reader: "table", file } };
  for (const source of file ? [prompt, booksAlone] : [prompt]) {
    let last: Sequence | undefined;
    for await (const piece of readSource(source)) {
      replay.follow(piece);
      last = sliceRows(piece, piece.rows - 1);
    }
    if (last) return last;
  }
  throw new InputError(`The prompt ${prompt.name} has no book to start from.`);
}

/** Returns a function that gives books to the consecutive pieces of a source that holds messages alone. */
export async function rebuilder(
  { start, options }: Source,
  reading: Reading,
): Promise<(piece: Sequence) => Generator<Sequence>> {
  const replay = new Replay();
  const opening = start && start !== "empty" ? await follow(replay, start) : undefined;
  const levels = options.depth ?? opening?.levels ?? REBUILT_LEVELS;
  let factor: number | undefined;
  let done = 0;
  return function* (whole) {
    const sample = Math.min(whole.rows, 15);
    factor ??=
      opening && messagePriceFactor({ ...pickRows(opening, new Uint32Array(sample)), messages: whole.messages });
    if (factor && factor !== 1) {
      scaleMessagePrices(whole.messages as Messages, factor);
      report(reading, "message-unit", whole.bookOrigin?.file, whole.bookOrigin?.lines[0], whole.rows);
    }
    for (let from = 0; from < whole.rows; from += pieceRows(levels)) {
      const piece = copyRows(whole, from, Math.min(whole.rows, from + pieceRows(levels)));
      const book = replay.rebuild(piece.messages as Messages, levels);
      for (const [fault, { count, firstRow }] of replay.faults) {
        report(reading, PROBLEMS[fault], piece.bookOrigin?.file, piece.bookOrigin?.lines[firstRow - done], count);
      }
      replay.faults.clear();
      done += piece.rows;
      yield { ...piece, levels, book };
    }
  };
}
