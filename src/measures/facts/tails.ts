// Facts about the distribution of returns: 2, 3, 4 and 7.
import { concatenate } from "../../stats/arrays.js";
import { mean } from "../../stats/describe.js";
import { decide, type Finding, nonZero, type Series, undetermined, windowSums } from "./series.js";

/** The mid moves in half ticks. */
const MID_STEP = 0.5;
const FEWEST_EXTREMES = 20;
const DECAYS = [0.8, 0.9, 0.94, 0.97, 0.99, 0.997];
export const COARSE_BARS = { clock: 30, event: 20 };

/** Of constant values, −2: the least that any distribution has. */
function excessKurtosis(values: Float64Array): number {
  const centre = mean(values);
  let second = 0;
  let fourth = 0;
  for (let i = 0; i < values.length; i++) {
    const square = (values[i] - centre) * (values[i] - centre);
    second += square;
    fourth += square * square;
  }
  return second === 0 ? -2 : (values.length * fourth) / (second * second) - 3;
}

/** Takes moves, not returns: a mid that mostly stands still has a high kurtosis without any large move. */
function tailWeight(moves: Float64Array, leastExcess: number): { kurtosis: number; needed: number } {
  return { kurtosis: excessKurtosis(moves), needed: Math.max(leastExcess, 3 * Math.sqrt(24 / moves.length)) };
}

export function heavyTails({ moves }: Series): Finding {
  const { kurtosis, needed } = tailWeight(moves, 1);
  return decide(kurtosis > needed, kurtosis, `excess kurtosis ${kurtosis.toFixed(1)}; needs over ${needed.toFixed(1)}`);
}

/**
 * A return counts in full from one step of the mid beyond the threshold. With a sharp edge, the sign of the drift,
 * however small, would put all the falls or all the rises that tie at the threshold among the extremes.
 */
export function gainLossAsymmetry({ moves, drift, extremeSize }: Series): Finding {
  let extremes = 0;
  let falls = 0;
  for (let i = 0; i < moves.length; i++) {
    const weight = Math.min(1, (Math.abs(moves[i] - drift) - extremeSize) / MID_STEP);
    if (weight <= 0) continue;
    extremes += weight;
    if (moves[i] < drift) falls += weight;
  }
  if (extremes < FEWEST_EXTREMES) return undetermined(`fewer than ${FEWEST_EXTREMES} moves stand out from the rest`);
  const z = (2 * falls - extremes) / Math.sqrt(extremes);
  const share = `${Math.round((100 * falls) / extremes)}% of the ${Math.round(extremes)} largest moves are falls`;
  return decide(z > 1.645, z, `${share}, z = ${z.toFixed(2)}; needs over 1.645`);
}

export function aggregationalGaussianity({ grid, returns, pooled, moves }: Series): Finding {
  const overSums = (bars: number): number => excessKurtosis(concatenate(returns.map((r) => windowSums(r, bars, 1))));
  const [fine, middle, coarse] = [excessKurtosis(pooled), overSums(5), overSums(COARSE_BARS[grid])];
  const heavy = excessKurtosis(moves) > 1;
  const path = `${[fine, middle, coarse].map((k) => k.toFixed(1)).join(", ")} over 1, 5, ${COARSE_BARS[grid]} bars`;
  const rule = heavy ? "needs to fall below half" : "no heavy tails to lose";
  return decide(heavy && middle < fine && coarse < fine / 2, coarse, `excess kurtosis ${path}; ${rule}`);
}

/**
 * Writes r/σ into `residuals` and returns −2 × the Gaussian log-likelihood, less a constant. σ² is 0.95 × an
 * exponentially weighted mean of past r² + 0.05 × the stretch's mean r², at which the former starts.
 */
function standardise(r: Float64Array, decay: number, residuals: Float64Array, offset: number): number {
  let level = 0;
  for (let i = 0; i < r.length; i++) level += (r[i] * r[i]) / r.length;
  if (level === 0) return 0;
  let recent = level;
  let deviance = 0;
  for (let i = 0; i < r.length; i++) {
    const variance = 0.95 * recent + 0.05 * level;
    residuals[offset + i] = r[i] / Math.sqrt(variance);
    deviance += Math.log(variance) + (r[i] * r[i]) / variance;
    recent = decay * recent + (1 - decay) * r[i] * r[i];
  }
  return deviance;
}

export function conditionalHeavyTails({ returns, pooled, moves }: Series): Finding {
  const fits = DECAYS.map((decay) => {
    const residuals = new Float64Array(pooled.length);
    let deviance = 0;
    let offset = 0;
    for (const r of returns) {
      deviance += standardise(r, decay, residuals, offset);
      offset += r.length;
    }
    return { residuals, deviance };
  });
  const { residuals } = fits.reduce((best, fit) => (fit.deviance < best.deviance ? fit : best));
  const { kurtosis, needed } = tailWeight(nonZero(residuals), 0.5);
  const raw = excessKurtosis(moves);
  const rule = `needs over ${needed.toFixed(1)} and under the raw ${raw.toFixed(1)}`;
  return decide(
    kurtosis > needed && kurtosis < raw,
    kurtosis,
    `excess kurtosis ${kurtosis.toFixed(1)} after scaling by volatility; ${rule}`,
  );
}
