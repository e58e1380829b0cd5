import { type Sequence, sliceRows } from "../../market/sequence.js";
import { concatenate } from "../../stats/arrays.js";
import { sum } from "../../stats/describe.js";

/** Long enough that few windows are lost at the cuts. */
const STRETCH_ROWS = 5000;
/** Its multiples spread evenly over 0 to 1, and so do those under any limit over time. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;
/** A full sample shrinks to this share. */
const SHRINK = 0.95;

interface Stretch {
  /** The row of its source at which it starts. */
  start: number;
  /** Stretches with the lowest lots stay. */
  lot: number;
  books: Sequence;
}

/**
 * Holds the books that stream past: all of them, or past `mostRows` an even sample of stretches. The sample depends on
 * the rows' places alone, and not on the pieces in which they come.
 */
export class RowSample {
  rowsSeen = 0;
  rowsHeld = 0;
  #sources: Stretch[][] = [];
  #offered = 0;
  #limit = 1;

  constructor(readonly mostRows: number) {}

  /** Reads the next source to its end, and gives its number of rows. */
  async read(pieces: AsyncIterable<Sequence>): Promise<number> {
    this.#sources.push([]);
    let rows = 0;
    let waiting: Sequence[] = [];
    for await (const piece of pieces) {
      for (let from = 0; from < piece.rows; ) {
        const taken = Math.min(piece.rows - from, STRETCH_ROWS - (rows % STRETCH_ROWS));
        waiting.push(sliceRows(piece, from, from + taken));
        from += taken;
        rows += taken;
        if (rows % STRETCH_ROWS > 0) continue;
        this.#offer(waiting, rows);
        waiting = [];
      }
    }
    if (waiting.length > 0) this.#offer(waiting, rows);
    return rows;
  }

  /** Hands over what is held: for each source, its runs of stretches that continue one another. */
  drain(): Sequence[][][] {
    return this.#sources.splice(0).map((stretches) => {
      const runs: Sequence[][] = [];
      for (const [i, { start, books }] of stretches.entries()) {
        if (stretches[i - 1]?.start !== start - STRETCH_ROWS) runs.push([]);
        runs[runs.length - 1].push(books);
      }
      return runs;
    });
  }

  #offer(parts: readonly Sequence[], end: number): void {
    const rows = sum(parts.map((part) => part.rows));
    const lot = (this.#offered++ * GOLDEN) % 1;
    this.rowsSeen += rows;
    if (lot >= this.#limit) return;
    // A copy, since a view would keep its whole piece in memory.
    const books = { rows, levels: parts[0].levels, book: concatenate(parts.map(({ book }) => book)) };
    this.#sources.at(-1)?.push({ start: end - rows, lot, books });
    this.rowsHeld += rows;
    while (this.rowsHeld > Math.max(this.mostRows, STRETCH_ROWS)) {
      this.#limit *= SHRINK;
      this.#sources = this.#sources.map((held) => held.filter((stretch) => stretch.lot < this.#limit));
      this.rowsHeld = sum(this.#sources.flat().map((stretch) => stretch.books.rows));
    }
  }
}
