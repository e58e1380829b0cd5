import * as Plot from "@observablehq/plot";
import { figure } from "../../common/words.js";
import type { Impact } from "../../result/result.js";
import { band, curve, type Point } from "../page/curves.js";
import { drawFigure, swatches } from "../page/figure.js";
import type { Section } from "../page/page.js";
import { colour } from "../page/palette.js";
import type { Panel } from "../page/panel.js";
import { GRID } from "../page/scales.js";
import { type Cast, having, keys, oneStockDay, type Player } from "./cast.js";

const CLASSES = {
  MO_0: "Market orders that move no price",
  LO_0: "Limit orders that move no price",
  CA_0: "Cancellations that move no price",
  MO_1: "Market orders that move a price",
  LO_1: "Limit orders that move a price",
  CA_1: "Cancellations that move a price",
};

function points({ lags, curves }: Impact, name: string, side: "real" | "generated"): Point[] {
  if (!curves[name]) return [];
  const {
    [side]: values,
    [`${side}Band` as const]: { low, high },
  } = curves[name];
  return lags.map((x, i) => ({ x, y: values[i], low: low[i], high: high[i] }));
}

/** A band this many times the median width marks a lag that rests on a few events. */
const NOISY = 5;

/** The range of each curve up to its last lag that is measured well. The lags after it would flatten the rest. */
function steadyRange(curves: Point[][]): [number, number] {
  const width = ({ low, high }: Point): number => (high ?? 0) - (low ?? 0);
  const widths = curves
    .flat()
    .map(width)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const steady = (point: Point): boolean => width(point) > 0 && width(point) <= NOISY * widths[widths.length >> 1];
  const values = curves
    .flatMap((line) => line.slice(0, line.findLastIndex(steady) + 1 || line.length))
    .flatMap(({ y, low, high }) => [y ?? 0, low ?? 0, high ?? 0]);
  return [Math.min(0, ...values), Math.max(0.01, ...values)];
}

function classPanel(players: (Player & { part: Impact })[], name: string, title: string): Panel[] {
  const real = players.map(({ part }) => points(part, name, "real")).find(({ length }) => length > 0);
  if (!real) return [];
  const generated = players.map(({ part, look }) => ({ look, line: points(part, name, "generated") }));
  const plot: Plot.PlotOptions = {
    x: { type: "log", ticks: [1, 3, 10, 30, 100], label: "events later", inset: 4 },
    y: {
      label: "mid change, ticks",
      domain: steadyRange([real, ...generated.map(({ line }) => line)]),
      inset: 4,
      ...GRID,
    },
    marks: [
      band(real, colour("real"), true),
      generated.map(({ line, look }) => band(line, look.colour, true)),
      Plot.line(real, { x: "x", y: "y", stroke: colour("ink"), strokeWidth: 2, clip: true }),
      generated.map(({ line, look }) => curve(line, look, true)),
    ],
  };
  const note = `${name}, ΔR ${players.map(({ part }) => figure(part.curves[name]?.distance)).join(" | ")}`;
  return [{ title, note, height: 180, plot }];
}

export function impactSection(cast: Cast): Section | null {
  const players = having(cast, (model) => model.impact);
  const { notice, context } = oneStockDay(cast);
  const chart = drawFigure({
    title: "Price response to each kind of event",
    reading:
      "The mean move of the mid price in the event's direction, with 99% bands. A realistic model follows the real line; ΔR is its gap.",
    context,
    legend: [{ label: "real", swatch: swatches.line(colour("ink")) }, ...keys(players)],
    across: 3,
    panels: Object.entries(CLASSES).flatMap(([name, title]) => classPanel(players, name, title)),
  });
  return chart ? { title: "Impact", body: [notice, chart] } : null;
}
