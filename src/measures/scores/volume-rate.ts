import { touchOutflow } from "../../market/outflow.js";
import { type Chunk, EXECUTION, LEVEL_WIDTH, NS_PER_SECOND } from "../../market/sequence.js";
import type { Rules } from "../protocols.js";
import { type Score, type Series, tidy } from "./score.js";

const MICROSECONDS = 1e6;
/** An edge second is scaled up to a whole one, or dropped if less than this of it was seen. */
const SHORTEST_MICROSECONDS = 1e5;

function microsecondOf(timeNs: number): number {
  return Math.floor((timeNs % NS_PER_SECOND) / 1000);
}

/** 60 times the size in each clock second that has any, observed at the row that shows the second to be over. */
class SecondTotals {
  #firstNs = Number.NaN;
  #lastNs = Number.NaN;
  #second = Number.NaN;
  #size = 0;
  #several = false;

  constructor(readonly rules: Rules) {}

  add(row: number, timeNs: number, size: number, out: Series): void {
    if (Number.isNaN(timeNs + size)) return;
    const second = Math.floor(timeNs / NS_PER_SECOND);
    if (Number.isNaN(this.#second)) {
      this.#firstNs = timeNs;
    } else if (second !== this.#second) {
      out.push(row, 60 * (this.#several ? this.#size : this.#firstSecond()));
      this.#several = true;
      this.#size = 0;
    }
    this.#second = second;
    this.#size = tidy(this.#size + size);
    this.#lastNs = timeNs;
  }

  finish(row: number, out: Series): void {
    if (this.#firstNs === this.#lastNs && !this.#several) {
      out.push(row, 60 * this.#size);
      return;
    }
    const seen = microsecondOf(this.#lastNs) - (this.#several ? 0 : microsecondOf(this.#firstNs));
    if (seen >= SHORTEST_MICROSECONDS) out.push(row, 60 * (this.#size * (MICROSECONDS / seen)));
  }

  #firstSecond(): number {
    const seen = MICROSECONDS - microsecondOf(this.#firstNs);
    const drop = this.rules.dropFirstSecond === "short" ? seen < SHORTEST_MICROSECONDS : seen > SHORTEST_MICROSECONDS;
    return drop ? Number.NaN : this.#size / (1 - microsecondOf(this.#firstNs) / MICROSECONDS);
  }
}

/** `sizeAt` is NaN for a row that does not count. */
function perMinute(sizeAt: (chunk: Chunk, row: number) => number): Score["start"] {
  return ({ rules }) => {
    const totals = new SecondTotals(rules);
    return (chunk, out) => {
      const { timeNs, rows } = chunk;
      if (!timeNs) return;
      for (let row = chunk.lead; row < rows; row++) totals.add(row, timeNs[row], sizeAt(chunk, row), out);
      if (chunk.last) totals.finish(rows - 1, out);
    };
  };
}

export const volumePerMinute: Score = {
  name: "vol_per_min",
  needs: "messages",
  unit: "shares a minute",
  lacking: "second with trades",
  start: perMinute(({ messages }, row) => (messages?.type[row] === EXECUTION ? messages.size[row] : Number.NaN)),
};

/** Stands in for `vol_per_min` where a side has no messages. Books alone cannot tell a trade from a cancel. */
export const touchOutflowPerMinute: Score = {
  name: "touch_outflow_per_min",
  needs: "times",
  unit: "shares a minute",
  lacking: "second in which size leaves the best quotes",
  start: perMinute(({ book, levels }, row) => {
    if (row === 0) return Number.NaN;
    const width = levels * LEVEL_WIDTH;
    const size = touchOutflow(book, (row - 1) * width, row * width);
    return size > 0 ? size : Number.NaN;
  }),
};
