import { lengthOf, operation, type Tensor } from "../tensor.js";
import { sumTo } from "./reduce.js";
import { reshape, transpose } from "./shape.js";

/** a·b + bias for two matrices, each transposed first if its flag says so. */
function gemm(a: Tensor, b: Tensor, flipA: boolean, flipB: boolean, bias?: Tensor): Tensor {
  const shape = [a.shape[flipA ? 1 : 0], b.shape[flipB ? 0 : 1]];
  const backward = (g: Tensor): (Tensor | undefined)[] => [
    flipA ? gemm(b, g, flipB, true) : gemm(g, b, false, !flipB),
    flipB ? gemm(g, a, true, flipA) : gemm(a, g, !flipA, false),
    bias && sumTo(g, bias.shape),
  ];
  return operation("Gemm", bias ? [a, b, bias] : [a, b], shape, backward, { transA: +flipA, transB: +flipB });
}

function checkInner(a: Tensor, b: Tensor): void {
  if (lengthOf(a, -1) !== lengthOf(b, -2)) throw new RangeError(`Cannot multiply [${a.shape}] by [${b.shape}].`);
}

/** [..., m] · [m, n] + [n] → [..., n] */
export function linear(x: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  checkInner(x, weight);
  const [inner, outer] = weight.shape;
  return reshape(gemm(reshape(x, [-1, inner]), weight, false, false, bias), x.shape.with(-1, outer));
}

/** [..., m], [..., n] → [m, n]: the outer products of the last axes, summed over the others. */
export function outerSum(a: Tensor, b: Tensor): Tensor {
  return gemm(reshape(a, [-1, lengthOf(a, -1)]), reshape(b, [-1, lengthOf(b, -1)]), true, false);
}

/** [..., k, m] · [..., m, n] → [..., k, n]. The leading axes of b are those of a, or it has none. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  if (b.shape.length === 2) return linear(a, b);
  checkInner(a, b);
  return operation("MatMul", [a, b], a.shape.with(-1, lengthOf(b, -1)), (g) => [
    matmul(g, transpose(b)),
    matmul(transpose(a), g),
  ]);
}
