import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readResult, renderText, report } from "../../dist/api/report.js";
import { checkOutputs } from "../../dist/cli/outputs.js";
import { lobscore, scratch } from "../support/harness.js";
import { compared, market } from "./results.js";

const folder = scratch();
const result = await compared({ worse: market("worse") }, { only: ["scores"], scores: ["spread"] });
const json = JSON.stringify(result);

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test("report draws every view again from the JSON", async () => {
  const formats = ["html", "csv", "markdown", "latex"];
  const outputs = formats.flatMap((format) => [`--${format}`, `out.${format}`]);
  const { status, stdout } = lobscore(["report", file("result.json", json), ...outputs], { cwd: folder });
  assert.equal(status, 0);
  assert.equal(stdout, renderText(result));
  for (const format of formats)
    assert.equal(readFileSync(join(folder, `out.${format}`), "utf8"), await report(result, format));
});

test("with -, standard output holds the JSON alone, fields of a later release included", () => {
  const later = { ...result, later: 1 };
  const { stdout } = lobscore(["report", "-", "--json", "-"], { input: `\ufeff${JSON.stringify(later)}` });
  assert.deepEqual(JSON.parse(stdout), later);
});

test("a file that is no result is refused with the cause", async () => {
  const faults = [
    [json.slice(0, 500), /is not JSON, or is cut short/],
    ["null", /is not a lobscore result/],
    [JSON.stringify({ ...result, schema: 2 }), /result format 2.*Update lobscore/],
    [json.replace(/"floor":[^,]+/, '"floor":"low"'), /at models\.0\.scores\.spread\.l1\.floor, expected number/],
    [json.replace('"edges":[', '"edges":[0,'), /histogram, expected one share a side for each bar/],
  ];
  for (const [text, message] of faults)
    await assert.rejects(readResult(file("bad.json", text)), { name: "InputError", message });
  await assert.rejects(readResult(join(folder, "absent.json")), { name: "InputError", message: /no file .*absent/ });
});

test("outputs that would fail or lose data are refused", () => {
  const refusals = [
    [{ html: join(folder, "absent/r.html") }, /there is no folder/],
    [{ html: folder }, /it is a folder/],
    [{ json: "--html" }, /not a file name/],
    [{ json: "-", csv: "-" }, /both write to -/],
    [{ csv: file("books.csv", "100,5,99,7\n") }, /may be data/],
    [{ html: file("kept.json", json) }, /may be data or a result/],
  ];
  for (const [options, message] of refusals)
    assert.throws(() => checkOutputs(options), { name: "InputError", message });
});

test("an earlier output may be replaced", async () => {
  for (const format of ["json", "html", "csv", "markdown", "latex"]) {
    const earlier = file("earlier.txt", await report(result, format));
    assert.doesNotThrow(() => checkOutputs({ [format]: earlier }));
  }
});

test("a refusal exits with 2 and writes nothing", () => {
  for (const wrong of [
    ["--latex", "absent/t.tex"],
    ["--html", "r.html", "--models", "wrse"],
  ]) {
    const { status, stderr } = lobscore(["report", "-", "--csv", "t.csv", ...wrong], {
      cwd: folder,
      input: json,
    });
    assert.deepEqual([status, existsSync(join(folder, "t.csv"))], [2, false], stderr);
  }
});
