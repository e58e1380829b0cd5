import assert from "node:assert/strict";
import { test } from "node:test";
import { compare } from "../../dist/index.js";
import { altered, market } from "../support/books.js";

const SHAPE = { sequences: 60, rows: 500 };
const real = market(1, SHAPE);
const OPTIONS = { only: ["horizon", "lob-id"], threads: 1 };

test("a generator made to drift after step 200 is reported as drifting from there, and an honest one never", async () => {
  const drifting = altered(market(2, SHAPE), ({ book }) => {
    for (let at = 200 * 40 + 1; at < book.length; at += 4) book[at] *= 3;
  });
  const [bad, honest] = (await compare(real, { drifting, honest: market(2, SHAPE) }, OPTIONS)).models;
  assert.deepEqual([bad.drift.leavesFloorAt, bad.drift.byScore.ask_volume, bad.drift.byScore.mind], [200, 200, 200]);
  assert.equal(bad.drift.byScore.spread, null);
  assert.deepEqual(bad.horizon.spread.map(({ from, to }) => [from, to]).at(-1), [400, 500]);
  assert.deepEqual([honest.drift.leavesFloorAt, honest.drift.tested], [null, true]);
});

test("one long rollout gets wider runs, each with a floor, and no verdict", async () => {
  const long = market(2, { sequences: 1, rows: 5000 });
  const [{ drift }] = (await compare(real, long, { ...OPTIONS, only: ["horizon"], scores: ["spread"] })).models;
  assert.deepEqual([drift.runs.length, drift.runs[1].from, drift.tested, drift.leavesFloorAt], [13, 400, false, null]);
  assert.ok(drift.runs.every(({ l1 }) => l1.floor > 0 && l1.pValue === null));
});
