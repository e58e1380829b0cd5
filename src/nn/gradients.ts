import { add, broadcast } from "./ops/index.js";
import { inOrder, inputsOf, sameShape, type Tensor, toTensor } from "./tensor.js";

/**
 * Reverse-mode differentiation: the gradient of the sum of `output` with respect to each of `sources`, which may be
 * parameters, inputs or anything between. The results are ordinary tensors, so they have gradients too.
 */
export function gradients(output: Tensor, sources: readonly Tensor[]): Tensor[] {
  const order = inOrder([output], inputsOf);
  const affected = new Set(sources);
  for (const tensor of order) {
    if (inputsOf(tensor).some((source) => affected.has(source))) affected.add(tensor);
  }

  const found = new Map([[output, broadcast(toTensor(1), output.shape)]]);
  for (const tensor of order.reverse()) {
    const gradient = found.get(tensor);
    if (!gradient || !("backward" in tensor)) continue;
    tensor.backward(gradient, tensor).forEach((part, i) => {
      const source = tensor.inputs[i];
      if (!part || !affected.has(source)) return;
      if (!sameShape(part.shape, source.shape)) {
        throw new RangeError(`A gradient has shape [${part.shape}], and its tensor [${source.shape}].`);
      }
      const earlier = found.get(source);
      found.set(source, earlier ? add(earlier, part) : part);
    });
  }
  return sources.map((source) => found.get(source) ?? broadcast(toTensor(0), source.shape));
}
