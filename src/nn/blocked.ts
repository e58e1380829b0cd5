// The native runtime's fastest convolutions read channels in blocks, as [B, C / block, H, W, block]. It chooses them
// by itself only for constant kernels, and copies every tensor into that layout and back. With AVX-512 a block is 16
// channels, so our [..., time, 16] is in that layout already, and these forms call them directly, for learning too.
// Each gives undefined for shapes that it does not serve.
import { mul } from "./ops/elementwise.js";
import { pad, reshape, transpose } from "./ops/shape.js";
import {
  type Attributes,
  constant,
  lengthOf,
  NO_GRADIENT,
  type OtherForms,
  type Shape,
  sameShape,
  sizeOf,
  type Tensor,
} from "./tensor.js";

export const BLOCK = 16;
export const BLOCKED_DOMAIN = "com.microsoft.nchwc";

function blockedOperation(type: string, inputs: readonly Tensor[], shape: Shape, attributes: Attributes): Tensor {
  return { kind: "operation", domain: BLOCKED_DOMAIN, type, inputs, shape, attributes, backward: NO_GRADIENT };
}

/** The operation that gives these values in a blocked model. */
function sourceOf(x: Tensor): Tensor {
  if (x.blocked) return sourceOf(x.blocked);
  return x.kind === "operation" && x.type === "Reshape" ? sourceOf(x.inputs[0]) : x;
}

/** [N, H, W, C] → blocks, with C rounded up to whole ones. The runtime names their shape [N, C, H, W]. */
export function toBlocks(x: Tensor): Tensor {
  const source = sourceOf(x);
  const wasBlocks = source.kind === "operation" && source.type === "ReorderOutput" && sameShape(source.shape, x.shape);
  if (wasBlocks) return source.inputs[0];
  const [count, height, width, channels] = x.shape;
  const shape = [count, channels, height, width];
  return channels === BLOCK ? reshape(x, shape) : blockedOperation("ReorderInput", [x], shape, { channels_last: 1 });
}

function fromBlocks(y: Tensor): Tensor {
  const [count, channels, height, width] = y.shape;
  if (channels === BLOCK) return y;
  return blockedOperation("ReorderOutput", [y], [count, height, width, channels], { channels, channels_last: 1 });
}

/** A convolution's result as `bias` plus the sum of so many `parts` of each line of `blocks`, `apart` steps apart. */
interface Parts {
  blocks: Tensor;
  parts?: number;
  apart?: number;
  bias?: Tensor;
}

/**
 * The leaky rectifier of y is relu((1 − slope) · y) + slope · y. A depthwise convolution scales, adds and applies a
 * plain rectifier in one pass, and two of those beat the runtime's own leaky rectifier, which uses narrower vectors.
 */
function rectify({ blocks, parts = 1, apart = 1, bias }: Parts, slope: number): Tensor {
  const [, channels, , steps] = blocks.shape;
  const shape = blocks.shape.with(3, steps - (parts - 1) * apart);
  const times = (factor: number, added: Tensor[], activation?: Attributes): Tensor => {
    const filter = constant(new Float32Array(channels * parts).fill(factor), [channels, 1, 1, parts]);
    const offset = bias ? mul(bias, factor) : constant(new Float32Array(channels));
    const attributes = { group: channels, dilations: [1, apart], ...activation };
    return blockedOperation("Conv", [blocks, filter, offset, ...added], shape, attributes);
  };
  return times(slope, [times(1 - slope, [], { activation: "Relu" })]);
}

function bothForms(y: Tensor, shape: Shape, parts: Parts = { blocks: y }): OtherForms {
  const finish = (blocks: Tensor): Tensor => reshape(fromBlocks(blocks), shape);
  return { blocked: finish(y), rectified: (slope) => finish(rectify(parts, slope)) };
}

/**
 * The runtime is a third faster with two blocks of outputs than with one. So each half of the taps of a kernel
 * [1, width, 16, 16] makes a block, and the rectifier adds the two.
 */
function inHalves(x: Tensor, kernel: Tensor, bias: Tensor | undefined, pads: readonly number[]): Parts {
  const [lines, half] = [x.shape[0] * x.shape[1], kernel.shape[1] / 2];
  const steps = pads[1] + x.shape[2] + pads[3] - half + 1;
  const inputs = [reshape(x, [lines, BLOCK, 1, -1]), reshape(kernel, [2 * BLOCK, BLOCK, 1, half])];
  const halves = blockedOperation("Conv", inputs, [lines, 2 * BLOCK, 1, steps], { pads });
  return { blocks: reshape(halves, [lines, BLOCK, 1, -1]), parts: 2, apart: steps + half, bias };
}

/** x [N, H, W, C] by a kernel [height, width, C, O], with ONNX's `pads`. The result is given `shape`. */
export function blockedCorrelation(
  x: Tensor,
  kernel: Tensor,
  bias: Tensor | undefined,
  pads: readonly number[],
  shape: Shape,
): OtherForms | undefined {
  const [height, width, channels, units] = kernel.shape;
  if (channels % BLOCK !== 0 || units % BLOCK !== 0) return undefined;
  const narrow = Math.max(channels, units) === BLOCK;
  const split = reshape(kernel, [-1, channels / BLOCK, BLOCK, units / BLOCK, BLOCK]);
  const filter = narrow ? kernel : transpose(split, [3, 1, 0, 2, 4]);
  const inputs = [toBlocks(x), reshape(filter, [units, channels, height, width]), ...(bias ? [bias] : [])];
  const lengths = [height, width].map((size, i) => pads[i] + x.shape[i + 1] + pads[i + 2] - size + 1);
  const y = blockedOperation("Conv", inputs, [x.shape[0], units, ...lengths], { pads });
  return bothForms(y, shape, narrow && height === 1 && width % 2 === 0 ? inHalves(x, kernel, bias, pads) : undefined);
}

/** [B, lanes, T, C] → [B, lanes / span, T, 16] by a kernel [span, C, 16]. Neighbouring lanes are blocks of channels. */
export function blockedMerge(x: Tensor, kernel: Tensor, bias: Tensor): OtherForms | undefined {
  const [batch, lanes, steps] = x.shape;
  const [span, channels, units] = kernel.shape;
  // Less than a block of input channels is read as plain planes.
  if (units !== BLOCK || !(channels === BLOCK || (channels === 1 && span < BLOCK))) return undefined;
  const blocks = reshape(x, [-1, span * channels, 1, steps]);
  const y = blockedOperation(
    "Conv",
    [blocks, reshape(kernel, [units, -1, 1, 1]), bias],
    blocks.shape.with(1, units),
    {},
  );
  return bothForms(y, [batch, lanes / span, steps, units]);
}

/** The largest of the `size` steps around each step of [..., T, 16]. */
export function blockedSlidingMax(x: Tensor, size: number): Tensor | undefined {
  if (lengthOf(x, -1) !== BLOCK) return undefined;
  const blocks = reshape(x, [1, BLOCK, -1, lengthOf(x, -2)]);
  const attributes = { kernel_shape: [1, size], pads: [0, (size - 1) >> 1, 0, size >> 1] };
  return reshape(blockedOperation("MaxPool", [blocks], blocks.shape, attributes), x.shape);
}

/** [..., T, C] → [sequences, C] */
export function blockedMean(x: Tensor): Tensor | undefined {
  const [steps, channels] = x.shape.slice(-2);
  if (channels % BLOCK !== 0) return undefined;
  const blocks = toBlocks(reshape(x, [-1, 1, steps, channels]));
  return reshape(fromBlocks(blockedOperation("GlobalAveragePool", [blocks], blocks.shape.with(3, 1), {})), [
    -1,
    channels,
  ]);
}

/** The gradient of a merge's input, from that of its output. */
export function blockedSpread(g: Tensor, kernel: Tensor): Tensor | undefined {
  const [batch, , steps] = g.shape;
  const [span, channels, units] = kernel.shape;
  if (channels !== BLOCK || units !== BLOCK) return undefined;
  const blocks = reshape(g, [-1, units, 1, steps]);
  const inputs = [blocks, reshape(transpose(kernel), [-1, units, 1, 1])];
  const spread = blockedOperation("Conv", inputs, blocks.shape.with(1, span * channels), {});
  return reshape(spread, [batch, -1, steps, channels]);
}

/**
 * The gradient of a kernel [size, C, 16] is a convolution too, with the output's gradient g [..., T, 16] as the filter.
 * The input is read as a plane with `span` lines for each sequence of g, so that a step in time is C places along a
 * line. The plane is cut into a few channels, which the runtime takes one by one, so that each stays in cache.
 */
function kernelGradient(x: Tensor, g: Tensor, kernel: Tensor, span: number): Tensor | undefined {
  const [size, channels, units] = kernel.shape;
  if (units !== BLOCK) return undefined;
  const steps = lengthOf(g, -2);
  const sequences = sizeOf(g.shape) / (steps * units);
  let pieces = BLOCK - 1;
  while (sequences % pieces !== 0) pieces--;
  const inputs = [reshape(x, [1, pieces, (sequences / pieces) * span, -1]), reshape(g, [units, pieces, -1, steps])];
  const shape = [1, units, span, (size * channels) / span];
  return reshape(blockedOperation("Conv", inputs, shape, { dilations: [span, channels] }), kernel.shape);
}

export function blockedCorrelationGradient(x: Tensor, g: Tensor, kernel: Tensor, before: number): Tensor | undefined {
  return kernelGradient(pad(x, -2, before, kernel.shape[0] - 1 - before), g, kernel, 1);
}

export function blockedMergeGradient(x: Tensor, g: Tensor, kernel: Tensor): Tensor | undefined {
  return kernelGradient(x, g, kernel, kernel.shape[0]);
}
