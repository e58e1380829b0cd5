import assert from "node:assert/strict";
import { test } from "node:test";
import { compareEmbeddings } from "../../dist/api/embed.js";
import { narrow } from "../../dist/evaluate/own-embeddings/narrow.js";
import { compare, profile, readResult } from "../../dist/index.js";
import { Random } from "../../dist/stats/random.js";
import { market } from "../support/books.js";
import { assertClose, lobscore, scratch } from "../support/harness.js";
import { saveBooks, saveNpy } from "./support.js";

process.chdir(scratch());
const OPTIONS = { threads: 1, resamples: 99 };

function normals(seed, count, shift = 0) {
  const random = new Random(seed, "embeddings");
  return Array.from({ length: count }, () => shift + random.normal());
}

function gaussian(name, seed, shape, shift) {
  return saveNpy(
    `${name}.npy`,
    shape,
    normals(
      seed,
      shape.reduce((a, b) => a * b),
      shift,
    ),
  );
}

const real = gaussian("real", 1, [2000, 5]);
const shifted = gaussian("shifted", 2, [30, 100, 5], 0.5);

test("shifted Gaussians give the closed forms at one n, a ranking, and a copy is flagged", async () => {
  const { models } = await compareEmbeddings(real, [shifted, `alike=${gaussian("same", 3, [2500, 5])}`, real], OPTIONS);
  const [far, alike, copy] = models;
  // For a shift μ, FID is |μ|², and MIND is 3 · width · |μ|² / width.
  assertClose(far.lobId.fid.value, 1.25, 0.15, "FID");
  assertClose(far.lobId.mind.value, 3.75, 0.75, "MIND");
  for (const measure of ["mind", "fid"]) {
    const { low, value, high, floor, pValue } = far.lobId[measure];
    assert.ok(floor > 0 && floor < low && low < value && value < high && pValue === 0.01, measure);
    assert.ok(alike.lobId[measure].pValue > 0.05, measure);
  }
  assert.deepEqual(
    models.map(({ name, rank, rows, blocks, lobId }) => [name, rank, rows, blocks, lobId.windows]),
    [
      ["shifted", 2, 3000, 30, 2000],
      ["alike", 1, 2500, 20, 2000],
      ["real", null, 2000, 20, 2000],
    ],
  );
  assert.deepEqual([copy.copied, copy.lobId.mind.value], [true, 0]);
  assert.deepEqual(
    far.skipped.map(({ what }) => what),
    ["scores", "conditional", "horizon", "impact", "facts"],
  );
});

test("repeating each embedding within its sequence does not narrow the interval", async () => {
  const width = async (repeats) => {
    const [first, second] = [0, 1].map((side) => {
      const values = normals(side, 40, side).flatMap((value) => new Array(repeats).fill(value));
      return saveNpy(`repeated-${side}.npy`, [40, repeats, 1], values);
    });
    const { low, high } = (await compareEmbeddings(first, second, OPTIONS)).models[0].lobId.mind;
    return high - low;
  };
  assert.ok((await width(50)) > 0.9 * (await width(1)));
});

test("past 20,000 windows a sample is compared, and the strangest is named by its place in the array", async () => {
  const values = normals(4, 21_000);
  const places = [7000, 7001, 7002];
  for (const place of places) values[place] = 50;
  const sides = [gaussian("many", 5, [22_000, 1]), saveNpy("odd.npy", [21, 1000, 1], values)];
  const { rows, lobId } = (await compareEmbeddings(...sides, OPTIONS)).models[0];
  assert.deepEqual([rows, lobId.windows, lobId.furthest[0].file], [21_000, 20_000, "odd.npy[7]"]);
  assert.ok(lobId.furthest[0].row <= 3);
});

test("narrowing a wide embedding keeps squared distances", () => {
  const { width, data } = narrow({ count: 20, width: 1000, data: Float32Array.from(normals(6, 20_000)) }, 0);
  assert.equal(width, 256);
  assertClose(data.reduce((total, value) => total + value * value, 0) / 20, 1000, 80);
});

test("the command writes a result that opens again", async () => {
  const { status, stdout, stderr } = lobscore([
    "compare",
    real,
    shifted,
    "--own-embeddings",
    "--json=r.json",
    "--fail-above=mind=3x",
  ]);
  assert.equal(status, 1, stderr);
  assert.match(stdout, /shifted differs from the real data/);
  assert.equal((await readResult("r.json")).real.rows, 2000);
});

test("books and embeddings are not taken for each other, but an untrained model's books are scored", async () => {
  const books = saveBooks("books.npy", market(1, { rows: 20 }));
  const [wide, untrained] = [gaussian("wide", 7, [50, 96]), gaussian("untrained", 8, [50, 40])];
  const quick = { ...OPTIONS, only: ["scores"], scores: ["spread"], priceScale: 1 };
  await assert.rejects(compareEmbeddings(books, untrained), /books.npy holds order books/);
  for (const sides of [
    [wide, wide],
    [untrained, untrained],
    [books, wide],
  ])
    await assert.rejects(compare(...sides, quick), /--own-embeddings/);
  await assert.rejects(profile(wide, { ...quick, out: "wide.profile" }), /--own-embeddings/);
  assert.equal((await compare(books, untrained, quick)).models[0].rows, 50);
});

test("unusable arrays and options are refused with the reason", async () => {
  const refused = (generated, reason, options) =>
    assert.rejects(compareEmbeddings(real, generated, { ...OPTIONS, ...options }), reason);
  await refused(gaussian("other", 9, [10, 6]), /width 5, and other.npy of 6/);
  await refused(gaussian("flat", 9, [10]), /has the shape \[10\]/);
  await refused(gaussian("single", 9, [1, 5]), /2 windows or more/);
  await refused(saveNpy("nan.npy", [3, 5], normals(9, 15).with(11, Number.NaN)), /embedding 3 holds NaN/);
  await refused("absent.npy", /There is no .npy file/);
  await refused(shifted, /--price-scale is for books/, { priceScale: 2 });
  await refused(shifted, /only lob-id/, { only: ["scores"] });
});
