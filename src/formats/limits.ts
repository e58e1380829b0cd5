/** Far above real use: a 200-level book has 800 columns and lines of 5 kB. docs/input.md states these. */
export const MAX_LINE_BYTES = 2 ** 20;
export const MAX_COLUMNS = 20_000;

/** Sequences in one file. */
export const MAX_PARTS = 1_000_000;

/** Books compress about thirty times. Past the allowance, a file may not unpack to more than this many times its size. */
export const MAX_UNPACK_RATIO = 500;
export const UNPACK_ALLOWANCE_BYTES = 2 ** 27;
/** The zstd program has the same limit. */
export const MAX_ZSTD_WINDOW_BYTES = 2 ** 27;
/** Compressed arrays and Parquet files are unpacked into memory. */
export const MAX_HELD_BYTES = 2 ** 32 - 1;

/** The depth of books that are rebuilt, unless another is asked for. */
export const REBUILT_LEVELS = 10;

/** Files are read in blocks of this size, which bounds the size of a piece. */
export const BLOCK_BYTES = 2 ** 20;

/** Book values in a piece that is built rather than parsed: 2 MB. */
const PIECE_VALUES = 2 ** 18;

export function pieceRows(levels: number): number {
  return Math.ceil(PIECE_VALUES / (4 * Math.max(levels, 1)));
}
