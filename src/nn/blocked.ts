// The native runtime's fastest convolutions read channels in blocks, as [B, C / block, H, W, block]. It chooses them
// by itself only for constant kernels, and copies every tensor into that layout and back. With AVX-512 a block is 16
// channels, so our [..., time, 16] is in that layout already, and these forms call them directly, for learning too.
// Each gives undefined for shapes that it does not serve.
import { pad, reshape, transpose } from "./ops/shape.js";
import { type Attributes, lengthOf, NO_GRADIENT, type OtherForms, type Shape, sizeOf, type Tensor } from "./tensor.js";

export const BLOCK = 16;
export const BLOCKED_DOMAIN = "com.microsoft.nchwc";

function blockedOperation(type: string, inputs: readonly Tensor[], shape: Shape, attributes: Attributes): Tensor {
  return { kind: "operation", domain: BLOCKED_DOMAIN, type, inputs, shape, attributes, backward: NO_GRADIENT };
}

/** [N, H, W, C] → blocks, with C rounded up to whole ones. The runtime names their shape [N, C, H, W]. */
export function toBlocks(x: Tensor): Tensor {
  const [count, height, width, channels] = x.shape;
  const shape = [count, channels, height, width];
  return channels === BLOCK ? reshape(x, shape) : blockedOperation("ReorderInput", [x], shape, { channels_last: 1 });
}

function fromBlocks(y: Tensor): Tensor {
  const [count, channels, height, width] = y.shape;
  if (channels === BLOCK) return y;
  return blockedOperation("ReorderOutput", [y], [count, height, width, channels], { channels, channels_last: 1 });
}

function bothForms(build: (activation: Attributes) => Tensor): OtherForms {
  return {
    blocked: build({}),
    rectified: (slope) => build({ activation: "LeakyRelu", activation_params: { floats: [slope] } }),
  };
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
  const split = reshape(kernel, [-1, channels / BLOCK, BLOCK, units / BLOCK, BLOCK]);
  const filter = Math.max(channels, units) === BLOCK ? kernel : transpose(split, [3, 1, 0, 2, 4]);
  const inputs = [toBlocks(x), reshape(filter, [units, channels, height, width]), ...(bias ? [bias] : [])];
  const lengths = [height, width].map((size, i) => pads[i] + x.shape[i + 1] + pads[i + 2] - size + 1);
  return bothForms((activation) => {
    const y = blockedOperation("Conv", inputs, [x.shape[0], units, ...lengths], { pads, ...activation });
    return reshape(fromBlocks(y), shape);
  });
}

/** [B, lanes, T, C] → [B, lanes / span, T, 16] by a kernel [span, C, 16]. Neighbouring lanes are blocks of channels. */
export function blockedMerge(x: Tensor, kernel: Tensor, bias: Tensor): OtherForms | undefined {
  const [batch, , steps] = x.shape;
  const [span, channels, units] = kernel.shape;
  // Less than a block of input channels is read as plain planes.
  if (units !== BLOCK || !(channels === BLOCK || (channels === 1 && span < BLOCK))) return undefined;
  const blocks = reshape(x, [-1, span * channels, 1, steps]);
  const inputs = [blocks, reshape(kernel, [units, -1, 1, 1]), bias];
  return bothForms((activation) =>
    reshape(blockedOperation("Conv", inputs, blocks.shape.with(1, units), activation), [batch, -1, steps, units]),
  );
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
