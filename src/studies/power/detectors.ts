import type { Sequence } from "../../market/sequence.js";
import { discriminate } from "../../measures/discriminator/discriminate.js";
import type { Rollout } from "../../measures/held-out/pieces.js";
import { project } from "../../measures/lob-id/embeddings.js";
import { QuantileGrid } from "../../measures/lob-id/quantile-grid.js";
import { concatenate } from "../../stats/arrays.js";
import { Random } from "../../stats/random.js";
import { denseRows } from "../../stats/table.js";
import type { BlockEmbedder } from "../embed.js";
import type { Detector, Measured } from "./trials.js";

/** As many as the p-value of `compare` uses. */
const DIRECTIONS = 32;

/** MIND as `compare` permutes it: on a fixed grid along each direction. A test needs no scale. */
export async function mindDetector(
  embedder: BlockEmbedder,
  blocks: readonly Sequence[],
  seed: number,
): Promise<Detector> {
  const real = await embedder.embed(blocks);
  const random = new Random(seed, "power directions");
  const directions = new Float64Array(DIRECTIONS * real.width).map(() => random.normal());
  const count = 2 * real.count;
  const owners = new Int32Array(count).map((_, window) => (window * blocks.length) / real.count);
  return {
    async measure(distorted: readonly Sequence[]): Promise<Measured> {
      const data = concatenate([real.data, (await embedder.embed(distorted)).data]);
      const projections = project({ count, width: real.width, data }, directions);
      const grid = new QuantileGrid(
        Array.from({ length: DIRECTIONS }, (_, d) => projections.slice(d * count, (d + 1) * count)),
      );
      return {
        blocks: blocks.length,
        cells: grid.cells,
        items: grid.locate(projections),
        owners,
        statistic: () => (first, second) => grid.meanSquaredGap(first, second),
      };
    },
  };
}

/** The share of the blocks that the discriminator holds out. */
const HELD_OUT = 1 / 3;

/**
 * The discriminator learns each distortion from two thirds of the blocks. The test is on the rest: by how much its mean
 * probability of "real" is higher on the real side.
 */
export function discriminatorDetector(blocks: readonly Sequence[], seed: number): Detector {
  // A block and its copy share a prompt, which keeps them on one side of the split.
  const rollouts = (side: readonly Sequence[]): Rollout[] => side.map((sequence, i) => ({ sequence, prompt: `${i}` }));
  return {
    async measure(distorted: readonly Sequence[]): Promise<Measured | undefined> {
      const trained = await discriminate(rollouts(blocks), rollouts(distorted), { seed, resamples: 0 });
      if ("why" in trained) return undefined;
      // Its outputs come in groups of neighbouring blocks. They are cut up again, alike on both sides.
      const count = Math.round(HELD_OUT * blocks.length);
      const windows = [trained.outputs.real, trained.outputs.generated].flatMap((groups, side) =>
        groups.flatMap((outputs, group) =>
          Array.from(outputs, (logOdds, i) => ({
            owner: side * count + Math.floor((count * (group + i / outputs.length)) / groups.length),
            cells: [1, 1 / (1 + Math.exp(-logOdds))],
          })),
        ),
      );
      return {
        blocks: count,
        cells: 2,
        items: denseRows(Float64Array.from(windows.flatMap(({ cells }) => cells)), 2),
        owners: Int32Array.from(windows, ({ owner }) => owner),
        statistic: () => (first, second) => first[1] / first[0] - second[1] / second[0],
      };
    },
  };
}
