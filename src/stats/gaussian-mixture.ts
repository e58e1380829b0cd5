import { pickByWeight } from "./categorical.js";
import { sum } from "./describe.js";
import type { Random } from "./random.js";

/** One entry per component; the weights sum to 1. */
export interface GaussianMixture {
  weights: number[];
  means: number[];
  deviations: number[];
}

const MOST_COMPONENTS = 5;
const MOST_STEPS = 300;
/** Expectation-maximisation stops at this gain in log-likelihood per observation. */
const SMALLEST_GAIN = 1e-6;

export function drawMixture({ weights, means, deviations }: GaussianMixture, random: Random): number {
  const component = pickByWeight(weights, random.uniform());
  return means[component] + deviations[component] * random.normal();
}

/**
 * The mixture of up to five components that the Bayesian information criterion prefers, for a table of values and how
 * often each occurs. `leastVariance` keeps a component from collapsing onto one value.
 */
export function fitMixture(table: ReadonlyMap<number, number>, leastVariance: number): GaussianMixture {
  const values = Float64Array.from(table.keys()).sort();
  const counts = values.map((value) => table.get(value) ?? 0);
  const total = sum(counts);
  const fits = Array.from({ length: Math.min(MOST_COMPONENTS, values.length) }, (_, extra) => {
    const shares = quantileShares(counts, extra + 1);
    let mixture = maximise(values, shares, leastVariance);
    let likelihood = Number.NEGATIVE_INFINITY;
    for (let step = 0, gain = 1; step < MOST_STEPS && gain > SMALLEST_GAIN; step++) {
      const next = expect(values, counts, mixture, shares);
      gain = (next - likelihood) / total;
      likelihood = next;
      mixture = maximise(values, shares, leastVariance);
    }
    return { mixture, criterion: 3 * extra * Math.log(total) - 2 * likelihood };
  });
  return fits.reduce((best, fit) => (fit.criterion < best.criterion ? fit : best)).mixture;
}

/** [components][values]: each component starts with an equal slice of the sorted observations. */
function quantileShares(counts: Float64Array, components: number): Float64Array[] {
  const slice = sum(counts) / components;
  return Array.from({ length: components }, (_, component) => {
    let below = 0;
    return counts.map((count) => {
      below += count;
      return Math.max(0, Math.min(below, (component + 1) * slice) - Math.max(below - count, component * slice));
    });
  });
}

/** Divides each count among the components, into `shares`. Returns the log-likelihood but for a constant. */
function expect(values: Float64Array, counts: Float64Array, mixture: GaussianMixture, shares: Float64Array[]): number {
  const { weights, means, deviations } = mixture;
  const offsets = weights.map((weight, k) => Math.log(weight / deviations[k]));
  const terms = new Float64Array(weights.length);
  let likelihood = 0;
  for (let i = 0; i < values.length; i++) {
    let largest = Number.NEGATIVE_INFINITY;
    for (let k = 0; k < terms.length; k++) {
      const z = (values[i] - means[k]) / deviations[k];
      terms[k] = offsets[k] - 0.5 * z * z;
      largest = Math.max(largest, terms[k]);
    }
    for (let k = 0; k < terms.length; k++) terms[k] = Math.exp(terms[k] - largest);
    const density = sum(terms);
    for (let k = 0; k < terms.length; k++) shares[k][i] = (counts[i] * terms[k]) / density;
    likelihood += counts[i] * (largest + Math.log(density));
  }
  return likelihood;
}

function maximise(values: Float64Array, shares: Float64Array[], leastVariance: number): GaussianMixture {
  const masses = shares.map((share) => Math.max(sum(share), Number.MIN_VALUE));
  const moment = (k: number, centre: number, squared: boolean): number => {
    let total = 0;
    for (let i = 0; i < values.length; i++) {
      const offset = values[i] - centre;
      total += shares[k][i] * (squared ? offset * offset : offset);
    }
    return total / masses[k];
  };
  const means = masses.map((_, k) => moment(k, 0, false));
  return {
    weights: masses.map((mass) => mass / sum(masses)),
    means,
    deviations: means.map((mean, k) => Math.sqrt(Math.max(leastVariance, moment(k, mean, true)))),
  };
}
