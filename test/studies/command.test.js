import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readResult, renderText, report } from "../../dist/api/report.js";
import { lobscore, ROOT, scratch } from "../support/harness.js";
import { market } from "./support.js";

const folder = scratch();
const fixture = (name) => join(ROOT, `test/studies/fixtures/${name}.v1.json`);

function writeBooks(name, [{ book, rows }]) {
  const file = join(folder, `${name}_2020-01-02_34200000_57600000_orderbook_10.csv`);
  writeFileSync(
    file,
    Array.from({ length: rows }, (_, row) => book.subarray(40 * row, 40 * row + 40).join()).join("\n"),
  );
  return file;
}

test("a study of files writes JSON and HTML, and report draws the same again", () => {
  const files = [writeBooks("AAA", market(1, 2000)), writeBooks("BBB", market(1, 2000, "worse"))];
  const [json, html] = ["study.json", "study.html"].map((name) => join(folder, name));
  const short = writeBooks("CCC", market(1, 500));
  const options = ["--threads", "1", "--json", json, "--html", html];
  const run = lobscore(["study", "stability", ...files, files[0], short, ...options]);
  assert.equal(run.status, 0, run.stderr);
  const { data, within, between } = JSON.parse(readFileSync(json, "utf8"));
  assert.deepEqual(
    data.map(({ name, rows }) => `${name} ${rows}`),
    ["AAA 2020-01-02 2000", "BBB 2020-01-02 2000"],
  );
  assert.ok(within > 0 && between > 0);
  assert.match(run.stdout, /Left out, with fewer than 10 windows of 100 rows: CCC/);
  assert.equal(lobscore(["report", json]).stdout, run.stdout);
  assert.equal(lobscore(["report", json, "--html", "-"]).stdout, readFileSync(html, "utf8"));

  const refusal = lobscore(["study", "power", ...files, "--measures", "statistics"]);
  assert.equal(refusal.status, 2);
  assert.match(refusal.stderr, /takes one instrument.*AAA and BBB/);
});

for (const name of ["stability", "sensitivity", "moment-attack", "deep-book-attack", "checkpoints", "power"]) {
  test(`a stored ${name} of format 1 opens and is drawn, with names kept as text`, async () => {
    const stored = await readResult(fixture(name));
    stored.data[0].name = "<b>\x1b";
    const [text, page] = [renderText(stored), await report(stored, "html")];
    assert.match(page, /<figure/);
    for (const view of [text, page.replace(/<script>.*<\/script>/s, "")]) {
      assert.doesNotMatch(view, /NaN|undefined|Infinity|Left out/);
      assert.ok(!view.includes("\x1b"));
    }
    assert.ok(page.includes("&lt;b&gt;") && !page.includes("<b>"));
    await assert.rejects(report(stored, "csv"), /no leaderboard/);
  });
}

test("the largest matrix is drawn whole", async () => {
  const parts = Array.from({ length: 60 }, (_, i) => ({ name: `day ${i}`, instrument: `stock ${i >> 3}` }));
  const mind = parts.map((_, a) => parts.map((_, b) => Math.abs(a - b) ** 2));
  const page = await report({ ...(await readResult(fixture("stability"))), parts, mind });
  assert.ok(page.match(/<rect/g).length >= 60 * 59);
});

test("a damaged study, or one of a later format, is refused", async () => {
  const stored = await readResult(fixture("stability"));
  const file = join(folder, "damaged.json");
  for (const [change, message] of [
    [{ mind: stored.mind.slice(1) }, /matching lengths/],
    [{ windows: "many" }, /at windows/],
    [{ study: "other" }, /at study/],
    [{ schema: 2 }, /Update lobscore/],
  ]) {
    writeFileSync(file, JSON.stringify({ ...stored, ...change }));
    await assert.rejects(readResult(file), { name: "InputError", message });
  }
});
