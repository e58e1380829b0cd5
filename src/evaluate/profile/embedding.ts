import type { Sequence } from "../../market/sequence.js";
import { NETWORK_LEVELS } from "../../measures/lob-id/network/dimensions.js";
import { createEmbedder, type Embedder } from "../../measures/lob-id/network/embedder.js";
import { loadNetwork } from "../../measures/lob-id/network/network-file.js";
import { fitNormalisation, type Normalisation } from "../../measures/lob-id/network/normalisation.js";
import type { Protocol } from "../../result/result.js";

/** All that decides an embedding, as plain data from which any thread can make the embedder. */
export interface EmbeddingRecipe {
  source: { protocol: Protocol } | { file: string };
  name: string;
  hash: string;
  protocol: Protocol;
  normalisation: Normalisation;
  levels: number;
}

/** `sample` is real data in ticks, with `depth` levels. */
export async function planEmbedding(
  source: EmbeddingRecipe["source"],
  sample: Sequence[],
  depth: number,
): Promise<EmbeddingRecipe> {
  const { name, hash, protocol } = await loadNetwork(source);
  const levels = Math.min(depth, NETWORK_LEVELS);
  return { source, name, hash, protocol, normalisation: fitNormalisation(sample, levels), levels };
}

export async function openEmbedder(recipe: EmbeddingRecipe, threads: number): Promise<Embedder> {
  return createEmbedder(await loadNetwork(recipe.source), recipe.normalisation, recipe.levels, threads);
}
