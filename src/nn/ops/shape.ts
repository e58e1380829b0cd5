import { axisOf, integers, operation, type Shape, sameShape, sizeOf, type Tensor, toTensor } from "../tensor.js";
import { sumTo } from "./reduce.js";

/** WebGPU allows few buffers in one operation, so a wider join is made as a tree. */
const WIDEST_CONCAT = 7;

/** One length may be −1, for whatever is left. */
export function reshape(x: Tensor, lengths: Shape): Tensor {
  const shape = lengths.map((length) => (length === -1 ? sizeOf(x.shape) / -sizeOf(lengths) : length));
  if (sizeOf(shape) !== sizeOf(x.shape) || !shape.every(Number.isInteger)) {
    throw new RangeError(`Shape [${x.shape}] cannot become [${lengths}].`);
  }
  if (sameShape(shape, x.shape)) return x;
  const { rectified } = x;
  return {
    ...operation("Reshape", [x, integers(shape)], shape, (g) => [reshape(g, x.shape)]),
    rectified: rectified && ((slope) => reshape(rectified(slope), shape)),
  };
}

/** Axis i of the result is axis `order[i]` of x. By default the last two change places. */
export function transpose(x: Tensor, order?: readonly number[]): Tensor {
  const rank = x.shape.length;
  const perm = order ?? [...x.shape.keys()].with(-2, rank - 1).with(-1, rank - 2);
  const inverse = perm.map((_, axis) => perm.indexOf(axis));
  const shape = perm.map((axis) => x.shape[axis]);
  return operation("Transpose", [x], shape, (g) => [transpose(g, inverse)], { perm });
}

export function broadcast(x: Tensor, shape: Shape): Tensor {
  if (sameShape(shape, x.shape)) return x;
  return operation("Expand", [x, integers(shape)], shape, (g) => [sumTo(g, x.shape)]);
}

/** Positions `from` up to but not including `to` along one axis. */
export function slice(x: Tensor, axis: number, from: number, to: number): Tensor {
  const at = axisOf(x, axis);
  const length = x.shape[at];
  if (from < 0 || to > length || from >= to) throw new RangeError(`No slice ${from}:${to} in length ${length}.`);
  if (to - from === length) return x;
  const bounds = [from, to, at].map((value) => integers([value]));
  return operation("Slice", [x, ...bounds], x.shape.with(at, to - from), (g) => [pad(g, at, from, length - to)]);
}

export function reverse(x: Tensor, axis: number): Tensor {
  const at = axisOf(x, axis);
  const bounds = [-1, -1 - x.shape[at], at, -1].map((value) => integers([value]));
  return operation("Slice", [x, ...bounds], x.shape, (g) => [reverse(g, at)]);
}

/** One position along an axis, which is dropped; −1 is the last. */
export function pick(x: Tensor, axis: number, position: number): Tensor {
  const at = axisOf(x, axis);
  const from = position < 0 ? position + x.shape[at] : position;
  return reshape(slice(x, at, from, from + 1), x.shape.toSpliced(at, 1));
}

export function pad(x: Tensor, axis: number, before: number, after: number, value = 0): Tensor {
  if (before + after === 0) return x;
  const at = axisOf(x, axis);
  const length = x.shape[at];
  const none = x.shape.map(() => 0);
  const widths = integers([...none.with(at, before), ...none.with(at, after)]);
  return operation("Pad", [x, widths, toTensor(value)], x.shape.with(at, before + length + after), (g) => [
    slice(g, at, before, before + length),
  ]);
}

/** Along one axis, y[i] = x[i − by], and `fill` where there is none. */
export function shift(x: Tensor, axis: number, by: number, fill = 0): Tensor {
  const length = x.shape[axisOf(x, axis)];
  const from = Math.max(-by, 0);
  return slice(pad(x, axis, Math.max(by, 0), from, fill), axis, from, from + length);
}

export function concat(parts: readonly Tensor[], axis: number): Tensor {
  if (parts.length === 1) return parts[0];
  if (parts.length > WIDEST_CONCAT) {
    const each = Math.ceil(parts.length / WIDEST_CONCAT);
    const groups = Array.from({ length: Math.ceil(parts.length / each) }, (_, i) =>
      concat(parts.slice(i * each, (i + 1) * each), axis),
    );
    return concat(groups, axis);
  }
  const at = axisOf(parts[0], axis);
  const edges = [0];
  for (const { shape } of parts) {
    if (!sameShape(shape.with(at, 0), parts[0].shape.with(at, 0))) {
      throw new RangeError(`Shapes [${parts[0].shape}] and [${shape}] do not join along axis ${at}.`);
    }
    edges.push(edges[edges.length - 1] + shape[at]);
  }
  const backward = (g: Tensor): Tensor[] => parts.map((_, i) => slice(g, at, edges[i], edges[i + 1]));
  return operation("Concat", parts, parts[0].shape.with(at, edges[parts.length]), backward, { axis: at });
}
