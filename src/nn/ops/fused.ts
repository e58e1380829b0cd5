// Operations that others could spell out, in a form that passes over the data fewer times.
import { composite, constant, lengthOf, operation, type Tensor } from "../tensor.js";
import { add, div, mul, relu, sqrt, square, sub } from "./elementwise.js";
import { mean } from "./reduce.js";

/** (x − mean) / √(variance + epsilon) over the last axis. */
export function normalise(x: Tensor, epsilon: number): Tensor {
  const average = (y: Tensor): Tensor => mean(y, [-1], true);
  const backward = (g: Tensor, y: Tensor): Tensor[] => {
    const inverse = div(1, sqrt(add(average(square(sub(x, average(x)))), epsilon)));
    return [mul(sub(sub(g, average(g)), mul(y, average(mul(g, y)))), inverse)];
  };
  const ones = constant(new Float32Array(lengthOf(x, -1)).fill(1));
  return operation("LayerNormalization", [x, ones], x.shape, backward, { epsilon: { float: epsilon } });
}

export function squaredRelu(x: Tensor): Tensor {
  const positive = relu(x);
  return composite(square(positive), [x], (g) => [mul(add(g, g), positive)]);
}
