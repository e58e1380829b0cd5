import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { market } from "../support/books.js";
import { scratch } from "../support/harness.js";
import { blocksOf, needsPandas, python, saveBooks, shell } from "./support.js";

test("the page's training loop runs as it stands, and its scores improve", needsPandas, () => {
  process.chdir(scratch());
  saveBooks("train.npy", market(1, { rows: 100 }));
  saveBooks("validation.npy", market(2, { rows: 100 }));
  shell(blocksOf("training-loop.md", "sh").join("\n"));
  assert.match(python(blocksOf("training-loop.md", "python").join("\n")), /Furthest off after 200 steps/);
  const [header, ...rows] = readFileSync("history.csv", "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const column = (name) => rows.map((row) => Number(row[header.indexOf(name)]));
  assert.deepEqual(column("steps"), [10, 50, 200]);
  const [mind, l1] = [column("value"), column("mean_l1")];
  assert.ok(mind[0] > mind[1] && mind[1] > mind[2] && l1[0] > l1[2], `MIND ${mind}, L1 ${l1}`);
});
