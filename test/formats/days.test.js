// Files of orders or updates that go on for days: each day starts from the book that the first pass saved for it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { countRows, readWhole } from "../../dist/formats/read.js";
import { splitTable } from "../../dist/formats/table-sources.js";
import { check } from "../../dist/index.js";
import { LevelBook } from "../../dist/market/level-book.js";
import { joinRows, sliceRows } from "../../dist/market/sequence.js";
import { Random } from "../../dist/stats/random.js";
import { OPENING_ROWS, orderFlow } from "./market.js";
import { contents, fileOf, folderOf } from "./support.js";
import { csv, databentoCsv, dbn, epochNs, orderRecords, record, tardisUpdates } from "./writers.js";

const DAY = 86_400e9;
const ROOMS = [0, 2 ** 28];

async function sourcesOf(path, bytes, options = {}) {
  const whole = { name: path, options, content: { reader: "table", file: { path } } };
  return structuredClone(await splitTable(whole, { bytes, disk: false }));
}

async function read(source) {
  const problems = [];
  const sequence = await readWhole(source, { problems });
  assert.equal(await countRows(source), sequence.rows, `rows of ${source.name}`);
  return { ...contents(sequence), problems };
}

/** The source as it would be had nothing been saved for it. */
function fromTheStart({ content, ...source }) {
  const part = { ...content.part, span: [1, content.part.span[1]], start: undefined, held: undefined };
  return { ...source, rows: undefined, content: { ...content, part } };
}

test("the days of a flow together have its books, and each is read from its own first line", async () => {
  const whole = orderFlow(OPENING_ROWS + 1000);
  whole.timeNs = whole.timeNs.map((time, row) => time + DAY * Math.floor(Math.max(0, row - OPENING_ROWS) / 250));
  const books = sliceRows(whole, OPENING_ROWS);
  for (const [path, expected] of [
    [fileOf(databentoCsv(orderRecords(whole), { pretty: true })), whole],
    [fileOf(dbn(orderRecords(whole)), "a.dbn"), whole],
    [fileOf(tardisUpdates(books)), books],
  ]) {
    for (const bytes of ROOMS) {
      const sources = await sourcesOf(path, bytes);
      const spans = sources.map(({ content }) => content.part.span);
      assert.equal(spans.length, 4);
      for (const day of [1, 2, 3]) assert.deepEqual([spans[day][0], sources[day].rows], [spans[day - 1][1] + 1, 250]);
      const { book } = joinRows(await Promise.all(sources.map(read)));
      assert.deepEqual(
        book,
        expected.book.map((value, at) => (at % 2 === 0 ? value / 10_000 : value)),
      );
    }
  }
});

/** Times that mostly stand still or step on, and now and then pass midnight, in either direction. */
function wanderingTimes(random, rows) {
  let time = 1000;
  return Array.from({ length: rows }, () => {
    const draw = random.uniform();
    time += draw < 0.04 ? DAY : draw < 0.045 && time > DAY ? -DAY : draw < 0.5 ? 1000 : 0;
    return time;
  });
}

const UNRULY = {
  orders(random) {
    const one = (timeNs) => {
      const [action, side] = ["AAAAAACCMMTTFFFN"[random.integer(16)], "ABABN"[random.integer(5)]];
      const [flags, instrument] = [[0, 0, 128, 128, 32][random.integer(5)], 1 + random.integer(2)];
      const more = { flags, instrument, symbol: `S${instrument}` };
      const time = flags === 32 && random.uniform() < 0.5 ? 0 : timeNs;
      return record(time, action, side, 100 * (1 + random.integer(5)), random.integer(9), random.integer(12), more);
    };
    return databentoCsv(wanderingTimes(random, 150).map(one), { pretty: false });
  },
  updates(random) {
    const rows = wanderingTimes(random, 150).map((timeNs, row) => [
      ...[epochNs(timeNs) / 1000n, random.uniform() < 0.05, ["bid", "ask", "?"][random.integer(3)]],
      ...[1 + random.integer(6), random.integer(3) / 10, 1e15 + Math.floor(row / 3)],
    ]);
    const table = [["timestamp", "is_snapshot", "side", "price", "amount", "local_timestamp"], ...rows];
    const columns = 5 + random.integer(2);
    return csv(table.map((row) => row.slice(0, columns)));
  },
};

for (const [name, make] of Object.entries(UNRULY)) {
  test(`unruly ${name} give each day what it gets when it is rebuilt from the start`, async () => {
    for (let seed = 0; seed < 12; seed++) {
      const path = fileOf(make(new Random(seed, name)));
      const sources = await sourcesOf(path, ROOMS[seed % 2], { depth: 200 });
      assert.ok(sources.some(({ content }) => content.part.start));
      for (const source of sources) assert.deepEqual(await read(source), await read(fromTheStart(source)), source.name);
    }
  });
}

test("a later snapshot of old orders does not lengthen their day", async () => {
  const order = (timeNs, id, flags) => record(timeNs, "A", "A", 20_000, 10, id, { flags });
  const records = [order(1e9, 1, 128), record(DAY, "R", "N", Number.NaN, 0, 0, { flags: 32 }), order(1e9, 1, 32)];
  const sources = await sourcesOf(fileOf(dbn([...records, order(DAY + 1e9, 2, 128)]), "a.dbn"), 0, { depth: 1 });
  assert.deepEqual(
    sources.map(({ content }) => content.part.span),
    [
      [1, 1],
      [4, 4],
    ],
  );
  assert.equal((await read(sources[1])).book[1], 20);
});

test("one day reads alike from memory and from its file, where its rows are counted by the first pass", async () => {
  const path = fileOf(databentoCsv(orderRecords(orderFlow(15_000)), { pretty: true }));
  const [[streamed], [held]] = await Promise.all(ROOMS.map((bytes) => sourcesOf(path, bytes)));
  const [outgrown] = await sourcesOf(path, 800_000);
  assert.deepEqual([outgrown.rows, outgrown.content.part.held], [15_000, undefined]);
  assert.deepEqual([streamed.rows, held.content.part.held.rows.length > 1], [15_000, true]);
  assert.deepEqual(await read(held), await read(streamed));
  assert.deepEqual(await read(held), await read(streamed), "a reading leaves what is held as it was");
});

test("a bad row fails its own file, and the others of the folder are read", async () => {
  const good = databentoCsv(orderRecords(orderFlow(50)), { pretty: true });
  const bad = good.replace(/,100,128(?![\s\S]*,100,128)/, ",many,128");
  const [{ rows, errors }] = (await check(folderOf({ "a.csv": bad, "b.csv": good }))).data;
  assert.equal(rows, 50);
  assert.match(errors.join(), /^\S+a\.csv, line \d+: found "many"/);
});

test("a book of levels keeps what a map of them does, however deep", () => {
  const random = new Random(1, "levels");
  const sides = new Map([1, -1].map((direction) => [direction, new Map()]));
  let book = new LevelBook();
  for (let step = 1; step <= 4000; step++) {
    const [direction, price, size] = [random.integer(2) * 2 - 1, random.integer(400) - 20, random.integer(4) / 3];
    book.set(direction, price, size);
    sides.get(direction).set(price, size);
    if (step % 500 !== 0) continue;
    const saved = book.save();
    book = new LevelBook();
    book.restore(saved);
    const row = new Float64Array(4 * 400);
    book.snapshot(row, 0, 400);
    const [asks, bids] = [-1, 1].map((side) =>
      [...sides.get(side)].filter(([, size]) => size > 0).sort(([a], [b]) => (b - a) * side),
    );
    const level = (_, rank) => [asks[rank] ?? [Number.NaN, 0], bids[rank] ?? [Number.NaN, 0]];
    assert.deepEqual([...row], Array.from({ length: 400 }, level).flat(2));
  }
});
