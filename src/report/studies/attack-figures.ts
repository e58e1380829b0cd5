import * as Plot from "@observablehq/plot";
import { figure } from "../../common/words.js";
import type { AboveFloor, Study } from "../../result/study.js";
import { type BarGroup, barPanel } from "../page/bars.js";
import { dashed } from "../page/curves.js";
import { drawFigure, swatches } from "../page/figure.js";
import type { Content } from "../page/markup.js";
import { colour } from "../page/palette.js";
import type { Panel } from "../page/panel.js";
import { decades, positive } from "./axes.js";
import { signedPercent } from "./paper-summaries.js";

const FLOOR_KEY = { label: "floor", swatch: swatches.tick };

function ratioBar(label: string, ratio: number | null, fill: string, error: number | null = null): BarGroup {
  if (ratio === null) return { label, bars: [null] };
  const [low, high] = error === null ? [null, null] : [Math.max(0, ratio - error), ratio + error];
  return { label, bars: [{ value: ratio, low, high, floor: 1, colour: fill }] };
}

export function momentFigure({ steps, threshold, map, fid, mind }: Study<"moment-attack">): Content {
  const points = steps.map((step, i) => ({ x: i + 1, y: positive(step.momentLoss / threshold), ...step }));
  const course = (title: string, values: (number | null)[], ...under: Plot.Markish[]): Panel => ({
    title,
    height: 240,
    plot: {
      x: { domain: [0, steps.length], label: "step" },
      y: decades(under.length > 0 ? [...values, 1] : values, "logarithmic scale"),
      marks: [
        Plot.rectX(
          points.filter(({ phase }) => phase === "distortion"),
          { x1: ({ x }) => x - 1, x2: "x", fill: colour("s1"), fillOpacity: 0.15, shapeRendering: "crispEdges" },
        ),
        under,
        Plot.line(points, { x: "x", y: values, stroke: colour("ink"), strokeWidth: 1.5 }),
      ],
    },
  });
  const limit = [0, steps.length].map((x) => ({ x, y: 1 }));
  const cloud: Panel = {
    title: "Embeddings",
    height: 240,
    plot: {
      marginLeft: 20,
      marginBottom: 20,
      x: { inset: 6, ticks: [], label: "first principal axis of the real windows" },
      y: { inset: 6, ticks: [], label: "second principal axis" },
      marks: [
        Plot.frame({ stroke: colour("rule") }),
        Plot.dot(map.real, { r: 2.6, fill: colour("real"), fillOpacity: 0.45 }),
        Plot.dot(map.generated, { r: 1.9, fill: colour("s1"), fillOpacity: 0.8 }),
      ],
    },
  };
  const bars = Object.entries({ FID: fid, MIND: mind }).map(([name, { ratio }]) =>
    ratioBar(`${name} ${figure(ratio)}×`, ratio, colour("s0")),
  );
  return [
    drawFigure({
      title: "The attack as a multiple of the floor",
      reading: "FID sees only the mean and the covariance, which the attack keeps. MIND also sees the shape.",
      legend: [FLOOR_KEY],
      across: 2,
      panels: [barPanel("Attack over real against real", bars) ?? []].flat(),
    }),
    drawFigure({
      title: "The course of the attack",
      reading:
        "Distortion changes the shape; polishing brings the moments back under τ, the moment loss of a real batch.",
      legend: [
        { label: "distortion", swatch: swatches.area(colour("s1"), 0.15) },
        { label: "τ", swatch: swatches.dashed },
        { label: "real", swatch: swatches.point({ colour: colour("real"), symbol: "circle" }) },
        { label: "attack", swatch: swatches.point({ colour: colour("s1"), symbol: "circle" }) },
      ],
      across: 3,
      panels: [
        course(
          "Moment loss over τ",
          points.map(({ y }) => y),
          dashed(limit, colour("muted")),
        ),
        course(
          "Shape loss",
          steps.map(({ shapeLoss }) => positive(shapeLoss)),
        ),
        cloud,
      ],
    }),
  ];
}

export function deepBookFigure(study: Study<"deep-book-attack">): Content {
  const bar = (label: string, above: AboveFloor | null, fill: string): BarGroup =>
    ratioBar(label, above && 1 + above.mean, fill, above?.standardError);
  const panels = (["l1", "wasserstein"] as const).flatMap((distance) => {
    const groups = [
      bar("MIND", study.mind, colour("s0")),
      bar("mean of the scores", study[distance], colour("s1")),
      ...Object.entries(study.scores).map(([name, own]) => bar(name, own[distance], colour("real"))),
    ];
    const most = Math.max(1, ...groups.map(({ bars: [own] }) => own?.high ?? own?.value ?? 0));
    const x = { domain: [0, most], nice: true, tickFormat: (ratio: number) => signedPercent(ratio - 1) };
    return (
      barPanel(`MIND beside ${distance === "l1" ? "L1" : "Wasserstein"}`, groups, { ...x, label: "above the floor" }) ??
      []
    );
  });
  return drawFigure({
    title: "What sees the attack",
    reading: "A bar that passes the floor has detected it. A score without a bar is exactly as it was.",
    legend: [FLOOR_KEY, ...(study.days.length > 1 ? [{ label: "± 1 standard error", swatch: swatches.whisker }] : [])],
    across: 2,
    panels,
  });
}
