import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { readInstruments } from "../../dist/api/training/read-instruments.js";
import { realismTask } from "../../dist/api/training/realism-task.js";
import { Shelf } from "../../dist/api/training/shelf.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { trendTask } from "../../dist/measures/lob-id/network/fit.js";
import { labelOf, midTrends, stationaryThreshold } from "../../dist/measures/lob-id/network/labels.js";
import { Random } from "../../dist/stats/random.js";
import { scratch } from "../support/harness.js";
import { trendingBooks } from "./books.js";

async function* inPieces(sequence, rows) {
  for (let from = 0; from < sequence.rows; from += rows) {
    yield sliceRows(sequence, from, Math.min(from + rows, sequence.rows));
  }
}

/** With this as the system's temporary folder. */
async function inTemporary(folder, work) {
  const use = (path) => Object.assign(process.env, { TMPDIR: path, TEMP: path });
  const before = tmpdir();
  use(folder);
  await work().finally(() => use(before));
}

test("books past the memory bound need a temporary folder, and leave nothing in it", async () => {
  const [books, folder] = [trendingBooks(1000), scratch()];
  const put = (bytes) => new Shelf(bytes).put(inPieces(books, 1000));
  await inTemporary(join(folder, "missing"), async () => {
    await put(1e6);
    await assert.rejects(put(1e5), { name: "InputError", message: /Set TMPDIR/ });
  });
  await inTemporary(folder, () => put(1e5));
  assert.deepEqual(readdirSync(folder), []);
});

test("any rows come back as they went in, from memory and from the file", async () => {
  const random = new Random(1);
  const odd = [Number.NaN, 0, 1e308, -0.1, Number.POSITIVE_INFINITY];
  const shelf = new Shelf(200_000);
  for (const [rows, levels] of [
    [1500, 10],
    [512, 1],
    [1, 10],
    [700, 3],
  ]) {
    const books = trendingBooks(rows, { levels });
    books.book = books.book.map((value) => (random.uniform() < 0.3 ? odd[random.integer(odd.length)] : value));
    const stored = await shelf.put(inPieces(books, 333));
    assert.deepEqual(stored.read(0, rows), books);
    for (let i = 0; i < 30; i++) {
      const [from, to] = [random.integer(rows + 1), random.integer(rows + 1)].sort((a, b) => a - b);
      assert.deepEqual(stored.read(from, to).book, sliceRows(books, from, to).book);
    }
  }
});

test("closing a shelf frees its temporary file", async () => {
  const shelf = new Shelf(0);
  const stored = await shelf.put(inPieces(trendingBooks(300), 100));
  assert.equal(stored.read(0, 300).rows, 300);
  shelf.close();
  assert.throws(() => stored.read(0, 300), /EBADF/);
});

test("every labelled window is an example, and the memory bound changes no number", async () => {
  const [rows, training, emptyRow] = [30_000, 21_000, 16_400];
  const books = trendingBooks(rows, { levels: 2 });
  for (let at = 0; at < 8; at += 2) books.book.set([Number.NaN, 0], 8 * emptyRow + at);
  const [plain, bounded] = await Promise.all(
    [undefined, 50_000].map((bytes) => readInstruments([books], { protocol: "robust" }, new Shelf(bytes))),
  );
  assert.deepEqual(
    [plain, bounded].map(({ instruments }) => "book" in instruments[0].sequences[0]),
    [true, false],
  );
  assert.deepEqual([bounded.hash, bounded.notes], [plain.hash, []]);

  const [expected, found] = [plain.examples, bounded.examples];
  const trends = midTrends(sliceRows(books, 0, training));
  const starts = [...trends.keys()].filter((start) => !Number.isNaN(trends[start]));
  const threshold = stationaryThreshold(Float64Array.from(starts, (start) => trends[start]));
  assert.deepEqual(
    found.training.labels,
    Uint8Array.from(starts, (start) => labelOf(trends[start], threshold)),
  );
  assert.equal(found.unlabelled, 200);
  for (const i of [0, emptyRow - 200, emptyRow - 199, starts.length - 1]) {
    assert.deepEqual(found.training.windowOf(i).book, sliceRows(books, starts[i], starts[i] + 100).book);
  }
  for (const task of [trendTask, realismTask]) {
    for (let shard = 0; shard < 10; shard++) {
      const batchOf = ({ training }) => task(training).batch(new Random(0, shard));
      assert.deepEqual(batchOf(found), batchOf(expected));
    }
  }
});

test("an interrupt stops each pass over the books", async () => {
  for (const stopAt of ["Checking", "Labelling"]) {
    const controller = new AbortController();
    const stages = [];
    const onProgress = ({ stage }) => stages.push(stage) && stage === stopAt && controller.abort();
    const settings = { protocol: "robust", onProgress, signal: controller.signal };
    await assert.rejects(readInstruments([trendingBooks(40_000, { levels: 1 })], settings), { name: "AbortError" });
    assert.equal(stages.indexOf(stopAt), stages.length - 1);
  }
});
