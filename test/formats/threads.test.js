import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { storedBytes } from "../../dist/formats/bytes.js";
import { lineBlocks } from "../../dist/formats/text/blocks.js";
import { scanOnThreads } from "../../dist/formats/text/scan-pool.js";
import { fileOf } from "./support.js";

const ROWS = 16_000;
const PLAN = { book: [0], fields: { word: { column: 1, kind: "label" } } };
/** Sixteen megabytes. Row i stands on line 2i + 1, holds i and is followed by an empty line. */
const LINES = Array.from({ length: ROWS }, (_, row) => [`${row},w${row % 7},${"x".repeat(1000)}`, ""]).flat();

/** Each row after the first block as its line, its number and its word; and the lines of mended numbers. */
async function scanned(text, lastLine = Number.POSITIVE_INFINITY) {
  const path = fileOf(text);
  const dialect = { file: path, delimiter: ",", decimalComma: false, columns: 3 };
  const { value: block } = await lineBlocks(storedBytes(path), path).next();
  const [rows, mended] = [[], []];
  for await (const batch of scanOnThreads(path, block, lastLine, { dialect, plan: PLAN, threads: 2 })) {
    // Time for the worker to start, without which this thread would scan it all.
    if (rows.length === 0) await setTimeout(300);
    for (const [row, line] of batch.lines.entries())
      rows.push([line, batch.book[row], batch.labels[batch.fields.word[row]]]);
    mended.push(...batch.mended);
  }
  return { rows, mended, first: Math.ceil(block.lines / 2) };
}

test("threads give every row once, in order and with its line, however lines end", async () => {
  const lines = LINES.with(2 * 11_000, `110 00,w${11_000 % 7},`).slice(0, -1);
  for (const ending of ["\r\n", "\r"]) {
    const { rows, mended, first } = await scanned(lines.join(ending));
    const expected = Array.from({ length: ROWS }, (_, row) => [2 * row + 1, row, `w${row % 7}`]);
    assert.deepEqual([rows, mended], [expected.slice(first), [22_001]]);
  }
});

test("threads stop after the last line wanted, and name the first bad line", async () => {
  const spoilt = (line) =>
    LINES.with(2 * 9000, line)
      .with(2 * 11_000, "late,w,")
      .join("\n");
  assert.ok((await scanned(spoilt("bad,w,"), 8000)).rows.at(-1)[0] >= 7999);
  await assert.rejects(scanned(spoilt("bad,w,")), { name: "InputError", message: /line 18001: found "bad"/ });
  await assert.rejects(scanned(spoilt("1".repeat(3e6))), { name: "InputError", message: /line 18001: longer than/ });
});
