// Maximum likelihood for a point process whose intensity is a non-negative mix of known features, λ(t) = w·x(t):
//   log L(w) = Σₙ log(w·xₙ) − w·g,   with xₙ the features just before event n and g their integrals over time.
// It is concave. A few expectation-maximisation steps get close; Newton steps held to w ≥ 0 then reach the maximum.

const WARM_UP_STEPS = 12;
const MOST_NEWTON_STEPS = 40;
const COORDINATE_SWEEPS = 400;
/** In log-likelihood, where a difference of 2 is just significant. */
const SMALLEST_GAIN = 0.01;

/** The weights w. `features` is [events, exposure.length]; feature 0 is the constant 1, and `exposure` is g. */
export function fitLinearIntensity(features: Float32Array, exposure: Float64Array): Float64Array {
  const width = exposure.length;
  const events = features.length / width;
  let weights = exposure.map((g, j) => (g > 0 ? events / (2 * g * (j === 0 ? 1 : width - 1)) : 0));
  if (events === 0) return weights;
  const intensity = new Float64Array(events);
  let likelihood = evaluate(features, exposure, weights, intensity);
  for (let step = 0; step < WARM_UP_STEPS; step++) {
    const pull = slopes(features, intensity, width);
    weights = weights.map((w, j) => w && (w * pull[j]) / exposure[j]);
    likelihood = evaluate(features, exposure, weights, intensity);
  }
  for (let step = 0, gain = 1; step < MOST_NEWTON_STEPS && gain > SMALLEST_GAIN; step++) {
    const gradient = slopes(features, intensity, width).map((pull, j) => pull - exposure[j]);
    const target = boundedNewton(weights, gradient, curvature(features, intensity, width));
    gain = 0;
    for (let length = 1; gain === 0 && length > 1e-4; length /= 2) {
      const trial = weights.map((w, j) => w + length * (target[j] - w));
      const reached = evaluate(features, exposure, trial, intensity);
      if (reached > likelihood) [weights, gain, likelihood] = [trial, reached - likelihood, reached];
    }
  }
  return weights;
}

/** The log-likelihood; leaves each event's λ in `intensity`. */
function evaluate(
  features: Float32Array,
  exposure: Float64Array,
  weights: Float64Array,
  intensity: Float64Array,
): number {
  const width = weights.length;
  let likelihood = -weights.reduce((total, w, j) => total + w * exposure[j], 0);
  for (let n = 0, at = 0; n < intensity.length; n++, at += width) {
    let lambda = 0;
    for (let j = 0; j < width; j++) lambda += weights[j] * features[at + j];
    intensity[n] = lambda;
    likelihood += Math.log(lambda);
  }
  return likelihood;
}

/** Σₙ xₙ/λₙ. */
function slopes(features: Float32Array, intensity: Float64Array, width: number): Float64Array {
  const total = new Float64Array(width);
  for (let n = 0, at = 0; n < intensity.length; n++, at += width) {
    const inverse = 1 / intensity[n];
    for (let j = 0; j < width; j++) total[j] += features[at + j] * inverse;
  }
  return total;
}

/** Σₙ xₙxₙᵀ/λₙ², [width, width]. Features that have died away are skipped. */
function curvature(features: Float32Array, intensity: Float64Array, width: number): Float64Array {
  const total = new Float64Array(width * width);
  const scaled = new Float64Array(width);
  for (let n = 0, at = 0; n < intensity.length; n++, at += width) {
    const inverse = 1 / intensity[n];
    for (let i = 0; i < width; i++) {
      const x = features[at + i] * inverse;
      scaled[i] = x;
      if (x > 0) for (let j = 0, row = i * width; j <= i; j++) total[row + j] += x * scaled[j];
    }
  }
  for (let i = 0; i < width; i++) for (let j = 0; j < i; j++) total[j * width + i] = total[i * width + j];
  return total;
}

/** The maximum over w ≥ 0 of the quadratic model at `weights`, by coordinate ascent. */
function boundedNewton(weights: Float64Array, gradient: Float64Array, hessian: Float64Array): Float64Array {
  const width = weights.length;
  const target = weights.slice();
  const slope = gradient.slice();
  for (let sweep = 0; sweep < COORDINATE_SWEEPS; sweep++) {
    for (let i = 0; i < width; i++) {
      const bend = hessian[i * width + i];
      const move = bend > 0 ? Math.max(-target[i], slope[i] / bend) : -target[i];
      if (move === 0) continue;
      target[i] += move;
      for (let j = 0; j < width; j++) slope[j] -= move * hessian[i * width + j];
    }
  }
  return target;
}
