// The same books in every format give the same scores.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { compare } from "../../dist/api/compare.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { OPENING_ROWS, orderFlow } from "./market.js";
import { fileOf, folderOf, pairOf } from "./support.js";
import * as w from "./writers.js";

const ROWS = 1200;
const whole = orderFlow(OPENING_ROWS + ROWS);
const flow = sliceRows(whole, OPENING_ROWS);
const real = sliceRows(orderFlow(OPENING_ROWS + ROWS, 2), OPENING_ROWS);

/** A zstd frame of raw blocks: RFC 8878. */
function zstd(bytes) {
  const parts = [Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, 0x50)];
  for (let at = 0; at < bytes.length; at += 100_000) {
    const block = bytes.subarray(at, at + 100_000);
    const header = Buffer.alloc(3);
    header.writeUIntLE(block.length * 8 + Number(at + block.length === bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}

/** LOBS5's arrays, in which book row i is the state before message i. */
function lobs5() {
  const before = sliceRows(whole, OPENING_ROWS - 1);
  const rows = w.rowsOf(before, (row) => {
    const [, type, id, size, price, direction] = w.messageRow(flow, Math.min(row, ROWS - 1));
    const time = flow.timeNs[Math.min(row, ROWS - 1)];
    const clock = [Math.floor(time / 1e9), time % 1e9];
    return [
      [id, type, (direction + 1) / 2, price, 0, size, 0, 0, ...clock, -9999, -9999, -9999, -9999],
      [0, ...clock, ...w.bookRow(before, row)],
    ];
  });
  const array = (which, width) =>
    w.npy(
      BigInt64Array.from(
        rows.flatMap((row) => row[which]),
        BigInt,
      ),
      [ROWS + 1, width],
    );
  return folderOf({ "SIM_message_10_proc.npy": array(0, 14), "SIM_orderbook_10_proc.npy": array(1, 43) });
}

const [messages, books] = [w.lobsterMessages(flow), w.lobsterBooks(flow)];
const orders = w.orderRecords(whole).map((record, row) => (row < OPENING_ROWS ? { ...record, flags: 32 } : record));
const arrays = {
  "messages.npy": w.npy(w.messageMatrix(flow), [ROWS, 6]),
  "books.npy": w.npy(Int32Array.from(flow.book), [ROWS, 40]),
};
const [header, ...table] = w.bookTable(flow);
const byField = (row) => [
  row[0],
  ...[2, 3, 0, 1].flatMap((offset) => w.levelsOf(flow, (i) => row[1 + 4 * i + offset])),
];
const fieldNames = ["BuyPrice", "BuyOrderQty", "SellPrice", "SellOrderQty"].flatMap((name) =>
  w.levelsOf(flow, (i) => name + (i + 1)),
);
const side = (offset) =>
  w.npy(
    flow.book.filter((_, at) => (at % 4) >> 1 === offset),
    [ROWS, 10, 2],
  );
const transposed = new Float64Array(flow.book.length).map(
  (_, at) => flow.book[(at % ROWS) * 40 + Math.floor(at / ROWS)],
);
const seconds = flow.timeNs.map((time) => time / 1e9);

const WITH_MESSAGES = {
  "LOBSTER pair": pairOf(messages, books),
  "gzip and zstd": folderOf({
    "a_message.csv.gz": gzipSync(messages),
    "a_orderbook.csv.zst": zstd(Buffer.from(books)),
  }),
  zip: fileOf(
    zipSync({
      "d/a_message_10.csv": Buffer.from(messages),
      "d/a_orderbook_10.csv": Buffer.from(books),
      "ReadMe.txt": Buffer.from("x"),
    }),
    "a.zip",
  ),
  "side by side": fileOf(w.csv(w.rowsOf(flow, (row) => [...w.messageRow(flow, row), ...w.bookRow(flow, row)]))),
  DeepMarket: fileOf(w.deepMarket(flow), "processed_orders.csv"),
  "MBO, raw": fileOf(w.databentoCsv(orders, { pretty: false })),
  "MBO, pretty": fileOf(w.databentoCsv(orders, { pretty: true })),
  "MBO, DBN 1": fileOf(w.dbn(orders, 1), "a.dbn"),
  "MBO, DBN 3 in zstd": fileOf(zstd(w.dbn(orders)), "a.dbn.zst"),
  "npz, stored": fileOf(zipSync(arrays, { level: 0 }), "a.npz"),
  "npz, compressed": fileOf(zipSync(arrays), "a.npz"),
  LOBS5: lobs5(),
  "messages and a prompt": `${folderOf({
    "data_gen/message_real_id_3_gen_id_0.csv": messages,
    "data_cond/message_real_id_3.csv": w.lobsterMessages(sliceRows(whole, 0, OPENING_ROWS)),
    "data_cond/orderbook_real_id_3.csv": w.lobsterBooks(sliceRows(whole, 0, OPENING_ROWS)),
  })}/data_gen`,
  "columns in memory": { books: Int32Array.from(flow.book), times: seconds, messages: flow.messages },
  "matrices in memory": { books: w.rowsOf(flow, (row) => w.bookRow(flow, row)), messages: w.messageMatrix(flow) },
};

const WITH_TIMES = {
  "a table": fileOf(w.csv([header, ...table])),
  "TSV, grouped by field": fileOf(w.csv([["Time", ...fieldNames], ...table.map(byField)], "\t"), "a.tsv"),
  Parquet: fileOf(w.parquet([header, ...table], { rowGroupSize: 500 }), "a.parquet"),
  "Parquet, gzipped, times in ns": fileOf(
    gzipSync(w.parquet([header, ...table.map(([, ...row], i) => [w.epochNs(flow.timeNs[i]), ...row])])),
    "a.parquet.gz",
  ),
  "MBP-10, raw": fileOf(w.databentoCsv(w.bookRecords(flow), { pretty: false })),
  "MBP-10, pretty": fileOf(w.databentoCsv(w.bookRecords(flow), { pretty: true })),
  "MBP-10, DBN 2": fileOf(w.dbn(w.bookRecords(flow), 2), "a.dbn"),
  "Tardis snapshots": fileOf(w.tardisSnapshots(flow)),
  "Tardis updates": fileOf(w.tardisUpdates(flow)),
  ABIDES: fileOf(
    zipSync({
      "times.npy": w.npy(BigInt64Array.from(flow.timeNs, w.epochNs), [ROWS]),
      "asks.npy": side(0),
      "bids.npy": side(1),
    }),
    "a.npz",
  ),
  "times in memory": { books: flow.book, times: seconds },
};

const BOOKS_ALONE = {
  "no header": fileOf(books),
  "spaces, as NumPy saves text": fileOf(books.replaceAll(",", " "), "a.txt"),
  "[rows, 40]": fileOf(w.npy(Float32Array.from(flow.book), [ROWS, 40]), "a.npy"),
  "[rows, 40] in Fortran order": fileOf(w.npy(transposed, [ROWS, 40], { fortran: true }), "a.npy"),
  "[1, rows, 40]": fileOf(zipSync({ "arr_0.npy": w.npy(flow.book, [1, ROWS, 40]) }), "a.npz"),
  "[rows, 10, 4]": fileOf(w.npy(flow.book, [ROWS, 10, 4]), "a.npy"),
  DiffLOB: fileOf(w.npy(w.diffLob(flow), [1, 1, ROWS, 20, 2]), "a.npy"),
  "flat in memory": { books: flow.book, levels: 10 },
};

const estimates = ({ scores }) =>
  Object.fromEntries(
    Object.entries(scores).map(([name, score]) => [name, [score.generated, score.l1.value, score.wasserstein.value]]),
  );

for (const [what, formats, reference, count] of [
  ["messages and books", WITH_MESSAGES, flow, 21],
  ["books with times", WITH_TIMES, { ...flow, messages: undefined }, 12],
  ["books alone", BOOKS_ALONE, { rows: ROWS, levels: 10, book: flow.book }, 10],
]) {
  test(`${what} give the same scores in every format`, async () => {
    const { models } = await compare(real, { reference, ...formats }, { only: ["scores"], threads: 1, resamples: 99 });
    const expected = estimates(models[0]);
    assert.ok(Object.keys(expected).length >= count && expected.spread[1] > 0);
    for (const model of models) {
      assert.deepEqual(estimates(model), expected, model.name);
      assert.deepEqual(
        model.problems.filter(({ fault }) => fault),
        [],
        model.name,
      );
    }
  });
}
