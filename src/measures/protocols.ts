import type { Protocol } from "../result/result.js";
import type { WassersteinScale } from "../stats/distances.js";

/** Everything in which the protocols differ, but for what the embedding network sees. */
export interface Rules {
  /** Whether spreads and depths are given in ticks, or in the input's price unit. */
  pricesInTicks: boolean;
  /** Whether a score whose interquartile range is 0 gets a bin for each value. */
  discreteWithoutSpread: boolean;
  wassersteinScale: WassersteinScale;
  /** Which first second of a sequence `vol_per_min` drops: one with under 0.1 s of it left, or one with more. */
  dropFirstSecond: "short" | "long";
  /** Whether executions merge into market orders, or replace the event before them as in the reference. */
  mergeMarketOrders: boolean;
  /** ΔR as the mean over lags, or as their sum with lag 3 counted twice. */
  impactOverLags: "mean" | "sum";
}

export const RULES: Record<Protocol, Rules> = {
  robust: {
    pricesInTicks: true,
    discreteWithoutSpread: true,
    wassersteinScale: "real",
    dropFirstSecond: "short",
    mergeMarketOrders: true,
    impactOverLags: "mean",
  },
  published: {
    pricesInTicks: false,
    discreteWithoutSpread: false,
    wassersteinScale: "pooled",
    dropFirstSecond: "long",
    mergeMarketOrders: false,
    impactOverLags: "sum",
  },
};
