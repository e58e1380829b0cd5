import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { check } from "../../dist/api/check.js";
import { convert } from "../../dist/api/convert.js";
import { findBenchFolders } from "../../dist/formats/bench-folders.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { lobscore } from "../support/harness.js";
import { OPENING_ROWS, orderFlow } from "./market.js";
import { contents, fileOf, folderOf, pairOf, readAll, readOne } from "./support.js";
import * as w from "./writers.js";

const whole = orderFlow(200);
const flow = sliceRows(whole, OPENING_ROWS);
const orders = fileOf(w.dbn(w.orderRecords(whole)), "orders.dbn");
const newFolder = () => join(folderOf({}), "out");

test("check says what it found", async () => {
  const [{ formats, instruments }] = (await check(orders)).data;
  const to = w.isoTime(whole.timeNs.at(-1)).replace("T", " ").slice(0, 23);
  assert.deepEqual(formats, ["Databento MBO (DBN)"]);
  assert.deepEqual(instruments, [
    {
      name: "SIM",
      rows: 200,
      sequences: 1,
      levels: 10,
      messages: true,
      tick: 0.01,
      from: "2024-01-02 09:30:00.000",
      to,
    },
  ]);
  const { status, stdout } = lobscore(["check", orders]);
  assert.equal(status, 0);
  assert.match(
    stdout,
    /SIM: 200 rows in 1 sequence, 10 levels with messages, tick 0.01, 2024-01-02 09:30:00.000 to 09:30:/,
  );
  assert.match(stdout, /! 1 row with an empty ask side, first at\s+\S+orders.dbn:1\n/);
});

test("check goes on past a file that cannot be read, and exits with 2", () => {
  const folder = folderOf({ "a.csv": "101,5,99,7\n1,2\n", "b.csv": "100,5,101,7\n" });
  const json = join(folderOf({}), "found.json");
  const { status, stderr } = lobscore(["check", folder, fileOf(""), "--json", json]);
  const [first, empty] = JSON.parse(readFileSync(json, "utf8")).data;
  assert.deepEqual([status, first.errors.length, first.problems[0].kind], [2, 1, "crossed-book"]);
  assert.match(stderr, /a.csv, line 2/);
  assert.match(empty.errors[0], /has no rows/);
});

test("LOB-Bench trees are found, and check takes each of their folders", async () => {
  const leaves = ["s5/GOOG/2023/v2", "s5/INTC/2023"];
  const root = folderOf(
    Object.fromEntries(
      leaves.flatMap((leaf) => ["real", "gen"].map((side) => [`${leaf}/data_${side}/a.csv`, "101,5,99,7\n"])),
    ),
  );
  const labels = async (folder) =>
    (await findBenchFolders(folder)).map(({ model, stock, period }) => [model, stock, period]);
  assert.deepEqual(await labels(root), [
    ["s5/v2", "GOOG", "2023"],
    ["s5", "INTC", "2023"],
  ]);
  assert.deepEqual(await labels(join(root, leaves[1])), [["2023", "", ""]]);
  assert.deepEqual(await labels(join(root, leaves[1], "data_gen")), []);
  assert.equal((await check(root)).data.length, 4);
});

test("convert writes LOBSTER's names and unit, and replaces nothing unasked", async () => {
  const out = newFolder();
  const { status, stdout } = lobscore(["convert", orders, "--to", "lobster", "--out", out]);
  const stem = `SIM_2024-01-02_34200000_${Math.ceil(whole.timeNs.at(-1) / 1e6)}`;
  assert.deepEqual(
    [status, stdout.trim().split("\n")],
    [0, [join(out, `${stem}_message_10.csv`), join(out, `${stem}_orderbook_10.csv`)]],
  );
  assert.equal(readFileSync(join(out, `${stem}_message_10.csv`), "utf8"), w.lobsterMessages(whole));
  assert.deepEqual(contents(await readOne(out)), contents(whole));
  await assert.rejects(convert(orders, { out }), /exists.*--force/);
  assert.equal((await convert(orders, { out, force: true })).rows, 200);
  assert.equal(readdirSync(out).length, 2);
});

test("convert keeps halts, crosses and the ids that pair sequences", async () => {
  const [messages, books] = ["1.000000000,7,0,0,-1,-1\n2.000000000,6,-2,9,100,-1\n", "101,5,-9999999999,0\n".repeat(2)];
  const names = ["message", "orderbook"].map((role) => `GOOG_2023-01-03_${role}_real_id_7_gen_id_1.csv`);
  const { files } = await convert(folderOf({ [names[0]]: messages, [names[1]]: books }), { out: newFolder() });
  assert.deepEqual(
    files.map((file) => [basename(file), readFileSync(file, "utf8")]),
    [
      [names[0], messages],
      [names[1], books],
    ],
  );
});

test("convert gives each block of float32 dollars a file of whole prices", async () => {
  const out = newFolder();
  await convert(fileOf(w.npy(w.diffLob(sliceRows(flow, 0, 120)), [12, 10, 20, 2]), "a.npy"), { out });
  assert.deepEqual(
    (await readAll(out)).flatMap(({ book }) => [...book]),
    [...flow.book.slice(0, 120 * 40)],
  );
});

test("a symbol cannot lead convert out of its folder, and a failure leaves nothing", async () => {
  const out = newFolder();
  const { files } = await convert(fileOf("symbol,ask1,asize1,bid1,bsize1\n../../x*,101,5,99,7\n"), { out });
  assert.deepEqual(files, [join(out, "x_orderbook_1.csv")]);
  const failed = newFolder();
  await assert.rejects(
    convert(pairOf(w.lobsterMessages(flow), `${w.lobsterBooks(flow)}1,2\n`), { out: failed }),
    /line 171/,
  );
  assert.equal(existsSync(failed), false);
});
