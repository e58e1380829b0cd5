import assert from "node:assert/strict";
import { test } from "node:test";
import { allocateMessages, HALT, LIMIT_ORDER, sliceRows } from "../../dist/market/sequence.js";
import { barCount, MOST_BARS } from "../../dist/measures/facts/bars.js";
import { compareFacts, judgeFacts } from "../../dist/measures/facts/judge.js";
import { correlation } from "../../dist/stats/describe.js";
import { jackknifeCorrelation, tStatistic } from "../../dist/stats/jackknife.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";
import { PROCESSES, record, shortSequences, simulate } from "./facts-processes.js";

const judge = (sequences, seed = 0) =>
  judgeFacts(
    sequences.map((sequence) => record(sequence)),
    seed,
  );
const findings = (sequences) => {
  const judged = judge(sequences);
  return compareFacts(judged, judged).tests.map((entry) => entry.real);
};
const changes = (stretches) => stretches.map((stretch) => [...stretch.filter((_, i) => i % 3 === 0)]);

/** One level around each mid, with times in seconds. */
function books(mids, seconds) {
  const book = Float64Array.from(mids.flatMap((mid) => [mid + 1, 5, mid - 1, 7]));
  return { rows: mids.length, levels: 1, book, timeNs: seconds && Float64Array.from(seconds, (s) => s * 1e9) };
}

/** By fact number, in how many of `runs` sides it passes. */
function passCounts(runs, makeSide) {
  const counts = new Array(12).fill(0);
  for (let run = 0; run < runs; run++) {
    for (const [i, { verdict }] of findings(makeSide(new Random(run))).entries()) counts[i + 1] += verdict === "pass";
  }
  return counts;
}

test("a clock bar ends at the last mid within its 10 seconds, and holds the shares that left the quotes", () => {
  const { clock } = record(books([100, 101, 103, 99, 99], [0, 4, 10, 35, 41]));
  assert.deepEqual([...clock[0]], [3, 0, 10, 0, 0, 0, 0, 0, 0, -4, 0, 7]);
});

test("no return spans a long silence, a halt or a missing mid", () => {
  assert.deepEqual(changes(record(books([1, 2, 2, 50, 53, 53], [0, 10, 11, 5000, 5010, 5011])).clock), [[1], [3]]);
  const ramp = Array.from({ length: 51 }, (_, row) => row);
  assert.deepEqual(changes(record(books(ramp.with(20, Number.NaN))).event), [[10], [10, 10]]);
  assert.deepEqual(changes(record(books(ramp.with(21, Number.NaN))).event), [[10, 10, 10, 10, 10]]);
  const halted = books(
    ramp.map((row) => (row > 15 ? row + 900 : row)),
    ramp,
  );
  halted.messages = allocateMessages(51);
  halted.messages.type.fill(LIMIT_ORDER)[15] = HALT;
  assert.deepEqual(changes(record(halted).event), [[10], [10, 10, 10]]);
});

test("the part does not depend on the chunks", () => {
  const sequence = simulate(PROCESSES.garch, new Random(1), { bars: 700, rowsPerBar: 7 });
  sequence.messages.type[1999] = HALT;
  for (const chunkRows of [129, 1000]) assert.deepEqual(record(sequence, chunkRows), record(sequence));
});

test("a long sequence keeps a bounded sample that reaches its end", () => {
  const rows = 2_000_000;
  const book = new Float64Array(4 * rows);
  for (let row = 0; row < rows; row++) book[4 * row] = book[4 * row + 2] = row ** 2 / 20;
  const { event } = record({ rows, levels: 1, book });
  assert.ok(barCount(event) <= MOST_BARS && barCount(event) > MOST_BARS / 2);
  assert.ok(event.at(-1)[0] > 0.9 * rows);
});

for (const [name, options, mostly, seldom] of [
  ["gaussian", {}, [1], [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]],
  ["student", {}, [1, 2, 4], [3, 5, 6, 8, 9, 10, 11]],
  ["garch", {}, [1, 2, 5, 6, 7, 8, 10], [3, 9, 11]],
  ["gjr", { bars: 4000 }, [1, 2, 5, 6, 7, 9, 10], [3]],
  ["skewed", {}, [3], [5, 6, 8, 9, 10, 11]],
  ["harch", {}, [6, 11], [3, 9]],
  ["gaussian", { drift: -0.2 }, [1], [3]],
  ["gaussian", { scale: 0.17 }, [1], [2, 3, 4, 7]],
]) {
  test(`${name} returns ${JSON.stringify(options)} show facts ${mostly} and not ${seldom}`, () => {
    const counts = passCounts(10, (random) => [simulate(PROCESSES[name], random, options)]);
    for (const fact of mostly) assert.ok(counts[fact] >= 7, `fact ${fact} passed ${counts[fact]} times in 10`);
    for (const fact of seldom) assert.ok(counts[fact] <= 3, `fact ${fact} passed ${counts[fact]} times in 10`);
  });
}

test("pooling independent returns of unequal scales shows no dependence", () => {
  const counts = passCounts(10, (random) => shortSequences(PROCESSES.gaussian, random, 60, 0.5));
  for (const fact of [5, 6, 7, 8, 9, 10, 11]) assert.ok(counts[fact] <= 3, `fact ${fact} passed ${counts[fact]} times`);
});

test("short sequences get ten verdicts on the event grid", () => {
  const found = findings(shortSequences(PROCESSES.gjr, new Random(1), 147));
  assert.deepEqual(
    found.map(({ grid }) => grid),
    new Array(11).fill("event").with(7, null),
  );
  for (const fact of [2, 6, 9, 10]) assert.equal(found[fact - 1].verdict, "pass");
  assert.match(found[7].detail, /sequences of 5121 rows or more; there are 0/);
});

test("one strong autocorrelation fails fact 1, and a bounce at lag 1 does not", () => {
  const echo = (lag) => (random) => {
    const shocks = Array.from({ length: lag }, () => 0);
    return () => {
      shocks.push(random.normal());
      return { change: shocks.at(-1) - 0.5 * shocks.shift(), sigma: 1 };
    };
  };
  assert.equal(findings([simulate(echo(1), new Random(1))])[0].verdict, "pass");
  assert.equal(findings([simulate(echo(2), new Random(1))])[0].verdict, "fail");
});

test("both sides are judged on the same grid and the same measure of volume", () => {
  const day = simulate(PROCESSES.garch, new Random(1), { rowsPerBar: 10 });
  for (let at = 1; at < day.book.length; at += 2) day.book[at] += at % 7;
  const real = judge([day]);
  const against = (generated) => compareFacts(real, judge([generated]));
  assert.ok(against(day).tests.every((entry) => entry.real.grid === "clock"));
  assert.match(against(day).tests[9].real.detail, /^traded/);
  const bare = against({ ...day, messages: undefined, timeNs: undefined });
  assert.ok(bare.tests.every((entry) => entry.real.grid === "event" && entry.generated.grid === "event"));
  assert.match(bare.tests[9].real.detail, /proxy/);
  assert.deepEqual([bare.compared, bare.agreed, bare.passed], [11, 11, bare.realPassed]);
});

test("too little, still or broken data gives no verdict and no NaN", () => {
  const day = simulate(PROCESSES.garch, new Random(1), { rowsPerBar: 10 });
  const flat = (mid) => [books(new Array(20000).fill(mid))];
  for (const side of [[], [sliceRows(day, 0, 1)], [sliceRows(day, 0, 900)], flat(5), flat(Number.NaN)]) {
    const facts = compareFacts(judge([day]), judge(side));
    assert.deepEqual([facts.passed, facts.compared], [0, 0]);
    assert.ok(facts.realPassed >= 5);
  }
  const steady = books(Array.from({ length: 20000 }, (_, row) => row));
  day.book[4000] = 1e10;
  for (const side of [[steady], [day]]) {
    const judged = judge(side);
    for (const { verdict, statistic, detail } of judged.findings.flat()) {
      assert.equal(Number.isFinite(statistic), verdict !== "undetermined");
      assert.doesNotMatch(detail, /NaN|Infinity/);
    }
  }
  assert.ok(findings([steady]).every(({ verdict }) => verdict !== "pass"));
});

test("the jackknife agrees with correlations computed afresh, and with the textbook error", () => {
  const random = new Random(3);
  const x = Float64Array.from({ length: 4000 }, () => random.normal());
  const y = x.map((value) => 0.6 * value + 0.8 * random.normal());
  const jackknife = jackknifeCorrelation(x, y);
  assertClose(jackknife.estimate, correlation(x, y), 1e-12);
  assertClose(jackknife.leftOut[0], correlation(x.subarray(200), y.subarray(200)), 1e-12);
  assertClose(jackknife.estimate / tStatistic(jackknife), (1 - 0.36) / Math.sqrt(4000), 0.004);
});
