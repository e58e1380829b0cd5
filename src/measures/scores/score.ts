import type { Chunk } from "../../market/sequence.js";
import { withRoom } from "../../stats/arrays.js";
import type { Rules } from "../protocols.js";

/** The values of a score in one chunk, each with the row at which it is observed, in order of row. */
export class Series {
  length = 0;
  rows = new Int32Array(1024);
  values = new Float64Array(1024);

  /** Empties the series, with room for two values a row. */
  reset(rows: number): void {
    this.length = 0;
    this.rows = withRoom(this.rows, 2 * rows + 2);
    this.values = withRoom(this.values, this.rows.length);
  }

  /** A value that is not finite, such as the spread of a one-sided book, is no value. */
  push(row: number, value: number): void {
    if (!Number.isFinite(value)) return;
    this.rows[this.length] = row;
    this.values[this.length++] = value;
  }
}

export interface ScoreContext {
  rules: Rules;
  /** In the real data's price unit. */
  tick: number;
}

/** Pushes the values observed from row `chunk.lead` on. It gets the chunks of one sequence in order. */
export type Measurer = (chunk: Chunk, out: Series) => void;

export interface Score {
  name: string;
  /** Order ids come with messages, and messages with times. */
  needs: "books" | "times" | "messages" | "order ids";
  /** "price" stands for ticks or the input's unit, as the protocol has it. */
  unit: string;
  discrete?: boolean;
  /** Whether a value describes its own row only. As a condition, any other value holds until the next. */
  ownRowOnly?: boolean;
  /** What data that has no value of this score lacks. */
  lacking: string;
  /** The text of a user's function, by which a stored profile notices that it has changed. */
  code?: string;
  /** Called once for each sequence. */
  start(context: ScoreContext): Measurer;
}

/** Drops the rounding error of a sum or difference of decimals, so that equal values share a bin. */
export function tidy(value: number): number {
  return Number.isInteger(2 * value) ? value : Math.round(value * 1e7) / 1e7;
}

/** What a price difference in ticks is multiplied by. */
export function priceUnit({ rules, tick }: ScoreContext): number {
  return rules.pricesInTicks ? 1 : tick;
}
