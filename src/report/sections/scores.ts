// The models side by side on each score: bars, their summaries, and the spider chart.

import { counted, figure, UNKNOWN } from "../../common/words.js";
import type { Distances, ModelResult, Summary } from "../../result/result.js";
import { worstFirst } from "../findings.js";
import { BAR_KEYS, barPanel } from "../page/bars.js";
import { disclosure, leftOut, stacked, table } from "../page/blocks.js";
import { drawFigure, swatches } from "../page/figure.js";
import type { Content } from "../page/markup.js";
import type { Section } from "../page/page.js";
import { colour } from "../page/palette.js";
import { spiderPanel } from "../page/spider.js";
import { inRankOrder } from "../verdict.js";
import { barKeys, type Cast, having, keys, label, type Player } from "./cast.js";

const DISTANCES = [
  ["l1", "L1"],
  ["wasserstein", "Wasserstein-1"],
  ["ks", "Kolmogorov-Smirnov"],
] as const;
const AVERAGES = [
  ["mean", "mean"],
  ["median", "median"],
  ["iqm", "interquartile mean"],
] as const;
const MOST_SCORES = 40;
const MOST_SPOKES = 28;

type Distance = (typeof DISTANCES)[number][0];

interface Scored extends Player {
  part: Map<string, Distances>;
}

function barFigure(
  cast: Cast,
  players: Player[],
  title: string,
  reading: string,
  panel: (distance: Distance, name: string) => ReturnType<typeof barPanel>,
): Content {
  const panels = DISTANCES.flatMap(([distance, name]) => panel(distance, name) ?? []);
  return drawFigure({
    title,
    reading,
    context: cast.context,
    legend: [...barKeys(players), ...BAR_KEYS],
    across: 3,
    panels,
  });
}

function bars(cast: Cast, players: Scored[], names: string[]): Content {
  const reading =
    "A shorter bar is closer to the real data. The part of a bar up to its floor is what chance alone gives.";
  return barFigure(cast, players, "Distance by score", reading, (distance, title) =>
    barPanel(
      title,
      names.map((name) => ({
        label: name,
        bars: players.map(({ part, look }) => {
          const score = part.get(name);
          return score ? { ...score[distance], colour: look.colour } : null;
        }),
      })),
    ),
  );
}

function summaries(cast: Cast, read: (model: ModelResult) => Summary | null, suffix: string): Content {
  const players = having(cast, read);
  if (players.length === 0) return null;
  const title = `Summary over ${counted(players[0].part.count, "score")}${suffix}`;
  const reading = "A mean far above the median says that a few scores carry the error.";
  return barFigure(cast, players, title, reading, (distance, name) =>
    barPanel(
      name,
      AVERAGES.map(([average, label]) => ({
        label,
        bars: players.map(({ part, look }) => ({ ...part[distance][average], colour: look.colour })),
      })),
    ),
  );
}

function spider(cast: Cast, players: Scored[], names: string[]): Content {
  const spokes = names
    .filter((name) => players.every(({ model }) => Object.hasOwn(model.scores, name)))
    .slice(0, MOST_SPOKES);
  if (spokes.length < 3) return null;
  return drawFigure({
    title: "Profile across the scores",
    reading:
      "The rim is a distance of 0, so a larger shape is more realistic, and a dent points to a score that the model gets wrong.",
    context: cast.context,
    legend: [...keys(players), { label: "within the floor", swatch: swatches.area(colour("real"), 0.3) }],
    across: 2,
    panels: DISTANCES.slice(0, 2).map(([distance, title]) =>
      spiderPanel(title, {
        spokes,
        floor: spokes.map((name) => Math.min(...players.map(({ model }) => model.scores[name][distance].floor ?? 0))),
        series: players.map(({ model, look }) => ({
          look,
          values: spokes.map((name) => model.scores[name][distance].value),
        })),
      }),
    ),
  });
}

/** Covers the models that the figures leave out. */
function worstOfAll({ result, players }: Cast): Content {
  if (players.length === result.models.length) return null;
  const rows = inRankOrder(result).map((model) => {
    const worst = worstFirst(model.scores).map(([name, { l1 }]) =>
      stacked(name, `L1 ${figure(l1.value)}, floor ${figure(l1.floor)}`),
    );
    return [label(model), ...[0, 1, 2].map((i) => worst[i] ?? UNKNOWN)];
  });
  const title = "The scores furthest off, for every model";
  return disclosure(
    title,
    table({ label: title, header: ["Model", "Furthest", "Second", "Third"], rows, holds: "words" }),
  );
}

export function scoreSection(cast: Cast): Section | null {
  const players = having(cast, ({ scores, conditional }) => {
    return (
      Object.keys(scores).length > 0 &&
      new Map<string, Distances>([...Object.entries(scores), ...Object.entries(conditional)])
    );
  });
  if (players.length === 0) return null;
  const all = [...new Set(players.flatMap(({ part }) => [...part.keys()]))];
  const names = all.slice(0, MOST_SCORES);
  const withConditional = summaries(cast, (model) => model.summaryWithConditional, ", the conditional ones included");
  return {
    title: "Scores",
    body: [
      bars(cast, players, names),
      leftOut(all.length - names.length, "score"),
      summaries(cast, (model) => model.summary, ""),
      withConditional &&
        disclosure("The summary with the conditional scores, as in the LOB-Bench paper", withConditional),
      spider(cast, players, names),
      worstOfAll(cast),
    ],
  };
}
