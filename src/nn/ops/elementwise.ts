import { type Attributes, composite, NO_GRADIENT, operation, type Shape, type Tensor, toTensor } from "../tensor.js";
import { sumTo } from "./reduce.js";

type Operand = Tensor | number;

/** Multiplying by this and clipping to [0, 1] is a step, several times faster than a comparison and a choice. */
const STEEP = 1e30;

/** NumPy's rule. */
function broadcastShape(a: Shape, b: Shape): Shape {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, axis) => {
    const [p, q] = [a.at(axis - rank) ?? 1, b.at(axis - rank) ?? 1];
    if (p !== q && p !== 1 && q !== 1) throw new RangeError(`Shapes [${a}] and [${b}] do not broadcast.`);
    return Math.max(p, q);
  });
}

function binary(type: string, left: Operand, right: Operand, backward: (g: Tensor, y: Tensor) => Tensor[]): Tensor {
  const inputs = [toTensor(left), toTensor(right)];
  return operation(type, inputs, broadcastShape(inputs[0].shape, inputs[1].shape), (g, y) =>
    backward(g, y).map((part, i) => sumTo(part, inputs[i].shape)),
  );
}

function unary(type: string, x: Tensor, backward: (g: Tensor, y: Tensor) => Tensor, attributes?: Attributes): Tensor {
  return operation(type, [x], x.shape, (g, y) => [backward(g, y)], attributes);
}

export function add(a: Operand, b: Operand): Tensor {
  return binary("Add", a, b, (g) => [g, g]);
}

export function sub(a: Operand, b: Operand): Tensor {
  return binary("Sub", a, b, (g) => [g, neg(g)]);
}

export function mul(a: Operand, b: Operand): Tensor {
  return binary("Mul", a, b, (g) => [mul(g, b), mul(g, a)]);
}

export function div(a: Operand, b: Operand): Tensor {
  return binary("Div", a, b, (g, y) => [div(g, b), neg(mul(div(g, b), y))]);
}

/** In a tie the gradient goes to `a`. */
export function maximum(a: Operand, b: Operand): Tensor {
  return binary("Max", a, b, (g) => {
    const toB = mul(g, step(sub(b, a)));
    return [sub(g, toB), toB];
  });
}

export function neg(x: Tensor): Tensor {
  return unary("Neg", x, neg);
}

export function square(x: Tensor): Tensor {
  return mul(x, x);
}

export function sqrt(x: Tensor): Tensor {
  return unary("Sqrt", x, (g, y) => div(g, add(y, y)));
}

export function exp(x: Tensor): Tensor {
  return unary("Exp", x, mul);
}

export function log(x: Tensor): Tensor {
  return unary("Log", x, (g) => div(g, x));
}

export function tanh(x: Tensor): Tensor {
  return unary("Tanh", x, (g, y) => mul(g, sub(1, square(y))));
}

export function sigmoid(x: Tensor): Tensor {
  return unary("Sigmoid", x, (g, y) => mul(g, sub(y, square(y))));
}

/** 1 where x > 0, otherwise 0. */
export function step(x: Tensor): Tensor {
  return operation("HardSigmoid", [x], x.shape, NO_GRADIENT, { alpha: { float: STEEP }, beta: { float: 0 } });
}

export function relu(x: Tensor): Tensor {
  return unary("Relu", x, (g, y) => mul(g, step(y)));
}

/** x where x > 0, otherwise slope · x, for a slope between 0 and 1. */
export function leakyRelu(x: Tensor, slope = 0.01): Tensor {
  const derivative = (y: Tensor): Tensor =>
    operation("Clip", [mul(y, STEEP), toTensor(slope), toTensor(1)], y.shape, NO_GRADIENT);
  const result = unary("LeakyRelu", x, (g, y) => mul(g, derivative(y)), { alpha: { float: slope } });
  return { ...result, blocked: x.rectified?.(slope) };
}

/** The same values, as a constant to `gradients`. */
export function stopGradient(x: Tensor): Tensor {
  return composite(x, [], NO_GRADIENT);
}
