// Real against generated, one model at a time: each pair has its own bins and its own groups.
import * as Plot from "@observablehq/plot";
import { figure, percent, UNKNOWN, whole } from "../../common/words.js";
import type { ConditionalResult, Estimate, Histogram, ModelResult } from "../../result/result.js";
import { worstFirst } from "../findings.js";
import { disclosure, leftOut, table, tabs } from "../page/blocks.js";
import { drawFigure, type Key, swatches } from "../page/figure.js";
import type { Content } from "../page/markup.js";
import type { Section } from "../page/page.js";
import { colour } from "../page/palette.js";
import { fitted, tickLabel } from "../page/panel.js";
import { badge, type Cast, having, oneStockDay, type Player } from "./cast.js";
import { estimateCell } from "./ranking.js";

const REAL_OPACITY = 0.42;
const FEW_BARS = 5;
const MOST_CONDITIONALS = 12;
const MOST_CUSTOM_DISTANCES = 10;

/** The outline of the bars, from the baseline and back to it. */
function outline(edges: number[], shares: number[]): [number, number][] {
  return edges.flatMap((edge, i): [number, number][] => [
    [edge, shares[i - 1] ?? 0],
    [edge, shares[i] ?? 0],
  ]);
}

function overlay({ edges, real, generated }: Histogram, { look }: Player, unit: string): Plot.PlotOptions {
  // A few bars get a tick each, so that none falls between whole values.
  const centres = real.map((_, bar) => (edges[bar] + edges[bar + 1]) / 2);
  return {
    marginBottom: 32,
    x: { label: fitted(unit, 170) || null, ...(centres.length <= FEW_BARS && { ticks: centres }) },
    y: {
      domain: [0, Math.max(...real, ...generated, 0.001)],
      ticks: 3,
      tickFormat: (share: number) => `${tickLabel(100 * share)}%`,
    },
    marks: [
      Plot.line(outline(edges, real), { fill: colour("real"), fillOpacity: REAL_OPACITY }),
      Plot.line(outline(edges, generated), {
        stroke: look.colour,
        strokeWidth: 1.3,
        fill: look.colour,
        fillOpacity: 0.08,
      }),
    ],
  };
}

function legend({ label, look }: Player): Key[] {
  return [
    { label: "real", swatch: swatches.area(colour("real"), REAL_OPACITY) },
    { label, swatch: swatches.line(look.colour) },
  ];
}

function l1Note({ value, floor }: Estimate): string {
  return `L1 ${figure(value)}${floor === null ? "" : `, floor ${figure(floor)}`}`;
}

function numbers(model: ModelResult): Content {
  const scores = worstFirst(model.scores);
  const custom = [...new Set(scores.flatMap(([, score]) => Object.keys(score.custom ?? {})))].slice(
    0,
    MOST_CUSTOM_DISTANCES,
  );
  const header = [
    "Score",
    "L1",
    "p of L1",
    "L1 of real halves",
    "Wasserstein",
    "KS",
    ...custom,
    "Mean",
    "Real mean",
    "Values",
    "Real values",
  ];
  const rows = scores.map(([name, score]) => [
    name,
    estimateCell(score.l1),
    ...[score.l1.pValue, score.l1.halves].map(figure),
    ...[score.wasserstein, score.ks].map(estimateCell),
    ...custom.map((distance) =>
      Object.hasOwn(score.custom ?? {}, distance) ? estimateCell(score.custom?.[distance]) : UNKNOWN,
    ),
    ...[score.generated.mean, score.real.mean].map(figure),
    ...[score.generated.n, score.real.n].map(whole),
  ]);
  return disclosure("The numbers", table({ label: `Scores of ${model.name}`, header, rows, holds: "numbers" }));
}

function perModel(
  cast: Cast,
  title: string,
  part: "scores" | "conditional",
  draw: (player: Player) => Content,
): Section | null {
  const players = having(cast, (model) => Object.keys(model[part]).length > 0);
  const views = players.map((player) => ({ label: badge(player), draw: () => draw(player) }));
  return views.length === 0 ? null : { title, body: [oneStockDay(cast).notice, tabs(part, "Model", views)] };
}

export function histogramSection(cast: Cast): Section | null {
  return perModel(cast, "Distributions", "scores", (player) => [
    drawFigure({
      title: `Scores of ${player.label}`,
      reading:
        "The share of values in each bin, furthest off first and without the far tails. A realistic model's outline follows the grey shape.",
      context: oneStockDay(cast).context,
      legend: legend(player),
      across: 4,
      panels: worstFirst(player.model.scores).map(([name, { l1, histogram, unit }]) => {
        return { title: name, note: l1Note(l1), height: 130, plot: overlay(histogram, player, unit) };
      }),
    }),
    numbers(player.model),
  ]);
}

function groupTitle(condition: string, from: number, to: number): string {
  if (condition === "time") return `${from}:00 to ${to + 1}:00`;
  const [least, most] = [from, to].map((value) => tickLabel(Number(value.toPrecision(3))));
  return `${condition} ${least === most ? least : `${least} to ${most}`}`;
}

function facets(cast: Cast, player: Player, name: string, { l1, groups, coverage }: ConditionalResult): Content {
  const [named, condition = "condition"] = name.split(" | ");
  // LOB-Bench's name for this pair is short of the truth.
  const score = name === "ask_volume | spread" ? "ask_volume_touch" : named;
  const unit = player.model.scores[score]?.unit;
  const covered = coverage < 0.995 ? ` The ranges that both sides visit hold ${percent(coverage)} of the values.` : "";
  return drawFigure({
    title: `${name}: ${l1Note(l1)}`,
    reading: `In every range of ${condition}, the outline should follow the grey shape.${covered}`,
    context: oneStockDay(cast).context,
    legend: legend(player),
    across: 5,
    panels: groups.map(({ from, to, weight, l1, histogram }) => ({
      title: groupTitle(condition, from, to),
      note: `L1 ${figure(l1)}, ${percent(weight)} of values`,
      height: 100,
      plot: overlay(histogram, player, unit ? `${score}, ${unit}` : score),
    })),
  });
}

export function conditionalSection(cast: Cast): Section | null {
  return perModel(cast, "Conditional", "conditional", (player) => {
    const all = Object.entries(player.model.conditional);
    const figures = all
      .slice(0, MOST_CONDITIONALS)
      .map(([name, conditional]) => facets(cast, player, name, conditional));
    return [figures, leftOut(all.length - figures.length, "figure")];
  });
}
