import assert from "node:assert/strict";
import { test } from "node:test";
import { openData } from "../../dist/formats/open.js";
import { readWhole } from "../../dist/formats/read.js";
import { compare } from "../../dist/index.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { furthestWindows, measureFidelity } from "../../dist/measures/lob-id/neighbours.js";
import { mean } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { altered, mapPrices, market } from "../support/books.js";
import { AAPL, assertClose, needsShared } from "../support/harness.js";

function cloud(seed, count, place = (value) => value) {
  const random = new Random(seed);
  return {
    count,
    width: 3,
    data: new Float32Array(3 * count).map((_, at) => place(random.normal(), Math.floor(at / 3))),
  };
}

const blocks = Int32Array.from({ length: 800 }, (_, window) => window >> 2);
const COPIES = { only: ["scores"], scores: ["spread"], threads: 1, resamples: 99 };

test("too little variety lowers coverage alone, and outliers lower precision", () => {
  const against = (generated) => measureFidelity(cloud(1, 800), generated, blocks);
  // Naeem et al.: in expectation, density 1 and coverage 1 − 2⁻ᵏ for samples of one distribution.
  const trials = Array.from({ length: 20 }, (_, seed) =>
    measureFidelity(cloud(10 + seed, 800), cloud(50 + seed, 800), blocks),
  );
  for (const side of ["generated", "real"]) {
    assertClose(mean(trials.map((trial) => trial[side].density)), 1, 0.03);
    assertClose(mean(trials.map((trial) => trial[side].coverage)), 1 - 2 ** -5, 0.01);
  }
  const narrow = against(cloud(2, 800, (value) => value / 4)).generated;
  assert.ok(narrow.precision > 0.97 && narrow.coverage < 0.4);
  assertClose(
    against(cloud(2, 800, (value, item) => (item < 400 ? value : value + 50))).generated.precision,
    0.5,
    0.03,
  );
  assert.equal(measureFidelity(cloud(1, 8), cloud(2, 8), blocks), null);
});

test("the furthest windows are those of a full search", () => {
  const [real, generated] = [cloud(1, 800), cloud(2, 500, (value) => 2 * value)];
  const point = ({ data }, item) => [...data.subarray(3 * item, 3 * item + 3)];
  const nearest = Array.from({ length: 500 }, (_, item) =>
    Math.min(
      ...Array.from({ length: 800 }, (_, other) =>
        Math.hypot(...point(generated, item).map((x, i) => x - real.data[3 * other + i])),
      ),
    ),
  );
  const expected = [...nearest.keys()].sort((a, b) => nearest[b] - nearest[a]).slice(0, 5);
  assert.deepEqual(
    furthestWindows(real, generated, blocks, 5).map(({ window }) => window),
    expected,
  );
});

test("a broken stretch is named by its sequence and row", async () => {
  const generated = altered(market(2, { sequences: 60, rows: 500 }), ({ book }, index) => {
    for (let at = 200 * 40 + 1; index === 6 && at < 300 * 40; at += 2) book[at] *= at % 3 ? 1000 : 0.01;
  });
  const { lobId } = (
    await compare(market(1, { sequences: 60, rows: 500 }), generated, { only: ["lob-id"], threads: 1 })
  ).models[0];
  assert.deepEqual([lobId.furthest[0].file, lobId.furthest[0].row, lobId.copied], ["sequence 7", 201, false]);
});

test(
  "a replay is flagged when shifted in price, time and row and noised; other real data is not",
  needsShared,
  async () => {
    const day = await readWhole((await openData(AAPL)).sources[0]);
    const cuts = (offset) =>
      Array.from({ length: 40 }, (_, i) => sliceRows(day, 1000 * i + offset, 1000 * i + offset + 500));
    const random = new Random(1);
    const disguised = cuts(37).map(({ rows, levels, book, timeNs }) => {
      const copy = {
        rows,
        levels,
        book: book.map((value, at) => (at % 2 ? Math.ceil(value * Math.exp(0.1 * random.normal())) : value)),
        timeNs: timeNs.map((ns) => ns + 6e10),
      };
      mapPrices(copy, (price) => price + 5000 + 100 * Math.round(0.3 * random.normal()));
      return copy;
    });
    const { models } = await compare(cuts(0), { disguised, other: cuts(500) }, COPIES);
    assert.deepEqual(
      models.map(({ copied }) => copied),
      [true, false],
    );
  },
);

test("a replay of the training data is flagged once that data is given", async () => {
  const [real, training] = [market(1), market(2)];
  const models = { parrot: training.slice(3), honest: market(3) };
  const flags = async (options) =>
    (await compare(real, models, { ...COPIES, ...options })).models.map(({ copied }) => copied);
  assert.deepEqual(
    [await flags({}), await flags({ training })],
    [
      [false, false],
      [true, false],
    ],
  );
});
