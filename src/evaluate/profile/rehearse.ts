import type { Dataset } from "../../formats/dataset.js";
import type { Job } from "../job.js";
import type { Data } from "../stored/stored.js";
import type { Recipe } from "./batch.js";
import { prepare } from "./prepare.js";
import { profileData } from "./profile.js";

/** How a comparison would read one side. Plain data. */
export interface Instructions {
  recipe: Recipe;
  priceScale: number;
  /** Of the sequences that the first look took in. */
  lengths: number[];
  /** Of the data itself, which the recipe may cut. */
  levels: number;
}

/** Calibrates as a comparison of `data` does, real data first, and measures nothing. Stored profiles are only checked. */
export async function rehearse(job: Job, data: Data[], generated: readonly Data[]): Promise<Instructions[]> {
  const measureNothing: typeof profileData = (own, side, recipe, scale, onBatch) =>
    profileData(own, side, recipe, scale, onBatch, [0, 0]);
  const knownScale = (dataset: Dataset): number | undefined =>
    generated.includes(dataset) ? job.options.priceScale : undefined;
  const { recipe, sides } = await prepare({ ...job, profileData: measureNothing }, data, knownScale);
  return sides.map(({ scale, surveyed, levels }) => ({
    recipe,
    priceScale: scale,
    lengths: surveyed?.lengths ?? [],
    levels,
  }));
}
