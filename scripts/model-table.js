// Fits all eight generators to one day, continues its last fifth with each, and prints the tables of docs/model-table.md.
// Usage: node scripts/model-table.js DAY FOLDER [MODEL...]
// Fitted files and rollouts that FOLDER already holds are reused. The three results are left there as JSON.
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compare } from "../dist/api/compare.js";
import { fit } from "../dist/api/fit.js";
import { generate } from "../dist/api/generate.js";
import { withProgress } from "../dist/cli/progress-line.js";
import { figure, UNKNOWN } from "../dist/common/words.js";
import { openData } from "../dist/formats/open.js";
import { readWhole } from "../dist/formats/read.js";
import { loadModel, MODEL_NAMES } from "../dist/generators/models.js";
import { NS_PER_SECOND, sliceRows } from "../dist/market/sequence.js";
import { evenlySpread } from "../dist/stats/arrays.js";
import { mean } from "../dist/stats/describe.js";

const [ROWS, ROLLOUTS] = [500, 4];
const DIFFLOB_REGIMES = ["history", "null", "future"];
/** What a perfect model of the fitting data would score if it ignored its prompts. */
const EARLIER = "real, first 70%";

const [day, folder, ...named] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: node scripts/model-table.js DAY FOLDER [MODEL...]");
  process.exit(2);
}
mkdirSync(folder, { recursive: true });
const readAll = async (path) =>
  Promise.all(
    (await openData(path)).sources.map(async (source) => ({ ...(await readWhole(source)), prompt: source.prompt })),
  );
const [whole] = await readAll(day);
const [fitting, tuning] = [0.7, 0.8].map((share) => Math.floor(share * whole.rows));
const timeAt = (row) => (whole.timeNs[row] / NS_PER_SECOND).toFixed(9);

/** A learned model holds out the last eighth of what it is given, so it gets the tuning rows too. */
async function fitted(model) {
  const learned = (await loadModel(model)).configOf !== undefined;
  const out = join(folder, `${model}.${learned ? "safetensors" : "json"}`);
  if (existsSync(out)) return out;
  console.error(`Fitting ${model}`);
  await withProgress((onProgress) => fit(model, day, { out, until: timeAt(learned ? tuning : fitting), onProgress }));
  return out;
}

async function rollouts(name, file, regime) {
  const out = join(folder, name);
  const made = join(out, "data_gen");
  if (existsSync(made) && statSync(made).mtimeMs > statSync(file).mtimeMs) return out;
  console.error(`Generating ${name}`);
  const options = { prompt: day, from: timeAt(tuning), rows: ROWS, rollouts: ROLLOUTS, regime, out, force: true };
  await withProgress((onProgress) => generate(file, { ...options, onProgress }));
  return out;
}

const models = {};
let real;
for (const model of named.length > 0 ? named : MODEL_NAMES) {
  const file = await fitted(model);
  for (const regime of model === "difflob" ? DIFFLOB_REGIMES : [undefined]) {
    const name = regime === undefined || regime === "history" ? model : `${model}-${regime}`;
    const out = await rollouts(name, file, regime);
    real ??= await readAll(join(out, "data_real"));
    models[name] = await readAll(join(out, "data_gen"));
  }
}
const starts = Array.from({ length: Math.floor(fitting / ROWS) }, (_, i) => i * ROWS);
models[EARLIER] = evenlySpread(starts, ROLLOUTS * real.length).map((from) => sliceRows(whole, from, from + ROWS));

async function run(title, entries, only) {
  if (entries.length === 0) return [];
  const oracles = entries.map(([name]) => name).filter((name) => name === EARLIER || name === "difflob-future");
  const result = await withProgress((onProgress) =>
    compare(real, Object.fromEntries(entries), { only, oracles, onProgress }),
  );
  writeFileSync(join(folder, `${title}.result.json`), JSON.stringify(result));
  return result;
}

function printTable(columns, rows) {
  const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
  line(["Model", ...Object.keys(columns)]);
  line([":--", ...Object.keys(columns).map(() => "--:")]);
  for (const row of rows)
    line([`${row.name}${row.oracle ? " †" : ""}`, ...Object.values(columns).map((cell) => cell(row) ?? UNKNOWN)]);
  console.log();
}

const ranged = (estimate) =>
  estimate && `${figure(estimate.value)} [${figure(estimate.low)}, ${figure(estimate.high)}]`;
const ascending = (rows, key) => rows.toSorted((a, b) => a.oracle - b.oracle || key(a) - key(b));

const entries = Object.entries(models);
const booksAlone = entries.map(([name, sequences]) => [
  name,
  sequences.map((each) => ({ ...each, messages: undefined })),
]);
const books = await run("books", booksAlone, ["scores", "facts", "lob-id"]);
const [{ summary, lobId, facts }] = books.models;
console.log(`Table 1: ${summary.count} book scores; MIND by ${lobId.network} on ${lobId.windows} windows a side.`);
console.log(
  `The real rows show ${facts.realPassed} facts. Floors: Wasserstein ${figure(summary.wasserstein.mean.floor)}, L1 ${figure(summary.l1.mean.floor)}, MIND ${figure(lobId.mind.floor)}.\n`,
);
printTable(
  {
    Facts: (model) => model.facts?.passed,
    Wasserstein: (model) => ranged(model.summary.wasserstein.mean),
    L1: (model) => ranged(model.summary.l1.mean),
    MIND: (model) => ranged(model.lobId.mind),
  },
  ascending(books.models, (model) => model.lobId.mind.value),
);

// Summaries cover the scores that all models of a comparison share, so those without messages get one of their own.
const only = ["scores", "horizon", "impact", "discriminator", "trend"];
const withMessages = (wanted) => entries.filter(([, [first]]) => (first.messages !== undefined) === wanted);
const bench = [
  await run("messages", withMessages(true), only),
  await run("no-messages", withMessages(false), only),
].flatMap((result) => result.models ?? []);
const allScores = (read) => (model) => (model.impact ? read(model.summary) : undefined);
const meanF1 = (model, part) => mean(model.trend.horizons.map((horizon) => horizon[part].mean));
console.log(
  `LOB-Bench: ${bench[0].summary.count} scores. Trend's macro-F1 from real rows alone is ${figure(bench[0].trend && meanF1(bench[0], "real"))}.\n`,
);
printTable(
  {
    L1: allScores(({ l1 }) => ranged(l1.mean)),
    Wasserstein: allScores(({ wasserstein }) => figure(wasserstein.mean.value)),
    "L1, first → last 100 steps": ({ drift }) =>
      drift && [0, -1].map((at) => figure(drift.runs.at(at).l1?.value)).join(" → "),
    ΔR: ({ impact }) => figure(impact?.distance.value),
    "Discriminator AUC": ({ discriminator }) => figure(discriminator?.auc.value),
    "Trend F1": (model) => model.trend && figure(meanF1(model, "mixed")),
  },
  ascending(bench, (model) => (model.impact ? model.summary.l1.mean.value : 1)),
);
