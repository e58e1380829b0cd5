import type * as Plot from "@observablehq/plot";

export const GRID = { grid: true } as const;

/** How far the largest value may lie above the median before it would flatten the rest of a linear chart. */
const LINEAR_RANGE = 25;

/** A scale from 0 for distances: linear, unless a few of them dwarf the rest. */
export function distanceScale(values: number[]): Plot.ScaleOptions {
  const sorted = values.filter((value) => value > 0).sort((a, b) => a - b);
  const most = sorted.at(-1) ?? 1;
  const middle = sorted[sorted.length >> 1] ?? 1;
  if (most <= LINEAR_RANGE * middle) return { domain: [0, most], nice: 5 };
  const [first, last] = [Math.floor(Math.log10(middle)), Math.floor(Math.log10(most))];
  const step = Math.ceil((last - first + 1) / 4);
  const powers = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, i) => 10 ** (first + i * step));
  return {
    type: "symlog",
    constant: 10 ** first / 2,
    domain: [0, most],
    ticks: [0, ...powers],
    label: "logarithmic scale",
  };
}
