// RWKV-4's time mixing (Peng et al., arXiv 2305.13048): in each channel, an average of the values so far, weighted by
// e^key and by a decay with age.
import * as op from "../../nn/ops/index.js";
import { zeros } from "../../nn/parameters.js";
import type { Tensor } from "../../nn/tensor.js";
import { blender, type Layer, logDecay, project, zigzag } from "./layer.js";

/** Keys are squashed to within this, so that e^key needs no running maximum to stay finite. */
const KEY_BOUND = 20;

/** sₜ₋₁, where sₜ = e^rate ⊙ sₜ₋₁ + xₜ. */
function earlierSum({ memory }: Layer, name: string, rate: Tensor, x: Tensor): Tensor {
  if (memory) {
    const before = memory.recall(name, x.shape);
    memory.keep(name, op.add(op.mul(before, op.exp(rate)), x));
    return before;
  }
  const [batch, steps, width] = x.shape;
  const [sums] = op.decayScan([rate], [op.reshape(op.transpose(op.reshape(x, [-1, width])), [width, batch, steps])]);
  return op.shift(op.reshape(op.transpose(op.reshape(sums, [width, -1])), x.shape), 1, 1);
}

export function timeMix4(layer: Layer, x: Tensor): Tensor {
  const { parameter } = layer;
  const width = x.shape[2];
  const blend = blender(layer, x);
  const [receptance, key, value] = ["receptance", "key", "value"].map((name) =>
    project(parameter, name, blend(name), width),
  );
  const rate = op.neg(op.exp(logDecay(layer, width, -5, 3)));
  const bonus = op.exp(parameter("bonus", [width], (_, channel) => Math.log(0.3) + zigzag(channel) / 2));

  const weight = op.exp(op.mul(op.tanh(op.mul(key, 1 / KEY_BOUND)), KEY_BOUND));
  const [above, below] = [op.mul(weight, value), weight].map((term, i) =>
    op.add(earlierSum(layer, `sum.${i}`, rate, term), op.mul(term, bonus)),
  );
  return project(parameter, "output", op.mul(op.sigmoid(receptance), op.div(above, below)), width, zeros);
}
