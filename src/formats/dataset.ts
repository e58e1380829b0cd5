import type { Sequence } from "../market/sequence.js";
import type { Problem } from "../result/result.js";

/** A plain array or any numeric typed array. */
export type Numbers = ArrayLike<number> | BigInt64Array | BigUint64Array;

/** A matrix, as an array of rows or as one flat array that holds row after row. */
export type Matrix = Numbers | readonly Numbers[];

/** One entry per row, with LOBSTER's meanings. */
export interface MessageArrays {
  /** 1 limit order, 2 partial cancel, 3 deletion, 4 execution, 5 hidden execution, 6 cross, 7 halt. */
  type: Numbers;
  orderId: Numbers;
  size: Numbers;
  price: Numbers;
  /** The side of the resting order: 1 bid, −1 ask. */
  direction: Numbers;
}

/** One sequence in memory. */
export interface BookArrays {
  /** [rows, 4 × levels]: ask price, ask size, bid price, bid size, the best level first. */
  books: Matrix;
  /** Needed only for flat `books` without times or messages. */
  levels?: number;
  /** Seconds after midnight. */
  times?: Numbers;
  /** Columns beside `times`, or LOBSTER's [rows, 6]: time, type, order id, size, price, direction. */
  messages?: MessageArrays | Matrix;
  name?: string;
  /** Real and generated sequences that continue the same prompt carry the same text here. */
  prompt?: string;
}

/** A file, a folder or a glob, which NAME=PATH names; or one or more sequences in memory. */
export type DataInput = string | BookArrays | Sequence | readonly (BookArrays | Sequence)[];

export const TIME_UNITS = ["s", "ms", "us", "ns", "hhmmss", "hhmmssmmm"] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

export interface ReadOptions {
  /** Keep this symbol or instrument id alone. Data that names no instrument is kept. */
  instrument?: string;
  /** Keep rows from this time of day on: "09:45", "09:45:30.5", or seconds after midnight. */
  from?: string | number;
  /** Keep rows before this time of day. */
  until?: string | number;
  /** Keep the best so many levels. Books rebuilt from orders or updates have 10 by default. */
  depth?: number;
  /** One book every so many seconds, without messages. Data without times is taken to be on that clock already. */
  clock?: number;
  /** Columns by role, such as `{ time: "t", askPrice: "offer{level}" }`, where their names do not tell. */
  columns?: Record<string, string>;
  /** The unit of numeric times, where their size does not tell. */
  timeUnit?: TimeUnit;
  /** The zone, such as "America/New_York", in which to read times that are stored in UTC. */
  timeZone?: string;
  /** Blocks continue one another: join all of an instrument and day, or so many at a time. */
  consecutive?: boolean | number;
  /**
   * Where messages without books start: the prompts, as a file or a folder, or "empty". By default the folder
   * `data_cond` beside the messages' folder.
   */
  start?: string;
}

/** A file on disk, or a member of a zip archive. */
export interface FileRef {
  path: string;
  member?: { name: string; start: number; packedSize: number; size: number; deflated: boolean; crc: number };
  /** The unpacked content, in memory that threads share, for a compressed format that is not read in order. */
  held?: Uint8Array;
}

/** ONE sequence, not yet read. It survives structured cloning, so any thread can read it. */
export interface Source {
  name: string;
  /** The key that pairs real and generated sequences: the date and the `real_id`. */
  prompt?: string;
  /** YYYY-MM-DD. */
  date?: string;
  instrument?: string;
  /** What the books are rebuilt from, should it hold messages alone. */
  start?: Source | "empty";
  /** The exact count, where it is known without reading. `countRows` always gives it. */
  rows?: number;
  options: ReadOptions;
  /** For its reader alone: where the rows are. */
  content: { reader: string };
}

export interface Dataset {
  name: string;
  /** In natural order of their names, which is chronological for dated and numbered files. */
  sources: Source[];
  /** Files in the folder that hold no order-book data. */
  ignored: string[];
  notes: string[];
}

/** How one reading runs. */
export interface Reading {
  /** What the reader left out or could not apply is added here, one entry a kind. One array may serve many sources. */
  problems?: Problem[];
  /** Threads that parse one large text file; 1 by default. */
  threads?: number;
  /** Messages that have neither books nor a start come as pieces of no levels, rather than as an error. */
  messagesAlone?: boolean;
  /** Halts and crosses keep the codes that LOBSTER writes in place of their price and id. */
  keepCodes?: boolean;
  /** Told the name of the format, once it is known. */
  onFormat?: (format: string) => void;
}

/** What a format must provide. Its pieces have not yet been cut to the options' time range, depth or clock. */
export interface Reader<Content extends Source["content"] = Source["content"]> {
  read(source: Source & { content: Content }, reading: Reading): AsyncGenerator<Sequence>;
  /** A quicker count than reading, or undefined where there is none for this source. */
  count?(source: Source & { content: Content }): Promise<number | undefined>;
}
