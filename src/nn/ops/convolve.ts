// Convolutions on tensors of shape [..., time, channels]. Where the blocked forms do not serve, a constant kernel goes
// through the runtime's own, which is fastest once it has rearranged it, and any other through matrix products.
import {
  blockedCorrelation,
  blockedCorrelationGradient,
  blockedMerge,
  blockedMergeGradient,
  blockedSpread,
} from "../blocked.js";
import { type Attributes, composite, lengthOf, NO_GRADIENT, operation, type Tensor } from "../tensor.js";
import { add } from "./elementwise.js";
import { linear, outerSum } from "./matrix.js";
import { sumTo } from "./reduce.js";
import { concat, pad, pick, reshape, reverse, shift, slice, transpose } from "./shape.js";

const TIME = -2;
/** Steps that share one row of the product. Narrow layers spend their time on copying, and this copies less. */
const RUN = 4;
const NARROW = 16;

function range<Item>(count: number, item: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, i) => item(i));
}

/** ONNX's Conv for x [B, lanes, T, C] and a kernel [span, size, C, O]. The transposes of a chain of these cancel. */
function nativeConvolution(
  x: Tensor,
  kernel: Tensor,
  bias: Tensor | undefined,
  lanesOut: number,
  attributes: Attributes,
): Tensor {
  const [batch, , steps] = x.shape;
  const units = lengthOf(kernel, -1);
  const inputs = [transpose(x, [0, 3, 1, 2]), transpose(kernel, [3, 2, 0, 1]), ...(bias ? [bias] : [])];
  return transpose(operation("Conv", inputs, [batch, units, lanesOut, steps], NO_GRADIENT, attributes), [0, 2, 3, 1]);
}

/** [..., T, C] → [..., T / run, (before + run + after) · C]: each run of steps between its neighbours, zero-padded. */
function runsInContext(x: Tensor, run: number, before: number, after: number): Tensor {
  const channels = lengthOf(x, -1);
  const runs = reshape(x, x.shape.toSpliced(TIME, 2, -1, run * channels));
  const parts: Tensor[] = [];
  for (let away = -Math.ceil(before / run); away <= Math.ceil(after / run); away++) {
    const [from, to] = [Math.max(0, -before - away * run), Math.min(run, run + after - away * run)];
    parts.push(shift(slice(runs, -1, from * channels, to * channels), TIME, -away));
  }
  return concat(parts, -1);
}

/** The sum over all but the last axis, in two stages, since the runtime adds long rows much faster than short ones. */
function biasGradient(g: Tensor): Tensor {
  return sumTo(sumTo(g, g.shape.slice(TIME)), g.shape.slice(-1));
}

/** y[t] = Σₖ x[t + k − before] · kernel[k] + bias */
function correlate(x: Tensor, kernel: Tensor, before: number, bias?: Tensor): Tensor {
  const [size, channels, units] = kernel.shape;
  const after = size - 1 - before;
  const run = size > 1 && Math.max(channels, units) <= NARROW && lengthOf(x, TIME) % RUN === 0 ? RUN : 1;

  const byProduct = (): Tensor => {
    const band = concat(
      range(run, (i) => pad(kernel, 0, i, run - 1 - i)),
      -1,
    ); // [size + run − 1, C, run · O]
    const biases = bias && concat(new Array(run).fill(bias), 0);
    return linear(runsInContext(x, run, before, after), reshape(band, [-1, run * units]), biases);
  };
  const natively = (): Tensor => {
    const lanes = reshape(x, [x.shape.length > 2 ? x.shape[0] : 1, -1, ...x.shape.slice(TIME)]);
    return nativeConvolution(lanes, reshape(kernel, [1, ...kernel.shape]), bias, lanes.shape[1], {
      pads: [0, before, 0, after],
    });
  };

  const value = reshape(kernel.kind === "constant" ? natively() : byProduct(), x.shape.with(-1, units));
  const result = composite(value, bias ? [x, kernel, bias] : [x, kernel], (g) => {
    // Both gradients read g in the same context, so it is gathered once and that of x need not be kept.
    const products = outerSum(reshape(x, [-1, run * channels]), runsInContext(g, run, after, before));
    const blocks = reshape(products, [run, channels, size + run - 1, units]);
    const reversed = range(run, (i) => slice(pick(blocks, 0, i), 1, i, i + size)).reduce((a, b) => add(a, b));
    return [
      correlate(g, transpose(reverse(kernel, 0)), after),
      { ...reverse(transpose(reversed, [1, 0, 2]), 0), blocked: blockedCorrelationGradient(x, g, kernel, before) },
      bias && biasGradient(g),
    ];
  });
  const [lines, flat] = [reshape(x, [-1, 1, ...x.shape.slice(TIME)]), reshape(kernel, [1, ...kernel.shape])];
  return { ...result, ...blockedCorrelation(lines, flat, bias, [0, before, 0, after], result.shape) };
}

/**
 * Convolution along time with a kernel [size, channels in, channels out], zero-padded to keep the length. An even size
 * looks one step further ahead than back.
 */
export function convolve(x: Tensor, kernel: Tensor, bias?: Tensor): Tensor {
  return correlate(x, kernel, (kernel.shape[0] - 1) >> 1, bias);
}

/**
 * Many short sequences side by side, [B, T, sequences, C], convolved along T with just the zeros `before` and `after`
 * them. The runtime works along the sequences, so it stays fast however short they are.
 */
export function convolveAbreast(x: Tensor, kernel: Tensor, bias: Tensor, before: number, after: number): Tensor {
  const [size, channels, units] = kernel.shape;
  const steps = before + x.shape[1] + after - size + 1;
  const [upright, pads] = [reshape(kernel, [size, 1, channels, units]), [before, 0, after, 0]];
  const padded = pad(x, 1, before, after);
  const taps = concat(
    range(size, (k) => slice(padded, 1, k, k + steps)),
    -1,
  );
  const plain = linear(taps, reshape(kernel, [-1, units]), bias);
  const result = composite(nativeConvolution(x, upright, bias, steps, { pads }), [plain], (g) => [g]);
  return { ...result, ...blockedCorrelation(x, upright, bias, pads, result.shape) };
}

/** [B, lanes, T, C] → [B, lanes / span, T, O]: each `span` neighbouring lanes become one, by a kernel [span, C, O]. */
export function mergeLanes(x: Tensor, kernel: Tensor, bias: Tensor): Tensor {
  const [batch, , steps, channels] = x.shape;
  const [span, , units] = kernel.shape;
  const swap = [0, 1, 3, 2, 4];
  const grouped = transpose(reshape(x, [batch, -1, span, steps, channels]), swap);
  const rows = reshape(grouped, [batch, -1, steps, span * channels]);
  const matrix = reshape(kernel, [-1, units]);
  const value =
    kernel.kind === "constant"
      ? nativeConvolution(x, reshape(kernel, [span, 1, channels, units]), bias, rows.shape[1], { strides: [span, 1] })
      : linear(rows, matrix, bias);
  const result = composite(value, [x, kernel, bias], (g) => {
    const spread = reshape(transpose(reshape(linear(g, transpose(matrix)), grouped.shape), swap), x.shape);
    return [
      { ...spread, blocked: blockedSpread(g, kernel) },
      { ...reshape(outerSum(rows, g), kernel.shape), blocked: blockedMergeGradient(x, g, kernel) },
      biasGradient(g),
    ];
  });
  return { ...result, ...blockedMerge(x, kernel, bias) };
}
