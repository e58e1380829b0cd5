import type * as Plot from "@observablehq/plot";
import { LOOKS, type Look } from "../page/palette.js";
import { GRID } from "../page/scales.js";

/** Past six series, the colours come round again with other symbols. */
export function lookOf(index: number): Look {
  const { length } = LOOKS;
  return { colour: LOOKS[index % length].colour, symbol: LOOKS[(index + Math.floor(index / length)) % length].symbol };
}

/** A logarithmic scale has no place for 0. */
export function positive(value: number | null | undefined): number | null {
  return value && value > 0 ? value : null;
}

/** A logarithmic scale over whole powers of ten. */
export function decades(values: readonly (number | null)[], label: string): Plot.ScaleOptions {
  const powers = values.flatMap((value) => positive(value) ?? []).map(Math.log10);
  const first = Math.floor(Math.min(...(powers.length > 0 ? powers : [0])));
  const last = Math.max(first + 1, Math.ceil(Math.max(...powers)));
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => 10 ** (first + i));
  return { type: "log", domain: [10 ** first, 10 ** last], ticks, label, ...GRID };
}
