// Convolution on grids [B, C, H, W]. Channels come first here, so that per-channel arithmetic runs over long rows.
import { composite, NO_GRADIENT, operation, type Tensor } from "../tensor.js";
import { matmul } from "./matrix.js";
import { sum } from "./reduce.js";
import { concat, pad, reshape, reverse, slice, transpose } from "./shape.js";

/** [B, C, H, W] → [B, taps · C, H · W]: what each tap of the kernel sees. */
function patches(x: Tensor, height: number, width: number, dilation: number): Tensor {
  const taps = (y: Tensor, axis: number, count: number): Tensor[] => {
    const reach = dilation * (count >> 1);
    const padded = pad(y, axis, reach, reach);
    return Array.from({ length: count }, (_, i) => slice(padded, axis, i * dilation, i * dilation + y.shape[axis]));
  };
  const all = concat(taps(concat(taps(x, 3, width), 1), 2, height), 1);
  return reshape(all, [x.shape[0], all.shape[1], -1]);
}

/** With a kernel [O, C, height, width] of odd sizes, zero-padded to keep the grid's shape. */
export function convolveGrid(x: Tensor, kernel: Tensor, bias?: Tensor, dilation = 1): Tensor {
  const [units, channels, height, width] = kernel.shape;
  const reach = [height >> 1, width >> 1].map((half) => half * dilation);
  const inputs = bias ? [x, kernel, bias] : [x, kernel];
  const attributes = { pads: [...reach, ...reach], dilations: [dilation, dilation] };
  return composite(operation("Conv", inputs, x.shape.with(1, units), NO_GRADIENT, attributes), inputs, (g) => {
    const flat = reshape(g, [x.shape[0], units, -1]);
    const products = sum(matmul(patches(x, height, width, dilation), transpose(flat)), [0]);
    const taps = reshape(kernel, [units, channels, -1]);
    const flipped = transpose(height * width > 1 ? reverse(taps, 2) : taps, [1, 0, 2]);
    return [
      convolveGrid(g, reshape(flipped, [channels, units, height, width]), undefined, dilation),
      transpose(reshape(products, [height, width, channels, units]), [3, 2, 0, 1]),
      sum(sum(flat, [2]), [0]),
    ];
  });
}
