import type { Embeddings } from "../../measures/lob-id/embeddings.js";
import { meanOverTime, trunk } from "../../measures/lob-id/network/deeplob.js";
import { COLUMNS, DIMENSIONS, WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import { compileOnWorkers } from "../../nn/compile.js";
import { gradients } from "../../nn/gradients.js";
import { mul } from "../../nn/ops/index.js";
import { frozen } from "../../nn/parameters.js";
import { input, type Values } from "../../nn/tensor.js";
import { concatenate } from "../../stats/arrays.js";

/** Windows in one run of a graph. Features always come in whole shards. */
export const SHARD = 8;
export const WINDOW_SIZE = WINDOW_ROWS * COLUMNS;
/** One for each shard of the windows that move together. */
const MOST_WORKERS = 8;

/** The embedding as a function of the features [windows, 100, 40]. */
export interface Differentiable {
  embed(features: Float32Array): Promise<Embeddings>;
  /** From the gradient of a loss with respect to the embeddings, that with respect to the features. */
  pullBack(features: Float32Array, upstream: Float32Array): Promise<Float32Array>;
}

export async function withDifferentiable<Value>(
  weights: Values,
  threads: number,
  work: (network: Differentiable) => Promise<Value>,
): Promise<Value> {
  const x = input("x", [SHARD, WINDOW_ROWS, COLUMNS]);
  const y = meanOverTime(trunk(frozen(weights), x));
  const [slope] = gradients(mul(y, input("upstream", y.shape)), [x]);
  const workers = Math.min(threads, MOST_WORKERS);
  const shard = (values: Float32Array, index: number, size: number): Float32Array =>
    values.slice(index * SHARD * size, (index + 1) * SHARD * size);
  const overShards = async (
    features: Float32Array,
    run: (x: Float32Array, index: number) => Promise<{ y: Float32Array }>,
  ): Promise<Float32Array> => {
    const length = features.length / (SHARD * WINDOW_SIZE);
    const outputs = await Promise.all(Array.from({ length }, (_, i) => run(shard(features, i, WINDOW_SIZE), i)));
    return concatenate(outputs.map((output) => output.y));
  };

  const forward = await compileOnWorkers({ y }, workers);
  try {
    const backward = await compileOnWorkers({ y: slope }, workers);
    return await work({
      async embed(features: Float32Array): Promise<Embeddings> {
        const data = await overShards(features, (x) => forward.run({ x }));
        return { count: data.length / DIMENSIONS, width: DIMENSIONS, data };
      },
      pullBack: (features, upstream) =>
        overShards(features, (x, i) => backward.run({ x, upstream: shard(upstream, i, DIMENSIONS) })),
    }).finally(() => backward.release());
  } finally {
    await forward.release();
  }
}
