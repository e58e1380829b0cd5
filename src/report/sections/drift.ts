import * as Plot from "@observablehq/plot";
import type { Estimate } from "../../result/result.js";
import { driftLine } from "../findings.js";
import { list } from "../page/blocks.js";
import { band, curve, dashed } from "../page/curves.js";
import { drawFigure, swatches } from "../page/figure.js";
import type { Section } from "../page/page.js";
import { colour, type Look } from "../page/palette.js";
import type { Panel } from "../page/panel.js";
import { GRID } from "../page/scales.js";
import { type Cast, having, keys } from "./cast.js";

/** One model's distances along the rollout. */
interface Track {
  look: Look;
  runs: { from: number; to: number; estimate: Estimate | null }[];
  leavesFloorAt: number | null | undefined;
}

function driftPanel(title: string, height: number, tracks: Track[], top?: number): Panel[] {
  const drawn = tracks.map(({ look, runs, leavesFloorAt }) => {
    const points = runs.map(({ from, to, estimate }) => ({
      ...estimate,
      from,
      x: (from + to) / 2,
      y: estimate?.value ?? null,
    }));
    return { look, points, leaving: points.filter(({ from }) => from === leavesFloorAt) };
  });
  if (!drawn.some(({ points }) => points.some(({ y }) => y !== null))) return [];
  const marks = [
    drawn.map(({ look, points }) => band(points, look.colour)),
    drawn.map(({ look, points }) =>
      dashed(
        points.map(({ x, floor }) => ({ x, y: floor ?? null })),
        look.colour,
      ),
    ),
    drawn.map(({ look, points }) => curve(points, look)),
    Plot.dot(
      drawn.flatMap(({ leaving }) => leaving),
      { x: "x", y: "y", r: 6, stroke: colour("ink"), strokeWidth: 1 },
    ),
  ];
  const steps = Math.max(...tracks.map(({ runs }) => runs.at(-1)?.to ?? 0));
  return [
    {
      title,
      height,
      plot: {
        x: { domain: [0, steps], label: "generation step" },
        y: { zero: true, domain: top ? [0, top] : undefined, ...GRID },
        marks,
      },
    },
  ];
}

export function driftSection(cast: Cast): Section | null {
  const players = having(
    cast,
    (model) =>
      (model.drift !== null || Object.keys(model.horizon).length > 0) && new Map(Object.entries(model.horizon)),
  );
  if (players.length === 0) return null;
  const overall = (measure: "l1" | "mind"): Track[] =>
    players.map(({ look, model: { drift } }) => ({
      look,
      runs: (drift?.runs ?? []).map((run) => ({ ...run, estimate: run[measure] })),
      leavesFloorAt: measure === "mind" ? drift?.byScore.mind : drift?.leavesFloorAt,
    }));
  const ofScore = (name: string): Track[] =>
    players.map(({ look, part, model }) => ({
      look,
      runs: (part.get(name) ?? []).map((run) => ({ ...run, estimate: run.l1 })),
      leavesFloorAt: model.drift?.byScore[name],
    }));
  const names = [...new Set(players.flatMap(({ part }) => [...part.keys()]))];
  const estimates = players.flatMap(({ part }) => [...part.values()].flat().map(({ l1 }) => l1));
  // One scale for all scores, or the noise of a good one would look like drift.
  const top = estimates.reduce((most, { value, high, floor }) => Math.max(most, value, high ?? 0, floor ?? 0), 0);
  const leaves = players.some(({ model }) => typeof model.drift?.leavesFloorAt === "number");
  const legend = [
    ...keys(players),
    { label: "floor", swatch: swatches.dashed },
    ...(leaves ? [{ label: "leaves the floor", swatch: swatches.ring }] : []),
  ];
  const shared = { context: cast.context, legend };
  return {
    title: "Drift",
    body: [
      list(players.flatMap(({ label, model }) => (model.drift ? `${label}: ${driftLine(model)}.` : []))),
      drawFigure({
        ...shared,
        title: "Drift by horizon",
        reading:
          "The distance from all real data at each stage of a rollout, with a 99% band where there are enough rollouts. A rising line is error that builds up.",
        across: 2,
        panels: [...driftPanel("Mean L1", 210, overall("l1")), ...driftPanel("MIND", 210, overall("mind"))],
      }),
      drawFigure({
        ...shared,
        title: "Drift of each score",
        reading:
          "L1 at each stage of a rollout. The lines that rise first show which part of the book goes wrong first.",
        across: 4,
        panels: names.flatMap((name) => driftPanel(name, 135, ofScore(name), top)),
      }),
    ],
  };
}
