import { axisOf, NO_GRADIENT, operation, type Tensor, toTensor } from "../tensor.js";
import { broadcast, reshape } from "./shape.js";

const ONNX_INT32 = 6;

function toInteger(x: Tensor): Tensor {
  return operation("Cast", [x], x.shape, NO_GRADIENT, { to: ONNX_INT32 });
}

/** The adjoint of `take`: slice i of x is added at `positions[i]` along an axis of zeros. */
function addAt(x: Tensor, axis: number, positions: Tensor, length: number): Tensor {
  const shape = x.shape.with(axis, length);
  const along = x.shape.map((size, i) => (i === axis ? size : 1));
  const inputs = [broadcast(toTensor(0), shape), toInteger(broadcast(reshape(positions, along), x.shape)), x];
  const backward = (g: Tensor): (Tensor | undefined)[] => [undefined, undefined, take(g, axis, positions)];
  return operation("ScatterElements", inputs, shape, backward, { axis, reduction: "add" });
}

/** The slices at `positions`, a vector of whole numbers, along one axis. On a table's first axis it is a look-up. */
export function take(x: Tensor, axis: number, positions: Tensor): Tensor {
  const at = axisOf(x, axis);
  const shape = x.shape.with(at, positions.shape[0]);
  const backward = (g: Tensor): Tensor[] => [addAt(g, at, positions, x.shape[at])];
  return operation("Gather", [x, toInteger(positions)], shape, backward, { axis: at });
}
