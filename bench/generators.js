// The matching engine, and each classical model's fitting and sampling. Give real data with messages as the argument;
// by default it is the GOOG day beside the checkout, or else a simulated day of that size.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fit } from "../dist/api/fit.js";
import { generate } from "../dist/api/generate.js";
import { openData } from "../dist/formats/open.js";
import { readWhole } from "../dist/formats/read.js";
import { simulateMarket } from "../dist/generators/simulated-market.js";
import { MatchingEngine } from "../dist/market/matching-engine.js";
import { Replay } from "../dist/market/replay.js";
import { sliceRows } from "../dist/market/sequence.js";
import { median } from "../dist/stats/describe.js";
import { GOOG, scratch } from "../test/support/harness.js";

const RUNS = 3;
const MILLION = 1e6;
const PIECE = 8192;

/** The median of the seconds that `work` takes. */
async function seconds(work) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    await work();
    times.push((performance.now() - start) / 1000);
  }
  return median(times);
}

/** Sends the orders behind a sequence's messages through the engine, which matches them and records ten levels. */
function match({ rows, timeNs, messages: { type, orderId, size, price, direction } }) {
  const engine = new MatchingEngine(10, PIECE);
  for (let row = 0; row < rows; row++) {
    engine.timeNs = timeNs[row];
    if (type[row] === 1) {
      engine.nextId = orderId[row];
      engine.limit(direction[row], price[row], size[row]);
    } else if (type[row] === 4) {
      engine.market(-direction[row], size[row]);
    } else {
      const order = engine.book.find(orderId[row]);
      if (order) engine.cancel(order, size[row]);
    }
    if (engine.tape.rows >= PIECE) engine.tape.take();
  }
}

function replay(sequence) {
  const replaying = new Replay();
  for (let row = 0; row < sequence.rows; row += PIECE)
    replaying.rebuild(sliceRows(sequence, row, row + PIECE).messages, 10);
}

const simulated = (rows) => simulateMarket({ variant: "real", sequences: 1, rows, seed: 1 })[0];
const perSecond = async (rows, work) => (rows / MILLION / (await seconds(work))).toFixed(2);

async function timeEngine() {
  const flow = simulated(MILLION);
  console.log("Engine, million messages a second, with a ten-level book after each");
  console.log(`  matching ${await perSecond(MILLION, () => match(flow))}`);
  console.log(`  replay   ${await perSecond(MILLION, () => replay(flow))}`);
}

await timeEngine();
const path = process.argv[2] ?? (existsSync(GOOG) ? GOOG : undefined);
const real = path ? await readWhole((await openData(path)).sources[0]) : simulated(148_000);
console.log(`\nModels on ${real.rows} rows of ${path ? "real" : "simulated"} data; sampling in million rows a second`);
console.log("model   fit (s)  one long run  4 × 500 a prompt  1 × 500 a prompt  long run to CSV");
for (const model of ["zi", "cst", "hawkes"]) {
  let fitted;
  const fitting = await seconds(async () => {
    fitted = await fit(model, path ?? real);
  });
  const inRollouts = async (rollouts) => {
    const options = { prompt: real, rollouts };
    const { sequences, rows } = await generate(fitted, options);
    return (await perSecond(sequences * rows, () => generate(fitted, options))).padStart(16);
  };
  const long = { prompt: sliceRows(real, real.rows - 500), long: true, rows: MILLION / 2 };
  const figures = [
    fitting.toFixed(2).padStart(7),
    (await perSecond(long.rows, () => generate(fitted, long))).padStart(12),
    await inRollouts(4),
    await inRollouts(1),
    (await perSecond(long.rows, () => generate(fitted, { ...long, out: join(scratch(), model) }))).padStart(15),
  ];
  console.log(`${model.padEnd(6)}  ${figures.join("  ")}`);
}
