import assert from "node:assert/strict";
import { test } from "node:test";
import { compare } from "../../dist/api/compare.js";
import { study } from "../../dist/api/study.js";
import { Random } from "../../dist/stats/random.js";
import { untrainedNetwork } from "../../dist/studies/embed.js";
import { withDifferentiable } from "../../dist/studies/moment-attack/differentiable.js";
import { MomentGap, shapeLoss } from "../../dist/studies/moment-attack/losses.js";
import { assertClose } from "../support/harness.js";
import { market, networkFile } from "./support.js";

const embedding = await networkFile("toy");
const options = { embedding, threads: 1 };
const real = market(4, 1000);

test("the stability matrix is symmetric, and sets a different part apart", async () => {
  const mixed = [...market(2, 1000), ...market(1, 1000, "worse")];
  const { mind, parts, between } = await study("stability", mixed, { ...options, parts: 3 });
  assert.equal(parts.length, 3);
  assert.equal(between, null);
  for (const [a, row] of mind.entries()) {
    for (const [b, value] of row.entries()) assert.equal(value, a === b ? 0 : mind[b][a]);
  }
  assert.ok(mind[0][1] > 0 && mind[0][1] < Math.min(mind[0][2], mind[1][2]));
});

test("MIND grows with each perturbation, and reversals are counted", async () => {
  const { perturbations, windows } = await study("sensitivity", real, options);
  assert.equal(windows, 40);
  assert.deepEqual(
    perturbations.map(({ name }) => name),
    ["trend", "random-walk", "jump", "row-deletion"],
  );
  for (const { mean, reversals, deviation } of perturbations) {
    assert.ok(mean.at(-1) > 3 * mean[0]);
    assert.equal(reversals, [0, ...mean].filter((value, i) => mean[i] <= value).length);
    assert.equal(deviation[0], null);
  }
});

test("the deep-book attack moves the total volumes and MIND, and no other score", async () => {
  const { scores, days, mind } = await study("deep-book-attack", real, options);
  assert.equal(Object.keys(scores).length, 12);
  const moved = Object.keys(scores).filter((name) => scores[name].l1.mean > -1);
  assert.deepEqual(moved, ["ask_volume", "bid_volume"]);
  assert.ok(days[0].changed > 0.3 && days[0].mind.value > 0);

  const [even, odd] = [0, 1].map((side) => real.filter((_, block) => block % 2 === side));
  const [{ scores: direct }] = (await compare(even, odd, { ...options, only: ["scores"] })).models;
  assertClose(days[0].scores.ask_volume.l1.floor, direct.ask_volume.l1.value, 1e-12);
  assertClose(mind.mean, days[0].mind.value / days[0].mind.floor - 1, 1e-12);
});

test("checkpoints come in order of step, each with the MIND that compare gives", async () => {
  const checkpoints = [embedding, await networkFile("toy.step-1000", 1), await networkFile("toy.step-200", 2)];
  const short = market(12, 400);
  const empty = short.map(() => ({ books: new Float64Array(40 * 400), levels: 10 }));
  const generated = { worse: market(12, 400, "worse"), other: market(12, 400, "real", 2), copy: short, empty };
  const result = await study("checkpoints", short, { checkpoints, generated, threads: 1, resamples: 99 });
  assert.deepEqual(
    result.checkpoints.map(({ step }) => step),
    [200, 1000, null],
  );
  for (const { ranking } of result.checkpoints) assert.deepEqual(ranking, ["other", "worse"]);
  const { models } = await compare(short, { worse: generated.worse }, { ...options, only: ["lob-id"] });
  assert.equal(result.checkpoints[2].mind[0].value, models[0].lobId.mind.value);
});

function cloud(count, width, seed, shape = (value) => value) {
  const random = new Random(seed, "cloud");
  return { count, width, data: new Float32Array(count * width).map(() => shape(random.normal())) };
}

/** The central difference of a loss in one entry of some values. */
async function slopeAt(values, at, step, loss) {
  const moved = (by) => loss(values.with(at, values[at] + by));
  return ((await moved(step)) - (await moved(-step))) / (2 * step);
}

test("the moment loss is the paper's, and follows replaced members", () => {
  const points = (...values) => ({ count: values.length / 2, width: 2, data: Float32Array.from(values) });
  // Means (0, 0) and (2, 0); covariances diag(2, 0) and diag(2, 2) with 2 off the diagonal.
  const gap = new MomentGap(points(-1, 0, 1, 0), points(1, -1, 3, 1));
  assertClose(gap.loss(), 4 + 12 / 2, 1e-12);
  gap.replace(points(1, -1, 3, 1), points(1, 0, -1, 0));
  assertClose(gap.loss(), 0, 1e-12);
});

test("the gradients of both losses match finite differences", async () => {
  const [target, members] = [cloud(30, 6, 1), cloud(30, 6, 2, Math.exp)];
  const shape = (data) => shapeLoss({ ...members, data }, target, new Random(0));
  const ofMoments = new MomentGap(target, members).gradient(members);
  for (const at of [0, 40, 179]) {
    const moments = (data) => new MomentGap(target, { ...members, data }).loss();
    assertClose(ofMoments[at], await slopeAt(members.data, at, 1e-2, moments), 1e-4);
    const slope = await slopeAt(members.data, at, 1e-3, (data) => shape(data).loss);
    assertClose(shape(members.data).gradient[at], slope, 1e-4);
  }
});

test("the gradient with respect to the input matches a finite difference", async () => {
  const [{ data: features }, { data: upstream }] = [cloud(8, 4000, 3), cloud(8, 96, 4)];
  await withDifferentiable(untrainedNetwork(0).weights, 1, async ({ embed, pullBack }) => {
    const slopes = await pullBack(features, upstream);
    const at = slopes.indexOf(slopes.reduce((most, slope) => Math.max(most, slope)));
    const loss = async (values) => (await embed(values)).data.reduce((sum, value, i) => sum + value * upstream[i], 0);
    assertClose(slopes[at], await slopeAt(features, at, 0.01, loss), 0.1 * slopes[at]);
  });
});

test("the moment attack ends within a real batch's moments, and MIND sees more of it than FID", async () => {
  const result = await study("moment-attack", market(26, 1000), {
    protocol: "published",
    threads: 1,
    windows: 128,
    cycles: 1,
  });
  assert.ok(result.feasible && result.momentLoss <= result.threshold);
  assert.ok(result.mind.ratio > Math.max(1, result.fid.ratio), `MIND ${result.mind.ratio}, FID ${result.fid.ratio}`);
  assert.deepEqual([...new Set(result.steps.map(({ phase }) => phase))], ["distortion", "polishing"]);
});

test("too little data and bad options are refused with the reason", async () => {
  const tiny = market(1, 900);
  const refusals = [
    ["stability", {}, /needs 10 windows of 100 rows, and arrays has 9/],
    ["sensitivity", {}, /needs 32 windows/],
    ["moment-attack", {}, /needs 2048 windows.*--windows/],
    ["moment-attack", { windows: 200 }, /multiple of 128/],
    ["deep-book-attack", {}, /needs 4 blocks/],
    ["deep-book-attack", { protocol: "published" }, /for the robust protocol/],
    ["power", { measures: ["statistics"] }, /needs 32 blocks of 200 rows/],
    ["power", { distortions: ["jmp"] }, /Did you mean "jump"/],
    ["power", { blockRows: 150 }, /multiple of 100/],
    ["power", { trials: 0.5 }, /--trials is 0.5/],
    ["checkpoints", { checkpoints: [embedding] }, /--generated/],
    ["checkpoints", { checkpoints: [embedding, embedding], generated: tiny }, /two checkpoints or more/],
    ["stabilty", {}, /Did you mean "stability"/],
  ];
  for (const [name, own, message] of refusals) {
    await assert.rejects(study(name, tiny, { ...options, ...own }), { name: "InputError", message });
  }
  await assert.rejects(study("deep-book-attack", real, { ...options, depth: 1 }), /two levels/);
  await assert.rejects(study("stability", real, { ...options, parts: 5 }), /needs 50 windows of 100 rows for 5 parts/);
});
