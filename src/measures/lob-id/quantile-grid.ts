import { countBelow } from "../../stats/arrays.js";
import type { SparseRows } from "../../stats/table.js";

const CELLS = 96;
const LEVELS = 64;

/** Shares from 0 to 1 that crowd towards both ends, where quantiles move most. */
function crowded(step: number, steps: number): number {
  return (1 - Math.cos((Math.PI * step) / steps)) / 2;
}

const LEVEL_WIDTHS = new Float64Array(LEVELS).map((_, i) => crowded(i + 1, LEVELS) - crowded(i, LEVELS));
const LEVEL_CENTRES = new Float64Array(LEVELS).map((_, i) => (crowded(i + 1, LEVELS) + crowded(i, LEVELS)) / 2);

/**
 * Fixed histogram cells along each of several directions, cut at quantiles of the pooled projections. A resample is then
 * a sum of histograms, and its Wasserstein-2 distance needs no sorting.
 */
export class QuantileGrid {
  readonly directions: number;
  readonly cells: number;
  /** The least and the greatest pooled value in each cell. */
  readonly #lows: Float64Array;
  readonly #highs: Float64Array;
  readonly #first = new Float64Array(LEVELS);
  readonly #second = new Float64Array(LEVELS);

  /** Sorts the projections, one array for each direction, in place. */
  constructor(pooled: Float64Array[]) {
    this.directions = pooled.length;
    this.cells = pooled.length * CELLS;
    this.#lows = new Float64Array(this.cells);
    this.#highs = new Float64Array(this.cells);
    for (const [direction, values] of pooled.entries()) {
      values.sort();
      const edge = (cell: number): number => Math.round(crowded(cell, CELLS) * values.length);
      for (let cell = 0; cell < CELLS; cell++) {
        this.#lows[direction * CELLS + cell] = values[Math.min(edge(cell), values.length - 1)];
        this.#highs[direction * CELLS + cell] = values[Math.max(edge(cell + 1), 1) - 1];
      }
    }
  }

  /** The cells of each window, from its projections [directions, windows]. */
  locate(projections: Float64Array): SparseRows {
    const { directions } = this;
    const windows = projections.length / directions;
    const ids = new Uint32Array(projections.length);
    for (let direction = 0; direction < directions; direction++) {
      // A value belongs to the first cell that reaches it, and the last cell takes the rest.
      const highs = this.#highs.subarray(direction * CELLS, (direction + 1) * CELLS - 1);
      for (let window = 0; window < windows; window++) {
        ids[window * directions + direction] =
          direction * CELLS + countBelow(highs, projections[direction * windows + window]);
      }
    }
    const starts = new Uint32Array(windows + 1).map((_, window) => window * directions);
    return { starts, ids, counts: new Uint32Array(ids.length).fill(1) };
  }

  /** ∫ (F⁻¹ − G⁻¹)² between two histograms, averaged over the directions; NaN if one is empty. */
  meanSquaredGap(a: Float64Array, b: Float64Array): number {
    let massA = 0;
    let massB = 0;
    for (let cell = 0; cell < CELLS; cell++) {
      massA += a[cell];
      massB += b[cell];
    }
    if (!(massA > 0 && massB > 0)) return Number.NaN;
    const [first, second] = [this.#first, this.#second];
    let total = 0;
    for (let start = 0; start < this.cells; start += CELLS) {
      this.#quantiles(a, start, massA, first);
      this.#quantiles(b, start, massB, second);
      for (let level = 0; level < LEVELS; level++) total += LEVEL_WIDTHS[level] * (first[level] - second[level]) ** 2;
    }
    return total / this.directions;
  }

  /** Values are taken to lie evenly within their cell. */
  #quantiles(counts: Float64Array, start: number, mass: number, out: Float64Array): void {
    const [lows, highs] = [this.#lows, this.#highs];
    let cell = start;
    let through = counts[cell];
    for (let level = 0; level < LEVELS; level++) {
      const target = LEVEL_CENTRES[level] * mass;
      while (through < target) through += counts[++cell];
      out[level] = highs[cell] - ((highs[cell] - lows[cell]) * (through - target)) / counts[cell];
    }
  }
}
