import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeLobster } from "../../dist/formats/lobster-writer.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { Random } from "../../dist/stats/random.js";
import { scratch } from "../support/harness.js";

const SEQUENCE = {
  rows: 2,
  levels: 1,
  book: Float64Array.of(7e9, 0.25, Number.NaN, 0, Number.NaN, 0, -3, 10),
  timeNs: Float64Array.of(34200e9 + 1, 86399999999999),
  messages: {
    type: Uint8Array.of(1, 4),
    orderId: Float64Array.of(2 ** 53 - 1, Number.NaN),
    size: Float64Array.of(0.25, 1000000007),
    price: Float64Array.of(7e9, 100.01),
    direction: Int8Array.of(-1, 1),
  },
};

function files() {
  const folder = scratch();
  return { folder, messageFile: join(folder, "m.csv"), bookFile: join(folder, "b.csv") };
}

test("pieces become one pair with exact times, large ids and LOBSTER's empty markers", async () => {
  const to = files();
  assert.equal(await writeLobster([sliceRows(SEQUENCE, 0, 1), sliceRows(SEQUENCE, 1)], to), 2);
  assert.equal(
    readFileSync(to.messageFile, "utf8"),
    "34200.000000001,1,9007199254740991,0.25,7000000000,-1\n86399.999999999,4,-9999,1000000007,100.01,1\n",
  );
  assert.equal(readFileSync(to.bookFile, "utf8"), "7000000000,0.25,-9999999999,0\n9999999999,0,-3,10\n");
});

test("numbers of every magnitude read back the same, across buffer ends", async () => {
  const random = new Random(1);
  const book = new Float64Array(40_000).map((_, i) => {
    const value = random.normal() * 10 ** random.integer(18);
    return i % 3 ? Math.round(value) + 0 : value;
  });
  const to = files();
  await writeLobster([{ rows: 5000, levels: 2, book }], to);
  assert.deepEqual(Float64Array.from(readFileSync(to.bookFile, "utf8").trim().split(/[,\n]/), Number), book);
  assert.deepEqual(readdirSync(to.folder), ["b.csv"]);
});

test("books with times and no messages keep their times under a header", async () => {
  const to = files();
  await writeLobster([{ ...sliceRows(SEQUENCE, 1), messages: undefined }], to);
  assert.equal(
    readFileSync(to.bookFile, "utf8"),
    "time,ask_price_1,ask_size_1,bid_price_1,bid_size_1\n86399.999999999,9999999999,0,-3,10\n",
  );
});

test("a failure on the way leaves the old files and nothing else", async () => {
  const to = files();
  writeFileSync(to.bookFile, "old");
  function* failing() {
    yield SEQUENCE;
    throw new Error("broken");
  }
  await assert.rejects(writeLobster(failing(), to), /broken/);
  assert.deepEqual(readdirSync(to.folder), ["b.csv"]);
  assert.equal(readFileSync(to.bookFile, "utf8"), "old");
});
