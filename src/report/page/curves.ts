import * as Plot from "@observablehq/plot";
import type { Look } from "./palette.js";

/** A null breaks the line or the band. */
export interface Point {
  x: number;
  y: number | null;
  low?: number | null;
  high?: number | null;
}

const MOST_SYMBOLS = 10;

/** Here and in `curve`, `clip` cuts off what runs past the scale. */
export function band(points: Point[], fill: string, clip = false): Plot.Markish {
  const edge = (side: "low" | "high"): number[] => points.map((point) => point[side] ?? Number.NaN);
  return Plot.areaY(points, { x: "x", y1: edge("low"), y2: edge("high"), fill, fillOpacity: 0.15, clip });
}

/** A line, with the series' symbol on a few of its points. */
export function curve(points: Point[], { colour, symbol }: Look, clip = false): Plot.Markish {
  const every = Math.ceil(points.length / MOST_SYMBOLS);
  return [
    Plot.line(points, { x: "x", y: "y", stroke: colour, strokeWidth: 1.5, clip }),
    Plot.dot(
      points.filter((_, i) => i % every === 0),
      { x: "x", y: "y", fill: colour, symbol, r: 2.6, clip },
    ),
  ];
}

export function dashed(points: Point[], stroke: string): Plot.Markish {
  return Plot.line(points, { x: "x", y: "y", stroke, strokeWidth: 1, strokeDasharray: "4,3" });
}
