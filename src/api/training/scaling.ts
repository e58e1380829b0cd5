// The linear map that ends a `robust` embedding. Unscaled, one or two slow directions hold nearly all the variance, and
// MIND sees little else. The map is M^½, which gives squared distances d M dᵀ, with
//   M = Σₕ wₕ h hᵀ / (hᵀ C h) + REST · P / tr(P C),   P = (C + ridge)⁻¹,
// over the heads' outputs h, where C is the covariance of real windows within an instrument. So each output counts in
// its own deviations, with weight w, and all directions together, whitened, have the weight REST.
import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { centreOf, sumMoments, toGaussian } from "../../measures/lob-id/moments.js";
import { trunk } from "../../measures/lob-id/network/deeplob.js";
import { DIMENSIONS, WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import type { Examples, Group } from "../../measures/lob-id/network/examples.js";
import { emptyBatch, features, SHARD_WINDOWS } from "../../measures/lob-id/network/fit.js";
import { compile } from "../../nn/compile.js";
import { frozen } from "../../nn/parameters.js";
import type { Program } from "../../nn/runtime.js";
import type { Values } from "../../nn/tensor.js";
import { concatenate } from "../../stats/arrays.js";
import { sum } from "../../stats/describe.js";
import { groupWeight, HEADS } from "./realism-task.js";

/** Distortions move their outputs by many deviations, so they need less weight than the summaries do. */
const WEIGHTS = { [HEADS.distortions]: 1, [HEADS.summaries]: 3 };
const REST = 24;
/** As a share of the mean variance. It keeps directions that real data hardly uses from being blown up. */
const RIDGE = 0.003;
/** Tests resample blocks, so C is mostly that of the means of runs of windows. This share is that of single windows. */
const SINGLE_SHARE = 0.2;
/** A run is one shard of consecutive windows. The instruments share this many. */
const RUNS = 512;
const FEWEST_RUNS = 2;
/** Keeps the variances of books that never change above 0. */
const LEAST_VARIANCE = 1e-12;

interface Output {
  /** [96, 1] */
  direction: Matrix;
  weight: number;
}

function covarianceOf(data: Float32Array): Matrix {
  const embeddings = { count: data.length / DIMENSIONS, width: DIMENSIONS, data };
  return toGaussian(sumMoments(embeddings, centreOf(embeddings)), DIMENSIONS).covariance;
}

async function groupCovariance(
  program: Program<"means">,
  examples: Examples,
  { first, count }: Group,
  share: number,
): Promise<Matrix> {
  const runs = Math.max(FEWEST_RUNS, Math.floor(Math.min(share * RUNS, count / (SHARD_WINDOWS * WINDOW_ROWS))));
  const batch = emptyBatch();
  const singles: Float32Array[] = [];
  for (let run = 0; run < runs; run++) {
    const start = Math.floor((run * count) / runs);
    for (let slot = 0; slot < SHARD_WINDOWS; slot++) {
      examples.write(first + ((start + slot * WINDOW_ROWS) % count), batch, slot);
    }
    singles.push((await program.run({ features: batch })).means);
  }
  const means = singles.map((data) => Float32Array.from(centreOf({ count: SHARD_WINDOWS, width: DIMENSIONS, data })));
  return covarianceOf(concatenate(singles))
    .mul(SINGLE_SHARE)
    .add(covarianceOf(concatenate(means)).mul(1 - SINGLE_SHARE))
    .add(Matrix.eye(DIMENSIONS, DIMENSIONS, LEAST_VARIANCE));
}

/** A function of a symmetric matrix, through its eigenvalues. */
function ofEigenvalues(matrix: Matrix, change: (value: number) => number): Matrix {
  const { eigenvectorMatrix: vectors, realEigenvalues } = new EigenvalueDecomposition(matrix, {
    assumeSymmetric: true,
  });
  return vectors.clone().mulRowVector(realEigenvalues.map(change)).mmul(vectors.transpose());
}

/** Variances are averaged over the instruments geometrically, so that one wild market does not set them. */
function metricOf(outputs: Output[], covariances: Matrix[], shares: number[]): Matrix {
  const typical = (varianceIn: (covariance: Matrix) => number): number =>
    Math.exp(sum(covariances.map((covariance, i) => shares[i] * Math.log(varianceIn(covariance)))));
  const pooled = Matrix.zeros(DIMENSIONS, DIMENSIONS);
  const total = typical((covariance) => covariance.trace());
  for (const [i, own] of covariances.entries()) pooled.add(Matrix.mul(own, (shares[i] * total) / own.trace()));

  const metric = ofEigenvalues(pooled, (variance) => 1 / (variance + (RIDGE * total) / DIMENSIONS));
  metric.mul(REST / metric.dot(pooled));
  for (const { direction, weight } of outputs) {
    const outer = direction.mmul(direction.transpose());
    if (outer.trace() > 0) metric.add(outer.mul(weight / typical((covariance) => outer.dot(covariance))));
  }
  return metric.div(REST + sum(outputs.map(({ weight }) => weight)));
}

/** The scaling [96, 96] for weights of `realismTask`, from real windows. A typical block then has variance near 1. */
export async function fitScaling(weights: Values, examples: Examples): Promise<Float32Array> {
  const total = sum(examples.groups.map(groupWeight));
  const shares = examples.groups.map((group) => groupWeight(group) / total);
  const covariances: Matrix[] = [];
  const program = await compile({ means: trunk(frozen(weights), features).means });
  try {
    for (const [i, group] of examples.groups.entries()) {
      covariances.push(await groupCovariance(program, examples, group, shares[i]));
    }
  } finally {
    await program.release();
  }
  const outputs = Object.entries(WEIGHTS).flatMap(([name, weight]) => {
    const matrix = Matrix.from1DArray(DIMENSIONS, weights[name].length / DIMENSIONS, weights[name]);
    return Array.from({ length: matrix.columns }, (_, i) => ({ direction: matrix.getColumnVector(i), weight }));
  });
  const metric = metricOf(outputs, covariances, shares);
  return Float32Array.from(ofEigenvalues(metric, (value) => Math.sqrt(Math.max(0, value))).to1DArray());
}
