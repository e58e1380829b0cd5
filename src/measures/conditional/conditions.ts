import { type Chunk, midPrice, NS_PER_SECOND } from "../../market/sequence.js";
import type { Score } from "../scores/score.js";

/** A score grouped by a condition: another score, `time` or `volatility`. */
export interface Conditional {
  name: string;
  score: string;
  given: string;
}

export const VOLATILITY = "volatility";

export const clockHour: Score = {
  name: "time",
  needs: "times",
  unit: "hour",
  ownRowOnly: true,
  lacking: "times",
  start:
    () =>
    ({ timeNs, lead, rows }, out) => {
      if (!timeNs) return;
      for (let row = lead; row < rows; row++) out.push(row, Math.floor(timeNs[row] / (3600 * NS_PER_SECOND)) % 24);
    },
};

/** LOB-Bench's three, under its names. */
export const CONDITIONALS: readonly Conditional[] = [
  { name: "ask_volume | spread", score: "ask_volume_touch", given: "spread" },
  { name: "spread | time", score: "spread", given: clockHour.name },
  { name: "spread | volatility", score: "spread", given: VOLATILITY },
];

const STEP_NS = 1e7;

/** The standard deviation of a block's 10 ms log mid returns, the mid carried forward. Quiet steps are only counted. */
export class Volatility {
  #firstStep = Number.NaN;
  #step = Number.NaN;
  #mid = Number.NaN;
  #midBeforeStep = Number.NaN;
  #sum = 0;
  #squares = 0;

  add(chunk: Chunk, from: number, to: number): void {
    const { timeNs } = chunk;
    if (!timeNs) return;
    for (let row = from; row < to; row++) {
      const mid = midPrice(chunk, row);
      const step = Math.floor(timeNs[row] / STEP_NS);
      if (!(mid > 0) || Number.isNaN(step)) continue;
      if (Number.isNaN(this.#step)) {
        this.#firstStep = this.#step = step;
      } else if (step > this.#step) {
        this.#closeStep();
        this.#step = step;
      }
      this.#mid = mid;
    }
  }

  /** NaN for fewer than two returns. */
  finish(): number {
    this.#closeStep();
    const returns = this.#step - this.#firstStep;
    return returns > 1 ? Math.sqrt(Math.max(0, this.#squares - this.#sum ** 2 / returns) / (returns - 1)) : Number.NaN;
  }

  #closeStep(): void {
    const change = this.#mid === this.#midBeforeStep ? 0 : Math.log(this.#mid / this.#midBeforeStep) || 0;
    this.#sum += change;
    this.#squares += change * change;
    this.#midBeforeStep = this.#mid;
  }
}
