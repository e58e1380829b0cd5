import { InputError } from "../common/input-error.js";
import { joinRows, type Sequence } from "../market/sequence.js";
import type { Reading, Source } from "./dataset.js";
import { messagePriceFactor, scaleMessagePrices } from "./messages.js";
import { report } from "./problems.js";
import { readerOf } from "./readers.js";
import { changesRows, select } from "./select.js";

/** The reader's pieces, with books for messages that lack them, and one price unit for both. */
export async function* completed(source: Source, reading: Reading): AsyncGenerator<Sequence> {
  let rebuild: ((piece: Sequence) => Generator<Sequence>) | undefined;
  let factor: number | undefined;
  for await (const piece of (await readerOf(source)).read(source, reading)) {
    if (piece.levels === 0 && source.start) {
      rebuild ??= await (await import("./rebuild.js")).rebuilder(source, reading);
      yield* rebuild(piece);
      continue;
    }
    if (piece.levels === 0 && !reading.messagesAlone) {
      throw new InputError(
        `${source.name} holds messages without books. Put its orderbook file beside it, or rebuild the books: ` +
          "--start PATH names the prompt that the messages continue, and --start empty begins with an empty book.",
      );
    }
    factor ??= messagePriceFactor(piece);
    if (piece.messages && factor && factor !== 1) {
      const origin = piece.messageOrigin ?? piece.bookOrigin;
      scaleMessagePrices(piece.messages, factor);
      report(reading, "message-unit", origin?.file, origin?.lines[0], piece.rows);
    }
    yield piece;
  }
}

/**
 * A source's rows as consecutive pieces of a few megabytes at most, none of them empty; a small file is one piece.
 * A piece shares no memory with another. Empty levels have price NaN and size 0, and what is not available is NaN.
 * A source may have no rows, as an empty prompt has.
 */
export async function* readSource(source: Source, reading: Reading = {}): AsyncGenerator<Sequence> {
  let rows = 0;
  for await (const piece of select(completed(source, reading), source.options, reading)) {
    rows += piece.rows;
    yield piece;
  }
  if (rows === 0) report(reading, "empty-sequence", source.name, 1);
}

/** The whole sequence in memory. A source without rows gives no rows and no levels. */
export async function readWhole(source: Source, reading: Reading = {}): Promise<Sequence> {
  const pieces: Sequence[] = [];
  for await (const piece of readSource(source, reading)) pieces.push(piece);
  return pieces.length > 0 ? joinRows(pieces) : { rows: 0, levels: 0, book: new Float64Array(0) };
}

/** The number of rows that `readSource` yields. */
export async function countRows(source: Source): Promise<number> {
  const quick = changesRows(source.options)
    ? undefined
    : (source.rows ?? (await (await readerOf(source)).count?.(source)));
  if (quick !== undefined) return quick;
  let rows = 0;
  for await (const piece of readSource(source)) rows += piece.rows;
  return rows;
}
