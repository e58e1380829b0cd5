import * as Plot from "@observablehq/plot";
import { type Key, swatches } from "./figure.js";
import { colour } from "./palette.js";
import { fitted, type Panel, textWidth } from "./panel.js";
import { distanceScale, GRID } from "./scales.js";

export interface Bar {
  value: number;
  low: number | null;
  high: number | null;
  floor: number | null;
  colour: string;
}

/** Bars that stand together under one label. A missing bar keeps its place. */
export interface BarGroup {
  label: string;
  bars: (Bar | null)[];
}

export const INTERVAL_KEY: Key = { label: "99% interval", swatch: swatches.whisker };
export const BAR_KEYS: Key[] = [INTERVAL_KEY, { label: "floor", swatch: swatches.tick }];

const LABEL_PIXELS = 148;
const GROUP_GAP = 9;

/** Level bars, each with a whisker for its interval and a tick at its floor. Null where there is no bar. */
export function barPanel(title: string, groups: BarGroup[], x?: Plot.ScaleOptions): Panel | null {
  const count = Math.max(0, ...groups.map(({ bars }) => bars.length));
  const thickness = count === 1 ? 13 : count === 2 ? 8 : 6;
  const pitch = count * thickness + GROUP_GAP;
  const bars = groups.flatMap((group, row) =>
    group.bars.flatMap((bar, i) => (bar ? [{ ...bar, y: row * pitch + GROUP_GAP / 2 + (i + 0.5) * thickness }] : [])),
  );
  if (bars.length === 0) return null;
  const labels = groups.map(({ label }) => fitted(label, LABEL_PIXELS));
  const scale = x ?? distanceScale(bars.map(({ value, high, floor }) => Math.max(value, high ?? 0, floor ?? 0)));
  const across = (half: number): { y1: number[]; y2: number[] } => ({
    y1: bars.map(({ y }) => y - half),
    y2: bars.map(({ y }) => y + half),
  });
  const marginBottom = scale.label ? 34 : 20;
  return {
    title,
    height: groups.length * pitch + marginBottom + 2,
    plot: {
      marginTop: 2,
      marginBottom,
      marginLeft: 8 + Math.max(...labels.map(textWidth)),
      x: { ticks: 3, ...GRID, ...scale },
      y: { domain: [groups.length * pitch, 0], axis: null },
      color: { type: "identity" },
      marks: [
        Plot.text(labels, {
          y: (_, row) => (row + 0.5) * pitch,
          frameAnchor: "left",
          textAnchor: "end",
          dx: -6,
          fill: colour("ink"),
        }),
        Plot.rect(bars, { x1: 0, x2: "value", ...across(thickness / 2 - 0.5), fill: "colour", fillOpacity: 0.8 }),
        Plot.ruleY(
          bars.filter(({ low, high }) => low !== null && high !== null),
          { x1: "low", x2: "high", y: "y", stroke: colour("ink"), strokeWidth: 0.8 },
        ),
        Plot.ruleX(bars, { x: "floor", ...across(thickness / 2), stroke: colour("ink"), strokeWidth: 2 }),
      ],
    },
  };
}
