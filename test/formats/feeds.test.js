// Books that are rebuilt: from Databento's orders, and from generated messages and their prompt.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { openData } from "../../dist/formats/open.js";
import { fileOf, folderOf, readAll, readOne, refuses, tally } from "./support.js";
import { databentoCsv, dbn, record, rowsOf } from "./writers.js";

const DAY = 86_400e9;
const RESTING = record(1e9, "A", "A", 20_000, 10, 5);

/** Messages as [type, id, size, price, direction], which must be the same from CSV and from DBN. */
async function replay(records, options) {
  const [text, binary] = await Promise.all(
    [fileOf(databentoCsv(records, { pretty: false })), fileOf(dbn(records), "a.dbn")].map((file) =>
      readAll(file, { depth: 1, ...options }),
    ),
  );
  const shown = (sequences) =>
    sequences.map((read) => ({
      name: `${read.source.instrument} ${read.source.date}`,
      messages: rowsOf(read, (row) => Object.values(read.messages).map((column) => column[row])),
      last: [...read.book.slice(-4)],
      problems: read.problems.map(({ kind }) => kind),
    }));
  assert.deepEqual(shown(binary), shown(text));
  return shown(text);
}

const after = async (...records) => (await replay([RESTING, ...records]))[0].messages.slice(1);

test("an infinite price among the first rows does not make decimal prices count as billionths", async () => {
  const text = databentoCsv([record(1e9, "A", "A", 30_000, 10, 4), RESTING], { pretty: true });
  const read = await readOne(fileOf(text.replace("3.000000000", "inf")));
  assert.deepEqual([[...read.messages.price], tally(read)], [[2], { "unusable-record": [1, 2] }]);
});

test("a modification is a partial cancel, or a deletion and a new order", async () => {
  assert.deepEqual(await after(record(2e9, "M", "A", 20_000, 4, 5)), [[2, 5, 6, 2, -1]]);
  assert.deepEqual(await after(record(2e9, "M", "A", 30_000, 10, 5)), [
    [3, 5, 10, 2, -1],
    [1, 5, 10, 3, -1],
  ]);
  assert.deepEqual(await after(record(2e9, "M", "A", 20_000, 12, 5)), [
    [3, 5, 10, 2, -1],
    [1, 5, 12, 2, -1],
  ]);
});

test("a fill that a modification follows is an execution, and size beyond the order is hidden", async () => {
  const trade = (size, left) => [
    record(2e9, "T", "B", 20_000, size, 0),
    record(2e9, "F", "A", 20_000, size, 5),
    record(2e9, "M", "A", 20_000, left, 5),
  ];
  assert.deepEqual(await after(...trade(3, 7)), [[4, 5, 3, 2, -1]]);
  assert.deepEqual(await after(...trade(14, 6)), [
    [5, 0, 4, 2, -1],
    [4, 5, 10, 2, -1],
    [1, 5, 6, 2, -1],
  ]);
  assert.deepEqual(await after(record(2e9, "T", "A", 15_000, 2, 0)), [[5, 0, 2, 1.5, 1]]);
});

test("an order that is listed before the removal of what it crosses enters after it", async () => {
  const event = [record(2e9, "A", "B", 20_000, 1, 6, { flags: 0 }), record(2e9, "C", "A", 20_000, 10, 5)];
  assert.deepEqual(await after(...event), [
    [3, 5, 10, 2, -1],
    [1, 6, 1, 2, 1],
  ]);
});

test("a cancel at a later time than a fill is a cancel", async () => {
  assert.deepEqual(await after(record(2e9, "F", "A", 20_000, 3, 5), record(3e9, "C", "A", 20_000, 3, 5)), [
    [2, 5, 3, 2, -1],
  ]);
});

test("what cannot be applied is counted", async () => {
  const records = [
    RESTING,
    record(2e9, "C", "A", 20_000, 1, 6),
    RESTING,
    record(3e9, "A", "N", 20_000, 1, 8),
    record(4e9, "C", "A", 20_000, 99, 5, { flags: 4 }),
  ];
  assert.deepEqual((await replay(records))[0].problems, [
    "unknown-order",
    "duplicate-id",
    "unusable-record",
    "possible-gap",
    "oversized",
  ]);
});

test("a snapshot is no order flow, instruments stay apart, and a book carries into the next day", async () => {
  const other = { instrument: 8, symbol: "OTHER" };
  const records = [
    record(-DAY, "A", "B", 10_000, 3, 2n ** 63n, { flags: 32 }),
    RESTING,
    record(2e9, "A", "A", 90_000, 1, 5, other),
    record(DAY + 1e9, "C", "A", 20_000, 4, 5),
    record(DAY + 2e9, "R", "N", NaN, 0, 0, other),
    record(DAY + 3e9, "A", "B", 80_000, 1, 6, other),
  ];
  const books = async (options) =>
    (await replay(records, options)).map(({ name, messages, last }) => [name, messages.length, ...last]);
  const expected = [
    ["OTHER 2024-01-02", 1, 9, 1, NaN, 0],
    ["OTHER 2024-01-03", 1, NaN, 0, 8, 1],
    ["SIM 2024-01-02", 1, 2, 10, 1, 3],
    ["SIM 2024-01-03", 1, 2, 6, 1, 3],
  ];
  assert.deepEqual(await books(), expected);
  assert.deepEqual(await books({ instrument: "7" }), expected.slice(2));
});

const MESSAGES = "1,1,1,5,100,1\n2,3,9,4,98,1\n3,4,7,9,101,-1\n4,1,2,8,100,-1\n";

test("messages are rebuilt from a prompt that is a starting state alone, and what fails is counted", async () => {
  const folder = folderOf({
    "data_gen/2024-01-02_message_real_id_3_gen_id_0.csv": MESSAGES,
    "data_cond/2024-01-02_message_real_id_3.csv": "",
    "data_cond/2024-01-02_orderbook_real_id_3.csv": "101,5,99,7\n",
  });
  const read = await readOne(join(folder, "data_gen"));
  assert.deepEqual([...read.book], [101, 5, 100, 5, 101, 5, 100, 5, NaN, 0, 100, 5, 100, 3, 99, 7]);
  assert.deepEqual(tally(read), { "unknown-order": [1, 2], oversized: [1, 3], "marketable-order": [1, 4] });
  assert.match((await openData(join(folder, "data_gen"))).notes[0], /1 of 1 sequences are rebuilt/);
});

test("messages without a prompt are refused unless a start is named", async () => {
  const file = fileOf(MESSAGES, "rollout.csv");
  await refuses(file, /messages without books.*--start/);
  assert.deepEqual([...(await readOne(file, { start: "empty", depth: 1 })).book.slice(0, 4)], [NaN, 0, 100, 5]);
  assert.deepEqual([...(await readOne(file, { start: fileOf("101,5,99,7\n") })).book.slice(0, 4)], [101, 5, 100, 5]);
});
