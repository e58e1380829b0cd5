/** Far above real use: a 200-level book has 800 columns and lines of 5 kB. docs/input.md states these. */
export const MAX_LINE_BYTES = 2 ** 20;
export const MAX_COLUMNS = 20_000;

/** Files are read in blocks of this size, which bounds the size of a piece. */
export const BLOCK_BYTES = 2 ** 20;

/** Book values in a piece that is built rather than parsed: 2 MB. */
const PIECE_VALUES = 2 ** 18;

export function pieceRows(levels: number): number {
  return Math.ceil(PIECE_VALUES / (4 * Math.max(levels, 1)));
}
