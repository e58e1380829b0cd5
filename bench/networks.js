// DeepLOB's embedding and training rates beside PyTorch's, both on two threads. Ours include making the features.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Tinypool } from "tinypool";
import { LEARNING_RATES, TRAIN_DEFAULTS } from "../dist/api/train.js";
import { simulateMarket } from "../dist/generators/simulated-market.js";
import { inferTick, toTicks } from "../dist/market/ticks.js";
import { COLUMNS, WINDOW_ROWS } from "../dist/measures/lob-id/network/dimensions.js";
import { splitData } from "../dist/measures/lob-id/network/examples.js";
import { featureWriter } from "../dist/measures/lob-id/network/features.js";
import { SHARD_WINDOWS, trendTask } from "../dist/measures/lob-id/network/fit.js";
import { loadNetwork } from "../dist/measures/lob-id/network/network-file.js";
import { fitNormalisation } from "../dist/measures/lob-id/network/normalisation.js";
import { prepareRuntime } from "../dist/nn/runtime.js";
import { train } from "../dist/nn/train.js";
import { concatenate } from "../dist/stats/arrays.js";
import { median } from "../dist/stats/describe.js";

const THREADS = 2;
const LEVELS = 10;
const WINDOWS = 1024;
/** Windows in one task of a worker. */
const PART = 512;
/** The windows that both sides embed, to compare. */
const COMPARED = 256;

prepareRuntime();
const [market] = simulateMarket({ variant: "real", sequences: 1, rows: WINDOWS * WINDOW_ROWS, seed: 1 });
const sequence = toTicks(market, inferTick([market]));
const normalisation = fitNormalisation([sequence], LEVELS);
const network = await loadNetwork({ protocol: "robust" });

/** The rate from the median of several rounds, and the embeddings. As in `compare`, each worker has its own embedder. */
async function embed(stride, windows) {
  const pool = new Tinypool({
    filename: new URL("networks-worker.js", import.meta.url).href,
    minThreads: THREADS,
    maxThreads: THREADS,
    workerData: { network, normalisation, levels: LEVELS, sequence },
  });
  const parts = Array.from({ length: windows / PART }, (_, part) =>
    Array.from({ length: PART }, (_, i) => (part * PART + i) * stride),
  );
  const round = () => Promise.all(parts.map((starts) => pool.run(starts)));
  const values = concatenate(await round());
  const times = [];
  for (let i = 0; i < 15; i++) {
    const start = performance.now();
    await round();
    times.push(performance.now() - start);
  }
  await pool.destroy();
  return { rate: (1000 * windows) / median(times), values };
}

/** The rate from the median step. */
async function learn() {
  const [{ batch }, learningRate] = [TRAIN_DEFAULTS, LEARNING_RATES.published];
  const ends = [];
  await train({
    ...trendTask(splitData([{ name: "simulated", sequences: [sequence] }], "published").training),
    ...{ shards: batch / SHARD_WINDOWS, threads: THREADS, steps: 60, learningRate, seed: 1 },
    onProgress: () => ends.push(performance.now()),
  });
  return (1000 * batch) / median(ends.slice(1).map((end, i) => end - ends[i]));
}

function pytorch(python) {
  const folder = mkdtempSync(join(tmpdir(), "lobscore-bench-"));
  try {
    const features = new Float32Array(COMPARED * WINDOW_ROWS * COLUMNS);
    featureWriter("robust", normalisation, LEVELS)(sequence, 0, COMPARED * WINDOW_ROWS, features, 0);
    writeFileSync(join(folder, "features"), features);
    const asLists = (_, value) => (value instanceof Float32Array ? [...value] : value);
    writeFileSync(join(folder, "weights.json"), JSON.stringify(network.weights, asLists));
    const script = fileURLToPath(new URL("networks.py", import.meta.url));
    const rates = JSON.parse(execFileSync(python, [script, folder, `${THREADS}`]));
    return { ...rates, values: new Float32Array(new Uint8Array(readFileSync(join(folder, "embeddings"))).buffer) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [disjoint, overlapping, training] = [
  await embed(WINDOW_ROWS, WINDOWS),
  await embed(1, 4 * WINDOWS),
  await learn(),
];
const peer = process.env.LOBSCORE_PYTHON && pytorch(process.env.LOBSCORE_PYTHON);
const row = (rate, theirs, target) => ({
  lobscore: Math.round(rate),
  ...(theirs && { PyTorch: Math.round(theirs.rate), ratio: Number((rate / theirs.rate).toFixed(2)), target }),
});
console.log(`DeepLOB, windows a second on ${THREADS} threads`);
console.table({
  "embed, disjoint": row(disjoint.rate, peer?.embedding, 1.3),
  "embed, stride 1": row(overlapping.rate, peer?.embedding, 8),
  train: row(training, peer?.training, 2),
});
if (peer) {
  const gap = (ours, theirs) => Math.max(...theirs.map((value, i) => Math.abs(value - ours[i]))).toExponential(1);
  const width = peer.values.length / COMPARED;
  // Every hundredth window at stride 1 is a disjoint one.
  const common = Array.from({ length: 40 }, (_, i) => [
    ...overlapping.values.subarray(i * WINDOW_ROWS * width).slice(0, width),
  ]).flat();
  console.log(`Largest difference: ${gap(disjoint.values, peer.values)}, and ${gap(peer.values, common)} at stride 1`);
  console.log(`PyTorch embeds best with ${peer.embedding.setting}, and trains best with ${peer.training.setting}.`);
} else {
  console.log("PyTorch is skipped: set LOBSCORE_PYTHON to a Python that has it.");
}
