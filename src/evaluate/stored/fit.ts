// Whether a stored profile may stand in for its data: every reason why it might give another result is a refusal.
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../common/input-error.js";
import type { ReadOptions } from "../../formats/dataset.js";
import { readOptionsOf } from "../../formats/options.js";
import type { Job } from "../job.js";
import type { Recipe } from "../profile/batch.js";
import { digestOf } from "./provenance.js";
import type { Stored } from "./stored.js";

export function definitionsOf({ toolbox }: Job): Stored["definitions"] {
  return Object.fromEntries(
    [...toolbox.scores.values()].flatMap(({ name, code }) => (code ? [[name, digestOf(code)]] : [])),
  );
}

/** Why a profile made with `made` cannot be set beside data measured with `wanted`, if it cannot. */
export function whyRecipesDiffer(made: Recipe, wanted: Recipe): string | undefined {
  const { embedding: had } = made;
  const { embedding: wants } = wanted;
  const missing = [
    ...wanted.scores.filter((name) => !made.scores.includes(name)),
    ...wanted.conditionals
      .map(({ name }) => name)
      .filter((name) => !made.conditionals.some((own) => own.name === name)),
    ...(["impact", "facts"] as const).filter((measure) => wanted[measure] && !made[measure]),
    ...(wants && !had ? ["lob-id"] : []),
  ];
  if (made.protocol !== wanted.protocol) return `under the ${made.protocol} protocol, not the ${wanted.protocol} one`;
  if (made.levels !== wanted.levels) {
    return `on ${made.levels} levels, but the sides share ${wanted.levels}. Make every profile with --depth ${Math.min(made.levels, wanted.levels)}`;
  }
  if (had && wants && had.hash !== wants.hash) {
    const name = ({ name, hash }: typeof had): string => `${name} (${hash.slice(0, 8)})`;
    return `with the network ${name(had)}, not ${name(wants)}. Give its network with --embedding, or make it again`;
  }
  const advice = "Make it with --reference and the real data's profile";
  if (made.tick !== wanted.tick) return `with a tick of ${made.tick}, not ${wanted.tick}. ${advice}`;
  if (had && wants && !isDeepStrictEqual(had.normalisation, wants.normalisation))
    return `with another normalisation. ${advice}`;
  if (missing.length > 0)
    return `without ${missing.join(", ")}. Leave that out with --only or --scores, or make it again`;
  return undefined;
}

/** Rows cannot be chosen anew from a profile. One that was put on a clock needs the other side on it too. */
export function whyReadingDiffers(made: ReadOptions, wanted: ReadOptions): string | undefined {
  const [had, wants] = [made, wanted].map(readOptionsOf);
  for (const option of ["clock", "from", "until", "instrument"] as const) {
    if (had[option] === wants[option] || (wants[option] === undefined && option !== "clock")) continue;
    const spelt = (value: unknown): string =>
      value === undefined ? `without --${option}` : `with --${option} ${value}`;
    return `${spelt(had[option])}, but this run is ${spelt(wants[option])}`;
  }
  return undefined;
}

export function missingParts({ parts }: Stored): number[] {
  return parts ? Array.from({ length: parts.count }, (_, i) => i + 1).filter((part) => !parts.held.includes(part)) : [];
}

export function checkFits(job: Job, stored: Stored & { path: string }, recipe: Recipe): void {
  const missing = missingParts(stored);
  if (missing.length > 0) {
    throw new InputError(
      `${stored.path} lacks part ${missing.join(", ")} of ${stored.parts?.count}. Merge all parts with lobscore profile.`,
    );
  }
  const definitions = definitionsOf(job);
  const redefined = recipe.scores.find(
    (name) => name in stored.definitions && stored.definitions[name] !== definitions[name],
  );
  const why =
    whyRecipesDiffer(stored.recipe, recipe) ??
    whyReadingDiffers(stored.readOptions, job.options) ??
    (redefined && `with other code for the score ${redefined}`);
  if (why) throw new InputError(`${stored.path} was made ${why}.`);
}
