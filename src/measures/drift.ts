import { deviation, mean } from "../stats/describe.js";
import { known, lowerBound, pValue, type Resampled } from "../stats/resampling/resampled.js";

const LEVEL = 0.01;

/**
 * For distances that share their permutations, whether each lies above its floor with p ≤ 0.01 after allowing for
 * there being many: its standardised value is set against the greatest of them in each permutation (Westfall and Young).
 */
export function offTheFloor(distances: readonly Resampled[]): boolean[] {
  const standardised = distances.map(({ observed, permuted }) => {
    const all = Float64Array.of(observed, ...permuted);
    const [centre, spread] = [mean(known(all)), deviation(known(all))];
    return all.map((value) => (value - centre) / spread || 0);
  });
  const draws = Math.min(...distances.map(({ permuted }) => permuted.length), Number.MAX_SAFE_INTEGER);
  const greatest = new Float64Array(distances.length > 0 ? draws : 0).map((_, draw) =>
    Math.max(...standardised.map((scores) => scores[draw + 1])),
  );
  return distances.map(
    ({ value, floor }, index) =>
      value > floor && pValue({ observed: standardised[index][0], permuted: greatest }) <= LEVEL,
  );
}

export interface RunVerdict {
  from: number;
  off: boolean;
  distance: Resampled;
}

/**
 * The start of the first run that is off the floor, as is the next: a lone run may be chance. The last run has no next, so
 * there the whole interval must clear the floor.
 */
export function onset(runs: readonly RunVerdict[]): number | null {
  const confirmed = ({ distance }: RunVerdict, index: number): boolean =>
    runs[index + 1]?.off ?? lowerBound(distance.lows) > distance.floor;
  return runs.find((run, index) => run.off && confirmed(run, index))?.from ?? null;
}
