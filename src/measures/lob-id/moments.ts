import { Matrix } from "ml-matrix";
import type { Embeddings } from "./embeddings.js";

/** A vector of moments holds the count, the sums, and the lower triangle of the sums of products, row by row. */
export function momentCount(width: number): number {
  return 1 + width + (width * (width + 1)) / 2;
}

export function centreOf({ count, width, data }: Embeddings): Float64Array {
  const centre = new Float64Array(width);
  for (let at = 0; at < data.length; at++) centre[at % width] += data[at];
  return centre.map((total) => total / count);
}

/** [units, moments] about `centre`. Without `unitOf` all embeddings are one unit; a negative unit leaves one out. */
export function sumMoments(
  { count, width, data }: Embeddings,
  centre: Float64Array,
  unitOf?: Int32Array,
  units: number = 1,
): Float64Array {
  const moments = new Float64Array(units * momentCount(width));
  const x = new Float64Array(width);
  for (let item = 0; item < count; item++) {
    let at = (unitOf?.[item] ?? 0) * momentCount(width);
    if (at < 0) continue;
    moments[at++]++;
    for (let i = 0; i < width; i++) {
      x[i] = data[item * width + i] - centre[i];
      moments[at++] += x[i];
    }
    for (let i = 0; i < width; i++) for (let j = 0; j <= i; j++) moments[at++] += x[i] * x[j];
  }
  return moments;
}

/** The mean about the moments' centre, and the covariance with n − 1. */
export function toGaussian(moments: Float64Array, width: number): { mean: Float64Array; covariance: Matrix } {
  const count = moments[0];
  const mean = moments.subarray(1, 1 + width).map((total) => total / count);
  const covariance = new Matrix(width, width);
  for (let i = 0, at = 1 + width; i < width; i++) {
    for (let j = 0; j <= i; j++) {
      const value = (moments[at++] - count * mean[i] * mean[j]) / (count - 1);
      covariance.set(i, j, value).set(j, i, value);
    }
  }
  return { mean, covariance };
}
