import type { Estimate } from "../result/result.js";
import { isResampled, lowerBound, pValue, type Resampled, upperBound } from "../stats/resampling/resampled.js";

/** A part of the result whose estimates still hold their draws. */
export type Draft<Part> = Part extends Estimate
  ? Resampled
  : Part extends object
    ? { [Key in keyof Part]: Draft<Part[Key]> }
    : Part;

export function orNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

export function toEstimate(distance: Resampled): Estimate {
  return {
    value: distance.value,
    low: orNull(Math.min(distance.value, lowerBound(distance.lows))),
    high: orNull(Math.max(distance.value, upperBound(distance.highs))),
    floor: orNull(distance.floor),
    pValue: orNull(pValue(distance)),
    halves: orNull(distance.halves),
  };
}

/** Reads off every estimate in a draft. */
export function settle<Part>(draft: Draft<Part>): Part {
  const visit = (value: unknown): unknown => {
    if (isResampled(value)) return toEstimate(value);
    if (Array.isArray(value)) return value.map(visit);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, visit(field)]));
  };
  return visit(draft) as Part;
}
