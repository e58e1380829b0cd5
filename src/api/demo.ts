import type { Sequence } from "../market/sequence.js";
import type { Result } from "../result/result.js";
import { type CompareOptions, compare } from "./compare.js";

const SEQUENCES = 80;
const ROWS = 1000;

/** Compares a built-in simulated market with a better and a worse imitation of it. */
export async function demo(options: CompareOptions = {}): Promise<Result> {
  const { simulateMarket } = await import("../generators/simulated-market.js");
  const simulate = (variant: "real" | "better" | "worse"): Sequence[] =>
    simulateMarket({ variant, sequences: SEQUENCES, rows: ROWS, seed: options.seed ?? 0 });
  const models = { "better imitation": simulate("better"), "worse imitation": simulate("worse") };
  const result = await compare(simulate("real"), models, options);
  return {
    ...result,
    settings: { ...result.settings, simulated: true },
    real: { ...result.real, name: "simulated market" },
  };
}
