// Inputs that break other tools, each with the right result.
import assert from "node:assert/strict";
import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { check } from "../../dist/api/check.js";
import { compare, compareFolder } from "../../dist/api/compare.js";
import { openData } from "../../dist/formats/open.js";
import { readSource } from "../../dist/formats/read.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { lobscore } from "../support/harness.js";
import { OPENING_ROWS, orderFlow } from "./market.js";
import { contents, fileOf, folderOf, pairOf, readAll, readOne, refuses, tally } from "./support.js";
import { csv, databentoCsv, diffLob, lobsterBooks, lobsterMessages, npy, record } from "./writers.js";

const BOOK = "101,5,99,7\n";
const flow = sliceRows(orderFlow(2000), OPENING_ROWS);
const found = async (input, options) => tally((await check(input, options)).data[0]);
const messagesOf = async (lines) => readOne(pairOf(lines.join("\n"), BOOK.repeat(lines.length)));

function benchFiles(folder, name, from) {
  const part = sliceRows(flow, from, from + 200);
  return {
    [`${folder}/${name.replace("*", "message")}.csv`]: lobsterMessages(part),
    [`${folder}/${name.replace("*", "orderbook")}.csv`]: lobsterBooks(part),
  };
}

test("every marker of an empty side gives an empty level, counted by side", async () => {
  const asks = [
    "9999999999,0",
    "-1,-1",
    "2147483647,0",
    "2147483647,5",
    "9999999999,9999999999",
    "1e10,1e10",
    ",",
    "0,0",
  ];
  const file = fileOf(`${asks.map((ask) => `${ask},99,7\n`).join("")}101,5,-9999999999,-9999999999\n${BOOK}`);
  const { book } = await readOne(file);
  assert.deepEqual([...book], [...asks.flatMap(() => [NaN, 0, 99, 7]), 101, 5, NaN, 0, 101, 5, 99, 7]);
  assert.deepEqual(await found(file), { "empty-ask-side": [8, 1], "empty-bid-side": [1, 9] });
});

test("the marker in the size column alone empties the level, and 1e10 alone is a value", async () => {
  const { book } = await readOne(fileOf("101,9999999999,99,1e10\n10000000000,5,99,7\n"));
  assert.deepEqual([...book], [NaN, 0, 99, 1e10, 1e10, 5, 99, 7]);
});

test("a $700,000 share has a price", async () => {
  const { book, messages } = await readOne(pairOf("34200,1,1,5,7000000000,-1\n", "7000000000,5,6999990000,1\n"));
  assert.deepEqual([book[0], book[2], messages.price[0]], [7e9, 6_999_990_000, 7e9]);
});

test("-9999 is no id, price or time, and the id column is named as unusable", async () => {
  const lines = ["34200,1,-9999,5,101,-1", "-9999,3,-9999,5,-9999,-1"];
  const { messages, timeNs, source } = await messagesOf(lines);
  assert.deepEqual([...messages.orderId, messages.price[1], timeNs[1]], [NaN, NaN, NaN, NaN]);
  assert.deepEqual((await found(source.name))["unusable-order-id"], [2, 1]);
});

test("time going backwards is named by file and line, and fails --strict", () => {
  const folder = pairOf("1.000010000,1,1,5,101,-1\n\n1.000000001,1,2,5,101,-1\n", BOOK.repeat(2));
  assert.equal(lobscore(["check", folder]).status, 0);
  const { status, stdout } = lobscore(["check", folder, "--strict", "--json", "-"]);
  const [{ kind, count, file, line }] = JSON.parse(stdout).data[0].problems;
  assert.deepEqual(
    [status, kind, count, file, line],
    [1, "time-backwards", 1, join(folder, "SIM_2024-01-02_message_1.csv"), 3],
  );
});

test("crossed books, prices off the grid and fractional sizes are read and counted", async () => {
  const file = fileOf("100,5,101,7\n101.5,5,99,7\n101,0.25,99,7\n");
  assert.deepEqual(await found(file, { tick: 1 }), {
    "crossed-book": [1, 1],
    "off-tick-price": [1, 2],
    "fractional-size": [1, 3],
  });
});

test("a LOB-Bench folder: several rollouts, no ticker, side files and a file without a partner", async () => {
  const folder = folderOf({
    ...benchFiles("data_real", "GOOG_2023-01-03_*_real_id_7", 0),
    ...benchFiles("data_real", "GOOG_2023-01-03_*_real_id_10", 200),
    ...Object.assign(
      ...[0, 1, 2].map((id) => benchFiles("data_gen", `2023-01-03_*_real_id_7_gen_id_${id}`, 400 + 200 * id)),
    ),
    "data_gen/GOOG_2023-01-03_audit_real_id_7_gen_id_0.npz": "x",
    "data_gen/_provenance_7.csv": "a,b\n1,2\n",
  });
  const prompts = async (side) => (await openData(join(folder, side))).sources.map(({ prompt }) => prompt);
  assert.deepEqual(await prompts("data_real"), ["2023-01-03 7", "2023-01-03 10"]);
  assert.deepEqual(await prompts("data_gen"), Array(3).fill("2023-01-03 7"));
  const [model] = (await compareFolder(folder, { only: ["scores"], threads: 1 })).models;
  assert.deepEqual([model.sequences, model.rows, model.ignored.length], [3, 600, 2]);
  assert.match(model.unmatched.join(), /real_id_10/);
});

test("a prompt with 2 messages and 3 books starts from its first book", async () => {
  const prompt = await readOne(pairOf("1,1,1,5,101,-1\n2,1,2,5,101,-1\n", "101,5,99,7\n101,10,99,7\n101,15,99,7\n"));
  assert.deepEqual([...prompt.book], [101, 10, 99, 7, 101, 15, 99, 7]);
  assert.deepEqual(tally(prompt), { "starting-state": [1, 1] });
  assert.equal((await readOne(pairOf("", BOOK))).rows, 0);
});

test("a starting state is found in a long file too, and a lost last message is not taken for one", async () => {
  const long = sliceRows(orderFlow(12_000), OPENING_ROWS);
  const read = await readOne(pairOf(lobsterMessages(sliceRows(long, 1)), lobsterBooks(long)));
  assert.deepEqual(contents(read), contents(sliceRows(long, 1)));
  const cut = pairOf(lobsterMessages(sliceRows(flow, 0, 99)), lobsterBooks(sliceRows(flow, 0, 100)));
  await refuses(cut, /message_1.csv, line 100: the file ends after 99 rows, expected one for each of the 100/);
});

test("books without messages give what applies, in dollars against 1/10,000 too", async () => {
  const real = pairOf(lobsterMessages(flow), lobsterBooks(flow));
  const result = await compare(real, fileOf(npy(diffLob(flow), [flow.rows, 20, 2]), "a.npy"), {
    only: ["scores"],
    threads: 1,
  });
  const [{ scores, skipped }] = result.models;
  assert.equal(scores.spread.l1.value, 0);
  assert.ok(skipped.some(({ what }) => what.includes("log_time_to_cancel")));
  assert.match(result.notes.join(" "), /10,?000/);
});

test("blocks of 32 rows stay apart unless they are said to be consecutive", async () => {
  const file = fileOf(npy(diffLob(sliceRows(flow, 0, 160)), [5, 1, 32, 20, 2]), "samples.npy");
  const lengths = async (consecutive) => (await readAll(file, { consecutive })).map(({ rows }) => rows);
  assert.deepEqual(await lengths(undefined), [32, 32, 32, 32, 32]);
  assert.deepEqual(await lengths(2), [64, 64, 32]);
  const { book } = await readOne(file, { consecutive: true });
  assert.deepEqual(
    book.filter((_, at) => at % 2),
    flow.book.slice(0, 160 * 40).filter((_, at) => at % 2),
  );
});

test("a damaged file gives its name, the line, what was found and what was expected", async () => {
  await refuses(
    fileOf(`${BOOK}${BOOK}101,5,9`),
    /data.csv, line 3: found 3 columns in "101,5,9", expected 4\. Is the line cut short/,
  );
  await refuses(fileOf(`${BOOK}101,five,99,7\n`), /data.csv, line 2: found "five" in column 2: expected a number/);
  await refuses(fileOf(`#DIV/0!,5,99,7\n${BOOK}`), /line 1: found "#DIV\/0!" in column 1/);
  await refuses(fileOf(`99,7\n${BOOK}`), /line 1: found "99,7", expected 4 columns/);
  await refuses(fileOf(`${BOOK}101,5,99,7,3\n`), /line 2: found 5 columns/);
  await refuses(
    pairOf("1,1,1,5,101,-1\n2,1,2,5,101,-1\n", BOOK),
    /orderbook_1.csv, line 2: the file ends after 1 row, expected one for each of the 2 rows of .*message_1/,
  );
  await refuses(
    fileOf(gzipSync(lobsterBooks(flow)).subarray(0, -20), "a.csv.gz"),
    /a.csv.gz: this gzip file is damaged or cut short/,
  );
});

test("times are read to the nanosecond", async () => {
  const times = ["34200", "34200.5", "34200.123456789012", "3.42001e4", "34200.9999999996", "57599.999999999"];
  const { timeNs } = await messagesOf(times.map((time) => `${time},1,1,5,101,-1`));
  assert.deepEqual(
    [...timeNs],
    [34_200e9, 34_200.5e9, 34_200_123_456_789, 34_200_100_000_000, 34_201e9, 57_599_999_999_999],
  );
});

test("ids past 32 and 53 bits stay different, and equal ones equal", async () => {
  const ids = [1n, 4294967297n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n + 1n, 2n ** 64n - 1n, 2n ** 64n - 2n];
  const { orderId } = (await messagesOf([...ids, ...ids].map((id) => `34200,1,${id},5,101,-1`))).messages;
  assert.equal(new Set(orderId).size, ids.length);
  assert.deepEqual(orderId.slice(0, ids.length), orderId.slice(ids.length));
});

test("a seventh column, 100.0 for 100, and pandas's index and header change nothing", async () => {
  const part = sliceRows(flow, 0, 20);
  const cells = (text) =>
    text
      .trim()
      .split("\n")
      .map((line) => line.split(","));
  const indexed = (rows) => rows.map((row, index) => [index, ...row]);
  const changes = [
    (rows) => rows.map((row, index) => (row.length === 6 ? [...row, index % 2 ? "null" : "GSCO"] : row)),
    (rows) => rows.map((row) => row.map((cell) => (cell.includes(".") ? cell : `${cell}.0`))),
    (rows) => rows.map((row) => row.map((cell) => Number(cell).toExponential(18))),
    (rows) => [["", ...rows[0].keys()], ...indexed(rows)],
    (rows) => [[...rows[0].keys()], ...rows],
    (rows) =>
      rows[0].length === 6 ? [["", "Time", "Type", "OrderID", "Size", "Price", "Direction"], ...indexed(rows)] : rows,
    indexed,
  ];
  for (const change of changes) {
    const [messages, books] = [lobsterMessages(part), lobsterBooks(part)].map((text) => csv(change(cells(text))));
    assert.deepEqual(contents(await readOne(pairOf(messages, books))), contents(part), String(change));
  }
});

test("halts and crosses are not orders, and their codes are not prices or ids", async () => {
  const { messages, source } = await messagesOf(["1,7,0,0,-1,-1", "2,7,0,0,1,-1", "3,6,-1,500,100,-1"]);
  assert.deepEqual(
    [[...messages.type], [...messages.price], [...messages.orderId]],
    [
      [7, 7, 6],
      [NaN, NaN, 100],
      [NaN, NaN, NaN],
    ],
  );
  assert.deepEqual(await found(source.name), {});
});

test("a message of no known type keeps its book and is counted", async () => {
  const read = await messagesOf(["1,1,1,5,101,-1", "2,-9999,1,5,101,-1", "3,1,2,5,101,7"]);
  assert.deepEqual([[...read.messages.type], tally(read)], [[1, 0, 0], { "unknown-message": [2, 2] }]);
});

test("times saved as 59:59.9 name their cause", async () => {
  const file = fileOf(`time,ask_price_1,ask_size_1,bid_price_1,bid_size_1\n59:59.9,${BOOK}00:00.1,${BOOK}`);
  await refuses(file, /line 2: found "59:59.9" .*without its hour. A spreadsheet/);
});

test("Databento: add 10, then T 3, F 3, C 3 leaves 7 after one execution", async () => {
  const records = [
    record(1e9, "A", "A", 10_000, 10, 5),
    ...[..."TFC"].map((action) => record(2e9, action, action === "T" ? "B" : "A", 10_000, 3, action === "T" ? 0 : 5)),
  ];
  const { messages, book } = await readOne(fileOf(databentoCsv(records, { pretty: true })), { depth: 1 });
  assert.deepEqual(
    [[...messages.type], [...messages.size], [...messages.direction]],
    [
      [1, 4],
      [10, 3],
      [-1, -1],
    ],
  );
  assert.deepEqual([...book.slice(4)], [1, 7, NaN, 0]);
});

test("Tardis: each snapshot clears the book, and may have one side only", async () => {
  const updates = [
    ...[
      "0,false,bid,1,1",
      "1,true,ask,11,1",
      "1,true,ask,12,2",
      "1,true,bid,10,3",
      "2,false,ask,11,0",
      "2,false,bid,9,0.5",
    ],
    ...["3,true,ask,13,4", "3,true,bid,8,5", "4,false,bid,8,6", "5,true,bid,7,1"],
  ];
  const lines = updates.map((update) => `x,S,170000000000000${update[0]},170000000000000${update}`);
  const read = await readOne(
    fileOf(["exchange,symbol,timestamp,local_timestamp,is_snapshot,side,price,amount", ...lines].join("\n")),
    { depth: 2 },
  );
  const none = [NaN, 0];
  const books = [
    [11, 1, 10, 3, 12, 2, none],
    [12, 2, 10, 3, none, 9, 0.5],
    [13, 4, 8, 5, none, none],
    [13, 4, 8, 6, none, none],
    [none, 7, 1, none, none],
  ];
  assert.deepEqual([...read.book], books.flat(2));
  assert.deepEqual(tally(read), { "before-snapshot": [1, 2] });
});

test("a file above 512 MiB is streamed", async () => {
  const text = lobsterBooks(flow);
  const copies = Math.ceil(2 ** 29 / text.length) + 1;
  const file = fileOf("", "large.csv.gz");
  const [member, descriptor] = [gzipSync(text), openSync(file, "w")];
  for (let copy = 0; copy < copies; copy++) writeSync(descriptor, member);
  closeSync(descriptor);
  let [rows, memory] = [0, 0];
  for await (const piece of readSource((await openData(file)).sources[0], { threads: 2 })) {
    rows += piece.rows;
    memory = Math.max(memory, process.memoryUsage().arrayBuffers);
  }
  assert.equal(rows, copies * flow.rows);
  assert.ok(memory < 2 ** 28, `${memory} bytes held`);
});
