import { tmpdir } from "node:os";
import { InputError } from "../../common/input-error.js";
import { readFrom, type Store, TemporaryFile, writeTo } from "../../formats/store.js";
import { LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import type { StoredBooks } from "../../measures/lob-id/network/books.js";
import { COLUMNS } from "../../measures/lob-id/network/dimensions.js";

const MEMORY_BYTES = 2 ** 28;
/** A read unpacks from the start of a block, so they are short. */
const BLOCK_ROWS = 256;

/** Each row is a number with a bit for each column that differs from the row before, and then those columns. */
interface Block {
  store: Store;
  length: number;
}

/** Rows `from` up to `to` of a packed block, written to `book` from index `at`. */
function unpack(packed: Float64Array, width: number, from: number, to: number, book: Float64Array, at: number): void {
  const values = new Float64Array(width);
  for (let row = 0, next = 0; row < to; row++) {
    for (let column = 0, changed = packed[next++]; changed > 0; column++, changed = Math.floor(changed / 2)) {
      if (changed & 1) values[column] = packed[next++];
    }
    if (row >= from) book.set(values, at + (row - from) * width);
  }
}

function storedBooks(blocks: readonly Block[], rows: number, levels: number): StoredBooks {
  const width = levels * LEVEL_WIDTH;
  const read = (from: number, to: number): Sequence => {
    const book = new Float64Array((to - from) * width);
    for (let row = from; row < to; row += BLOCK_ROWS - (row % BLOCK_ROWS)) {
      const { store, length } = blocks[Math.floor(row / BLOCK_ROWS)];
      const first = row % BLOCK_ROWS;
      const end = Math.min(first + to - row, BLOCK_ROWS);
      unpack(readFrom(store, 0, length), width, first, end, book, (row - from) * width);
    }
    return { rows: to - from, levels, book };
  };
  return { rows, levels, read };
}

/** Keeps books of up to ten levels without loss: in `memoryBytes` of memory, and the rest in a temporary file. */
export class Shelf {
  readonly #packed = new Float64Array(BLOCK_ROWS * (COLUMNS + 1));
  readonly #file = new TemporaryFile();
  #length = 0;
  #freeBytes: number;

  constructor(readonly memoryBytes: number = MEMORY_BYTES) {
    this.#freeBytes = memoryBytes;
  }

  /** Frees the temporary file, and with it the books. */
  close(): void {
    this.#file.close();
  }

  /** Reads one sequence to its end. */
  async put(pieces: AsyncIterable<Sequence>): Promise<StoredBooks> {
    const blocks: Block[] = [];
    const before = new Float64Array(COLUMNS);
    let [rows, levels] = [0, 0];
    for await (const piece of pieces) {
      levels = piece.levels;
      for (let row = 0; row < piece.rows; row++) {
        this.#pack(piece, row, before);
        if (++rows % BLOCK_ROWS > 0) continue;
        blocks.push(this.#closeBlock());
        before.fill(0);
      }
    }
    if (this.#length > 0) blocks.push(this.#closeBlock());
    return storedBooks(blocks, rows, levels);
  }

  #pack({ book, levels }: Sequence, row: number, before: Float64Array): void {
    const [packed, width] = [this.#packed, levels * LEVEL_WIDTH];
    let next = this.#length + 1;
    let changed = 0;
    for (let column = 0, bit = 1; column < width; column++, bit *= 2) {
      const value = book[row * width + column];
      if (value === before[column] || Object.is(value, before[column])) continue;
      changed += bit;
      before[column] = value;
      packed[next++] = value;
    }
    packed[this.#length] = changed;
    this.#length = next;
  }

  #closeBlock(): Block {
    const length = this.#length;
    this.#length = 0;
    this.#freeBytes -= length * Float64Array.BYTES_PER_ELEMENT;
    const store = this.#freeBytes >= 0 ? new Float64Array(length) : this.#file.reserve(length);
    if (!store) {
      throw new InputError(
        `This much data needs a temporary file, and ${tmpdir()} has no room for it. Set TMPDIR to a folder with more.`,
      );
    }
    writeTo(store, 0, this.#packed.subarray(0, length));
    return { store, length };
  }
}
