// An eight-dimensional Hawkes process with exponential kernels at four time scales τₖ:
//   λᵢ(t) = μᵢ + Σⱼₖ aᵢⱼₖ Rⱼₖ(t),   Rⱼₖ(t) = Σ over earlier events s of kind j of exp(−(t − s)/τₖ)/τₖ.
// So aᵢⱼₖ is the mean number of events of kind i that one of kind j sets off at scale k.
import type { OnProgress } from "../common/progress.js";
import { pickByWeight } from "../stats/categorical.js";
import { mean, quantile, sum } from "../stats/describe.js";
import { fitLinearIntensity } from "../stats/linear-intensity.js";
import type { Random } from "../stats/random.js";
import { continuesSweep, type Events, KINDS } from "./events.js";

export const SCALES = 4;
const STATES = KINDS * SCALES;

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

/** Runs R through the events, showing it to `visit` just before each. Returns R, as [j, k], after the last. */
function trace(
  events: Events,
  timescales: number[],
  meanRates: number[],
  visit?: (kind: number, state: Float64Array) => void,
): Float64Array {
  const state = new Float64Array(STATES).map((_, s) => meanRates[Math.floor(s / SCALES)]);
  for (let n = 0; n < events.kind.length; n++) {
    if (continuesSweep(events, n)) continue;
    for (let k = 0; k < SCALES; k++) {
      const kept = decay(events.wait[n] / timescales[k]);
      for (let s = k; s < STATES; s += SCALES) state[s] = state[s] > 1e-15 ? state[s] * kept : 0;
    }
    visit?.(events.kind[n], state);
    for (let k = 0; k < SCALES; k++) state[events.kind[n] * SCALES + k] += 1 / timescales[k];
  }
  return state;
}

function decay(timescalesPassed: number): number {
  return timescalesPassed < FORGOTTEN ? Math.exp(-timescalesPassed) : 0;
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

/** Draws events by Ogata's thinning. */
export class HawkesClock {
  /** The kind of the event that `next` drew last. */
  kind = 0;
  readonly #process: HawkesProcess;
  /** [k][i]: the part Σⱼ aᵢⱼₖ Rⱼₖ of λᵢ. */
  readonly #parts: Float64Array[];
  /** [k]: its sum over i. */
  readonly #totals: Float64Array;
  readonly #kept = new Float64Array(SCALES);
  readonly #intensity = new Float64Array(KINDS);
  readonly #base: number;

  /** Starts just after the `past` events, or from the mean rates. */
  constructor(process: HawkesProcess, past?: Events) {
    const { timescales, meanRates, baseRates, excitation } = process;
    const state = past && trace(past, timescales, meanRates);
    const part = (k: number) => (row: number[][]) =>
      sum(row.map((scales, j) => scales[k] * (state ? state[j * SCALES + k] : meanRates[j])));
    this.#process = process;
    this.#parts = timescales.map((_, k) => Float64Array.from(excitation.map(part(k))));
    this.#totals = Float64Array.from(this.#parts.map(sum));
    this.#base = sum(baseRates);
  }

  /** The seconds to the next event. The intensity only falls between events, so its present value bounds it. */
  next(random: Random): number {
    const { timescales } = this.#process;
    const totals = this.#totals;
    const kept = this.#kept;
    let seconds = 0;
    let bound = this.#base + sum(totals);
    for (;;) {
      seconds += random.exponential() / bound;
      let total = this.#base;
      for (let k = 0; k < SCALES; k++) {
        kept[k] = decay(seconds / timescales[k]);
        total += totals[k] * kept[k];
      }
      const draw = random.uniform() * bound;
      if (draw < total) {
        this.#happen(draw);
        return seconds;
      }
      bound = total;
    }
  }

  /** Picks the kind on which `draw` falls, and lets the event excite the others. */
  #happen(draw: number): void {
    const { timescales, baseRates, excitation } = this.#process;
    const intensity = this.#intensity;
    for (let i = 0; i < KINDS; i++) intensity[i] = baseRates[i];
    for (let k = 0; k < SCALES; k++) {
      const part = this.#parts[k];
      const kept = this.#kept[k];
      for (let i = 0; i < KINDS; i++) {
        part[i] = part[i] > 1e-15 ? part[i] * kept : 0;
        intensity[i] += part[i];
      }
    }
    const kind = pickByWeight(intensity, draw);
    for (let k = 0; k < SCALES; k++) {
      const part = this.#parts[k];
      const jump = 1 / timescales[k];
      let total = 0;
      for (let i = 0; i < KINDS; i++) {
        part[i] += excitation[i][kind][k] * jump;
        total += part[i];
      }
      this.#totals[k] = total;
    }
    this.kind = kind;
  }
}
