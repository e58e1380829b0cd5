// Time to read each format beside its peer, each in a fresh process and timed from within, after imports. Then `check` and
// `convert` as whole processes. Arguments keep only the rows whose names contain one of them.
import { spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { openData } from "../dist/formats/open.js";
import { readSource } from "../dist/formats/read.js";

const ROWS = 20_000;
/** Smaller files are read on one thread whatever is asked. */
const THREADED_MB = 134;

async function readAll(path, threads) {
  const start = performance.now();
  for (const source of (await openData(path)).sources) for await (const _ of readSource(source, { threads }));
  console.log((performance.now() - start) / 1000);
}

const PEER = `
import glob, sys, time, numpy, pandas
path, how = sys.argv[1:]
if "parquet" in how: import pyarrow.parquet
def to_parquet(file):
    pandas.read_csv(file, parse_dates=["time"]).to_parquet(file.replace(".csv", ".parquet"))
def rewrite(file):
    pandas.read_csv(file, header=None).to_csv(path + "/.rewritten", header=False, index=False)
jobs = {
    "read_csv": pandas.read_csv, "headerless": lambda file: pandas.read_csv(file, header=None),
    "read_parquet": pandas.read_parquet, "numpy.load": numpy.load, "bytes": lambda file: open(file, "rb").read(),
    "to_parquet": to_parquet, "to_csv": rewrite,
}
start = time.perf_counter()
for file in glob.glob(path + "/*"): jobs[how](file)
print(time.perf_counter() - start)`;

/** The best of the runs, by the time that they print or else as whole processes; null where the command is missing or fails. */
function seconds(command, args, { runs = 3, whole = false } = {}) {
  let best = null;
  for (let run = 0; command && run < runs; run++) {
    const start = performance.now();
    const { status, stdout } = spawnSync(command, args, { encoding: "utf8" });
    if (status !== 0) return null;
    best = Math.min(best ?? Number.POSITIVE_INFINITY, whole ? (performance.now() - start) / 1000 : Number(stdout));
  }
  return best;
}

/** Name → how the peer reads it, and its files, each whole or as a list of parts. Long files repeat their rows. */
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
  const parts = (text, times, change = (rows) => rows) => {
    const rows = text.slice(text.indexOf("\n") + 1);
    return [text, ...Array.from({ length: times - 1 }, (_, part) => change(rows, part))];
  };
  const days = (count) => () => ({
    "a.csv": parts(body(w.databentoCsv(orders, { pretty: true }), 10), count, (rows, day) =>
      rows.replaceAll("2024-01-02", `2024-01-${11 + day}`),
    ),
  });
  const table = (times) => () => ({ "a.csv": parts(w.csv(w.bookTable(books)), times) });
  return {
    "LOBSTER pair": ["headerless", () => pair("SIM", books, 40)],
    "LOBSTER, 588 small files": [
      "headerless",
      () => Object.fromEntries(Array.from({ length: 294 }, (_, id) => small(id)).flat()),
    ],
    "LOBSTER, gzip": ["headerless", () => gzipped(pair("SIM", books, 10))],
    "Books, one large file": [null, () => ({ "a.csv": repeated([w.lobsterBooks(books)], 420) })],
    "Books from numpy.savetxt": [
      "headerless",
      () => ({
        "a.csv": w
          .lobsterBooks(books)
          .replace(/\d+/g, (cell) => Number(cell).toExponential(18))
          .repeat(3),
      }),
    ],
    "Table with dates": ["read_csv", table(10)],
    DeepMarket: ["read_csv", () => ({ "a.csv": body(w.deepMarket(books), 10) })],
    "MBP-10, raw CSV": [
      "read_csv",
      () => ({ "a.csv": body(w.databentoCsv(w.bookRecords(books), { pretty: false }), 8) }),
    ],
    "MBP-10, pretty CSV": [
      "read_csv",
      () => ({ "a.csv": body(w.databentoCsv(w.bookRecords(books), { pretty: true }), 8) }),
    ],
    "MBP-10, DBN": ["bytes", () => ({ "a.dbn": longDbn(w.bookRecords(books), 8) })],
    "MBO, raw CSV, rebuilt": ["read_csv", () => ({ "a.csv": body(w.databentoCsv(orders, { pretty: false }), 30) })],
    "MBO, pretty CSV, rebuilt": ["read_csv", () => ({ "a.csv": body(w.databentoCsv(orders, { pretty: true }), 30) })],
    "MBO, DBN, rebuilt": ["bytes", () => ({ "a.dbn": longDbn(orders, 30) })],
    "Tardis snapshots, gzip": ["read_csv", () => gzipped({ "a.csv": body(w.tardisSnapshots(books), 10) })],
    "Tardis L2, gzip, rebuilt": ["read_csv", () => gzipped({ "a.csv": body(w.tardisUpdates(books), 30) })],
    "MBO, one day": ["read_csv", days(1)],
    "MBO, ten days": ["read_csv", days(10)],
    "Parquet, 160,000 rows": ["read_parquet", table(8)],
    "Parquet, ten times": ["read_parquet", table(80)],
    NumPy: [
      "numpy.load",
      () => ({
        "a.npy": Buffer.concat([
          w.npy(books.book, [10 * ROWS, 40]),
          ...repeated([new Uint8Array(books.book.slice().buffer)], 9),
        ]),
      }),
    ],
  };
}

function print(name, ...cells) {
  const shown = cells.map((cell) => (typeof cell === "number" ? cell.toFixed(2) : (cell ?? "–")).padStart(14));
  console.log(name.padEnd(36) + shown.join(""));
}

function writeFiles(folder, files) {
  for (const [file, content] of Object.entries(files))
    for (const part of [content].flat()) appendFileSync(join(folder, file), part);
}

async function run(wanted) {
  const { BIN, scratch } = await import("../test/support/harness.js");
  const python = process.env.LOBSCORE_PYTHON;
  const cores = availableParallelism();
  if (!python) console.log("Peers and Parquet are left out: set LOBSCORE_PYTHON to a Python with pandas and pyarrow.");
  const isWanted = (name) => wanted.length === 0 || wanted.some((part) => name.includes(part));
  const peer = (folder, how, options) => how && seconds(python, ["-c", PEER, folder, how], options);
  const formats = await cases();

  print("format", "MB", "1 thread s", "MB/s", `${cores} threads s`, "peer s", "peer");
  for (const [name, [how, make]] of Object.entries(formats).filter(([name]) => isWanted(name))) {
    const folder = scratch();
    writeFiles(folder, make());
    if (how === "read_parquet") {
      if (peer(folder, "to_parquet", { runs: 1 }) === null) continue;
      rmSync(join(folder, "a.csv"));
    }
    const megabytes = readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0) / 1e6;
    const ours = (threads) => seconds(process.execPath, [fileURLToPath(import.meta.url), "--read", folder, threads]);
    const [one, all] = [ours(1), megabytes > THREADED_MB ? ours(cores) : null];
    print(name, megabytes.toFixed(0), one, (megabytes / one).toFixed(0), all, peer(folder, how), how);
    rmSync(folder, { recursive: true });
  }

  print("whole processes", "check s", "read_csv s", "convert s", "and to_csv s");
  for (const name of ["LOBSTER, 588 small files", "LOBSTER pair"].filter((name) => isWanted(`commands: ${name}`))) {
    const folder = scratch();
    writeFiles(folder, formats[name][1]());
    const whole = { whole: true };
    const ours = (...args) => seconds(process.execPath, [BIN, ...args, folder], whole);
    const converted = ours("convert", "--force", "--out", scratch());
    const rewritten = peer(folder, "to_csv", { whole: true, runs: 1 });
    print(`commands: ${name}`, ours("check"), peer(folder, "headerless", whole), converted, rewritten);
  }
}

const [first, ...rest] = process.argv.slice(2);
await (first === "--read" ? readAll(rest[0], Number(rest[1])) : run(process.argv.slice(2)));
