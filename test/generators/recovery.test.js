import assert from "node:assert/strict";
import { test } from "node:test";
import { bandOf } from "../../dist/generators/cst.js";
import { listEvents } from "../../dist/generators/events.js";
import { HawkesClock, kernelsOf } from "../../dist/generators/hawkes-clock.js";
import { branchingRatio, fitProcess } from "../../dist/generators/hawkes-process.js";
import { loadModel } from "../../dist/generators/models.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { mean, sum } from "../../dist/stats/describe.js";
import { drawMixture, fitMixture } from "../../dist/stats/gaussian-mixture.js";
import { fitLinearIntensity } from "../../dist/stats/linear-intensity.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";
import { ladder, sample } from "./support.js";

const within = (actual, expected, share, label) => assertClose(actual, expected, share * expected, label);
const refit = async (model, sequences) => (await loadModel(model)).fit(sequences, { seed: 0 });
const meanOf = ({ weights, means }) => sum(weights.map((weight, k) => weight * means[k]));

test("a Gaussian mixture is recovered, with the right number of components", () => {
  const truth = { weights: [0.6, 0.3, 0.1], means: [0, 12, 60], deviations: [2, 3, 10] };
  const random = new Random(1);
  const table = new Map();
  for (let i = 0; i < 50_000; i++) {
    const value = Math.round(10 * drawMixture(truth, random)) / 10;
    table.set(value, (table.get(value) ?? 0) + 1);
  }
  const fitted = fitMixture(table, 0.01);
  assert.equal(fitted.weights.length, 3);
  for (let k = 0; k < 3; k++) {
    assertClose(fitted.weights[k], truth.weights[k], 0.01);
    assertClose(fitted.means[k], truth.means[k], 0.5);
    within(fitted.deviations[k], truth.deviations[k], 0.04);
  }
  assert.deepEqual(fitMixture(new Map([[3, 9]]), 0.25), { weights: [1], means: [3], deviations: [0.5] });
});

test("the intensity's fit meets the closed form, also where the bound at 0 holds it", () => {
  // A feature that is on for 10 of 110 seconds. 200 events fall outside those seconds, and `inside` within.
  const fit = (inside) => {
    const rows = Array.from({ length: 200 + inside }, (_, n) => [1, n < inside ? 1 : 0]);
    return fitLinearIntensity(Float32Array.from(rows.flat()), Float64Array.of(110, 10));
  };
  assertClose(fit(70)[0], 2, 1e-3);
  assertClose(fit(70)[1], 5, 1e-3);
  assertClose(fit(9)[0], 209 / 110, 1e-3);
  assert.equal(fit(9)[1], 0);
});

test("zi recovers its parameters from its own simulation", async () => {
  const truth = {
    eventsPerSecond: 7,
    actions: [0.5, 0.03, 0.37, 0.1],
    bidShare: 0.52,
    lot: 10,
    meanSizes: [200, 15, 200, 120],
    depth: { weights: [0.7, 0.3], means: [8, 25], deviations: [2, 4] },
  };
  const { sequences } = await sample("zi", truth, [ladder({ ask: 10_004, size: 400 })], 120_000);
  const fitted = await refit("zi", sequences);
  within(fitted.eventsPerSecond, 7, 0.01);
  for (let action = 0; action < 4; action++) {
    assertClose(fitted.actions[action], truth.actions[action], 0.005, `share of action ${action}`);
    within(fitted.meanSizes[action], truth.meanSizes[action], 0.05, `size of action ${action}`);
  }
  assertClose(fitted.bidShare, 0.52, 0.005);
  assert.equal(fitted.lot, 10);
  within(meanOf(fitted.depth), meanOf(truth.depth), 0.02);
  assertClose(sum(fitted.depth.weights.filter((_, k) => fitted.depth.means[k] > 17)), 0.3, 0.02);
});

test("cst recovers its rates from its own simulation, on a large and a small tick", async () => {
  for (const [reach, queue] of [
    [6, 12],
    [45, 0.4],
  ]) {
    const bands = Array.from({ length: bandOf(reach) + 1 }, (_, band) => band);
    const truth = {
      limitRates: bands.map((band) => band && 1 / Math.sqrt(band + 2)),
      cancelRates: bands.map((band) => 1 / (band + 2) ** 0.7 / queue / 50),
      marketRate: 0.3,
      partialShare: 0.05,
      lot: 1,
      orderSize: 50,
      meanMarketSize: 80,
    };
    const { sequences } = await sample("cst", truth, [ladder({ size: 50, levels: 20, shown: 6 })], 150_000);
    const fitted = await refit("cst", sequences);
    assert.equal(fitted.limitRates.length, bands.length);
    for (const band of bands.slice(1)) {
      within(fitted.limitRates[band], truth.limitRates[band], 0.1, `λ in band ${band}`);
      within(fitted.cancelRates[band], truth.cancelRates[band], 0.12, `θ in band ${band}`);
    }
    within(fitted.marketRate, 0.3, 0.05);
    within(fitted.partialShare, 0.05, 0.08);
    within(fitted.meanMarketSize, 80, 0.08);
    assert.equal(fitted.orderSize, 50);
  }
});

/** Every kind excites itself at scale 0 and the other side at scale 2; limit orders set off deletions at scale 1. */
function knownProcess() {
  const kinds = [0, 1, 2, 3, 4, 5, 6, 7];
  const excitation = kinds.map((i) =>
    kinds.map((j) => [i === j ? 0.3 : 0, j < 2 && i === j + 4 ? 0.25 : 0, (i ^ 1) === j ? 0.2 : 0, 0]),
  );
  const baseRates = [1, 1, 0.2, 0.2, 0.3, 0.3, 0.2, 0.2];
  // r = (I − A)⁻¹ μ.
  const meanRates = [2, 2, 0.4, 0.4, 1.6, 1.6, 0.4, 0.4];
  return { timescales: [0.001, 0.03, 1, 30], meanRates, baseRates, excitation };
}

function knownHawkes() {
  const marks = Array.from({ length: 8 }, (_, kind) => ({
    meanSize: [100, 140, 3, 3, 1, 1, 60, 90][kind],
    depth: { weights: [1], means: [kind & 1 ? 12 : 9], deviations: [2] },
    fills: kind < 6 ? 1 : 1.5,
  }));
  return { process: knownProcess(), lot: 1, marks };
}

test("hawkes recovers its kernels and marks from its own simulation, whole or in short sequences", async () => {
  const truth = knownHawkes();
  const { sequences } = await sample("hawkes", truth, [ladder()], 100_000);
  const short = Array.from({ length: 200 }, (_, i) => sliceRows(sequences[0], 500 * i, 500 * (i + 1)));
  for (const data of [sequences, short]) {
    const { excitation, baseRates, meanRates } = fitProcess(data.map(listEvents), truth.process.timescales);
    for (let i = 0; i < 8; i++) {
      within(meanRates[i], truth.process.meanRates[i], 0.07, `rate ${i}`);
      // The slowest scale is hard to tell from a constant, so μ is judged with it.
      const slow = sum(excitation[i].map((scales, j) => scales[3] * meanRates[j]));
      within(baseRates[i] + slow, truth.process.baseRates[i], 0.2, `μ ${i}`);
      for (let j = 0; j < 8; j++) {
        for (let k = 0; k < 3; k++) {
          assertClose(excitation[i][j][k], truth.process.excitation[i][j][k], 0.05, `a ${i} ${j} ${k}`);
        }
      }
    }
  }
  const { process, marks } = await refit("hawkes", sequences);
  // The truth is 0.5. Noise in 256 kernels that cannot be negative only adds to it.
  assertClose(branchingRatio(process.excitation), 0.57, 0.09);
  for (const kind of [0, 1, 2, 3, 6, 7]) {
    within(marks[kind].meanSize, truth.marks[kind].meanSize, 0.08, `size ${kind}`);
    within(marks[kind].fills, truth.marks[kind].fills, 0.04, `fills ${kind}`);
  }
  for (const kind of [0, 1]) within(meanOf(marks[kind].depth), truth.marks[kind].depth.means[0], 0.02);
});

/** The integral of the intensity between events, summed directly over all past events, as uniform numbers. */
function rescaledWaits(process, random) {
  const clock = new HawkesClock(kernelsOf(process));
  const events = [];
  for (let n = 0, time = 0; n < 400; n++) {
    time += clock.next(random);
    events.push({ time, offspring: [0, 1, 2].map((k) => sum(process.excitation.map((row) => row[clock.kind][k]))) });
  }
  const integrals = events.map(({ time }, n) => {
    let total = sum(process.baseRates) * time;
    for (const past of events.slice(0, n)) {
      for (let k = 0; k < 3; k++) total -= past.offspring[k] * Math.expm1((past.time - time) / process.timescales[k]);
    }
    return total;
  });
  return integrals.map((value, n) => -Math.expm1((integrals[n - 1] ?? 0) - value));
}

test("thinning passes the time-rescaling test", () => {
  const process = { ...knownProcess(), meanRates: new Array(8).fill(0) };
  const runs = Array.from({ length: 20 }, (_, seed) => rescaledWaits(process, new Random(seed)));
  const uniforms = Float64Array.from(runs.flat()).sort();
  const gap = Math.max(...uniforms.map((u, n) => Math.abs(u - (n + 0.5) / uniforms.length)));
  // Kolmogorov and Smirnov's 1% level.
  assert.ok(gap < 1.63 / Math.sqrt(uniforms.length), `KS distance ${gap}`);
});

test("after a prompt, the first event's kind has the odds that direct integration gives", () => {
  const process = { ...knownProcess(), meanRates: new Array(8).fill(0) };
  const { baseRates, excitation, timescales } = process;
  const past = { kind: Uint8Array.of(0, 5, 1, 0), wait: Float64Array.of(1, 0.4, 0.02, 0.003) };
  const ages = [0.423, 0.023, 0.003, 0];
  const intensity = (i, time) =>
    baseRates[i] +
    sum(
      ages.flatMap((age, n) =>
        timescales.map((tau, k) => (excitation[i][past.kind[n]][k] / tau) * Math.exp(-(age + time) / tau)),
      ),
    );
  const odds = new Array(8).fill(0);
  for (let [time, left] = [0, 1]; left > 1e-6; ) {
    const step = 1e-6 + time / 200;
    const rates = odds.map((_, i) => intensity(i, time + step / 2));
    const falling = -left * Math.expm1(-sum(rates) * step);
    for (const [i, rate] of rates.entries()) odds[i] += (falling * rate) / sum(rates);
    [time, left] = [time + step, left - falling];
  }
  const [kernels, random, counts] = [kernelsOf(process), new Random(1), new Array(8).fill(0)];
  for (let draw = 0; draw < 20_000; draw++) {
    const clock = new HawkesClock(kernels, past);
    clock.next(random);
    counts[clock.kind]++;
  }
  for (const [i, count] of counts.entries()) assertClose(count / 20_000, odds[i], 0.012, `kind ${i}`);
  assert.ok(Math.abs(odds[0] - baseRates[0] / sum(baseRates)) > 0.05);
});

test("hawkes goes on faster after a busy prompt than after a quiet one", async () => {
  const truth = knownHawkes();
  const [prompt] = (await sample("hawkes", truth, [ladder()], 200)).sequences;
  const duration = async (pace) => {
    const paced = { ...prompt, timeNs: prompt.timeNs.map((time) => time / pace) };
    const { sequences } = await sample("hawkes", truth, new Array(50).fill(paced), 20);
    return mean(sequences.map(({ timeNs }) => timeNs.at(-1) - paced.timeNs.at(-1)));
  };
  assert.ok((await duration(30)) < 0.5 * (await duration(0.1)));
});
