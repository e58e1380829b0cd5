// Limits, files that are known and not read, and seeded damage: every outcome is a result or a clear error.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { check } from "../../dist/api/check.js";
import { convert } from "../../dist/api/convert.js";
import { profile } from "../../dist/api/profile.js";
import { openData } from "../../dist/formats/open.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { Random } from "../../dist/stats/random.js";
import { OPENING_ROWS, orderFlow } from "./market.js";
import { fileOf, folderOf, refuses } from "./support.js";
import * as w from "./writers.js";

const BOOK = Buffer.from("101,5,99,7\n");

test("lines and columns past their limits are refused", async () => {
  await refuses(fileOf(`${BOOK}${"1".repeat(2 ** 21)}`), /line 2: longer than the limit of 1 MiB/);
  await refuses(fileOf(`${"1,".repeat(20_003)}1\n`), /20004 columns, above the limit of 20000/);
});

test("a profile, a LOB-Bench folder and a file to write into are named as what they are", async () => {
  const folder = folderOf({});
  const out = join(folder, "real.profile");
  await profile(orderFlow(300), { out, only: ["scores"], threads: 1 });
  await refuses(out, /is a stored profile/);
  await assert.rejects(convert(fileOf(BOOK), { out }), /name a folder/);
  for (const side of ["data_cond", "data_gen", "data_real"])
    mkdirSync(join(folder, "bench", side), { recursive: true });
  await refuses(join(folder, "bench"), /such as .*data_real.\. Name one\.$/);
});

test("times that passed through float32 are counted, and those of a coarse clock are not", async () => {
  const counted = async (timeOf) => {
    const times = Array.from({ length: 50 }, (_, row) => timeOf(row));
    const [{ problems }] = (await check({ books: times.map(() => [101, 5, 99, 7]), times })).data;
    return problems.find(({ kind }) => kind === "float32-time")?.count ?? 0;
  };
  const exact = (row) => 40_000 + row * 0.0137;
  assert.equal(await counted((row) => Math.fround(exact(row))), 50);
  for (const timeOf of [exact, (row) => 40_000 + row / 4, (row) => 40_000 + row / 1000])
    assert.equal(await counted(timeOf), 0);
});

test("what unpacks past the limit is refused", async () => {
  const zip = Buffer.from(zipSync({ "a.csv": BOOK }));
  zip.writeUInt32LE(2 ** 31, zip.indexOf("PK\x01\x02") + 24);
  await refuses(fileOf(zip, "a.zip"), /unpacks to more than 500 times its size/);
  const zeros = gzipSync(Buffer.alloc(2 ** 22));
  await refuses(
    fileOf(Buffer.concat([gzipSync(w.npy(new Float64Array(0), [1e7, 40])), ...Array(60).fill(zeros)]), "a.npy.gz"),
    /more than 500 times/,
  );
  await refuses(
    fileOf(Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0xa0, ...Array(20).fill(0)]), "a.csv.zst"),
    /zstd window above the limit/,
  );
});

test("an archive with a wrong checksum, or with both sides in it, is refused", async () => {
  const zip = Buffer.from(zipSync({ "a.csv": BOOK }, { level: 0 }));
  zip[zip.indexOf("101")] = 50;
  await refuses(fileOf(zip, "a.zip"), /wrong checksum/);
  await refuses(
    fileOf(zipSync({ "data_real/a.csv": BOOK, "data_gen/a.csv": BOOK }), "a.zip"),
    /several of data_real, data_gen/,
  );
});

test("7z and pickles are refused with what to run", async () => {
  await refuses(
    fileOf(Buffer.from("7z\xbc\xaf\x27\x1c", "latin1"), "it's; a.7z"),
    /Unpack it first: 7z x '.*it'\\''s; a\.7z'$/,
  );
  await refuses(
    fileOf(Buffer.of(0x80, 4, 0x95), "rollouts.pkl"),
    /pickled.*numpy\.save\("books.npy", .*read_pickle\(".*rollouts.pkl"\)/,
  );
  await refuses(fileOf(w.npy(new Float64Array(1), [1], { descr: "|O" }), "a.npy"), /pickled.*allow_pickle=True/);
});

test("archives beside their unpacked files are listed, and nothing is read twice", async () => {
  const folder = folderOf({
    "a.csv": BOOK,
    "a.zip": zipSync({ "a.csv": BOOK }),
    "a.7z": Buffer.from("7z\xbc\xaf", "latin1"),
  });
  const { sources, ignored } = await openData(folder);
  assert.deepEqual([sources.length, ignored], [1, [join(folder, "a.7z"), join(folder, "a.zip/a.csv")]]);
  await refuses(folderOf({ "a.csv": BOOK, "a.csv.gz": gzipSync(BOOK) }), /the same data twice/);
});

test("arrays of the wrong shape or size are refused", async () => {
  const array = (...shape) => w.npy(new Float64Array(shape.reduce((a, b) => a * b)), shape);
  await refuses(fileOf(array(3, 10), "a.npy"), /shape \[3, 10\], expected \[rows, 4 × levels\]/);
  await refuses(fileOf(w.npy(new Float64Array(40), [1e12, 40]), "a.npy"), /too few bytes/);
  await refuses(
    fileOf(zipSync({ "books.npy": array(3, 4), "messages.npy": array(5, 6) }), "a.npz"),
    /\[5, 6\] and .*\[3, 4\]/,
  );
  await refuses(fileOf(zipSync({ "x.npy": array(3, 4), "y.npy": array(3, 4) }), "a.npz"), /holds the arrays "x", "y"/);
});

const whole = orderFlow(OPENING_ROWS + 12);
const flow = sliceRows(whole, OPENING_ROWS);
const FIXTURES = {
  "books.csv": w.lobsterBooks(flow),
  "messages.csv": w.lobsterMessages(flow),
  "table.csv": w.csv(w.bookTable(flow)),
  "deepmarket.csv": w.deepMarket(flow),
  "mbo.csv": w.databentoCsv(w.orderRecords(whole), { pretty: true }),
  "updates.csv": w.tardisUpdates(flow),
  "mbo.dbn": w.dbn(w.orderRecords(whole)),
  "mbp.dbn": w.dbn(w.bookRecords(flow), 1),
  "table.parquet": w.parquet(w.bookTable(flow).map((row) => row.slice(0, 5))),
  "array.npy": w.npy(flow.book.subarray(0, 80), [2, 40]),
  "arrays.npz": zipSync({ "books.npy": w.npy(flow.book.subarray(0, 80), [2, 40]) }),
};
const INSERTS = [
  '"',
  ",",
  "\n",
  "\r",
  " ",
  "-",
  ".",
  "e",
  "e999",
  ":",
  ";",
  "#",
  "\0",
  "nan",
  "9".repeat(400),
  "\xff\xff\xff\xff",
];
const CASES = Number(process.env.LOBSCORE_FUZZ_CASES ?? 150);

function mutate(bytes, random) {
  // Half of the changes fall near the start, where headers are.
  const at = random.integer(Math.min(bytes.length, random.uniform() < 0.5 ? 400 : bytes.length));
  const text = Buffer.from(INSERTS[random.integer(INSERTS.length)], "latin1");
  const [before, after] = [bytes.subarray(0, at), (skipped) => bytes.subarray(at + skipped)];
  const changes = [
    [before, Buffer.of(random.integer(256)), after(1)],
    [before, text, after(text.length)],
    [before, text, after(0)],
    [before, after(random.integer(60))],
    [before, bytes.subarray(random.integer(bytes.length))],
    [before],
  ];
  return Buffer.concat(changes[random.integer(changes.length)]);
}

for (const [name, fixture] of Object.entries(FIXTURES)) {
  test(`${name} survives ${CASES} seeded mutations`, { timeout: 200 * CASES }, async () => {
    const file = fileOf(fixture, name);
    const outcomes = new Set();
    for (let seed = 0; seed < CASES; seed++) {
      const random = new Random(seed, name);
      let bytes = Buffer.from(fixture);
      for (let changes = 1 + random.integer(3); changes > 0; changes--) bytes = mutate(bytes, random);
      writeFileSync(file, bytes);
      const [{ errors, rows }] = (
        await check(file, { threads: 1 }).catch((cause) => assert.fail(`seed ${seed}: ${cause.stack}`))
      ).data;
      for (const error of errors) assert.ok(error.includes(name) && !/\p{Cc}/u.test(error), `seed ${seed}: ${error}`);
      assert.ok(rows <= bytes.length && process.memoryUsage().arrayBuffers < 2 ** 29, `seed ${seed}`);
      outcomes.add(errors.length > 0);
    }
    assert.equal(outcomes.size, 2, "some mutations are read and some refused");
  });
}
