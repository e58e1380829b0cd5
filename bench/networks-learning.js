// DeepLOB's time to a validation loss on the trend of the GOOG day, beside PyTorch from plain random weights. Both sides
// draw independent windows with the same depth cuts, use Adam, and are checked on the same windows.
// To tune, give both another setting: node bench/networks-learning.js --rate 0.002 --batch 32 --seeds 11,12
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { LEARNING_RATES, TRAIN_DEFAULTS } from "../dist/api/train.js";
import { readInstruments } from "../dist/api/training/read-instruments.js";
import { CLIP_NORM } from "../dist/api/training/settings.js";
import { deepLob } from "../dist/measures/lob-id/network/deeplob.js";
import { CLASSES, COLUMNS, NETWORK_LEVELS, WINDOW_ROWS } from "../dist/measures/lob-id/network/dimensions.js";
import {
  CUT_SHARE,
  createClassifier,
  features,
  SHARD_WINDOWS,
  trendTask,
} from "../dist/measures/lob-id/network/fit.js";
import { declareParameters } from "../dist/nn/parameters.js";
import { train } from "../dist/nn/train.js";
import { mean } from "../dist/stats/describe.js";
import { GOOG, needsShared, scratch } from "../test/support/harness.js";

/** By the mean over checks, the best of rates 0.0005, 0.001 and 0.002 and batches 32 and 64 for PyTorch, on seeds 11 and 12. */
const THEIRS = { rate: 0.001, batch: 64 };
const OURS = { rate: LEARNING_RATES.published, batch: TRAIN_DEFAULTS.batch };
/** Windows between validations, which are left out of the time. */
const CHECK_WINDOWS = 1600;
const VALIDATION_WINDOWS = 512;
/** The losses to reach lie at these shares of the way from guessing to PyTorch's lowest. */
const SHARES = [0.25, 0.5, 0.75, 0.9, 1];

if (needsShared.skip) {
  console.log(`Skipped: it ${needsShared.skip}.`);
  process.exit();
}
const text = { type: "string" };
const { values: given } = parseArgs({
  options: { rate: text, batch: text, seeds: text, windows: text, threads: text },
});
const seeds = (given.seeds ?? "1,2,3").split(",").map(Number);
const [windows, threads] = [Number(given.windows ?? 25_600), Number(given.threads ?? 2)];
const tuned = ({ rate, batch }) => ({ rate: Number(given.rate ?? rate), batch: Number(given.batch ?? batch) });

const { instruments, examples } = await readInstruments([GOOG], { protocol: "published", threads });
const task = trendTask(examples.training);

/** Each check's validation loss, and the seconds of training before it. */
async function ours(seed) {
  const { rate, batch } = tuned(OURS);
  const classifier = await createClassifier(threads);
  const checks = [];
  let [seconds, since] = [0, undefined];
  await train({
    ...task,
    ...{ seed, threads, learningRate: rate, adam: { clipNorm: CLIP_NORM }, shards: batch / SHARD_WINDOWS },
    ...{ steps: windows / batch, checkEvery: CHECK_WINDOWS / batch },
    batch(random) {
      since ??= performance.now();
      return task.batch(random);
    },
    async validate(weights) {
      seconds += (performance.now() - since) / 1000;
      since = undefined;
      const { loss } = await classifier.predict(weights, examples.validation, VALIDATION_WINDOWS);
      checks.push({ loss, seconds });
      return loss;
    },
  });
  await classifier.release();
  return checks;
}

/** PyTorch is given its features ready made: those of every training row at each depth, and the validation windows. */
function writeData(folder) {
  const { training, validation } = examples;
  if (examples.unlabelled > 0) throw new Error("PyTorch's side takes window i to start at row i.");
  const rows = training.labels.length + WINDOW_ROWS - 1;
  const atDepth = new Float32Array(rows * COLUMNS);
  for (let levels = 1; levels <= NETWORK_LEVELS; levels++) {
    training.groups[0].scalesAt(levels).write(instruments[0].sequences[0], 0, rows, atDepth, 0);
    appendFileSync(join(folder, "training"), atDepth);
  }
  const held = new Float32Array(VALIDATION_WINDOWS * WINDOW_ROWS * COLUMNS);
  const heldLabels = new Uint8Array(VALIDATION_WINDOWS).map((_, slot) => {
    const index = Math.floor((slot * validation.labels.length) / VALIDATION_WINDOWS);
    validation.write(index, held, slot);
    return validation.labels[index];
  });
  const files = { validation: held, "validation-labels": heldLabels, "training-labels": training.labels };
  for (const [name, values] of Object.entries(files)) writeFileSync(join(folder, name), values);
  return folder;
}

function theirs(seed, python, folder) {
  const { parameter, initialWeights } = declareParameters();
  deepLob(parameter, features);
  const weights = Object.fromEntries(Object.entries(initialWeights(seed)).map(([name, array]) => [name, [...array]]));
  const run = { ...tuned(THEIRS), seed, threads, windows, weights };
  const input = JSON.stringify({ ...run, checkWindows: CHECK_WINDOWS, cutShare: CUT_SHARE, clipNorm: CLIP_NORM });
  const script = fileURLToPath(new URL("networks-learning.py", import.meta.url));
  return JSON.parse(execFileSync(python, [script, folder], { input }));
}

/** At each check, the mean over seeds of the lowest loss so far, which is that of the network that would be kept. */
function curveOf(runs) {
  return runs[0].map((_, i) => ({
    loss: mean(runs.map((checks) => Math.min(...checks.slice(0, i + 1).map(({ loss }) => loss)))),
    seconds: mean(runs.map((checks) => checks[i].seconds)),
    windows: (i + 1) * CHECK_WINDOWS,
  }));
}

const python = process.env.LOBSCORE_PYTHON;
const folder = python && writeData(scratch());
const runs = { lobscore: [], ...(python && { PyTorch: [] }) };
for (const seed of seeds) {
  runs.lobscore.push(await ours(seed));
  runs.PyTorch?.push(theirs(seed, python, folder));
}

const round = (value, digits) => Number(value?.toFixed(digits)) || null;
console.log(`DeepLOB on the trend: ${windows} windows on ${threads} threads, with seeds ${seeds}`);
const summaries = Object.entries(runs).map(([side, own]) => {
  const curve = curveOf(own);
  const summary = {
    "windows a second": Math.round(windows / curve.at(-1).seconds),
    "mean over checks": round(mean(curve.map(({ loss }) => loss)), 3),
    "lowest loss": round(curve.at(-1).loss, 3),
    "by seed": own.map((checks) => curveOf([checks]).at(-1).loss.toFixed(3)).join(" "),
  };
  return [side, summary];
});
console.table(Object.fromEntries(summaries));
if (python) {
  const curves = [runs.lobscore, runs.PyTorch].map(curveOf);
  const lowest = curves[1].at(-1).loss;
  const rows = SHARES.map((share) => {
    const target = lowest + (1 - share) * (Math.log(CLASSES) - lowest);
    const [our, their] = curves.map((curve) => curve.find(({ loss }) => loss <= target));
    return {
      loss: round(target, 3),
      "lobscore, s": round(our?.seconds, 1),
      "PyTorch, s": round(their?.seconds, 1),
      ratio: round(their?.seconds / our?.seconds, 1),
      "ratio of windows": round(their?.windows / our?.windows, 1),
      target: 2,
    };
  });
  console.table(rows);
} else {
  console.log("PyTorch is skipped: set LOBSCORE_PYTHON to a Python that has it.");
}
