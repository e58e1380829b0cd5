// Figures 1 to 3 of LOB-ID.
import * as Plot from "@observablehq/plot";
import { figure } from "../../common/words.js";
import type { Perturbation, Study } from "../../result/study.js";
import { INTERVAL_KEY } from "../page/bars.js";
import { band, curve, type Point } from "../page/curves.js";
import { drawFigure, swatches } from "../page/figure.js";
import type { Content } from "../page/markup.js";
import { colour } from "../page/palette.js";
import { fitted, type Panel, textWidth } from "../page/panel.js";
import { GRID } from "../page/scales.js";
import { decades, lookOf, positive } from "./axes.js";

const LABEL_PIXELS = 130;
const MATRIX_PIXELS = 270;
/** Cells of one shade share a mark, which keeps the largest matrix small. */
const SHADES = 16;
const LEGEND = [0, 0.25, 0.5, 0.75, 1];

export function stabilityFigure({ parts, mind }: Study<"stability">): Content {
  const cells = mind.flatMap((row, y) => row.flatMap((value, x) => (x === y ? [] : { x, y, value })));
  const logs = cells.flatMap(({ value }) => positive(value) ?? []).map(Math.log);
  const [least, most] = [Math.min(...logs), Math.max(...logs)];
  const opacity = (along: number): number => 1 - 0.92 * along;
  const shadeOf = (value: number): number =>
    Math.round(SHADES * Math.max(0, (Math.log(value) - least) / (most - least) || 0));
  const starts = parts.flatMap(({ instrument }, i) => (parts[i - 1]?.instrument === instrument ? [] : i));
  const groups = starts.map((from, i) => ({ from, to: starts[i + 1] ?? parts.length, name: parts[from].instrument }));
  const rows = groups.length > 1 ? groups : parts.map(({ name }, from) => ({ from, to: from + 1, name }));
  const labels = rows.map(({ name }) => fitted(name, LABEL_PIXELS));
  const every = Math.ceil((12 * rows.length) / MATRIX_PIXELS);
  const marks = [
    Array.from({ length: SHADES + 1 }, (_, shade) =>
      Plot.rect(
        cells.filter(({ value }) => shadeOf(value) === shade),
        {
          x1: "x",
          x2: ({ x }) => x + 1,
          y1: "y",
          y2: ({ y }) => y + 1,
          fill: colour("s0"),
          fillOpacity: opacity(shade / SHADES),
          shapeRendering: "crispEdges",
        },
      ),
    ),
    Plot.rect(groups, { x1: "from", x2: "to", y1: "from", y2: "to", stroke: colour("ink"), strokeWidth: 1 }),
    Plot.text(rows, {
      y: ({ from, to }) => (from + to) / 2,
      text: (_, i) => (i % every === 0 ? labels[i] : ""),
      frameAnchor: "left",
      textAnchor: "end",
      dx: -6,
      fill: colour("ink"),
    }),
  ];
  return drawFigure({
    title: "MIND between all parts",
    reading:
      "A stronger blue is nearer. Columns are in the order of the rows, and each framed square is one instrument.",
    legend: (logs.length > 0 ? LEGEND : []).map((along) => ({
      label: figure(Math.exp(least + along * (most - least))),
      swatch: swatches.area(colour("s0"), opacity(along)),
    })),
    across: 2,
    panels: [
      {
        title: "MIND, logarithmic scale",
        height: MATRIX_PIXELS + 28,
        plot: {
          marginLeft: 8 + Math.max(...labels.map(textWidth)),
          x: { domain: [0, parts.length], axis: null },
          y: { domain: [parts.length, 0], axis: null },
          marks,
        },
      },
    ],
  });
}

function pathPanel({ name, paths }: Perturbation): Panel {
  const line = (mids: (number | null)[], style: Plot.LineYOptions): Plot.Markish => Plot.lineY(mids, style);
  const [real, ...perturbed] = paths;
  return {
    title: name,
    height: 170,
    plot: {
      x: { label: "row of the window" },
      y: { label: "mid, in ticks", ...GRID },
      marks: [
        perturbed.map(({ mids }, i) =>
          line(mids, { stroke: colour("s1"), strokeWidth: 1, strokeOpacity: (i + 2) / (paths.length + 0.5) }),
        ),
        line(real.mids, { stroke: colour("ink"), strokeWidth: 1.5 }),
      ],
    },
  };
}

export function sensitivityFigure({ perturbations, data }: Study<"sensitivity">): Content {
  const series = perturbations.map(({ strengths, mean, deviation }) =>
    strengths.map((x, i): Point => {
      const spread = deviation[i];
      // On a logarithmic scale the band is cut off at a tenth of the mean.
      const edges = spread === null ? {} : { low: Math.max(mean[i] - spread, mean[i] / 10), high: mean[i] + spread };
      return { x, y: positive(mean[i]), ...edges };
    }),
  );
  const y = decades(
    series.flat().flatMap(({ y, low, high }) => [y, low ?? null, high ?? null]),
    "MIND",
  );
  return [
    drawFigure({
      title: "One window under each perturbation",
      reading: `The mid price of a window of ${data[0].name}, from where it starts.`,
      legend: [
        { label: "real", swatch: swatches.line(colour("ink")) },
        { label: "perturbed; deeper as ε rises", swatch: swatches.line(colour("s1")) },
      ],
      across: 4,
      panels: perturbations.map(pathPanel),
    }),
    drawFigure({
      title: "MIND by strength",
      reading: "Between real windows and the same windows perturbed. It is 0 at ε = 0, and should only rise.",
      legend:
        data.length > 1 ? [{ label: "± 1 deviation over the days", swatch: swatches.area(colour("s0"), 0.15) }] : [],
      across: 4,
      panels: perturbations.map(({ name, strengths }, i) => ({
        title: name,
        height: 190,
        plot: {
          x: { type: "log", ticks: strengths, label: "ε", inset: 4 },
          y,
          marks: [band(series[i], colour("s0")), curve(series[i], lookOf(0))],
        },
      })),
    }),
  ];
}

export function checkpointFigure({ checkpoints, models }: Study<"checkpoints">): Content {
  const x: Plot.ScaleOptions = {
    domain: [0.7, checkpoints.length + 0.3],
    ticks: checkpoints.flatMap((_, i) => (i % Math.ceil(checkpoints.length / 10) === 0 ? i + 1 : [])),
    tickFormat: (place: number) => `C${place}`,
    label: "checkpoint",
  };
  const series = models.map((_, model) =>
    checkpoints.map(({ mind }, i) => {
      const { value, low, high } = mind[model] ?? {};
      return { x: i + 1, y: positive(value), low: positive(low), high: positive(high) };
    }),
  );
  const y = decades(
    series.flat().flatMap(({ y, high }) => [y, high]),
    "MIND",
  );
  const [bottom] = y.domain as number[];
  const whiskers = series.map((points, i) =>
    Plot.ruleX(
      points.filter(({ high }) => high !== null),
      {
        x: "x",
        y1: ({ low }) => Math.max(low ?? 0, bottom),
        y2: "high",
        stroke: lookOf(i).colour,
        dx: 2 * i - models.length + 1,
      },
    ),
  );
  const losses = checkpoints.map(({ loss }, i) => ({ x: i + 1, y: loss }));
  const lossPanel: Panel = {
    title: "Loss of the mid-price trend",
    height: 260,
    plot: {
      x,
      y: { label: "cross-entropy", nice: true, ...GRID },
      marks: [curve(losses, { colour: colour("real"), symbol: "circle" })],
    },
  };
  const mindPanel: Panel = {
    title: "MIND of each model",
    height: 260,
    plot: { x, y, marks: [whiskers, series.map((points, i) => curve(points, lookOf(i)))] },
  };
  return drawFigure({
    title: "Training, and the MIND that it gives",
    reading: "The data is the same throughout; only the network changes. Lines that do not cross keep the ranking.",
    legend: [...models.map((label, i) => ({ label, swatch: swatches.series(lookOf(i)) })), INTERVAL_KEY],
    across: 2,
    panels: losses.some(({ y }) => y !== null) ? [lossPanel, mindPanel] : [mindPanel],
  });
}
