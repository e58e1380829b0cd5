import type { Histogram } from "../../result/result.js";
import { type Counted, countedQuantile } from "../../stats/bins.js";
import { sum } from "../../stats/describe.js";

const MOST_BARS = 60;

/** The middle 99% of a sample, less what lies over six interquartile ranges out: outliers would flatten the rest. */
function visibleRange(sample: Counted): [number, number] {
  const [low, q1, q3, high] = [0.005, 0.25, 0.75, 0.995].map((share) => countedQuantile(sample, share));
  const reach = 6 * (q3 - q1) || Number.POSITIVE_INFINITY;
  return [Math.max(low, q1 - reach), Math.min(high, q3 + reach)];
}

/** Two samples on common bars. Values on a lattice, such as ticks, get the same number of lattice points in each bar. */
export function drawHistogram(values: Float64Array, real: Float64Array, generated: Float64Array): Histogram {
  const ranges = [real, generated].map((counts) => visibleRange({ values, counts }));
  // Interpolated quantiles fall between values, so the range is widened to the values around it.
  const first = values.findLastIndex((value) => value <= Math.min(ranges[0][0], ranges[1][0]));
  const last = values.findIndex((value) => value >= Math.max(ranges[0][1], ranges[1][1]));
  const range = values[last] - values[first];
  let lattice = range || 1;
  for (let i = first; i < last; i++) lattice = Math.min(lattice, values[i + 1] - values[i]);
  const width = lattice * Math.ceil((range / lattice + 1) / MOST_BARS);
  const start = values[first] - lattice / 2;
  const barOf = (value: number): number => Math.min(MOST_BARS - 1, Math.floor((value - start) / width));
  const bars = barOf(values[last]) + 1;
  const shares = (counts: Float64Array): number[] => {
    const totals = new Float64Array(bars);
    for (let i = first; i <= last; i++) totals[barOf(values[i])] += counts[i];
    const all = sum(counts);
    return Array.from(totals, (total) => Math.round((1e6 * total) / all) / 1e6);
  };
  const edges = Array.from({ length: bars + 1 }, (_, edge) => start + edge * width);
  return { edges, real: shares(real), generated: shares(generated) };
}
