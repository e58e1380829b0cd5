import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError } from "../../common/input-error.js";
import { clockHour, VOLATILITY } from "../../measures/conditional/conditions.js";
import type { Embedder } from "../../measures/lob-id/network/embedder.js";
import { SCORES } from "../../measures/scores/catalogue.js";
import { type CustomDistance, type CustomScore, toScore } from "../../measures/scores/custom.js";
import type { Score } from "../../measures/scores/score.js";
import type { CompareOptions } from "../options.js";
import type { EmbeddingRecipe } from "../profile/embedding.js";

/** What cannot travel between threads, so that each thread makes its own: functions, and a loaded network. */
export interface Toolbox {
  scores: Map<string, Score>;
  distances: Record<string, CustomDistance>;
  embedder(recipe: EmbeddingRecipe): Promise<Embedder>;
  release(): Promise<void>;
}

interface Plugin {
  scores?: Record<string, CustomScore>;
  distances?: Record<string, CustomDistance>;
}

const RESERVED = [VOLATILITY, "mind", "fid", "l1", "wasserstein", "ks", "impact", "discriminator"];

async function loadPlugin(path: string): Promise<Plugin> {
  const plugin: Plugin = await import(pathToFileURL(resolve(path)).href).catch((error: Error) => {
    throw new InputError(`Cannot load the plugin ${path}: ${error.message}`);
  });
  if (!plugin.scores && !plugin.distances) {
    throw new InputError(`The plugin ${path} exports neither "scores" nor "distances", each an object of functions.`);
  }
  return plugin;
}

export async function openToolbox(options: CompareOptions, threads: number): Promise<Toolbox> {
  const plugins = await Promise.all((options.plugins ?? []).map(loadPlugin));
  plugins.push({ scores: options.customScores, distances: options.customDistances });
  const scores = new Map([...SCORES, clockHour].map((score) => [score.name, score]));
  const distances: Toolbox["distances"] = {};
  const claim = (name: string): string => {
    if (scores.has(name) || name in distances || RESERVED.includes(name) || name.includes("|")) {
      throw new InputError(`The name "${name}" is taken. Give your score or distance another, without a "|".`);
    }
    return name;
  };
  for (const plugin of plugins) {
    for (const [name, custom] of Object.entries(plugin.scores ?? {})) scores.set(claim(name), toScore(name, custom));
    for (const [name, distance] of Object.entries(plugin.distances ?? {})) {
      if (typeof distance !== "function") throw new InputError(`The distance "${name}" must be a function.`);
      distances[claim(name)] = distance;
    }
  }

  let held: { key: string; embedder: Promise<Embedder> } | undefined;
  const release = async (): Promise<void> => {
    const embedder = held?.embedder.catch(() => undefined);
    held = undefined;
    await (await embedder)?.release();
  };
  const embedder = async (recipe: EmbeddingRecipe): Promise<Embedder> => {
    const key = JSON.stringify(recipe);
    if (held?.key === key) return held.embedder;
    await release();
    held = {
      key,
      embedder: import("../profile/embedding.js").then(({ openEmbedder }) => openEmbedder(recipe, threads)),
    };
    return held.embedder;
  };
  return { scores, distances, embedder, release };
}
