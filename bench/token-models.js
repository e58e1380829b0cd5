// Training and sampling speed of the token models' small presets on the simulated market. PyTorch trains the same
// networks from the same weights, so its loss and gradient check ours too. Name models to run only those.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { noRepairs } from "../dist/generators/generator.js";
import { splitInTime } from "../dist/generators/learned/split.js";
import { plan as planLobs5 } from "../dist/generators/lobs5/plan.js";
import { loadModel } from "../dist/generators/models.js";
import { plan as planRwkv } from "../dist/generators/rwkv/plan.js";
import { simulateMarket } from "../dist/generators/simulated-market.js";
import { sliceRows } from "../dist/market/sequence.js";
import { toTicks } from "../dist/market/ticks.js";
import { compile } from "../dist/nn/compile.js";
import { gradients } from "../dist/nn/gradients.js";
import { toOnnx } from "../dist/nn/onnx.js";
import { declareParameters } from "../dist/nn/parameters.js";
import { train } from "../dist/nn/train.js";
import { writeWeightFile } from "../dist/nn/weight-file.js";
import { Random } from "../dist/stats/random.js";

const PLANS = { lobs5: planLobs5, rwkv4: planRwkv, rwkv6: planRwkv };
const [WARM_UP, STEPS] = [15, 40];
const [ROLLOUTS, ROWS] = [64, 200];
const threads = availableParallelism();
const python = process.env.LOBSCORE_PYTHON;
const market = toTicks(simulateMarket({ variant: "real", sequences: 1, rows: 20_000, seed: 1 })[0], 100);

async function timeTraining(stage) {
  const times = [];
  const onProgress = () => times.push(performance.now());
  const { weights } = await train({ ...stage, steps: WARM_UP + STEPS, seed: 0, threads, onProgress });
  return { weights, seconds: (times.at(-1) - times[WARM_UP - 1]) / 1000 / STEPS };
}

/** The peer's seconds a step, and the larger relative difference of its loss and its gradient's norm from ours. */
async function runPeer(stage, config, weights) {
  const { parameter, tensors } = declareParameters();
  const loss = stage.loss(parameter);
  const program = await compile({ loss, ...gradients(loss, [...tensors.values()]) });
  const batches = Array.from({ length: stage.shards }, (_, shard) => stage.batch(new Random(shard)));
  const results = await Promise.all(batches.map((batch) => program.run({ ...weights, ...batch })));
  await program.release();
  const average = (name) =>
    results[0][name].map((_, i) => results.reduce((sum, each) => sum + each[name][i], 0) / results.length);
  const norm = Math.hypot(...[...tensors.keys()].map((_, i) => Math.hypot(...average(i))));

  const folder = mkdtempSync(join(tmpdir(), "lobscore-bench-"));
  const file = join(folder, "step.safetensors");
  const parameters = Object.fromEntries([...tensors].map(([name, { shape }]) => [name, shape]));
  const about = {
    config,
    parameters,
    inputs: toOnnx({ loss }).inputs,
    shards: stage.shards,
    threads,
    warmUp: 5,
    steps: STEPS,
  };
  const inputs = batches.flatMap((batch, shard) =>
    Object.entries(batch).map(([name, values]) => [`${shard} ${name}`, values]),
  );
  await writeWeightFile(file, { kind: "step", version: 1 }, about, { ...weights, ...Object.fromEntries(inputs) });
  const peer = JSON.parse(execFileSync(python, [fileURLToPath(new URL("token_models.py", import.meta.url)), file]));
  rmSync(folder, { recursive: true });
  const difference = Math.max(Math.abs(peer.loss / average("loss")[0] - 1), Math.abs(peer.gradientNorm / norm - 1));
  return { seconds: peer.seconds, difference };
}

/** Messages a second on one core, with compiling and reading the prompts. */
async function timeSampling(generator, fitted) {
  const batch = Array.from({ length: ROLLOUTS }, (_, i) => ({
    prompt: sliceRows(market, 100 * i, 100 * i + 500),
    random: new Random(i),
  }));
  const start = performance.now();
  let rows = 0;
  for await (const pieces of (await generator.open(fitted)).sample(batch, ROWS, noRepairs()))
    rows += pieces.length * pieces[0].rows;
  return (1000 * rows) / (performance.now() - start);
}

if (!python) console.log("PyTorch is skipped: set LOBSCORE_PYTHON to a Python that has it.");
const table = {};
for (const model of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PLANS)) {
  const generator = await loadModel(model);
  const config = generator.configOf({});
  const { codec, stages, release } = await PLANS[model](splitInTime([market]), config, { seed: 0 });
  await release();
  const { weights, seconds } = await timeTraining(stages[0]);
  const peer = python && (await runPeer(stages[0], config, weights));
  table[model] = {
    "ms a step": Math.round(1000 * seconds),
    ...(peer && { PyTorch: Math.round(1000 * peer.seconds), difference: Number(peer.difference.toPrecision(1)) }),
    "messages a second": Math.round(await timeSampling(generator, { config, codec, weights })),
  };
}
console.table(table);
