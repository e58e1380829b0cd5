/** Drift is measured in runs of 100 steps, doubled in width until a rollout has no more than 16. */
const NARROWEST_RUN = 100;
const MOST_RUNS = 16;

export interface Run {
  from: number;
  to: number;
}

export function runsOf(longestRollout: number): Run[] {
  let width = NARROWEST_RUN;
  while (longestRollout > MOST_RUNS * width) width *= 2;
  // Less than half a run at the end would be mostly noise, so it joins the run before.
  const length = Math.max(1, Math.round(longestRollout / width));
  return Array.from({ length }, (_, run) => ({
    from: run * width,
    to: run + 1 < length ? (run + 1) * width : longestRollout,
  }));
}

/** Every step at which a run starts in rollouts of any length: 0, 100, …, 1600, 1800, …, 3200, 3600 and so on. */
const RUN_STARTS: number[] = [];
for (let step = 0, width = NARROWEST_RUN; step < 2 ** 40; step += width) {
  RUN_STARTS.push(step);
  if (step === MOST_RUNS * width) width *= 2;
}

/**
 * Scores are counted by segment. Every block and every run is a union of segments, so one pass over a sequence serves
 * both, before its length or the other side is known.
 */
export function segmentStarts(blockStarts: readonly number[]): readonly number[] {
  return blockStarts.length === 1 ? RUN_STARTS : [...new Set([...RUN_STARTS, ...blockStarts])].sort((a, b) => a - b);
}

/** The index of the last of the ascending `starts` that is not after `step`. */
export function indexAt(starts: readonly number[], step: number): number {
  return starts.findLastIndex((start) => start <= step);
}
