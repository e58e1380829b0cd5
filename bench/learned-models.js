// Training and sampling speed of the learned generators' small presets on the simulated market. PyTorch trains the same
// networks from the same weights, so its loss and gradient check ours too. Name models to run only those.
import { model as difflob } from "../dist/generators/difflob/difflob.js";
import { noRepairs } from "../dist/generators/generator.js";
import { splitInTime } from "../dist/generators/learned/split.js";
import { model as lobgan } from "../dist/generators/lobgan/lobgan.js";
import { plan as planLobs5 } from "../dist/generators/lobs5/plan.js";
import { loadModel } from "../dist/generators/models.js";
import { plan as planRwkv } from "../dist/generators/rwkv/plan.js";
import { simulateMarket } from "../dist/generators/simulated-market.js";
import { sliceRows } from "../dist/market/sequence.js";
import { toTicks } from "../dist/market/ticks.js";
import { Random } from "../dist/stats/random.js";
import { runPeer, timeTraining } from "./training-peer.js";

const BOOKS = "book_models.py";
const TOKENS = "token_models.py";
const MODELS = {
  lobgan: [lobgan.plan, BOOKS],
  difflob: [difflob.plan, BOOKS],
  lobs5: [planLobs5, TOKENS],
  rwkv4: [planRwkv, TOKENS],
  rwkv6: [planRwkv, TOKENS],
};
const [ROLLOUTS, ROWS] = [64, 128];
const python = process.env.LOBSCORE_PYTHON;
const market = toTicks(simulateMarket({ variant: "real", sequences: 1, rows: 20_000, seed: 1 })[0], 100);

/** Rows a second on one core, with compiling and reading the prompts. */
async function timeSampling(model, fitted) {
  const batch = Array.from({ length: ROLLOUTS }, (_, i) => ({
    prompt: sliceRows(market, 100 * i, 100 * i + 500),
    random: new Random(i),
  }));
  const start = performance.now();
  const sampler = await model.open(fitted, {});
  let rows = 0;
  for await (const [piece] of sampler.sample(batch, ROWS, noRepairs())) rows += ROLLOUTS * piece.rows;
  await sampler.close?.();
  return Math.round((1000 * rows) / (performance.now() - start));
}

if (!python) console.log("PyTorch is skipped: set LOBSCORE_PYTHON to a Python that has it.");
const table = {};
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MODELS)) {
  const [plan, script] = MODELS[name];
  const generator = await loadModel(name);
  const config = generator.configOf({});
  // These first steps unroll nothing, and neither does the peer, which has no matching engine.
  const { codec, stages, release } = await plan(splitInTime([market]), config, { seed: 0 });
  let earlier;
  for (const stage of stages) {
    const { weights, seconds } = await timeTraining(stage, earlier);
    earlier = weights;
    const peer = python && (await runPeer(script, stage, { ...config, kinds: codec.kinds }, weights));
    table[`${name}, ${stage.name.toLowerCase()}`] = {
      "ms a step": Number((1000 * seconds).toFixed(1)),
      ...(peer && {
        PyTorch: Number((1000 * peer.seconds).toFixed(1)),
        difference: Number(peer.difference.toPrecision(1)),
      }),
      ...(stage === stages.at(-1) && {
        "rows sampled a second": await timeSampling(generator, { config, codec, weights }),
      }),
    };
  }
  await release?.();
}
console.table(table);
