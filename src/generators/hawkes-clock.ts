import { pickByWeight } from "../stats/categorical.js";
import { sum } from "../stats/describe.js";
import type { Random } from "../stats/random.js";
import { continuesSweep, type Events, KINDS } from "./events.js";
import { decay, type HawkesProcess, NEGLIGIBLE, SCALES, STATES } from "./hawkes-process.js";

/** A process in the form that sampling reads, which all its rollouts share. */
export interface Kernels {
  baseRates: Float64Array;
  baseRate: number;
  /** [k]: 1/τₖ. */
  speeds: Float64Array;
  /** [k, j][i]: aᵢⱼₖ/τₖ, by which an event of kind j raises λᵢ, and [k, j]: its sum over i. */
  children: Float64Array[];
  jumps: Float64Array;
  /** [k, j]: Σᵢ aᵢⱼₖ Rⱼₖ in the long run. */
  usual: Float64Array;
}

export function kernelsOf({ timescales, meanRates, baseRates, excitation }: HawkesProcess): Kernels {
  const children = timescales.flatMap((seconds, k) =>
    meanRates.map((_, j) => Float64Array.from(excitation, (row) => row[j][k] / seconds)),
  );
  const jumps = Float64Array.from(children, sum);
  return {
    baseRates: new Float64Array(baseRates),
    baseRate: sum(baseRates),
    speeds: Float64Array.from(timescales, (seconds) => 1 / seconds),
    children,
    jumps,
    usual: jumps.map((jump, at) => jump * timescales[Math.floor(at / KINDS)] * meanRates[at % KINDS]),
  };
}

/**
 * Draws the events of a Hawkes process by Ogata's thinning. It holds the total intensity by its causes, the scale k and
 * the earlier kind j, since an event changes only four of those.
 */
export class HawkesClock {
  /** The kind of the event that `next` drew last. */
  kind = 0;
  readonly #kernels: Kernels;
  /** [k, j]: Σᵢ aᵢⱼₖ Rⱼₖ over `#faded[k]`, so that all of a scale decay by one product. */
  readonly #causes = new Float64Array(STATES);
  readonly #faded = new Float64Array(SCALES).fill(1);
  /** [k]: Σᵢⱼ aᵢⱼₖ Rⱼₖ, and the share of it that is left at the time last tried. */
  readonly #totals = new Float64Array(SCALES);
  readonly #kept = new Float64Array(SCALES);

  /** Starts just after the `past` events, or from the mean rates. */
  constructor(kernels: Kernels, past?: Events) {
    this.#kernels = kernels;
    this.#causes.set(kernels.usual);
    for (let at = 0; at < STATES; at++) this.#totals[Math.floor(at / KINDS)] += kernels.usual[at];
    for (let n = 0; past && n < past.kind.length; n++) {
      if (continuesSweep(past, n)) continue;
      for (let k = 0; k < SCALES; k++) this.#kept[k] = decay(past.wait[n] * kernels.speeds[k]);
      this.#excite(past.kind[n]);
    }
  }

  /** The seconds to the next event. The intensity only falls between events, so its present value bounds it. */
  next(random: Random): number {
    const { baseRate, speeds } = this.#kernels;
    const totals = this.#totals;
    const kept = this.#kept;
    let seconds = 0;
    let bound = baseRate;
    for (let k = 0; k < SCALES; k++) bound += totals[k];
    for (;;) {
      seconds += random.exponential() / bound;
      const draw = random.uniform() * bound;
      // Most draws are refused, and exp(−x) ≤ 1/(1 + x + x²/2 + x³/6) tells so without an exponential.
      bound = baseRate;
      for (let k = 0; k < SCALES; k++) {
        const x = seconds * speeds[k];
        bound += totals[k] / (1 + x * (1 + x * (1 / 2 + x * (1 / 6))));
      }
      if (draw >= bound) continue;
      let total = baseRate;
      for (let k = 0; k < SCALES; k++) {
        kept[k] = decay(seconds * speeds[k]);
        total += totals[k] * kept[k];
      }
      if (draw < total) {
        this.kind = this.#kindAt(draw, random);
        this.#excite(this.kind);
        return seconds;
      }
      bound = total;
    }
  }

  /** Finds the cause on which `draw` falls, and draws a kind that it sets off. */
  #kindAt(draw: number, random: Random): number {
    const { baseRates, children, jumps } = this.#kernels;
    const totals = this.#totals;
    const kept = this.#kept;
    let left = draw;
    for (let k = 0; k < SCALES; k++) {
      if (left < totals[k] * kept[k]) {
        const cause = pickByWeight(this.#causes, left / (kept[k] * this.#faded[k]), k * KINDS, (k + 1) * KINDS);
        return pickByWeight(children[cause], random.uniform() * jumps[cause]);
      }
      left -= totals[k] * kept[k];
    }
    return pickByWeight(baseRates, left);
  }

  /** Lets the time last tried pass, and then an event happen. */
  #excite(kind: number): void {
    const { jumps } = this.#kernels;
    const causes = this.#causes;
    for (let k = 0; k < SCALES; k++) {
      let faded = this.#faded[k] * this.#kept[k];
      if (faded < NEGLIGIBLE) {
        for (let at = k * KINDS; at < (k + 1) * KINDS; at++)
          causes[at] = causes[at] > NEGLIGIBLE ? causes[at] * faded : 0;
        faded = 1;
      }
      this.#faded[k] = faded;
      causes[k * KINDS + kind] += jumps[k * KINDS + kind] / faded;
      this.#totals[k] = this.#totals[k] * this.#kept[k] + jumps[k * KINDS + kind];
    }
  }
}
