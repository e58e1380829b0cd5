import type { OnProgress } from "../../common/progress.js";
import type { Spread, Trend } from "../../result/result.js";
import { deviation, mean } from "../../stats/describe.js";
import { macroF1 } from "../../stats/f1.js";
import { Random } from "../../stats/random.js";
import { type Piece, type Rollout, sharedLevels, toPieces } from "../held-out/pieces.js";
import { withPredictor } from "../held-out/predict.js";
import { classCounts, fit, inputSize, judge, largest, STEPS, trendNetwork } from "./classifier.js";
import { type Example, HORIZONS, MOST_LEVELS, SPAN_ROWS, sampleWindows, scaleOf } from "./windows.js";

const SEEDS = 5;
/** The real data is split in time order. */
const VALIDATION_FROM = 0.65;
const TEST_FROM = 0.8;
const MOST_WINDOWS = { training: 40_000, validation: 1500, test: 6000, generated: 40_000 };
const FEWEST_WINDOWS = { training: 1000, validation: 200, test: 200, generated: 200 };

export interface TrendOptions {
  seed: number;
  onProgress?: OnProgress;
}

type Role = keyof typeof MOST_WINDOWS;

/** Generated data is for training only, and only from before the held-out real data and from other prompts. */
export function splitForTrend(real: readonly Rollout[], generated: readonly Rollout[]): Record<Role, Piece[]> {
  const pieces = toPieces({ real, generated }, [VALIDATION_FROM, TEST_FROM]);
  const between = (side: Piece[], from: number, to: number): Piece[] =>
    side.filter(({ position }) => position >= from && position < to);
  const heldOut = new Set(between(pieces.real, VALIDATION_FROM, 1).map(({ prompt }) => prompt));
  return {
    training: between(pieces.real, 0, VALIDATION_FROM),
    validation: between(pieces.real, VALIDATION_FROM, TEST_FROM),
    test: between(pieces.real, TEST_FROM, 1),
    generated: between(pieces.generated, 0, VALIDATION_FROM).filter(
      ({ prompt }) => prompt === undefined || !heldOut.has(prompt),
    ),
  };
}

function spreadAt(runs: number[][], h: number): Spread {
  const values = runs.map((run) => run[h]);
  return { mean: mean(values), deviation: deviation(values) };
}

/** Whether generated data helps or hurts a forecast of the real mid-price. */
export async function trendTest(
  real: readonly Rollout[],
  generated: readonly Rollout[],
  { seed, onProgress }: TrendOptions,
): Promise<Trend | { why: string }> {
  const split = splitForTrend(real, generated);
  const windows = {} as Record<Role, Example[]>;
  for (const role of ["training", "validation", "test", "generated"] as const) {
    // As in the paper, generated data is at most half of the mix.
    const most = role === "generated" ? windows.training.length : MOST_WINDOWS[role];
    windows[role] = sampleWindows(split[role], most, new Random(seed, "trend windows", role));
    if (windows[role].length >= FEWEST_WINDOWS[role]) continue;
    const what = role === "generated" ? "generated windows apart from the held-out prompts" : `real ${role} windows`;
    return {
      why: `needs ${FEWEST_WINDOWS[role]} ${what}, each within ${SPAN_ROWS} rows of one sequence; there are ${windows[role].length}`,
    };
  }
  const scale = scaleOf(windows.training, Math.min(MOST_LEVELS, sharedLevels({ real, generated })));
  const sets = [windows.training, [...windows.training, ...windows.generated]];
  const scores: number[][][] = [[], []];
  await withPredictor(trendNetwork, [inputSize(scale)], async (predict) => {
    const task = { scale, predict, validation: windows.validation };
    for (let run = 0; run < 2 * SEEDS; run++) {
      const report: OnProgress = ({ done }) =>
        onProgress?.({ stage: "Training trend forecasts", done: run * STEPS + done, total: 2 * SEEDS * STEPS });
      const weights = await fit(task, sets[run % 2], new Random(seed, "trend", run >> 1).integer(2 ** 31), report);
      scores[run % 2].push(await judge(task, weights, windows.test));
    }
  });
  const horizons = classCounts(windows.training).map((counts, h) => {
    const labels = windows.test.map((window) => window.labels[h]);
    const majority = macroF1(labels, new Array(labels.length).fill(largest(counts)));
    return { horizon: HORIZONS[h], majority, real: spreadAt(scores[0], h), mixed: spreadAt(scores[1], h) };
  });
  return { seeds: SEEDS, horizons };
}
