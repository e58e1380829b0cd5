import type { Histogram } from "../../result/result.js";
import { countBelow } from "../../stats/arrays.js";
import { type Counted, countedQuantiles } from "../../stats/bins.js";
import { total } from "../../stats/describe.js";

const MOST_BARS = 60;

/** The middle 99% of a sample, less what lies over six interquartile ranges out: outliers would flatten the rest. */
function visibleRange(sample: Counted): [number, number] {
  const [low, q1, q3, high] = countedQuantiles(sample, [0.005, 0.25, 0.75, 0.995]);
  const reach = 6 * (q3 - q1) || Number.POSITIVE_INFINITY;
  return [Math.max(low, q1 - reach), Math.min(high, q3 + reach)];
}

function smallestGap(values: Float64Array): number {
  let gap = Number.POSITIVE_INFINITY;
  for (let i = 1; i < values.length; i++) gap = Math.min(gap, values[i] - values[i - 1]);
  return gap;
}

/** Two samples on common bars. Values on a lattice, such as ticks, get the same number of lattice points in each bar. */
export function drawHistogram(values: Float64Array, real: Float64Array, generated: Float64Array): Histogram {
  const ranges = [real, generated].map((counts) => visibleRange({ values, counts }));
  const last = countBelow(values, Math.max(ranges[0][1], ranges[1][1]));
  const first = Math.min(last, countBelow(values, Math.min(ranges[0][0], ranges[1][0])));
  const lattice = first < last ? smallestGap(values.subarray(first, last + 1)) : 1;
  const points = (values[last] - values[first]) / lattice + 1;
  const pointsPerBar = Math.ceil(points / MOST_BARS);
  const edges = Array.from(
    { length: Math.ceil(points / pointsPerBar - 1e-9) + 1 },
    (_, edge) => values[first] + (edge * pointsPerBar - 0.5) * lattice,
  );
  const places = edges.map((edge) => countBelow(values, edge));
  places[places.length - 1] = Math.max(places[places.length - 1], last + 1);
  const shares = (counts: Float64Array): number[] => {
    const all = total(counts);
    return places.slice(1).map((end, bar) => Math.round((1e6 * total(counts.subarray(places[bar], end))) / all) / 1e6);
  };
  return { edges, real: shares(real), generated: shares(generated) };
}
