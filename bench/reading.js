// Time to read each format, beside pandas. Each reading runs in a fresh process and is timed from within, after imports.
// Arguments keep only the formats whose names contain one of them.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { openData } from "../dist/formats/open.js";
import { readSource } from "../dist/formats/read.js";

const ROWS = 20_000;

async function readAll(path, threads) {
  const start = performance.now();
  for (const source of (await openData(path)).sources) for await (const _ of readSource(source, { threads }));
  console.log((performance.now() - start) / 1000);
}

const PANDAS = `
import glob, os, sys, time, pandas
path, how = sys.argv[1:]
read = {"bare": lambda f: pandas.read_csv(f, header=None), "csv": pandas.read_csv, "parquet": pandas.read_parquet}[how]
if how == "parquet": import pyarrow.parquet
start = time.perf_counter()
for file in glob.glob(path + "/*"): read(file)
print(time.perf_counter() - start)`;

/** The better of two runs; null where the command is missing or fails. */
function seconds(command, args) {
  const runs = command ? [1, 2].map(() => spawnSync(command, args, { encoding: "utf8" })) : [];
  return runs[0]?.status === 0 ? Math.min(...runs.map(({ stdout }) => Number(stdout))) : null;
}

/** Name → how pandas reads it, and its files. Long files repeat their rows, which no reader here gains by. */
async function cases() {
  const { orderFlow, OPENING_ROWS } = await import("../test/formats/market.js");
  const { sliceRows } = await import("../dist/market/sequence.js");
  const w = await import("../test/formats/writers.js");
  const flow = orderFlow(ROWS + OPENING_ROWS);
  const books = sliceRows(flow, OPENING_ROWS);
  const body = (text, times) => text + text.slice(text.indexOf("\n") + 1).repeat(times - 1);
  const pair = (name, sequence, times) => ({
    [`${name}_message_10.csv`]: w.lobsterMessages(sequence).repeat(times),
    [`${name}_orderbook_10.csv`]: w.lobsterBooks(sequence).repeat(times),
  });
  const gzipped = (files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`${name}.gz`, gzipSync(text, { level: 3 })]));
  const orders = [w.record(flow.timeNs[0], "R", "N", Number.NaN, 0, 0), ...w.orderRecords(flow)];
  const repeated = (items, times) => Array.from({ length: times }, () => items).flat();
  const longDbn = (records, times) => {
    const bytes = w.dbn(records);
    return Buffer.concat([bytes, ...repeated([bytes.subarray(8 + bytes.readUInt32LE(4))], times - 1)]);
  };
  const short = Object.values(pair("", sliceRows(books, 0, 500), 1));
  const small = (id) =>
    ["message", "orderbook"].map((role, i) => [`SIM_2024-01-02_${role}_real_id_${id}.csv`, short[i]]);
  const table = () =>
    w.bookTable(books).map(([, ...values], row) => [row === 0 ? "time" : w.epochNs(books.timeNs[row - 1]), ...values]);
  return {
    "LOBSTER pair": ["bare", () => pair("SIM", books, 40)],
    "LOBSTER, 588 small files": [
      "bare",
      () => Object.fromEntries(Array.from({ length: 294 }, (_, id) => small(id)).flat()),
    ],
    "LOBSTER, gzip": ["bare", () => gzipped(pair("SIM", books, 10))],
    "Books from numpy.savetxt": [
      "bare",
      () => ({
        "a.csv": w
          .lobsterBooks(books)
          .replace(/\d+/g, (cell) => Number(cell).toExponential(18))
          .repeat(3),
      }),
    ],
    "Table with dates": ["csv", () => ({ "a.csv": body(w.csv(w.bookTable(books)), 10) })],
    DeepMarket: ["csv", () => ({ "a.csv": body(w.deepMarket(books), 10) })],
    "MBP-10, raw CSV": ["csv", () => ({ "a.csv": body(w.databentoCsv(w.bookRecords(books), { pretty: false }), 8) })],
    "MBP-10, pretty CSV": ["csv", () => ({ "a.csv": body(w.databentoCsv(w.bookRecords(books), { pretty: true }), 8) })],
    "MBP-10, DBN": [null, () => ({ "a.dbn": longDbn(w.bookRecords(books), 8) })],
    "MBO, raw CSV, rebuilt": ["csv", () => ({ "a.csv": body(w.databentoCsv(orders, { pretty: false }), 30) })],
    "MBO, pretty CSV, rebuilt": ["csv", () => ({ "a.csv": body(w.databentoCsv(orders, { pretty: true }), 30) })],
    "MBO, DBN, rebuilt": [null, () => ({ "a.dbn": longDbn(orders, 30) })],
    "Tardis snapshots, gzip": ["csv", () => gzipped({ "a.csv": body(w.tardisSnapshots(books), 10) })],
    "Tardis L2, gzip, rebuilt": ["csv", () => gzipped({ "a.csv": body(w.tardisUpdates(books), 30) })],
    Parquet: ["parquet", () => ({ "a.parquet": w.parquet([table()[0], ...repeated(table().slice(1), 8)]) })],
    NumPy: [
      null,
      () => ({
        "a.npy": Buffer.concat([
          w.npy(books.book, [10 * ROWS, 40]),
          ...repeated([new Uint8Array(books.book.slice().buffer)], 9),
        ]),
      }),
    ],
  };
}

async function run(wanted) {
  const { scratch } = await import("../test/support/harness.js");
  const python = process.env.LOBSCORE_PYTHON;
  const cores = availableParallelism();
  if (!python) console.log("pandas is left out: set LOBSCORE_PYTHON to a Python that has it.");
  const print = (name, ...cells) =>
    console.log(name.padEnd(26) + cells.map((cell) => String(cell).padStart(12)).join(""));
  print("format", "MB", "1 thread s", "MB/s", `${cores} threads s`, "pandas s");
  const root = scratch();
  for (const [index, [name, [how, make]]] of Object.entries(await cases()).entries()) {
    if (wanted.length > 0 && !wanted.some((part) => name.includes(part))) continue;
    const folder = join(root, String(index));
    mkdirSync(folder);
    for (const [file, content] of Object.entries(make())) writeFileSync(join(folder, file), content);
    const megabytes = readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0) / 1e6;
    const ours = (threads) => seconds(process.execPath, [fileURLToPath(import.meta.url), "--read", folder, threads]);
    const times = [ours(1), ours(cores), how && seconds(python, ["-c", PANDAS, folder, how])];
    const [one, all, pandas] = times.map((time) => time?.toFixed(2) ?? "–");
    print(name, megabytes.toFixed(0), one, (megabytes / times[0]).toFixed(0), all, pandas);
  }
}

const [first, ...rest] = process.argv.slice(2);
await (first === "--read" ? readAll(rest[0], Number(rest[1])) : run(process.argv.slice(2)));
