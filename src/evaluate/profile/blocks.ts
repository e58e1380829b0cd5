import { sum } from "../../stats/describe.js";

/** Rows depend on each other, so whole sequences are resampled. Only a side with fewer than this is cut up. */
export const ENOUGH_BLOCKS = 20;

/**
 * For each sequence, the rows at which its blocks start: the longest equal blocks that give enough of them. The rows
 * left over are spread over the sequence's blocks, and a shorter sequence stays whole.
 */
export function cutIntoBlocks(lengths: readonly number[]): number[][] {
  const blocksOf = (rows: number, length: number): number => Math.max(Math.sign(rows), Math.floor(rows / length));
  // The count changes only at lengths that divide some sequence.
  const candidates = lengths.flatMap((rows) =>
    Array.from({ length: ENOUGH_BLOCKS }, (_, i) => Math.floor(rows / (i + 1))),
  );
  const enough = (length: number): boolean => sum(lengths.map((rows) => blocksOf(rows, length))) >= ENOUGH_BLOCKS;
  const length = Math.max(1, ...candidates.filter((candidate) => candidate > 0 && enough(candidate)));
  return lengths.map((rows) => {
    const blocks = Math.max(1, blocksOf(rows, length));
    return Array.from({ length: blocks }, (_, block) => Math.floor((block * rows) / blocks));
  });
}
