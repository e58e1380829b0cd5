import * as Plot from "@observablehq/plot";
import { listed, percent } from "../../common/words.js";
import type { DistortionPower, Study } from "../../result/study.js";
import { barPanel } from "../page/bars.js";
import { tabs } from "../page/blocks.js";
import { curve, dashed, type Point } from "../page/curves.js";
import { drawFigure, type Key, swatches } from "../page/figure.js";
import { type Content, html } from "../page/markup.js";
import { colour } from "../page/palette.js";
import type { Panel } from "../page/panel.js";
import { GRID } from "../page/scales.js";
import { lookOf } from "./axes.js";
import { marked } from "./power-summary.js";

function keysOf({ measures }: Study<"power">): Key[] {
  return measures.map(({ name }, i) => ({ label: name, swatch: swatches.series(lookOf(i)) }));
}

function headlineFigure({ measures, distortions, target }: Study<"power">): Content {
  const most = Math.max(1, ...measures.flatMap(({ relativeData }) => Object.values(relativeData).map(Number)));
  const titles = { all: "All distortions", heldOut: "Those held out", others: "The others" };
  const panels = (["all", "heldOut", "others"] as const).flatMap((which) => {
    const groups = measures.map(({ name, relativeData: { [which]: value } }, i) => ({
      label: value === null ? name : `${name} ${value.toFixed(2)}`,
      bars: [value === null ? null : { value, low: null, high: null, floor: 1, colour: lookOf(i).colour }],
    }));
    return barPanel(titles[which], groups, { domain: [0, most], nice: true }) ?? [];
  });
  const heldOut = distortions.flatMap(({ name, heldOut }) => (heldOut ? name : []));
  const apart = heldOut.length > 0 ? ` The shipped network was neither trained nor tuned on ${listed(heldOut)}.` : "";
  return drawFigure({
    title: `Data needed for ${percent(target)} power, relative to the published network`,
    reading: `The median over distortions; less is better.${apart}`,
    legend: [{ label: "the published network", swatch: swatches.tick }],
    across: 3,
    panels,
  });
}

/** A measure's rates, with rings where it was not tried because less had always been enough. */
function ratePanel(title: string, sizes: number[], series: Point[][], assumed: Point[][], y: number[]): Panel {
  return {
    title,
    height: 190,
    plot: {
      marginLeft: 38,
      x: { type: "log", domain: [sizes[0], sizes[sizes.length - 1]], ticks: sizes, inset: 8, label: "rows a side" },
      y: { domain: [0, y[1]], ticks: 5, tickFormat: (share: number) => `${+(100 * share).toFixed(1)}%`, ...GRID },
      marks: [
        dashed(
          sizes.map((x) => ({ x, y: y[0] })),
          colour("muted"),
        ),
        assumed.map((points, i) =>
          Plot.dot(points, { x: "x", y: "y", r: 3 + i, stroke: lookOf(i).colour, strokeWidth: 0.8 }),
        ),
        series.map((points, i) => curve(points, lookOf(i))),
      ],
    },
  };
}

function curvesFigure(study: Study<"power">, distortion: DistortionPower): Content {
  const { sizes, target, level } = study;
  const panels = distortion.strengths.map((strength, s) => {
    const curves = distortion.curves.map((own) => own[s]);
    const series = curves.map(({ rates }) => sizes.map((x, i) => ({ x, y: rates[i] })));
    const assumed = curves.map(({ rates, needed }) => (needed && rates[0] === null ? [{ x: sizes[0], y: 1 }] : []));
    return ratePanel(`Strength ${strength}`, sizes, series, assumed, [target, 1]);
  });
  return drawFigure({
    title: `How often ${distortion.name} is detected at p ≤ ${level}`,
    reading: `The strength is ${distortion.meaning}. A line ends where it reaches 100%.`,
    legend: [
      ...keysOf(study),
      { label: `${percent(target)} power`, swatch: swatches.dashed },
      { label: "always detected when weaker", swatch: swatches.ring },
    ],
    across: 4,
    panels,
  });
}

export function powerFigures(study: Study<"power">): Content {
  const { sizes, measures, distortions, level } = study;
  const alarms = measures.map(({ falseAlarms }) => sizes.map((x, i) => ({ x, y: falseAlarms[i] })));
  const most = Math.max(5 * level, ...alarms.flat().map(({ y }) => y ?? 0));
  return [
    headlineFigure(study),
    html`<h3>Each distortion</h3>`,
    tabs(
      "distortion",
      "Distortion",
      distortions.map((distortion) => ({ label: marked(distortion), draw: () => curvesFigure(study, distortion) })),
    ),
    drawFigure({
      title: "False alarms",
      reading: "The same test between undistorted blocks.",
      legend: [...keysOf(study), { label: "nominal rate", swatch: swatches.dashed }],
      across: 2,
      panels: [ratePanel("No distortion", sizes, alarms, [], [level, most])],
    }),
  ];
}
