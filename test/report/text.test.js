import assert from "node:assert/strict";
import { test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { renderText } from "../../dist/api/report.js";
import { figure, problemPhrase, shortened, whole } from "../../dist/common/words.js";
import { assertClose } from "../support/harness.js";
import { compared, crowded, fullResult, market, renamed, treeResult } from "./results.js";

const result = await fullResult();
const [worse, better] = result.models;
const unwrapped = (shown) => renderText(shown, { width: 1000 });

test("numbers have three digits at any size, and an unknown one is a dash", () => {
  const values = [0, 0.00001234, 0.0043, 0.0516, 0.9996, 9.996, 12.34, 99.96, -1234.5, 1.2e12, null];
  const shown = ["0", "1.2e-5", "0.0043", "0.052", "1.00", "10.0", "12.3", "100", "-1,235", "1.2e+12", "–"];
  assert.deepEqual(values.map(figure), shown);
  assert.equal(whole(1234567), "1,234,567");
  assert.equal(shortened("run-😀😀😀😀-17", 8), "run-…-17");
});

test("validity comes first, then the ranking with each number beside its floor", () => {
  const text = renderText(result);
  const places = ["Data\n", "Ranking by MIND", "1  better", "2  worse", "Verdict"].map((part) => text.indexOf(part));
  assert.ok(
    places.every((place, i) => place > (places[i - 1] ?? -1)),
    text,
  );
  const shown = text
    .match(/2 {2}worse(.*)/)[1]
    .replace(/[,×]/g, "")
    .trim()
    .split(/ +/)
    .map(Number);
  const expected = [worse.lobId.mind, worse.summary.l1.mean].flatMap(({ value, floor }) => [
    value,
    floor,
    value / floor,
  ]);
  for (const [i, value] of expected.entries()) assertClose(shown[i], value, 0.05 * value);
  assert.ok(text.includes(`network ${worse.lobId.network}, n = ${worse.lobId.windows} `));
});

test("each model shows its worst score and a line for each further measure", () => {
  const own = renderText(result).split("\nworse\n")[1];
  const excess = ([, { l1 }]) => l1.value - l1.floor;
  const [worst] = Object.entries(worse.scores).sort((a, b) => excess(b) - excess(a))[0];
  assert.match(own, new RegExp(`furthest above floor.*\\n +${worst} `));
  for (const label of ["Conditional", "Drift", "Impact", "Stylised facts", "Discriminator", "Trend"]) {
    assert.match(own, new RegExp(`^  ${label}  +\\S`, "m"));
  }
});

test("it fits 80 columns, with long names too, and colour changes nothing else", () => {
  for (const shown of [result, renamed(result, { worse: "w".repeat(60) }), crowded(result, 30)]) {
    const text = renderText(shown);
    assert.deepEqual(
      text.split("\n").filter((line) => line.length > 80),
      [],
    );
    const coloured = renderText(shown, { colour: true });
    assert.notEqual(coloured, text);
    assert.equal(stripVTControlCharacters(coloured), text);
  }
});

test("control characters in a name are spelt out", () => {
  const text = renderText(renamed(result, { worse: "a\x1b[2J\r\nb\x9b\u202e", spread: "s\x07" }));
  assert.doesNotMatch(text.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
  assert.ok(text.includes("a\\u001b[2J\\u000d\\u000ab"));
});

test("the verdict follows the p-values of both measures", () => {
  const withP = (mind, l1) => {
    const copy = structuredClone(result);
    copy.models[1].lobId.mind.pValue = mind;
    copy.models[1].summary.l1.mean.pValue = l1;
    return unwrapped(copy).match(/Verdict\n(.*)/)[1];
  };
  assert.match(withP(0.4, 0.3), /better is closest to the real data, and cannot be told from it/);
  assert.match(withP(0.4, 0.01), /but differs from it/);
  assert.doesNotMatch(withP(null, null), /differs|told/);
});

test("a disagreement, a tie and simulated data are said, and only when they hold", () => {
  const apart = result.ranking.differences.map((pair) => ({
    ...pair,
    better: "better",
    worse: "worse",
    distinct: true,
  }));
  assert.doesNotMatch(
    unwrapped({ ...result, ranking: { ...result.ranking, disagree: false, differences: apart } }),
    /disagree|cannot tell|simulated/,
  );
  const differences = apart.map((pair) => ({ ...pair, distinct: pair.measure !== "mind" }));
  const ranking = { ...result.ranking, l1: ["worse", "better"], disagree: true, differences };
  const text = unwrapped({ ...result, ranking, settings: { ...result.settings, simulated: true } });
  assert.match(text, /^All data here is simulated/);
  assert.match(text, /disagree: by mean L1 the order is worse, better/);
  assert.match(text, /By MIND, this data cannot tell better from worse; by mean L1 it can/);
});

test("a copy and an oracle are listed last, without a rank", async () => {
  const models = { cheat: market("real"), seer: market("better"), honest: market("worse") };
  const text = unwrapped(await compared(models, { only: ["scores"], scores: ["spread"], oracles: ["seer"] }));
  assert.match(text, /1 {2}honest.*\n {2}– {2}cheat \(copy\).*\n {2}– {2}seer \(oracle\)/);
  assert.match(text, /cheat copies the real data/);
});

test("what was skipped is grouped by reason, with the model where only some skipped it", () => {
  const skipped = ["a", "b"].map((what) => ({ what, why: "no messages" }));
  const models = [
    { ...worse, skipped: [...skipped, { what: "c", why: "too short" }] },
    { ...better, skipped },
  ];
  assert.match(
    unwrapped({ ...result, models }),
    /Skipped\n {2}- a and b: no messages\.\n {2}- \(worse\) c: too short\.\n/,
  );
});

test("a fault is shown with its first place", () => {
  const problem = { kind: "crossed", description: "rows with a gap", count: 1, file: "a.csv", line: 7, fault: true };
  assert.match(
    unwrapped({ ...result, real: { ...result.real, problems: [problem] } }),
    /! 1 row with a gap, first at a\.csv:7/,
  );
});

test("a tree shows mean ± deviation overall and for each stock", async () => {
  assert.match(unwrapped(await treeResult()), /All stocks\n +1 {2}better +4 .*±.*\n.*\n {2}AAA\n +1 {2}better +2 .*±/);
});

test("one of a problem is in the singular", () => {
  const phrases = {
    "rows with empty ask levels": "row with empty ask levels",
    "orders, cancels and trades without a price or a size": "order, cancel or trade without a price or a size",
    "message prices in another unit than the books', converted":
      "message price in another unit than the books', converted",
    "new orders that cross the book": "new order that crosses the book",
    "numbers with a space among their digits": "number with a space among its digits",
  };
  for (const [description, singular] of Object.entries(phrases)) {
    assert.equal(problemPhrase({ count: 1, description }), `1 ${singular}`);
    assert.equal(problemPhrase({ count: 1200, description }), `1,200 ${description}`);
  }
});
