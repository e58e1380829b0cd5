// A linear recurrence with a constant decay, real or complex, as products with small Toeplitz matrices.
import { constant, operation, type Tensor } from "../tensor.js";
import { add, exp, mul, neg } from "./elementwise.js";
import { linear, matmul } from "./matrix.js";
import { concat, pad, reshape, shift, slice } from "./shape.js";

/** A real tensor alone, or a real and an imaginary part. */
type Parts = readonly Tensor[];

/** Steps that one matrix product covers. */
const CHUNK = 16;

function cos(x: Tensor): Tensor {
  return operation("Cos", [x], x.shape, (g) => [neg(mul(g, sin(x)))]);
}

function sin(x: Tensor): Tensor {
  return operation("Sin", [x], x.shape, (g) => [mul(g, cos(x))]);
}

/** e to the power of a real or complex number. */
export function complexExp([real, imaginary]: Parts): Parts {
  const size = exp(real);
  return imaginary ? [mul(size, cos(imaginary)), mul(size, sin(imaginary))] : [size];
}

/**
 * For each part of the result, the matrices [P, parts × times.length, steps] that carry inputs, which arrive at `times`
 * with their parts side by side, to steps 0, 1 and so on: e^(rate · lag), and 0 where the lag is negative.
 */
function carriers(rate: Parts, times: readonly number[], steps: number): Tensor[] {
  const lags = constant(Array.from({ length: steps + 1 }, (_, lag) => lag));
  const powers = concat(complexExp(rate.map((part) => mul(reshape(part, [-1, 1]), lags))), 1);
  const entries = rate.length * times.length * steps;
  return rate.map((_, to) => {
    const choice = new Float32Array(powers.shape[1] * entries);
    for (let entry = 0; entry < entries; entry++) {
      const row = Math.floor(entry / steps);
      const from = Math.floor(row / times.length);
      const lag = (entry % steps) - times[row % times.length];
      // (a + ib)(x + iy) = ax − by + i(bx + ay)
      if (lag >= 0) choice[((from ^ to) * (steps + 1) + lag) * entries + entry] = from > to ? -1 : 1;
    }
    return reshape(linear(powers, constant(choice, [powers.shape[1], entries])), [powers.shape[0], -1, steps]);
  });
}

/**
 * y[t] = e^rate · y[t − 1] + x[t] along the last axis of x [P, B, T], from zero, with one rate [P] for each mode.
 * Each chunk is solved from zero; the chunks' ends follow the same recurrence, and are then carried into the next chunk.
 */
export function decayScan(rate: Parts, x: Parts): Parts {
  const [modes, batch, length] = x[0].shape;
  const steps = Math.min(CHUNK, length);
  const chunks = Math.ceil(length / steps);
  const sideBySide = (parts: Parts): Tensor =>
    concat(
      parts.map((part) => reshape(part, [modes, batch * chunks, -1])),
      2,
    );
  const inputs = sideBySide(x.map((part) => pad(part, 2, 0, chunks * steps - length)));
  let y = carriers(rate, [...new Array(steps).keys()], steps).map((matrix) => matmul(inputs, matrix));
  if (chunks > 1) {
    const ends = decayScan(
      rate.map((part) => mul(part, steps)),
      y.map((part) => reshape(slice(part, 2, steps - 1, steps), [modes, batch, chunks])),
    );
    const starts = sideBySide(ends.map((part) => shift(part, 2, 1)));
    y = carriers(rate, [-1], steps).map((matrix, part) => add(y[part], matmul(starts, matrix)));
  }
  return y.map((part) => slice(reshape(part, [modes, batch, -1]), 2, 0, length));
}
