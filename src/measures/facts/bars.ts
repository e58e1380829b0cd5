/** Offsets within a bar: the mid's change in ticks, the shares executed, and the shares that left the best quotes. */
export const CHANGE = 0;
export const TRADED = 1;
export const VANISHED = 2;
export const BAR_WIDTH = 3;

/** Consecutive bars with no break between them: [bars, BAR_WIDTH]. */
export type Stretch = Float32Array;

/** Longer runs are cut, so that a sample of whole stretches can cover a long sequence. */
const LONGEST_STRETCH = 4096;
/** The most bars that a sequence keeps, and that a side is judged on. */
export const MOST_BARS = 16 * LONGEST_STRETCH;

export function barCount(stretches: readonly Stretch[]): number {
  return stretches.reduce((bars, stretch) => bars + stretch.length / BAR_WIDTH, 0);
}

/** Collects the bars of one grid. Past MOST_BARS it keeps every second stretch, then every fourth, and so on. */
export class BarWriter {
  #kept: Stretch[] = [];
  #keptBars = 0;
  #seen = 0;
  #stride = 1;
  #open: number[] = [];
  #mid = Number.NaN;
  readonly #volume = new Float64Array(BAR_WIDTH);

  addVolume(traded: number, vanished: number): void {
    this.#volume[TRADED] += traded;
    this.#volume[VANISHED] += vanished;
  }

  /** A bar that lacks a mid at either end is a break. */
  closeBar(mid: number): void {
    const change = Math.fround(mid - this.#mid);
    const valid = Number.isFinite(change);
    if (valid) this.#open.push(change, this.#volume[TRADED], this.#volume[VANISHED]);
    if (!valid || this.#open.length === LONGEST_STRETCH * BAR_WIDTH) this.#endStretch();
    this.#openBar(mid);
  }

  /** Drops the unfinished bar and starts a new stretch. */
  restart(mid: number): void {
    this.#endStretch();
    this.#openBar(mid);
  }

  finish(): Stretch[] {
    this.#endStretch();
    return this.#kept;
  }

  #openBar(mid: number): void {
    this.#mid = mid;
    this.#volume[TRADED] = 0;
    this.#volume[VANISHED] = 0;
  }

  #endStretch(): void {
    if (this.#open.length === 0) return;
    if (this.#seen++ % this.#stride === 0) {
      this.#kept.push(new Float32Array(this.#open));
      this.#keptBars += this.#open.length / BAR_WIDTH;
    }
    this.#open = [];
    while (this.#keptBars > MOST_BARS) {
      this.#kept = this.#kept.filter((_, i) => i % 2 === 0);
      this.#keptBars = barCount(this.#kept);
      this.#stride *= 2;
    }
  }
}
