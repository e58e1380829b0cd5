import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { renderText, report } from "../../dist/api/report.js";
import { resultSchema } from "../../dist/report/result-schema.js";
import { assertClose, scratch } from "../support/harness.js";
import { crowded, fullResult, renamed, treeResult } from "./results.js";

const result = await fullResult();
const html = await report(result);
const headings = (page) =>
  [...page.matchAll(/<h2>(.*?)<\/h2>/g)].map(([, title]) => title).filter((title) => title !== "Notes");
const BROKEN = /NaN|undefined|Infinity|\bnull\b|\[object/;
const content = (page) => page.slice(page.indexOf("<body>"), page.indexOf("<script>"));

test("the sections stand in order, from the verdict on", () => {
  assert.deepEqual(headings(html), [
    "Verdict",
    "Leaderboard",
    "Validity",
    "Distributions",
    "Scores",
    "Conditional",
    "Drift",
    "Impact",
    "Stylised facts",
    "Embeddings",
    "Realism and variety",
    "Strangest windows",
    "Discriminator",
    "Trend",
  ]);
  assert.doesNotMatch(content(html), BROKEN);
});

test("every view copes with parts that are null or empty", async () => {
  const nullable = new Set(["low", "high", "floor", "pValue", "halves", "deviation", "statistic"]);
  const lists = new Set(["edges", "groups", "runs", "lags", "tests", "horizons", "real", "generated", "low", "high"]);
  const copy = (revive) => JSON.parse(JSON.stringify(result), revive);
  const parts = [
    "rank",
    "summary",
    "summaryWithConditional",
    "drift",
    "impact",
    "facts",
    "lobId",
    "discriminator",
    "trend",
  ];
  const bare = {
    ...result.models[0],
    ...Object.fromEntries(parts.map((part) => [part, null])),
    scores: {},
    conditional: {},
    horizon: {},
  };
  const ranking = { by: null, mind: null, l1: null, disagree: false, differences: [] };
  const variants = [
    copy((key, value) => (nullable.has(key) ? (Array.isArray(value) ? value.map(() => null) : null) : value)),
    copy((key, value) => (lists.has(key) && Array.isArray(value) ? [] : value)),
    { ...result, models: [bare, result.models[1]] },
    { ...result, models: [bare], ranking },
    { ...result, models: [], ranking },
  ];
  for (const [i, variant] of variants.entries()) {
    resultSchema.parse(variant);
    const tables = await Promise.all(["csv", "markdown", "latex"].map((format) => report(variant, format)));
    for (const view of [content(await report(variant)), renderText(variant), ...tables]) {
      assert.equal(view.match(BROKEN)?.[0], undefined, `variant ${i}`);
    }
  }
  assert.deepEqual(headings(await report(variants[3])), ["Verdict", "Validity"]);
});

test("30 models are all in the leaderboard, and the figures draw those named", async () => {
  const page = await report(crowded(result, 30), "html", { models: ["checkpoint-30"] });
  assert.equal(page.split('id="validity"')[0].match(/class="rank"/g).length, 30);
  assert.deepEqual(page.match(/<h3>Scores of .*?</g), ["<h3>Scores of checkpoint-30<"]);
  assert.match(page, /draw 1 of the 30 models/);
});

test("hundreds of models, long names and endless notes stay under 3 MB, and the page says what it left out", async () => {
  const huge = crowded(result, 300);
  huge.models = huge.models.map((model) => ({ ...model, name: model.name + '"'.repeat(5000) }));
  const page = await report({ ...huge, notes: Array(10_000).fill("<".repeat(500)) });
  assert.ok(Buffer.byteLength(page) < 3e6, `${Buffer.byteLength(page)} bytes`);
  assert.deepEqual(headings(page), headings(html));
  assert.match(page, /Left out to keep this file small: 9,9\d\d more items/);
});

const executablePath =
  process.env.LOBSCORE_CHROMIUM ??
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find(existsSync);

describe("in Chromium", { skip: !executablePath && "needs chromium on PATH or in LOBSCORE_CHROMIUM" }, () => {
  const folder = scratch();
  const complaints = [];
  let browser;
  let page;

  before(async () => {
    browser = await (await import("playwright-core")).chromium.launch({ executablePath });
    page = await browser.newPage({ offline: true });
    page.on("request", (request) => request.isNavigationRequest() || complaints.push(request.url()));
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
  });
  after(() => browser?.close());

  async function open(text, name = "report.html") {
    writeFileSync(join(folder, name), text);
    await page.goto(pathToFileURL(join(folder, name)).href);
  }

  async function save(section) {
    const download = page.waitForEvent("download");
    await page.locator(`#${section} button`).first().press("Enter");
    return readFileSync(await (await download).path(), "utf8");
  }

  test("each figure has a line on how to read it and a button", async () => {
    await open(html);
    const counts = ["figure", "figcaption > p", "figcaption > button:not([hidden])"].map((selector) =>
      page.locator(selector).count(),
    );
    const [figures, ...others] = await Promise.all(counts);
    assert.ok(figures >= 19, `${figures} figures`);
    assert.deepEqual(others, [figures, figures]);
  });

  test("bars are as long as their values", async () => {
    await open(html);
    const widths = await page
      .locator('#leaderboard svg[aria-label="Mean L1"] rect')
      .evaluateAll((bars) => bars.map((bar) => bar.getBBox().width));
    const [worse, better] = result.models.map(({ summary }) => summary.l1.mean.value);
    assertClose((widths[0] / widths[1]) * (worse / better), 1, 0.01);
  });

  test("the arrow keys switch between models and between stocks", async () => {
    await open(html);
    const shown = page.locator("#distributions h3:visible");
    assert.equal(await shown.textContent(), "Scores of better");
    await page.locator("#distributions input").first().press("ArrowRight");
    assert.equal(await shown.textContent(), "Scores of worse");
    await open(await report(await treeResult()));
    await page.locator("#leaderboard input").first().press("ArrowLeft");
    assert.match(await page.getByRole("region", { name: "Leaderboard of BBB" }).innerText(), /±/);
  });

  test("a figure saved from a dark, narrow screen is the same, and stands alone", async () => {
    await open(html);
    const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const [light, svg] = [await paper(), await save("impact")];
    await page.emulateMedia({ colorScheme: "dark" });
    await page.setViewportSize({ width: 320, height: 700 });
    assert.notEqual(await paper(), light);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    assert.equal(await save("impact"), svg);
    assert.doesNotMatch(svg, /var\(|currentColor|class=/);
    await open(svg, "figure.svg");
    const texts = await page.evaluate(() => {
      const { width, height } = document.documentElement.viewBox.baseVal;
      const inside = ({ left, top, right, bottom }) => left >= 0 && top >= 0 && right <= width && bottom <= height;
      return [...document.querySelectorAll("text")].map(
        (text) => inside(text.getBoundingClientRect()) && text.textContent,
      );
    });
    assert.ok(texts.every(Boolean), "a label lies outside the picture");
    for (const text of ["Price response to each kind of event", "real", "better", "worse"])
      assert.ok(texts.includes(text), text);
  });

  test("markup in a name stays text, on the page and in a saved figure", async () => {
    const name = `"'></title></svg></script><img src=x><b>&amp;`;
    const marked = renamed(result, { worse: name, spread: "<b>0.12345</b>&lt;", ticks: "<img>\x00" });
    marked.notes = [name];
    marked.real.problems = [{ kind: name, description: name, count: 1, file: name, line: 1, fault: true }];
    await open(await report(marked));
    assert.equal(await page.locator("img, b").count(), 0);
    assert.equal(await page.locator("script").count(), 1);
    assert.ok((await page.locator("#leaderboard table").first().innerText()).includes(name));
    await open(await save("scores"), "figure.svg");
    const texts = await page.evaluate(() => [...document.querySelectorAll("text")].map((text) => text.textContent));
    for (const text of [name, "<b>0.12345</b>&lt;"]) assert.ok(texts.includes(text), text);
  });

  test("none of that asked for a resource or wrote to the console", () => {
    assert.deepEqual(complaints, []);
  });
});
