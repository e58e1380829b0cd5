// Times a stage of training, and has PyTorch take the same steps from the same weights and batch.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { firstState } from "../dist/generators/learned/stages.js";
import { compile } from "../dist/nn/compile.js";
import { gradients } from "../dist/nn/gradients.js";
import { toOnnx } from "../dist/nn/onnx.js";
import { declareParameters } from "../dist/nn/parameters.js";
import { train } from "../dist/nn/train.js";
import { writeWeightFile } from "../dist/nn/weight-file.js";
import { mean, median } from "../dist/stats/describe.js";
import { Random } from "../dist/stats/random.js";

const [WARM_UP, STEPS] = [15, 40];
const threads = availableParallelism();

/** The weights reached from those of `earlier` stages, and the median seconds a step, with making the batch. */
export async function timeTraining(stage, earlier = {}) {
  const times = [];
  const onProgress = () => times.push(performance.now());
  const { weights } = await train({
    ...stage,
    steps: WARM_UP + STEPS,
    seed: 0,
    resume: firstState(stage, earlier, 0),
    threads,
    onProgress,
  });
  return { weights, seconds: median(times.slice(WARM_UP).map((end, i) => end - times[WARM_UP + i - 1])) / 1000 };
}

/** The peer's seconds a step, and the larger relative difference of its loss and its gradient's norm from ours. */
export async function runPeer(script, stage, config, weights) {
  const { parameter, tensors } = declareParameters();
  const loss = stage.loss(parameter);
  const trained = [...tensors.keys()].filter((name) => stage.trains?.(name) ?? true);
  const slopes = gradients(
    loss,
    trained.map((name) => tensors.get(name)),
  );
  const program = await compile({ loss, ...slopes });
  const batches = await Promise.all(
    Array.from({ length: stage.shards }, (_, shard) => stage.batch(new Random(shard), 0, shard, weights)),
  );
  const results = await Promise.all(batches.map((batch) => program.run({ ...weights, ...batch })));
  await program.release();
  const average = (name) => results[0][name].map((_, i) => mean(results.map((each) => each[name][i])));
  const norm = Math.hypot(...slopes.map((_, i) => Math.hypot(...average(i))));

  const folder = mkdtempSync(join(tmpdir(), "lobscore-bench-"));
  const file = join(folder, "step.safetensors");
  const parameters = Object.fromEntries([...tensors].map(([name, { shape }]) => [name, shape]));
  const about = {
    config,
    parameters,
    trained,
    inputs: toOnnx({ loss }).inputs,
    shards: stage.shards,
    threads,
    steps: STEPS,
  };
  const inputs = batches.flatMap((batch, shard) =>
    Object.entries(batch).map(([name, values]) => [`${shard} ${name}`, values]),
  );
  try {
    await writeWeightFile(file, { kind: "step", version: 1 }, about, { ...weights, ...Object.fromEntries(inputs) });
    const peer = JSON.parse(
      execFileSync(process.env.LOBSCORE_PYTHON, [fileURLToPath(new URL(script, import.meta.url)), file]),
    );
    const difference = Math.max(Math.abs(peer.loss / average("loss")[0] - 1), Math.abs(peer.gradientNorm / norm - 1));
    return { seconds: peer.seconds, difference };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
