import type { Fidelity } from "../../result/result.js";
import { evenlySpread } from "../../stats/arrays.js";
import { mean, median } from "../../stats/describe.js";
import { type Embeddings, takeEmbeddings } from "./embeddings.js";

/** A real window's ball reaches its k-th nearest neighbour. */
const K = 5;
/** The cost grows with the square of this. */
const MOST_WINDOWS = 800;
const ROUGH_WINDOWS = 256;
const MOST_EXACT_SEARCHES = 200;

/** Squared distances from one embedding of `from` to all of `to`. */
function squaredDistances(
  from: Embeddings,
  item: number,
  { count, width, data }: Embeddings,
  out: Float64Array,
): Float64Array {
  const x = from.data.subarray(item * width, (item + 1) * width);
  // Two at a time, so that the two sums overlap in the processor.
  for (let other = 0; other < count; other += 2) {
    const next = Math.min(other + 1, count - 1);
    let first = 0;
    let second = 0;
    for (let j = 0, a = other * width, b = next * width; j < width; j++, a++, b++) {
      first += (x[j] - data[a]) * (x[j] - data[a]);
      second += (x[j] - data[b]) * (x[j] - data[b]);
    }
    out[other] = first;
    out[next] = second;
  }
  return out;
}

function least(values: Float64Array): number {
  let result = Number.POSITIVE_INFINITY;
  for (let i = 0; i < values.length; i++) if (values[i] < result) result = values[i];
  return result;
}

function kthLeast(values: Float64Array): number {
  const lowest = new Float64Array(K).fill(Number.POSITIVE_INFINITY);
  for (let i = 0; i < values.length; i++) {
    if (values[i] >= lowest[K - 1]) continue;
    lowest[K - 1] = values[i];
    lowest.sort();
  }
  return lowest[K - 1];
}

/** For points given by their squared distances to the balls' centres: how they fall into the balls. */
function fallInto(radii: Float64Array, points: number, distancesOf: (point: number) => Float64Array): Fidelity["real"] {
  const covered = new Uint8Array(radii.length);
  let inside = 0;
  let hits = 0;
  for (let point = 0; point < points; point++) {
    const distances = distancesOf(point);
    const before = hits;
    for (let ball = 0; ball < radii.length; ball++) {
      if (distances[ball] > radii[ball]) continue;
      covered[ball] = 1;
      hits++;
    }
    if (hits > before) inside++;
  }
  return { precision: inside / points, density: hits / (K * points), coverage: mean(covered) };
}

/**
 * Precision (Kynkäänniemi et al. 2019), density and coverage (Naeem et al. 2020). Windows of one real block are alike,
 * so they are no neighbours of each other. Real against real is every other block against the rest.
 * Null where there are too few real blocks or windows.
 */
export function measureFidelity(
  real: Embeddings,
  generated: Embeddings,
  realBlocks: ArrayLike<number>,
): Fidelity | null {
  const all = [...Array(real.count).keys()];
  const [even, odd] = [0, 1].map((parity) => all.filter((window) => realBlocks[window] % 2 === parity));
  const windows = Math.min(even.length, odd.length, MOST_WINDOWS / 2);
  const [centres, others] = [even, odd].map((part) => evenlySpread(part, windows));
  const balls = takeEmbeddings(real, centres);
  const distances = new Float64Array(windows);
  const radii = Float64Array.from(centres, (window, ball) => {
    squaredDistances(balls, ball, balls, distances);
    for (let other = 0; other < windows; other++) {
      if (realBlocks[centres[other]] === realBlocks[window]) distances[other] = Number.POSITIVE_INFINITY;
    }
    return kthLeast(distances);
  });
  if (windows === 0 || !radii.every(Number.isFinite)) return null;
  const against = (side: Embeddings, points: number[]): Fidelity["real"] =>
    fallInto(radii, windows, (point) => squaredDistances(side, points[point], balls, distances));
  return { windows, generated: against(generated, evenlySpread(all, windows)), real: against(real, others) };
}

/**
 * The generated windows that are furthest from their nearest real one, furthest first, as multiples of the median such
 * distance between real windows of different blocks. A few real windows bound each distance from above, which leaves
 * few to search in full.
 */
export function furthestWindows(
  real: Embeddings,
  generated: Embeddings,
  realBlocks: ArrayLike<number>,
  wanted: number,
): { window: number; distance: number; timesTypical: number | null }[] {
  const everyReal = [...Array(real.count).keys()];
  const rough = takeEmbeddings(real, evenlySpread(everyReal, Math.min(ROUGH_WINDOWS, Math.ceil(real.count / 8))));
  const [few, many] = [new Float64Array(rough.count), new Float64Array(real.count)];
  const bounds = Array.from({ length: generated.count }, (_, window) =>
    least(squaredDistances(generated, window, rough, few)),
  );
  const found: { window: number; squared: number }[] = [];
  for (const window of [...bounds.keys()].sort((a, b) => bounds[b] - bounds[a]).slice(0, MOST_EXACT_SEARCHES)) {
    if (bounds[window] < found[wanted - 1]?.squared) break;
    found.push({ window, squared: least(squaredDistances(generated, window, real, many)) });
    found.sort((a, b) => b.squared - a.squared);
  }
  const typical = median(
    evenlySpread(everyReal, 31).map((window) =>
      least(squaredDistances(real, window, real, many).filter((_, other) => realBlocks[other] !== realBlocks[window])),
    ),
  );
  const comparable = typical > 0 && Number.isFinite(typical);
  return found.slice(0, wanted).map(({ window, squared }) => ({
    window,
    distance: Math.sqrt(squared),
    timesTypical: comparable ? Math.sqrt(squared / typical) : null,
  }));
}
