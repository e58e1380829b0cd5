// MIND between real windows and the same windows under rising perturbations (LOB-ID, section 4.2).
import { midPrice, type Sequence } from "../market/sequence.js";
import { orNull } from "../measures/draft.js";
import { mind } from "../measures/lob-id/mind.js";
import { WINDOW_ROWS } from "../measures/lob-id/network/dimensions.js";
import type { Network } from "../measures/lob-id/network/network-file.js";
import type { Perturbation, Sensitivity } from "../result/study.js";
import { evenlySpread } from "../stats/arrays.js";
import { deviation, mean, sum } from "../stats/describe.js";
import { Random } from "../stats/random.js";
import { cutBlocks, type Day, needWindows, type Setting } from "./days.js";
import { priceDeviation } from "./distortions/prices.js";
import { DISTORTIONS } from "./distortions.js";
import { withEmbedder } from "./embed.js";

const PRICE_STRENGTHS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const STRENGTHS: Record<string, number[]> = {
  trend: PRICE_STRENGTHS,
  "random-walk": PRICE_STRENGTHS,
  jump: PRICE_STRENGTHS,
  "row-deletion": [0.01, 0.02, 0.05, 0.1, 0.2, 0.3],
};
/** The days share this many windows, up to the second for each. */
const WINDOWS_IN_ALL = 3072;
const MOST_WINDOWS = 1024;

export const SENSITIVITY_NEEDS = needWindows(32);

type Drawn = Pick<Perturbation, "name" | "strengths" | "mind" | "paths">;

function midsOf(window: Sequence, origin: number): (number | null)[] {
  return Array.from({ length: window.rows }, (_, row) => orNull(midPrice(window, row) - origin));
}

function summarise({ name, strengths, mind, paths }: Drawn): Perturbation {
  const columns = strengths.map((_, i) => mind.map((day) => day[i]));
  return {
    name,
    strengths,
    mind,
    mean: columns.map(mean),
    deviation: columns.map((column) => orNull(deviation(column))),
    reversals: sum(mind.map((day) => day.filter((value, i) => !(value > (day[i - 1] ?? 0))).length)),
    paths,
  };
}

export async function sensitivity(
  days: readonly Day[],
  network: Network,
  { seed, threads, onProgress }: Setting,
): Promise<Sensitivity> {
  const available = days.map(({ sequences }) => cutBlocks(sequences, WINDOW_ROWS));
  const share = Math.floor(WINDOWS_IN_ALL / days.length);
  const count = Math.min(MOST_WINDOWS, share, ...available.map(({ length }) => length));
  const priceDeviations = days.map(({ sequences }) => priceDeviation(sequences) || 0);
  const distortions = DISTORTIONS.filter(({ name }) => name in STRENGTHS);
  const drawn = distortions.map(({ name }): Drawn => ({ name, strengths: STRENGTHS[name], mind: [], paths: [] }));

  for (const [day, { sequences }] of days.entries()) {
    const windows = evenlySpread(available[day], count);
    const example = count >> 1;
    const origin = midPrice(windows[example], 0);
    await withEmbedder(network, sequences, threads, async (embed) => {
      const real = await embed(windows);
      for (const [i, { name, apply }] of distortions.entries()) {
        onProgress({ stage: "Perturbing", done: day * drawn.length + i, total: days.length * drawn.length });
        const { strengths, paths } = drawn[i];
        if (day === 0) paths.push({ strength: 0, mids: midsOf(windows[example], origin) });
        const values: number[] = [];
        for (const strength of strengths) {
          const random = new Random(seed, "distortion", name, day);
          const perturbed = apply(windows, strength, { priceDeviation: priceDeviations[day], random, offGrid: true });
          values.push(mind(real, await embed(perturbed), seed));
          if (day === 0) paths.push({ strength, mids: midsOf(perturbed[example], origin) });
        }
        drawn[i].mind.push(values);
      }
    });
  }
  return { study: "sensitivity", windows: count, priceDeviations, perturbations: drawn.map(summarise) };
}
