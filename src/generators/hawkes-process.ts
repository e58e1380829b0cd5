// An eight-dimensional Hawkes process with exponential kernels at four time scales τₖ:
//   λᵢ(t) = μᵢ + Σⱼₖ aᵢⱼₖ Rⱼₖ(t),   Rⱼₖ(t) = Σ over earlier events s of kind j of exp(−(t − s)/τₖ)/τₖ.
// So aᵢⱼₖ is the mean number of events of kind i that one of kind j sets off at scale k.
import type { OnProgress } from "../common/progress.js";
import { mean, quantile, sum } from "../stats/describe.js";
import { fitLinearIntensity } from "../stats/linear-intensity.js";
import { continuesSweep, type Events, KINDS } from "./events.js";

export const SCALES = 4;
export const STATES = KINDS * SCALES;

export interface HawkesProcess {
  /** τ, in seconds. */
  timescales: number[];
  /** Events a second of each kind in the long run. R starts from these where the past is unknown. */
  meanRates: number[];
  /** μ. */
  baseRates: number[];
  /** a, as [i][j][k]. */
  excitation: number[][][];
}

/** The fastest scale is this quantile of the waits above 0; the slowest is this many mean waits. */
const FASTEST_QUANTILE = 0.25;
const SLOWEST_WAITS = 50;
const LEAST_SPAN = 1000;
/** The most events that one event may set off. Nearer 1, runs stray far from the data's rate for hours. */
const MOST_BRANCHING = 0.95;
/** After this many time scales an event's trace counts as 0. */
const FORGOTTEN = 30;
/** Smaller values count as 0, before they become subnormal and slow. */
export const NEGLIGIBLE = 1e-15;

/** Four scales in equal ratios, from the data's bursts to its slow changes of pace. */
export function chooseTimescales(sequences: readonly Events[]): number[] {
  const waits = sequences.flatMap(({ wait }) => Array.from(wait.filter((seconds) => seconds > 0)));
  const slowest = SLOWEST_WAITS * mean(waits);
  const fastest = Math.min(quantile(waits, FASTEST_QUANTILE), slowest / LEAST_SPAN);
  return Array.from({ length: SCALES }, (_, k) => fastest * (slowest / fastest) ** (k / (SCALES - 1)));
}

/** Maximum likelihood at the given time scales. The fills of one market order are one event. */
export function fitProcess(sequences: readonly Events[], timescales: number[], onProgress?: OnProgress): HawkesProcess {
  const counts = new Array<number>(KINDS).fill(0);
  for (const events of sequences) {
    for (let n = 0; n < events.kind.length; n++) if (!continuesSweep(events, n)) counts[events.kind[n]]++;
  }
  const seconds = sum(sequences.map(({ wait }) => sum(wait)));
  const meanRates = counts.map((count) => count / seconds);

  // Per kind, a row (1, R) for each of its events; `exposure` is the integral of that row over time.
  const features = counts.map((count) => new Float32Array(count * (1 + STATES)));
  const filled = new Int32Array(KINDS);
  const exposure = new Float64Array(1 + STATES);
  exposure[0] = seconds;
  for (const events of sequences) {
    const last = trace(events, timescales, meanRates, (kind, state) => {
      features[kind][filled[kind]] = 1;
      features[kind].set(state, filled[kind] + 1);
      filled[kind] += 1 + STATES;
    });
    // ∫Rⱼₖ = the events of kind j + τₖ (R at the start − R at the end).
    last.forEach((end, s) => {
      exposure[1 + s] += timescales[s % SCALES] * (meanRates[Math.floor(s / SCALES)] - end);
    });
  }
  for (let s = 0; s < STATES; s++) exposure[1 + s] += counts[Math.floor(s / SCALES)];

  const weights = features.map((rows, kind) => {
    onProgress?.({ stage: "Fitting", done: kind, total: KINDS });
    return Array.from(fitLinearIntensity(rows, exposure));
  });
  const excitation = weights.map((w) => counts.map((_, j) => w.slice(1 + j * SCALES, 1 + (j + 1) * SCALES)));
  return stabilise({ timescales, meanRates, baseRates: weights.map(([base]) => base), excitation });
}

/** Runs R from its long-run mean through the events, showing it to `visit` just before each. Returns R, as [j, k], after the last. */
function trace(
  events: Events,
  timescales: number[],
  meanRates: number[],
  visit: (kind: number, state: Float64Array) => void,
): Float64Array {
  const state = new Float64Array(STATES).map((_, s) => meanRates[Math.floor(s / SCALES)]);
  for (let n = 0; n < events.kind.length; n++) {
    if (continuesSweep(events, n)) continue;
    for (let k = 0; k < SCALES; k++) {
      const kept = decay(events.wait[n] / timescales[k]);
      for (let s = k; s < STATES; s += SCALES) state[s] = state[s] > NEGLIGIBLE ? state[s] * kept : 0;
    }
    visit(events.kind[n], state);
    for (let k = 0; k < SCALES; k++) state[events.kind[n] * SCALES + k] += 1 / timescales[k];
  }
  return state;
}

/** exp(−x). At most scales a wait is either short, where the series is right to 1e-11, or long. */
export function decay(x: number): number {
  if (x < 0.04) return 1 - x * (1 - x * (1 / 2 - x * (1 / 6 - x * (1 / 24 - x * (1 / 120)))));
  return x < FORGOTTEN ? Math.exp(-x) : 0;
}

/** The spectral radius of A = Σₖ aₖ, by power iteration on A + I, which converges for any non-negative A. */
export function branchingRatio(excitation: number[][][]): number {
  const matrix = excitation.map((row) => row.map(sum));
  let vector = matrix.map(() => 1 / KINDS);
  let growth = 1;
  for (let step = 0; step < 1000; step++) {
    const next = matrix.map((row, i) => row.reduce((total, a, j) => total + a * vector[j], vector[i]));
    growth = sum(next);
    vector = next.map((value) => value / growth);
  }
  return growth - 1;
}

/**
 * Sets μ = (I − A) r, so that the long-run rates are the data's r, which maximum likelihood gives only up to the
 * sequences' edges. First the slowest excitation is cut until the process is stable and no μ is negative.
 */
function stabilise(process: HawkesProcess): HawkesProcess {
  const { meanRates } = process;
  const excitation = structuredClone(process.excitation);
  const excited = (row: number[][]): number => sum(row.map((scales, j) => sum(scales) * meanRates[j]));
  const weaken = (row: number[][]): void => {
    for (const scales of row) for (let k = 0; k < SCALES; k++) scales[k] *= k === SCALES - 1 ? 0.98 : 0.999;
  };
  while (branchingRatio(excitation) > MOST_BRANCHING) excitation.forEach(weaken);
  excitation.forEach((row, i) => {
    while (excited(row) > meanRates[i]) weaken(row);
  });
  return { ...process, excitation, baseRates: excitation.map((row, i) => meanRates[i] - excited(row)) };
}
