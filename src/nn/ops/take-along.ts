import { operation, type Tensor, toTensor } from "../tensor.js";
import { broadcast } from "./shape.js";

const ONNX_INT32 = 6;

function gather(x: Tensor, indices: Tensor): Tensor {
  return operation("GatherElements", [x, indices], indices.shape, (g) => [scatter(g, indices, x)], { axis: 1 });
}

/** The adjoint of `gather`, in the shape of `like`. */
function scatter(x: Tensor, indices: Tensor, like: Tensor): Tensor {
  const inputs = [broadcast(toTensor(0), like.shape), indices, x];
  const backward = (g: Tensor): (Tensor | undefined)[] => [undefined, undefined, gather(g, indices)];
  return operation("ScatterElements", inputs, like.shape, backward, { axis: 1, reduction: "add" });
}

/** From each row of x [N, K], the entries at that row's own `positions` [N, M], which are whole numbers. */
export function takeAlong(x: Tensor, positions: Tensor): Tensor {
  return gather(
    x,
    operation("Cast", [positions], positions.shape, () => [], { to: ONNX_INT32 }),
  );
}
