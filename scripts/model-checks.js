// What lobgan and difflob have learned, on the last fifth of the day: the two small tables of docs/learned-generators.md.
// Usage: node scripts/model-checks.js DAY FITTED_FILE...
import { generate } from "../dist/api/generate.js";
import { readFitted } from "../dist/api/generators/fitted-file.js";
import { figure } from "../dist/common/words.js";
import { openData } from "../dist/formats/open.js";
import { readWhole } from "../dist/formats/read.js";
import { openBooks } from "../dist/generators/difflob/books.js";
import { depthRegimes, priceRegimes, REGIMES } from "../dist/generators/difflob/regimes.js";
import { listEvents } from "../dist/generators/events.js";
import { readHistory } from "../dist/generators/lobgan/history.js";
import { KINDS, kindIndex } from "../dist/generators/lobgan/orders.js";
import { sliceRows } from "../dist/market/sequence.js";
import { toTicks } from "../dist/market/ticks.js";
import { correlation, mean } from "../dist/stats/describe.js";

const KIND_NAMES = ["market sell", "market buy", "limit sell", "limit buy", "cancel sell", "cancel buy"];
const THIRDS = ["under 1/3", "1/3 to 2/3", "over 2/3"];

const [day, ...files] = process.argv.slice(2);
if (files.length === 0) {
  console.error("Usage: node scripts/model-checks.js DAY FITTED_FILE...");
  process.exit(2);
}
const whole = await readWhole((await openData(day)).sources[0]);
const prompt = sliceRows(whole, Math.floor(0.8 * whole.rows));
const earlier = sliceRows(whole, 0, Math.floor(0.7 * whole.rows));

/** The percentage of each kind of order, by the bid's share of the size at the best prices just before it. */
async function lobgan(fitted) {
  const after = async (rows, rollouts) =>
    (await generate(fitted, { prompt: rows, rows: 100, promptRows: 300, rollouts })).generated;
  const parts = {
    "first 70%": [earlier],
    "next 10%": [sliceRows(whole, earlier.rows, whole.rows - prompt.rows)],
    "last 20%": [prompt],
    "lobgan after the first 70%": await after(earlier, 12),
    "lobgan after the last 20%": await after(prompt, 40),
  };
  const table = {};
  for (const [name, sequences] of Object.entries(parts)) {
    const counts = THIRDS.map(() => KINDS.map(() => 0));
    for (const sequence of sequences) {
      const { observed, states } = readHistory(listEvents(sequence), 1);
      for (let n = 1; n < observed.length; n++)
        counts[Math.min(2, Math.floor(3 * states[n - 1][0]))][kindIndex(observed[n].order)]++;
    }
    counts.forEach((row, third) => {
      const percent = (kind) => ((100 * row[kind]) / (mean(row) * row.length)).toFixed(1);
      table[`${name}, ${THIRDS[third]}`] = Object.fromEntries(KIND_NAMES.map((label, kind) => [label, percent(kind)]));
    });
  }
  return table;
}

/** Each regime of two windows of rows when it is asked to be low or high, and how it follows the real one as an oracle. */
async function difflob(fitted) {
  const rows = 2 * fitted.parameters.config.context;
  const regimesOf = (sequence) => {
    const books = openBooks(toTicks(sequence, fitted.data.tick), sequence.levels);
    return { ...priceRegimes(books, 1, rows), ...depthRegimes(books.at(rows - 1)) };
  };
  const run = async (regime) => {
    const { generated, real } = await generate(fitted, { prompt, rows, promptRows: 300, regime });
    return [generated, real].map((sequences) => sequences.map(regimesOf));
  };
  const [[history, real], [future]] = [await run("history"), await run("future")];
  const table = {};
  for (const name of REGIMES) {
    const column = (found) => found.map((regimes) => regimes[name]);
    const [[low], [high]] = [await run(`${name}=low`), await run(`${name}=high`)];
    const means = Object.entries({ low, history, high }).map(([label, found]) => [label, mean(column(found))]);
    const following = Object.entries({ history, future }).map(([label, found]) => [
      `r, ${label}`,
      correlation(column(found), column(real)),
    ]);
    table[name] = Object.fromEntries([...means, ...following].map(([label, value]) => [label, figure(value)]));
  }
  return table;
}

for (const file of files) {
  const fitted = await readFitted(file);
  console.table(await { lobgan, difflob }[fitted.model](fitted));
}
