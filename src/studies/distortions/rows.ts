// Distortions of the order of rows. A message travels with its book, and the times stay where they were.
import { allocateMessages, LEVEL_WIDTH, type Messages, type Sequence } from "../../market/sequence.js";
import { WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import type { Random } from "../../stats/random.js";
import type { Distort } from "../distortions.js";

/** Changes, in place, the list of the rows that a stretch shows. */
type Reorder = (order: Int32Array, strength: number, random: Random) => void;

function takeRows({ rows, levels, book, timeNs, messages }: Sequence, order: Int32Array): Sequence {
  const width = levels * LEVEL_WIDTH;
  const taken = new Float64Array(book.length);
  for (const [row, from] of order.entries()) taken.set(book.subarray(from * width, (from + 1) * width), row * width);
  if (!messages) return { rows, levels, book: taken, timeNs };
  const moved = allocateMessages(rows);
  for (const field of Object.keys(moved) as (keyof Messages)[]) {
    for (let row = 0; row < rows; row++) moved[field][row] = messages[field][order[row]];
  }
  return { rows, levels, book: taken, timeNs, messages: moved };
}

function reorderEvery(rows: number, reorder: Reorder): Distort {
  return (blocks, strength, { random }) =>
    blocks.map((block) => {
      const order = new Int32Array(block.rows).map((_, row) => row);
      for (let start = 0; start < block.rows; start += rows) {
        reorder(order.subarray(start, start + rows), strength, random);
      }
      return takeRows(block, order);
    });
}

/** The surviving rows of a window move up, and the last of them fills the rest. */
export const deleteRows = reorderEvery(WINDOW_ROWS, (order, strength, random) => {
  const kept = order.filter(() => random.uniform() >= strength);
  order.fill(kept.at(-1) ?? order[0]).set(kept);
});

/** Some rows of each window change places at random. */
export const shuffleRows = reorderEvery(WINDOW_ROWS, (order, strength, random) => {
  const places = random.permutation(order.length).subarray(0, Math.round(strength * order.length));
  const rows = places.map((place) => order[place]);
  // Each takes the place of the next in a random cycle, so that none stays.
  for (const [i, place] of places.entries()) order[place] = rows[(i + 1) % rows.length];
});

export const reverseTime = reorderEvery(Number.POSITIVE_INFINITY, (order, strength, random) => {
  if (random.uniform() < strength) order.reverse();
});
