import { composite, NO_GRADIENT, operation, type Tensor } from "../tensor.js";
import { add, mul, sigmoid, square, sub, tanh } from "./elementwise.js";
import { linear, outerSum } from "./matrix.js";
import { sumTo } from "./reduce.js";
import { concat, pad, reshape, shift, slice, transpose } from "./shape.js";

/**
 * y[t] = decay[t] · y[t − 1] + x[t] along the first axis, from zero. Each pair of steps is one step of a scan half as
 * long (Blelloch), so the work is linear in the length and the graph's depth logarithmic.
 */
export function linearScan(decay: Tensor, x: Tensor): Tensor {
  const [length] = x.shape;
  if (length === 1) return x;
  const evenAndOdd = (z: Tensor): Tensor[] => {
    const pairs = reshape(pad(z, 0, 0, length % 2), [-1, 2, ...z.shape.slice(1)]);
    return [slice(pairs, 1, 0, 1), slice(pairs, 1, 1, 2)];
  };
  const [[decayEven, decayOdd], [xEven, xOdd]] = [decay, x].map(evenAndOdd);
  const flat = (z: Tensor): Tensor => reshape(z, z.shape.toSpliced(1, 1));
  const odd = reshape(linearScan(flat(mul(decayOdd, decayEven)), flat(add(mul(decayOdd, xEven), xOdd))), xOdd.shape);
  const even = add(mul(decayEven, shift(odd, 0, 1)), xEven);
  return slice(reshape(concat([even, odd], 1), x.shape.with(0, -1)), 0, 0, length);
}

/**
 * Back-propagation through time. From the gates before their activations [T, B, 4H] and the gradient of the hidden
 * states [T, B, H], the gradient of those gates. Whatever does not depend on a later step is computed for all steps at
 * once, which leaves few operations in the unrolled loop.
 */
function gateGradients(gates: Tensor, recurrent: Tensor, hiddenGradient: Tensor): Tensor {
  const [steps, batch, units] = hiddenGradient.shape;
  const gate = (index: number): Tensor => slice(gates, 2, index * units, (index + 1) * units);
  const [i, o, f] = [0, 1, 2].map((index) => sigmoid(gate(index)));
  const g = tanh(gate(3));
  const cell = linearScan(f, mul(i, g));
  const squashed = tanh(cell);

  const slope = (y: Tensor): Tensor => sub(y, square(y));
  const hiddenToCell = mul(o, sub(1, square(squashed)));
  const toGates = concat(
    [mul(g, slope(i)), mul(squashed, slope(o)), mul(shift(cell, 0, 1), slope(f)), mul(i, sub(1, square(g)))],
    2,
  );

  const back = transpose(recurrent);
  const result = new Array<Tensor>(steps);
  let carried: Tensor | undefined;
  for (let t = steps - 1; t >= 0; t--) {
    const now = (x: Tensor): Tensor => slice(reshape(x, [steps * batch, -1]), 0, t * batch, (t + 1) * batch);
    const dHidden = carried ? linear(result[t + 1], back, now(hiddenGradient)) : now(hiddenGradient);
    const direct = mul(dHidden, now(hiddenToCell));
    const dCell = carried ? add(direct, carried) : direct;
    result[t] = mul(concat([dCell, dHidden, dCell, dCell], 1), now(toGates));
    carried = mul(dCell, now(f));
  }
  return reshape(concat(result, 0), gates.shape);
}

/**
 * The hidden states [T, B, H] of an LSTM over x [T, B, C], from a zero state. `weight` is [C, 4H], `recurrent` [H, 4H]
 * and `bias` [4H], with the gates in ONNX's order: input, output, forget, candidate.
 */
export function lstmStates(x: Tensor, weight: Tensor, recurrent: Tensor, bias: Tensor): Tensor {
  const [steps, batch, channels] = x.shape;
  const [units] = recurrent.shape;
  const packed = (matrix: Tensor): Tensor => reshape(transpose(matrix), [1, 4 * units, -1]);
  const inputs = [x, packed(weight), packed(recurrent), reshape(pad(bias, 0, 0, 4 * units), [1, -1])];
  const states = operation("LSTM", inputs, [steps, 1, batch, units], NO_GRADIENT, { hidden_size: units });
  return composite(reshape(states, [steps, batch, units]), [x, weight, recurrent, bias], (g, hidden) => {
    // The runtime's LSTM does not give out its gates, so they are computed again.
    const seen = concat([x, shift(hidden, 0, 1)], 2);
    const dGates = gateGradients(linear(seen, concat([weight, recurrent], 0), bias), recurrent, g);
    const dWeights = outerSum(seen, dGates);
    return [
      linear(dGates, transpose(weight)),
      slice(dWeights, 0, 0, channels),
      slice(dWeights, 0, channels, channels + units),
      sumTo(dGates, bias.shape),
    ];
  });
}
