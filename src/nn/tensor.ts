/**
 * A symbolic float32 tensor of fixed shape. Building one computes nothing: `compile` turns the graph behind some
 * tensors into a program, and `gradients` extends the graph.
 */
export type Tensor = (Input | Constant | Operation | Composite) & OtherForms;

/** Other ways to the same values, each for one kind of runtime. Gradients do not see them. */
export interface OtherForms {
  /** In operators that WebGPU has, where the runtime would otherwise go back to the CPU. */
  webgpu?: Tensor;
  /** In the operators of blocked.ts. */
  blocked?: Tensor;
  /** The blocked form with a leaky rectifier applied in the same pass. */
  rectified?(slope: number): Tensor;
}

export type Shape = readonly number[];

/** Values by name, each in row-major order. */
export type Values = Record<string, Float32Array>;

export interface Input {
  kind: "input";
  shape: Shape;
  name: string;
}

export interface Constant {
  kind: "constant";
  shape: Shape;
  data: Float32Array | BigInt64Array;
}

/** A number is an integer attribute to ONNX, unless it is wrapped as `{ float }`. */
export type Attributes = Record<string, number | readonly number[] | string | { float: number } | { floats: number[] }>;

/**
 * From the gradient of an operation's output, and that output, the gradient of each input in order; undefined or
 * nothing where none flows. It is written with operations, so it can be differentiated in turn.
 */
export type Backward = (gradient: Tensor, output: Tensor) => (Tensor | undefined)[];

export interface Operation {
  kind: "operation";
  shape: Shape;
  /** An operator of ONNX's standard set, or else of `domain`. */
  type: string;
  domain?: string;
  inputs: readonly Tensor[];
  attributes: Attributes;
  backward: Backward;
}

/** Computed as `value`, and differentiated as one operation on `inputs`. */
export interface Composite {
  kind: "composite";
  shape: Shape;
  value: Tensor;
  inputs: readonly Tensor[];
  backward: Backward;
}

/** Padding that a maximum never picks. It is finite, so that differences stay numbers. */
export const BELOW_ALL = -1e30;

export function sizeOf(shape: Shape): number {
  return shape.reduce((size, length) => size * length, 1);
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((length, axis) => length === b[axis]);
}

/** An axis counted from the front; −1 is the last. */
export function axisOf({ shape }: Tensor, axis: number): number {
  if (axis < -shape.length || axis >= shape.length) throw new RangeError(`Shape [${shape}] has no axis ${axis}.`);
  return axis < 0 ? axis + shape.length : axis;
}

export function lengthOf(x: Tensor, axis: number): number {
  return x.shape[axisOf(x, axis)];
}

/** A tensor whose values are given by name at each run. */
export function input(name: string, shape: Shape): Tensor {
  return { kind: "input", name, shape };
}

export function constant(values: ArrayLike<number>, shape: Shape = [values.length]): Tensor {
  if (values.length !== sizeOf(shape)) throw new RangeError(`${values.length} values do not fill shape [${shape}].`);
  return { kind: "constant", shape, data: Float32Array.from(values) };
}

export function toTensor(value: Tensor | number): Tensor {
  return typeof value === "number" ? constant([value], []) : value;
}

/** The axes, shapes and bounds that ONNX operators take as inputs. */
export function integers(values: readonly number[]): Tensor {
  return { kind: "constant", shape: [values.length], data: BigInt64Array.from(values, BigInt) };
}

/** All that an operation needs: its ONNX operator, the shape of its result and its gradient. */
export function operation(
  type: string,
  inputs: readonly Tensor[],
  shape: Shape,
  backward: Backward,
  attributes: Attributes = {},
): Tensor {
  return { kind: "operation", type, inputs, shape, backward, attributes };
}

/** For an operation made of others that has a faster gradient than theirs, or whose parts have none. */
export function composite(value: Tensor, inputs: readonly Tensor[], backward: Backward): Tensor {
  return { kind: "composite", shape: value.shape, value, inputs, backward };
}

export const NO_GRADIENT: Backward = () => [];

export function inputsOf(tensor: Tensor): readonly Tensor[] {
  return "inputs" in tensor ? tensor.inputs : [];
}

/** Every tensor that `outputs` depend on, each after its sources. No recursion: unrolled graphs are deep. */
export function inOrder(outputs: readonly Tensor[], sourcesOf: (tensor: Tensor) => readonly Tensor[]): Tensor[] {
  const done = new Set<Tensor>();
  const stack = [...outputs];
  while (stack.length > 0) {
    const waiting = sourcesOf(stack[stack.length - 1]).filter((source) => !done.has(source));
    if (waiting.length > 0) stack.push(...waiting);
    else done.add(stack.pop() as Tensor);
  }
  return [...done];
}
