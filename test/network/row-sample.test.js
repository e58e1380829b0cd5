import assert from "node:assert/strict";
import { test } from "node:test";
import { readInstruments } from "../../dist/api/training/read-instruments.js";
import { RowSample } from "../../dist/api/training/row-sample.js";
import { trendingBooks } from "./books.js";

/** One level, whose every value is the number of its row. */
async function* numbered(rows, pieceRows) {
  for (let from = 0; from < rows; from += pieceRows) {
    const count = Math.min(pieceRows, rows - from);
    yield { rows: count, levels: 1, book: new Float64Array(4 * count).map((_, i) => from + (i >> 2)) };
  }
}

/** For each source, the first and last row of each run, having checked the rows between. */
async function sampled(lengths, pieceRows, mostRows) {
  const sample = new RowSample(mostRows);
  for (const rows of lengths) {
    assert.equal(await sample.read(numbered(rows, pieceRows)), rows);
    assert.ok(sample.rowsHeld <= mostRows);
  }
  return sample.drain().map((runs) =>
    runs.map((run) => {
      const rows = run.flatMap(({ book }) => [...book.filter((_, i) => i % 4 === 0)]);
      assert.ok(rows.every((row, i) => row === rows[0] + i));
      return [rows[0], rows.at(-1)];
    }),
  );
}

test("data that fits is held whole", async () => {
  assert.deepEqual(await sampled([12_345, 0, 5000], 777, 20_000), [[[0, 12_344]], [], [[0, 4999]]]);
});

test("larger data is sampled evenly, whatever the pieces in which it comes", async () => {
  const sources = await sampled(new Array(4).fill(101_000), 3333, 100_000);
  assert.deepEqual(await sampled(new Array(4).fill(101_000), 20_000, 100_000), sources);
  for (const runs of sources) {
    const rows = runs.reduce((total, [first, last]) => total + last - first + 1, 0);
    assert.ok(rows >= 15_000 && rows <= 31_000, `${rows}`);
  }
});

test("no sequence of a sample spans a gap, and a note gives the counts", async () => {
  const { instruments, notes } = await readInstruments([trendingBooks(40_000, { levels: 1 })], {}, 10_000);
  assert.deepEqual(
    instruments[0].sequences.map(({ rows }) => rows),
    [5000, 5000],
  );
  assert.deepEqual(notes, ["Of 40,000 rows, an even sample of 10,000 was used."]);
});
