// Facts about how returns and their sizes depend on their own past: 1, 5, 6 and 8.
import { correlation, deviation, mean } from "../../stats/describe.js";
import { Random } from "../../stats/random.js";
import { decide, type Finding, minus, type Series } from "./series.js";

export const LAST_LAG = 20;
/** An autocorrelation counts from this size, and fails the fact alone from four times as much. */
const SMALL_AUTOCORRELATION = 0.05;
const SHUFFLES = 99;
export const BURST_BARS = { clock: 30, event: 10 };
/** Within a stretch of 50 bars, lags up to 10 differ too little from the rest to show in a shuffle. */
const CLUSTER_LAGS = { clock: 10, event: 3 };
const LAG_BINS = [1, 2, 4, 8, 16, 32, 64];

/** Over the pairs `lag` apart within a stretch: the mean of their products, and its z, which allows for changing volatility. */
function laggedProducts(stretches: Float64Array[], lag: number): { covariance: number; z: number } {
  let [pairs, total, squares] = [0, 0, 0];
  for (const x of stretches) {
    for (let i = lag; i < x.length; i++) {
      const product = x[i] * x[i - lag];
      total += product;
      squares += product * product;
    }
    pairs += Math.max(0, x.length - lag);
  }
  return { covariance: total / pairs, z: total / Math.sqrt(squares) };
}

export function noAutocorrelation({ returns, drift }: Series): Finding {
  const centred = returns.map((r) => minus(r, drift));
  const variance = laggedProducts(centred, 0).covariance;
  const clear: number[] = [];
  for (let lag = 2; lag <= LAST_LAG; lag++) {
    const { covariance, z } = laggedProducts(centred, lag);
    const size = Math.abs(covariance / variance);
    if (Math.abs(z) > 1.96 && size > SMALL_AUTOCORRELATION) clear.push(size);
  }
  const largest = Math.max(0, ...clear);
  const found = `${clear.length} of lags 2 to ${LAST_LAG} autocorrelated${largest > 0 ? `, up to ${largest.toFixed(2)}` : ""}`;
  const passes = clear.length <= 3 && largest < 4 * SMALL_AUTOCORRELATION;
  return decide(
    passes,
    variance > 0 ? clear.length : Number.NaN,
    `${found}; allows 3 under ${4 * SMALL_AUTOCORRELATION}`,
  );
}

/** Σ x[i]·x[j] over the pairs from `first` to `last` apart, with a running sum of the partners. */
function nearbyProducts(x: Float64Array, first: number, last: number): number {
  let partners = 0;
  let total = 0;
  for (let i = first; i < x.length; i++) {
    partners += x[i - first];
    if (i > last) partners -= x[i - last - 1];
    total += x[i] * partners;
  }
  return total;
}

/** The mean autocovariance over lags `first` to `last` of stretches longer than `last`. */
function meanAutocovariance(centred: Float64Array[], first: number, last: number): number {
  let [total, pairs] = [0, 0];
  for (const x of centred) {
    total += nearbyProducts(x, first, last);
    pairs += (last - first + 1) * (x.length - (first + last) / 2);
  }
  return total / pairs;
}

/**
 * A statistic beside its values on shuffles, which reorder `stretches` in place. Each stretch is shuffled on its own,
 * so that sequences which differ only in their level of volatility show no dependence.
 */
function shuffleTest(
  stretches: Float64Array[],
  statistic: () => number,
  random: Random,
): { observed: number; shuffled: number; p: number } {
  const observed = statistic();
  const values = Array.from({ length: SHUFFLES }, () => {
    for (const stretch of stretches) random.shuffle(stretch);
    return statistic();
  });
  const p = (1 + values.filter((value) => value >= observed).length) / (1 + SHUFFLES);
  return { observed, shuffled: mean(values), p };
}

/** Variance over mean of the sums of disjoint windows. */
function dispersion(stretches: Float64Array[], width: number): number {
  let [windows, total, squares] = [0, 0, 0];
  for (const marks of stretches) {
    for (let end = width; end <= marks.length; end += width) {
      let count = 0;
      for (let i = end - width; i < end; i++) count += marks[i];
      windows++;
      total += count;
      squares += count * count;
    }
  }
  return squares / total - total / windows;
}

export function intermittency({ grid, seed, sizes, extremeSize }: Series): Finding {
  const width = BURST_BARS[grid];
  const marks = sizes.map((a) => a.subarray(a.length % width).map((size) => (size >= extremeSize && size > 0 ? 1 : 0)));
  const random = new Random(seed, "intermittency");
  const { observed, shuffled, p } = shuffleTest(marks, () => dispersion(marks, width), random);
  const found = `large moves per ${width} bars have variance/mean ${observed.toFixed(2)}, shuffled ${shuffled.toFixed(2)}`;
  return decide(p <= 0.05, observed, `${found}, p = ${p.toFixed(2)}`);
}

export function volatilityClustering({ grid, sizes, seed }: Series): Finding {
  const lags = CLUSTER_LAGS[grid];
  const centred = sizes.map((a) => minus(a));
  const variance = laggedProducts(centred, 0).covariance;
  const random = new Random(seed, "clustering");
  const { observed, shuffled, p } = shuffleTest(centred, () => meanAutocovariance(centred, 1, lags), random);
  const excess = variance > 0 ? (observed - shuffled) / variance : 0;
  const found = `absolute returns have autocorrelation ${excess.toFixed(3)} over lags 1 to ${lags}`;
  return decide(p <= 0.05, excess, `${found}, p = ${p.toFixed(2)}`);
}

export function slowDecay({ sizes, pooled }: Series): Finding {
  const centred = sizes.map((a) => minus(a));
  const variance = laggedProducts(centred, 0).covariance || 1;
  const bins = LAG_BINS.map((first) => meanAutocovariance(centred, first, 2 * first - 1) / variance);
  const last = bins[bins.length - 1];
  const needed = 1.645 / Math.sqrt(64 * pooled.length);
  const found = `absolute returns have autocorrelation ${bins[0].toFixed(3)} at lag 1 and ${last.toFixed(3)} at 64 to 127`;
  const gone = LAG_BINS.find((_, bin) => bins[bin] <= 0);
  if (gone !== undefined) return decide(false, last, `${found}; none at lag ${gone}`);
  const logLags = LAG_BINS.map((first) => Math.log((3 * first - 1) / 2));
  const logBins = bins.map(Math.log);
  const slope = (correlation(logLags, logBins) * deviation(logBins)) / deviation(logLags);
  const rule = `needs over ${needed.toFixed(3)} and a slope from -1 to 0`;
  return decide(last > needed && slope > -1 && slope < 0, last, `${found}, log-log slope ${slope.toFixed(2)}; ${rule}`);
}
