import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { openData } from "../../dist/formats/open.js";
import { readWhole } from "../../dist/formats/read.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { inferTick, toTicks } from "../../dist/market/ticks.js";
import { compareFacts, judgeFacts } from "../../dist/measures/facts/judge.js";
import { GOOG, needsShared, SHARED } from "../support/harness.js";
import { record } from "./facts-processes.js";

async function read(path) {
  const sequence = await readWhole((await openData(path)).sources[0]);
  return toTicks(sequence, inferTick([sliceRows(sequence, 0, 2000)]));
}

const judge = (sequences) =>
  judgeFacts(
    sequences.map((sequence) => record(sequence)),
    0,
  );
const passing = ({ tests }, side) => tests.filter((entry) => entry[side].verdict === "pass").map(({ fact }) => fact);

test("a real day shows the established facts, whole or in pieces of 500 rows", needsShared, async () => {
  const day = await read(GOOG);
  const whole = judge([day]);
  const onClock = compareFacts(whole, whole);
  assert.ok(onClock.tests.every(({ real }) => real.grid === "clock"));
  for (const fact of [1, 2, 4, 5, 6, 7, 8, 10]) assert.ok(passing(onClock, "real").includes(fact), `fact ${fact}`);

  const pieces = (from) =>
    Array.from({ length: 147 }, (_, i) => sliceRows(day, 1000 * i + from, 1000 * i + from + 500));
  const near = compareFacts(judge(pieces(500)), judge(pieces(0)));
  assert.deepEqual([near.compared, near.agreed], [10, 10]);
  assert.deepEqual(passing(near, "real"), [1, 2, 4, 5, 6, 7, 10]);
});

test("under two hours of books get eleven verdicts, which expose a trending generator", needsShared, async () => {
  const side = async (name) => judge([await read(join(SHARED, `data/generated/${name}_TSLA_2015-01-30.csv.gz`))]);
  const facts = compareFacts(await side("replay"), await side("CGAN"));
  assert.equal(facts.compared, 11);
  assert.deepEqual(passing(facts, "real"), [1, 2, 4, 5, 6, 7, 8, 10]);
  assert.equal(facts.tests[0].generated.verdict, "fail");
});
