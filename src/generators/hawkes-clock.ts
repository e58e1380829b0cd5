import { pickByWeight } from "../stats/categorical.js";
import { sum } from "../stats/describe.js";
import type { Random } from "../stats/random.js";
import { type Events, KINDS } from "./events.js";
import { decay, type HawkesProcess, meanState, NEGLIGIBLE, SCALES, STATES, trace } from "./hawkes-process.js";

/** Draws the events of a Hawkes process by Ogata's thinning. */
export class HawkesClock {
  /** The kind of the event that `next` drew last. */
  kind = 0;
  readonly #baseRates: Float64Array;
  readonly #baseRate: number;
  /** 1/τ. */
  readonly #speeds: Float64Array;
  /** [j, k, i]: aᵢⱼₖ/τₖ, by which an event of kind j raises λᵢ. */
  readonly #jumps = new Float64Array(KINDS * STATES);
  /** [k, i]: the part Σⱼ aᵢⱼₖ Rⱼₖ of λᵢ, and [k]: its sum over i. */
  readonly #parts = new Float64Array(STATES);
  readonly #totals = new Float64Array(SCALES);
  readonly #kept = new Float64Array(SCALES);
  readonly #intensity = new Float64Array(KINDS);

  /** Starts just after the `past` events, or from the mean rates. */
  constructor({ timescales, meanRates, baseRates, excitation }: HawkesProcess, past?: Events) {
    const state = past ? trace(past, timescales, meanRates) : meanState(meanRates);
    this.#baseRates = new Float64Array(baseRates);
    this.#baseRate = sum(baseRates);
    this.#speeds = new Float64Array(timescales.map((seconds) => 1 / seconds));
    for (let i = 0; i < KINDS; i++) {
      for (let j = 0; j < KINDS; j++) {
        for (let k = 0; k < SCALES; k++) {
          const a = excitation[i][j][k];
          this.#jumps[j * STATES + k * KINDS + i] = a / timescales[k];
          this.#parts[k * KINDS + i] += a * state[j * SCALES + k];
          this.#totals[k] += a * state[j * SCALES + k];
        }
      }
    }
  }

  /** The seconds to the next event. The intensity only falls between events, so its present value bounds it. */
  next(random: Random): number {
    const speeds = this.#speeds;
    const totals = this.#totals;
    const kept = this.#kept;
    let seconds = 0;
    let bound = this.#baseRate;
    for (let k = 0; k < SCALES; k++) bound += totals[k];
    for (;;) {
      seconds += random.exponential() / bound;
      let total = this.#baseRate;
      for (let k = 0; k < SCALES; k++) {
        kept[k] = decay(seconds * speeds[k]);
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
    const parts = this.#parts;
    const kept = this.#kept;
    const jumps = this.#jumps;
    const intensity = this.#intensity;
    for (let i = 0; i < KINDS; i++) {
      let lambda = this.#baseRates[i];
      for (let k = 0; k < SCALES; k++) lambda += parts[k * KINDS + i] * kept[k];
      intensity[i] = lambda;
    }
    this.kind = pickByWeight(intensity, draw);
    for (let k = 0, at = 0, from = this.kind * STATES; k < SCALES; k++) {
      const share = kept[k];
      let total = 0;
      for (let i = 0; i < KINDS; i++, at++) {
        const part = (parts[at] > NEGLIGIBLE ? parts[at] * share : 0) + jumps[from + at];
        parts[at] = part;
        total += part;
      }
      this.#totals[k] = total;
    }
  }
}
