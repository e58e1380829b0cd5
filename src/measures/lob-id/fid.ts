// The Fréchet Inception Distance (Heusel et al. 2017): ‖μ₁ − μ₂‖² + tr(Σ₁ + Σ₂ − 2(Σ₁^½ Σ₂ Σ₁^½)^½).
import { CholeskyDecomposition, EigenvalueDecomposition, Matrix } from "ml-matrix";
import { sum } from "../../stats/describe.js";
import type { Plan } from "../../stats/resampling/plan.js";
import { resample, type Statistic } from "../../stats/resampling/resample.js";
import type { Resampled } from "../../stats/resampling/resampled.js";
import type { Selection } from "../../stats/resampling/selection.js";
import { sumByUnit, type UnitSums } from "../../stats/resampling/unit-sums.js";
import { denseRows } from "../../stats/table.js";
import type { Embeddings } from "./embeddings.js";
import { centreOf, momentCount, sumMoments, toGaussian } from "./moments.js";

/** Each draw costs an eigendecomposition, so without its interval FID gets a floor from this many splits only. */
const QUICK_SPLITS = 8;
/** Added to both diagonals, as a share of the mean variance, so that a singular covariance has a Cholesky factor. */
const RIDGE = 1e-9;
/** Square roots of eigenvalues near 0 carry this much error, as a share of the total variance. */
const PRECISION = 1e-6;

/** From two vectors of moments; NaN if either has fewer than two observations. */
function frechet(first: Float64Array, second: Float64Array, width: number): number {
  if (!(first[0] > 1 && second[0] > 1)) return Number.NaN;
  const [a, b] = [toGaussian(first, width), toGaussian(second, width)];
  const shift = sum(a.mean.map((value, i) => (value - b.mean[i]) ** 2));
  const variance = a.covariance.trace() + b.covariance.trace();
  if (variance <= PRECISION * shift) return shift;
  const ridge = Matrix.eye(width, width, (RIDGE * (variance + shift)) / width);
  // With Σ₁ = LLᵀ, the symmetric LᵀΣ₂L has the eigenvalues of Σ₁^½ Σ₂ Σ₁^½.
  const lower = new CholeskyDecomposition(a.covariance.add(ridge)).lowerTriangularMatrix;
  const product = lower.transpose().mmul(b.covariance.add(ridge)).mmul(lower);
  const { realEigenvalues } = new EigenvalueDecomposition(product, { assumeSymmetric: true });
  const roots = sum(realEigenvalues.map((value) => Math.sqrt(Math.max(0, value))));
  const shape = a.covariance.trace() + b.covariance.trace() - 2 * roots;
  return shift + shape > PRECISION * variance ? shift + Math.max(0, shape) : 0;
}

export function fid(real: Embeddings, generated: Embeddings): number {
  const centre = centreOf(real);
  return frechet(sumMoments(real, centre), sumMoments(generated, centre), real.width);
}

/** FID with its floor and, if `withInterval`, its interval and p-value. The selection's items are the windows. */
export function compareFid(
  real: Embeddings,
  generated: Embeddings,
  selection: Selection,
  withInterval: boolean,
): Resampled {
  const { width } = real;
  const centre = centreOf(real);
  const cells = momentCount(width);
  const byUnit = (side: Embeddings, unitOf?: Int32Array, units: number = 1): UnitSums => {
    const identity = new Int32Array(units).map((_, unit) => unit);
    return sumByUnit(denseRows(sumMoments(side, centre, unitOf, units), cells), identity, cells);
  };
  const { plan: full, firstHalf } = selection;
  const realSums = byUnit(real, selection.real, full.real.count);
  const generatedSums = withInterval ? byUnit(generated, selection.generated, full.generated.count) : byUnit(generated);
  const first = firstHalf && sumMoments(real, centre, firstHalf);
  const statistic: Statistic = {
    between: (a, b) => [frechet(a, b, width)],
    squared: true,
    mass: (moments) => moments[0],
  };
  const sides = { real: realSums, generated: generatedSums, firstHalf: first };
  const value = statistic.between(realSums.total, generatedSums.total);
  return resample(withInterval ? full : floorOnly(full), sides, statistic, value)[0];
}

function floorOnly({ real, generated, firstHalf, splits }: Plan): Plan {
  const few = splits && { ...splits, real: { ...splits.real, draws: Math.min(splits.real.draws, QUICK_SPLITS) } };
  return { real, generated, firstHalf, splits: few };
}
