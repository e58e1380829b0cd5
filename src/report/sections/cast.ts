import { choose } from "../../common/choose.js";
import { InputError } from "../../common/input-error.js";
import { shortened } from "../../common/words.js";
import type { ModelResult, Result } from "../../result/result.js";
import { unranked } from "../findings.js";
import { aside } from "../page/blocks.js";
import { type Key, swatches } from "../page/figure.js";
import { type Content, html, type Markup } from "../page/markup.js";
import { LOOKS, type Look } from "../page/palette.js";
import { inRankOrder } from "../verdict.js";

/** A model that the figures draw, with the look that it has in all of them. */
export interface Player {
  model: ModelResult;
  label: string;
  look: Look;
}

export interface Cast {
  result: Result;
  players: Player[];
  /** For the title of a saved figure. */
  context: string | null;
}

const LONGEST_NAME = 80;

export function label(model: ModelResult): string {
  const remark = unranked(model);
  return shortened(model.name, LONGEST_NAME) + (remark ? ` (${remark})` : "");
}

/** The models named, or else the best, as many as there are looks. */
export function castOf(result: Result, names?: readonly string[]): Cast {
  const known = result.models.map(({ name }) => name);
  const chosen = names && new Set(names.map((name) => choose("model", name, known)));
  if (chosen && chosen.size > LOOKS.length) {
    throw new InputError(`The figures can draw ${LOOKS.length} models at a time, and ${chosen.size} were named.`);
  }
  const players = inRankOrder(result)
    .filter(({ name }) => chosen?.has(name) ?? true)
    .slice(0, LOOKS.length)
    .map((model, i) => ({ model, label: label(model), look: LOOKS[i] }));
  return { result, players, context: result.settings.simulated ? "simulated data" : null };
}

/** The players that have a part of the result, each with that part. */
export function having<Part>(
  { players }: Cast,
  read: (model: ModelResult) => Part | null | false,
): (Player & { part: Part })[] {
  return players.flatMap((player) => {
    const part = read(player.model);
    return part ? [{ ...player, part }] : [];
  });
}

export function keys(players: Player[], swatch: (look: Look) => Markup = swatches.series): Key[] {
  return players.map(({ label, look }) => ({ label, swatch: swatch(look) }));
}

export function barKeys(players: Player[]): Key[] {
  return keys(players, ({ colour }) => swatches.area(colour, 0.8));
}

export function badge({ label, look }: Player): Markup {
  return html`${swatches.point(look)}${label}`;
}

/** In a tree, all but the distances comes from one stock-day, and must say so. */
export function oneStockDay({ result, context }: Cast): { notice: Content; context: string | null } {
  const from = result.leaderboard?.figuresFrom;
  if (from === undefined) return { notice: null, context };
  return {
    notice: aside(`Drawn from one stock-day, ${from}. Distances with a floor are means over all stock-days.`),
    context: from,
  };
}
