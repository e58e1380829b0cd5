// From rates of detection to the data that a measure needs.
import type { Needed, PowerCurve } from "../../result/study.js";
import { median } from "../../stats/describe.js";

/** The power at which measures are compared. */
export const TARGET = 0.8;

/** The size from which the rate stays at the target or above, interpolated in the logarithm of the size. */
export function sizeNeeded(sizes: readonly number[], rates: readonly number[]): Needed | null {
  if (rates.length === 0) return null;
  const short = rates.findLastIndex((rate) => rate < TARGET);
  if (short < 0) return { value: sizes[0], bound: "at most" };
  if (short === rates.length - 1) return { value: sizes[short], bound: "more than" };
  const along = (TARGET - rates[short]) / (rates[short + 1] - rates[short]);
  return { value: Math.round(sizes[short] * (sizes[short + 1] / sizes[short]) ** along), bound: null };
}

/** Undefined where the bounds leave open which of the two needs more. */
function ratioOf(own: Needed | null, base: Needed | null): Needed | undefined {
  if (!own || !base || (own.bound !== null && own.bound === base.bound)) return undefined;
  const flipped = base.bound && (base.bound === "at most" ? "more than" : "at most");
  const [value, bound] = [own.value / base.value, own.bound ?? flipped];
  return bound === (value < 1 ? "more than" : "at most") ? undefined : { value, bound };
}

/** Of ratios, so that the middle of ½ and 2 is 1. */
export function geometricMedian(ratios: readonly number[]): number {
  return Math.exp(median(ratios.map(Math.log)));
}

/** The median over the strengths that tell. A bound counts as its value, which understates a difference. */
export function relativeData(own: readonly PowerCurve[], base: readonly PowerCurve[]): Needed | null {
  const ratios = own.flatMap(({ needed }, strength) => ratioOf(needed, base[strength].needed) ?? []);
  if (ratios.length === 0) return null;
  const bounds = new Set(ratios.flatMap(({ bound }) => bound ?? []));
  return { value: geometricMedian(ratios.map(({ value }) => value)), bound: bounds.size === 1 ? [...bounds][0] : null };
}
