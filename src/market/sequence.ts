import { concatenate, type NumberArray } from "../stats/arrays.js";

/** Offsets within one level of a book row. Level l starts at `l * LEVEL_WIDTH`, the best level first. */
export const ASK_PRICE = 0;
export const ASK_SIZE = 1;
export const BID_PRICE = 2;
export const BID_SIZE = 3;
export const LEVEL_WIDTH = 4;

/** LOBSTER's message types. */
export const LIMIT_ORDER = 1;
export const PARTIAL_CANCEL = 2;
export const DELETION = 3;
export const EXECUTION = 4;
export const HIDDEN_EXECUTION = 5;
export const CROSS_TRADE = 6;
export const HALT = 7;

export const NS_PER_SECOND = 1e9;

/** One entry per row. A value that the source marks as not available is NaN. */
export interface Messages {
  type: Uint8Array;
  /** Equal exactly where the source's ids are equal. */
  orderId: Float64Array;
  size: Float64Array;
  /** In the unit of the book's prices. */
  price: Float64Array;
  /** The side of the resting order: 1 bid, −1 ask. */
  direction: Int8Array;
}

/** Where rows came from: `lines[row]` counts from 1. */
export interface Origin {
  file: string;
  lines: Uint32Array;
}

/** Consecutive states of one order book. Row i of the book is the state after message i. */
export interface Sequence {
  rows: number;
  levels: number;
  /** [rows, levels × LEVEL_WIDTH]. An empty level has price NaN and size 0. */
  book: Float64Array;
  /** Nanoseconds after midnight of the sequence's first day, which a double holds exactly. Always there with messages. */
  timeNs?: Float64Array;
  messages?: Messages;
  bookOrigin?: Origin;
  /** Absent where times and messages stand in the book's own file. */
  messageOrigin?: Origin;
}

/**
 * A part of a streamed sequence, with prices in ticks. Its first `lead` rows repeat the end of the chunk before it,
 * so that a measure can look back without keeping rows of its own.
 */
export interface Chunk extends Sequence {
  lead: number;
  /** The position of row 0 within the whole sequence. */
  offset: number;
  last: boolean;
}

export function allocateMessages(rows: number): Messages {
  return {
    type: new Uint8Array(rows),
    orderId: new Float64Array(rows),
    size: new Float64Array(rows),
    price: new Float64Array(rows),
    direction: new Int8Array(rows),
  };
}

/** NaN where a side is empty. */
export function midPrice({ book, levels }: Sequence, row: number): number {
  const at = row * levels * LEVEL_WIDTH;
  return (book[at + ASK_PRICE] + book[at + BID_PRICE]) / 2;
}

/** Rows `from` up to but not including `to`, as views on the same memory. */
export function sliceRows(sequence: Sequence, from: number, to: number = sequence.rows): Sequence {
  const { levels, book, timeNs, messages, bookOrigin, messageOrigin } = sequence;
  const sliceOrigin = (origin?: Origin): Origin | undefined =>
    origin && { file: origin.file, lines: origin.lines.subarray(from, to) };
  return {
    rows: to - from,
    levels,
    book: book.subarray(from * levels * LEVEL_WIDTH, to * levels * LEVEL_WIDTH),
    timeNs: timeNs?.subarray(from, to),
    messages: messages && {
      type: messages.type.subarray(from, to),
      orderId: messages.orderId.subarray(from, to),
      size: messages.size.subarray(from, to),
      price: messages.price.subarray(from, to),
      direction: messages.direction.subarray(from, to),
    },
    bookOrigin: sliceOrigin(bookOrigin),
    messageOrigin: sliceOrigin(messageOrigin),
  };
}

/** Consecutive pieces of one sequence, at least one, as a single sequence. A lone piece is returned as it is. */
export function joinRows(pieces: readonly Sequence[]): Sequence {
  const [first] = pieces;
  if (pieces.length === 1) return first;
  const column = <Column extends NumberArray>(pick: (piece: Sequence) => Column | undefined): Column =>
    concatenate(pieces.map(pick) as Column[]);
  return {
    rows: pieces.reduce((rows, piece) => rows + piece.rows, 0),
    levels: first.levels,
    book: column((piece) => piece.book),
    timeNs: first.timeNs && column((piece) => piece.timeNs),
    messages: first.messages && {
      type: column((piece) => piece.messages?.type),
      orderId: column((piece) => piece.messages?.orderId),
      size: column((piece) => piece.messages?.size),
      price: column((piece) => piece.messages?.price),
      direction: column((piece) => piece.messages?.direction),
    },
    bookOrigin: first.bookOrigin && { ...first.bookOrigin, lines: column((piece) => piece.bookOrigin?.lines) },
    messageOrigin: first.messageOrigin && {
      ...first.messageOrigin,
      lines: column((piece) => piece.messageOrigin?.lines),
    },
  };
}
