// Distortions of the ties between the levels and the sides of a book. Times and messages stay as they were.
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import type { Distort } from "../distortions.js";

/** A side is named by the offset of its price. Its size stands right after that. */
const SIDES = [ASK_PRICE, BID_PRICE];

function copyOf(block: Sequence): Sequence {
  return { ...block, book: block.book.slice() };
}

interface Segment {
  block: number;
  start: number;
}

/** The runs of rows in which no deep price of a side changes, gathered by their length and their empty levels. */
function deepSegments(blocks: readonly Sequence[], side: number): { rows: number; segments: Segment[] }[] {
  const kinds = new Map<string, { rows: number; segments: Segment[] }>();
  for (const [block, { book, rows, levels }] of blocks.entries()) {
    const width = levels * LEVEL_WIDTH;
    for (let start = 0, row = 1; start < rows; row++) {
      let same = row < rows;
      for (let at = row * width + LEVEL_WIDTH + side; same && at < (row + 1) * width; at += LEVEL_WIDTH) {
        same = Object.is(book[at], book[at - width]);
      }
      if (same) continue;
      let key = `${row - start}`;
      for (let level = 1; level < levels; level++) {
        if (Number.isNaN(book[start * width + level * LEVEL_WIDTH + side])) key += ` ${level}`;
      }
      if (!kinds.has(key)) kinds.set(key, { rows: row - start, segments: [] });
      kinds.get(key)?.segments.push({ block, start });
      start = row;
    }
  }
  return [...kinds.values()];
}

/** On each side, segments of equal length exchange their sizes from level 2 on, across all blocks. */
export const permuteDeepBook: Distort = (blocks, strength, { random }) => {
  const attacked = blocks.map(copyOf);
  for (const side of SIDES) {
    for (const { rows, segments } of deepSegments(blocks, side)) {
      const chosen = random.shuffle(segments).filter(() => random.uniform() < strength);
      for (const [i, to] of chosen.entries()) {
        const from = chosen[(i + 1) % chosen.length];
        const [source, target] = [blocks[from.block].book, attacked[to.block].book];
        const width = blocks[to.block].levels * LEVEL_WIDTH;
        for (let at = side + 1; at < rows * width; at += LEVEL_WIDTH) {
          if (at % width >= LEVEL_WIDTH) target[to.start * width + at] = source[from.start * width + at];
        }
      }
    }
  }
  return attacked;
};

/**
 * A block gets the bid side of another, moved so that it starts at the block's own best bid, and held a tick below the
 * ask wherever it would cross. Both sides are real; only their tie is lost.
 */
export const mixSides: Distort = (blocks, strength, { random }) =>
  blocks.map((block, index) => {
    const donor = blocks[(index + 1 + random.integer(blocks.length - 1)) % blocks.length].book;
    const mixed = copyOf(block);
    const lift = block.book[BID_PRICE] - donor[BID_PRICE];
    if (!(random.uniform() < strength) || Number.isNaN(lift)) return mixed;
    const width = block.levels * LEVEL_WIDTH;
    for (let row = 0; row < Math.min(donor.length, block.book.length); row += width) {
      const room = block.book[row + ASK_PRICE] - 1 - donor[row + BID_PRICE];
      for (let at = row + BID_PRICE; at < row + width; at += LEVEL_WIDTH) {
        mixed.book[at] = donor[at] + (Number.isNaN(room) ? lift : Math.min(room, lift));
        mixed.book[at + 1] = donor[at + 1];
      }
    }
    return mixed;
  });

/** Random pairs of levels, drawn for each block and side, exchange their sizes wherever both hold something. */
export const swapLevels: Distort = (blocks, strength, { random }) =>
  blocks.map(copyOf).map((block) => {
    const { book, levels } = block;
    const pairs = Math.min(levels >> 1, Math.ceil((strength * levels) / 2));
    for (const side of SIDES) {
      const columns = random.permutation(levels).map((level) => level * LEVEL_WIDTH + side + 1);
      for (let row = 0; row < book.length; row += levels * LEVEL_WIDTH) {
        for (let pair = 0; pair < pairs; pair++) {
          const [a, b] = [row + columns[2 * pair], row + columns[2 * pair + 1]];
          if (book[a] > 0 && book[b] > 0) [book[a], book[b]] = [book[b], book[a]];
        }
      }
    }
    return block;
  });

/** Each level's size becomes its exponential moving average. Whole sizes stay whole, and empty levels empty. */
export const smoothSizes: Distort = (blocks, strength) =>
  blocks.map(copyOf).map((block) => {
    const { book } = block;
    const width = block.levels * LEVEL_WIDTH;
    for (let column = 1; column < width; column += 2) {
      let average = 0;
      for (let at = column; at < book.length; at += width) {
        if (!(book[at] > 0)) continue;
        average = average > 0 ? strength * average + (1 - strength) * book[at] : book[at];
        book[at] = Number.isInteger(book[at]) ? Math.max(1, Math.round(average)) : average;
      }
    }
    return block;
  });
