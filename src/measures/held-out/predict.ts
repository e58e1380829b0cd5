import { compile } from "../../nn/compile.js";
import { declareParameters, type Parameter } from "../../nn/parameters.js";
import { input, type Shape, sizeOf, type Tensor, type Values } from "../../nn/tensor.js";

const BATCH = 64;

/** Writes example `index` into `into`, which has room for exactly one. */
export type WriteExample = (index: number, into: Float32Array) => void;

/** The outputs for examples 0 to `count` − 1, end to end. */
export type Predict = (weights: Values, count: number, write: WriteExample) => Promise<Float32Array>;

/** Fills a batch of `count` examples, from example `first` on. */
export function fillBatch(batch: Float32Array, size: number, first: number, count: number, write: WriteExample): void {
  for (let i = 0; i < count; i++) write(first + i, batch.subarray(i * size, (i + 1) * size));
}

/** Runs `work` with the network compiled once for any weights. `shape` is that of one example. */
export async function withPredictor<Result>(
  network: (parameter: Parameter, x: Tensor) => Tensor,
  shape: Shape,
  work: (predict: Predict) => Promise<Result>,
): Promise<Result> {
  const y = network(declareParameters().parameter, input("x", [BATCH, ...shape]));
  const program = await compile({ y });
  const width = sizeOf(y.shape) / BATCH;
  const x = new Float32Array(BATCH * sizeOf(shape));
  try {
    return await work(async (weights, count, write) => {
      const outputs = new Float32Array(count * width);
      for (let first = 0; first < count; first += BATCH) {
        const filled = Math.min(BATCH, count - first);
        fillBatch(x, sizeOf(shape), first, filled, write);
        outputs.set((await program.run({ ...weights, x })).y.subarray(0, filled * width), first * width);
      }
      return outputs;
    });
  } finally {
    await program.release();
  }
}
