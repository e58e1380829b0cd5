// What the three networks see: the embedding, the discriminator and the trend predictor.
import * as Plot from "@observablehq/plot";
import { counted, figure, whole } from "../../common/words.js";
import type { Trend } from "../../result/result.js";
import { interval } from "../findings.js";
import { barPanel, INTERVAL_KEY } from "../page/bars.js";
import { band, curve, dashed, type Point } from "../page/curves.js";
import { drawFigure, swatches } from "../page/figure.js";
import type { Section } from "../page/page.js";
import { colour, type Look } from "../page/palette.js";
import { GRID } from "../page/scales.js";
import { type Cast, having, keys, oneStockDay } from "./cast.js";

const REAL: Look = { colour: colour("real"), symbol: "circle" };

export function embeddingSection(cast: Cast): Section | null {
  const players = having(cast, ({ lobId }) => !!lobId?.map.real.length && lobId);
  if (players.length === 0) return null;
  const all = players.flatMap(({ part: { map } }) => [...map.real, ...map.generated]);
  const axis = (i: number, label: string): Plot.ScaleOptions => {
    const values = all.map((point) => point[i]).sort((a, b) => a - b);
    return { domain: [values[0], values[values.length - 1]], inset: 6, label, ticks: [] };
  };
  const { notice, context } = oneStockDay(cast);
  const { network, windows } = players[0].part;
  const chart = drawFigure({
    title: `Windows as the network ${network} sees them`,
    reading:
      "Each dot is 100 rows of the book. A realistic model covers the grey cloud, no more and no less; MIND uses all axes, not only these two.",
    context,
    legend: [
      { label: "real", swatch: swatches.point(REAL) },
      ...keys(players, ({ colour }) => swatches.point({ colour, symbol: "circle" })),
    ],
    across: players.length > 2 ? 3 : 2,
    panels: players.map(({ label, look, part: { map, mind } }) => ({
      title: label,
      note: `MIND ${figure(mind.value)}, floor ${figure(mind.floor)}, n = ${whole(windows)}`,
      height: 300,
      plot: {
        marginLeft: 20,
        marginBottom: 20,
        x: axis(0, "first principal axis of the real windows"),
        y: axis(1, "second principal axis"),
        marks: [
          Plot.frame({ stroke: colour("rule") }),
          Plot.dot(map.real, { r: 2.6, fill: REAL.colour, fillOpacity: 0.45 }),
          Plot.dot(map.generated, { r: 1.9, fill: look.colour, fillOpacity: 0.8 }),
        ],
      },
    })),
  });
  return { title: "Embeddings", body: [notice, chart] };
}

export function discriminatorSection(cast: Cast): Section | null {
  const panels = having(cast, (model) => model.discriminator).flatMap(
    ({ label, look, part: { auc, testExamples } }) => {
      const bar = { ...auc, floor: 0.5, colour: look.colour };
      const panel = barPanel(label, [{ label: "AUC", bars: [bar] }], { domain: [0, 1], ticks: 4 });
      const range = interval(auc);
      return panel
        ? {
            ...panel,
            note: `${figure(auc.value)}${range ? ` (${range})` : ""} on ${counted(testExamples, "held-out example")}`,
          }
        : [];
    },
  );
  const chart = drawFigure({
    title: "How well a trained network tells generated from real",
    reading: "ROC AUC on held-out data: at 0.5 the network only guesses, and at 1 it is never fooled.",
    context: oneStockDay(cast).context,
    legend: [INTERVAL_KEY, { label: "chance", swatch: swatches.tick }],
    across: 3,
    panels,
  });
  return chart ? { title: "Discriminator", body: [oneStockDay(cast).notice, chart] } : null;
}

function f1({ horizons }: Trend, trainedOn: "real" | "mixed"): Point[] {
  return horizons.map(({ horizon, [trainedOn]: { mean, deviation } }) => {
    return { x: horizon, y: mean, low: mean - (deviation ?? 0), high: mean + (deviation ?? 0) };
  });
}

export function trendSection(cast: Cast): Section | null {
  const players = having(cast, ({ trend }) => !!trend?.horizons.length && trend);
  const chart = drawFigure({
    title: "Does the generated data help to predict real prices?",
    reading:
      "Macro-F1 on held-out real data, ± its deviation over seeds. Where the coloured line lies under the grey one, the generated data hurts.",
    context: oneStockDay(cast).context,
    legend: [
      { label: "trained on real", swatch: swatches.series(REAL) },
      ...keys(players).map((key) => ({ ...key, label: `real + ${key.label}` })),
      { label: "majority class", swatch: swatches.dashed },
    ],
    across: 3,
    panels: players.map(({ label, look, part }) => ({
      title: label,
      note: counted(part.seeds, "seed"),
      height: 180,
      plot: {
        x: { label: "horizon, events", inset: 6 },
        y: { label: "macro-F1", zero: true, nice: true, ...GRID },
        marks: [
          dashed(
            part.horizons.map(({ horizon, majority }) => ({ x: horizon, y: majority })),
            colour("muted"),
          ),
          band(f1(part, "real"), REAL.colour),
          band(f1(part, "mixed"), look.colour),
          curve(f1(part, "real"), REAL),
          curve(f1(part, "mixed"), look),
        ],
      },
    })),
  });
  return chart ? { title: "Trend", body: [oneStockDay(cast).notice, chart] } : null;
}
