import { joinRows, LEVEL_WIDTH, type Origin, type Sequence, sliceRows } from "../market/sequence.js";
import type { NumberArray } from "../stats/arrays.js";

export function pick<Column extends NumberArray>(
  column: Column,
  rows: ArrayLike<number>,
  width: number = 1,
  stride: number = width,
): Column {
  const picked = new (column.constructor as new (length: number) => Column)(rows.length * width);
  for (let row = 0, to = 0; row < rows.length; row++) {
    for (let from = rows[row] * stride, end = from + width; from < end; from++) picked[to++] = column[from];
  }
  return picked;
}

/** A copy of the given rows, in the given order, cut to `levels`. */
export function pickRows(piece: Sequence, rows: ArrayLike<number>, levels: number = piece.levels): Sequence {
  const { book, timeNs, messages } = piece;
  const pickOrigin = (origin?: Origin): Origin | undefined => origin && { ...origin, lines: pick(origin.lines, rows) };
  return {
    rows: rows.length,
    levels,
    book: pick(book, rows, levels * LEVEL_WIDTH, piece.levels * LEVEL_WIDTH),
    timeNs: timeNs && pick(timeNs, rows),
    messages: messages && {
      type: pick(messages.type, rows),
      orderId: pick(messages.orderId, rows),
      size: pick(messages.size, rows),
      price: pick(messages.price, rows),
      direction: pick(messages.direction, rows),
    },
    bookOrigin: pickOrigin(piece.bookOrigin),
    messageOrigin: pickOrigin(piece.messageOrigin),
  };
}

/** Rows `from` up to but not including `to`, in memory of their own. */
export function copyRows(piece: Sequence, from: number, to: number = piece.rows): Sequence {
  return joinRows([sliceRows(piece, from, to), sliceRows(piece, 0, 0)]);
}

export function range(from: number, to: number): Uint32Array {
  const rows = new Uint32Array(to - from);
  for (let row = from; row < to; row++) rows[row - from] = row;
  return rows;
}
