import type { Draft } from "../../measures/draft.js";
import type { Run } from "../../measures/steps.js";
import type { ModelResult } from "../../result/result.js";
import type { Resampled } from "../../stats/resampling/resampled.js";
import type { Job } from "../job.js";
import type { Recipe } from "../profile/batch.js";
import type { Profile } from "../profile/profile.js";
import type { Layout, Planner } from "./layout.js";

export interface Side {
  profile: Profile;
  layout: Layout;
}

/** A model and the real data that it is measured against. */
export interface Pairing {
  job: Job;
  recipe: Recipe;
  real: Side;
  generated: Side;
  /** None unless drift was asked for. */
  runs: Run[];
  plan: Planner;
}

/** A model's result before ranking, its estimates still holding their draws. */
export type Measurement = Draft<Omit<ModelResult, "rank" | "summary" | "summaryWithConditional" | "drift">> & {
  runs: (Run & { rollouts: number; mind: Resampled | null })[];
};
