// Real files from their producers.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { check } from "../../dist/api/check.js";
import { compare } from "../../dist/api/compare.js";
import { needsShared, SHARED } from "../support/harness.js";
import { readOne, tally } from "./support.js";
import { bookRow } from "./writers.js";

const DATA = join(SHARED, "data");

test("books rebuilt from ARL's MBO are those of its MBP-10 file", needsShared, async () => {
  const path = (schema) => join(DATA, `databento/ARL_2025-07-17_${schema}.csv.gz`);
  const [rebuilt, given] = [await readOne(path("mbo")), await readOne(path("mbp-10"))];
  assert.deepEqual(tally(rebuilt), {});
  // MBO has a row for every order, MBP-10 only for those in view; and MBP-10 opens with the empty book of the clear.
  const changes = (sequence, from) => {
    const states = [];
    for (let row = from; row < sequence.rows; row++) {
      const book = bookRow(sequence, row).join();
      if (book !== states.at(-1)?.book) states.push({ book, timeNs: sequence.timeNs[row] });
    }
    return states;
  };
  assert.ok(bookRow(given, 0).every((value) => !value));
  assert.deepEqual(changes(rebuilt, 0), changes(given, 1));
  const fills = gunzipSync(readFileSync(path("mbo")))
    .toString()
    .match(/,F,/g).length;
  assert.equal(rebuilt.messages.type.filter((type) => type === 4).length, fills);
});

test(
  "the E-mini's orders all apply, and its book crosses only before the opening auction ends",
  needsShared,
  async () => {
    const [{ problems, rows }] = (
      await check(join(DATA, "databento/esh4-glbx-mdp3-20231225.mbo.dbn.zst"), { from: "23:00:00.001" })
    ).data;
    assert.deepEqual([rows > 50_000, problems.filter(({ fault }) => fault)], [true, []]);
  },
);

test("every file passes through check and, where it has books, compare", needsShared, async () => {
  const files = readdirSync(DATA, { recursive: true }).filter(
    (name) => /\.(csv|gz|zst|dbn)$/.test(name) && !name.includes("_orderbook_"),
  );
  assert.ok(files.length >= 26);
  for (const file of files.map((name) => join(DATA, name))) {
    const [{ errors, instruments }] = (await check(file, { threads: 1 })).data;
    assert.deepEqual(errors, [], file);
    if (instruments[0].levels === 0) continue;
    const [{ scores }] = (
      await compare(file, file, { only: ["scores"], scores: ["ask_volume"], threads: 1, resamples: 99 })
    ).models;
    assert.equal(scores.ask_volume.l1.value, 0, file);
  }
});
