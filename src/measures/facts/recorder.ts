import { touchOutflow } from "../../market/outflow.js";
import { type Chunk, EXECUTION, HALT, LEVEL_WIDTH, midPrice, NS_PER_SECOND } from "../../market/sequence.js";
import { BarWriter, type Stretch } from "./bars.js";

const CLOCK_STEP_NS = 10 * NS_PER_SECOND;
export const EVENT_STEP_ROWS = 10;
/** A longer silence is a break in trading, such as a night or a lunch hour. */
const LONGEST_GAP_NS = 15 * 60 * NS_PER_SECOND;

/** One sequence on the two grids. It holds changes and volumes per bar, and no price or time. */
export interface FactsPart {
  clock: Stretch[];
  event: Stretch[];
}

/** Samples one streamed sequence every 10 seconds and every 10 rows, counted from its start or its last break. */
export class FactsRecorder {
  readonly #clock = new BarWriter();
  readonly #event = new BarWriter();
  #rowsToBar = 0;
  #barEndNs = Number.NaN;

  add(chunk: Chunk): void {
    const { book, timeNs, messages } = chunk;
    const width = chunk.levels * LEVEL_WIDTH;
    for (let row = chunk.lead; row < chunk.rows; row++) {
      const halted = messages !== undefined && messages.type[row] === HALT;
      const resumed = row === 0 || (messages !== undefined && messages.type[row - 1] === HALT);
      if (halted || resumed || (timeNs !== undefined && Math.abs(timeNs[row] - timeNs[row - 1]) > LONGEST_GAP_NS)) {
        this.#restart(chunk, row);
        continue;
      }
      const traded = messages !== undefined && messages.type[row] === EXECUTION ? messages.size[row] || 0 : 0;
      const vanished = touchOutflow(book, (row - 1) * width, row * width) || 0;
      if (timeNs !== undefined) {
        if (timeNs[row] > this.#barEndNs) this.#closeClockBars(chunk, row, timeNs[row]);
        this.#clock.addVolume(traded, vanished);
      }
      this.#event.addVolume(traded, vanished);
      if (--this.#rowsToBar === 0) {
        this.#event.closeBar(midPrice(chunk, row));
        this.#rowsToBar = EVENT_STEP_ROWS;
      }
    }
  }

  finish(): FactsPart {
    return { clock: this.#clock.finish(), event: this.#event.finish() };
  }

  /** Every bar that ended before `row` closes at the mid of the row before it. */
  #closeClockBars(chunk: Chunk, row: number, nowNs: number): void {
    const bars = Math.ceil((nowNs - this.#barEndNs) / CLOCK_STEP_NS);
    // Only a missing time can hide a longer gap from the test between neighbouring rows.
    if (bars > LONGEST_GAP_NS / CLOCK_STEP_NS) this.#clock.restart(Number.NaN);
    else for (let bar = 0; bar < bars; bar++) this.#clock.closeBar(midPrice(chunk, row - 1));
    this.#barEndNs += bars * CLOCK_STEP_NS;
  }

  #restart(chunk: Chunk, row: number): void {
    const mid = midPrice(chunk, row);
    this.#clock.restart(mid);
    this.#event.restart(mid);
    this.#rowsToBar = EVENT_STEP_ROWS;
    this.#barEndNs = (chunk.timeNs?.[row] || 0) + CLOCK_STEP_NS;
  }
}
