import type { Sequence } from "../market/sequence.js";
import type { Embeddings } from "../measures/lob-id/embeddings.js";
import { deepLob } from "../measures/lob-id/network/deeplob.js";
import { COLUMNS, DIMENSIONS, WINDOW_ROWS } from "../measures/lob-id/network/dimensions.js";
import { createEmbedder } from "../measures/lob-id/network/embedder.js";
import type { Network } from "../measures/lob-id/network/network-file.js";
import { fitNormalisation } from "../measures/lob-id/network/normalisation.js";
import { declareParameters } from "../nn/parameters.js";
import { input } from "../nn/tensor.js";

export interface BlockEmbedder {
  /** Every disjoint window of the blocks, in order. */
  embed(blocks: readonly Sequence[]): Promise<Embeddings>;
  release(): Promise<void>;
}

/** `real` gives the normalisation and the depth. */
export async function openBlockEmbedder(
  network: Network,
  real: readonly Sequence[],
  threads: number,
): Promise<BlockEmbedder> {
  const { levels } = real[0];
  const embedder = await createEmbedder(network, fitNormalisation(real, levels), levels, threads);
  return {
    async embed(blocks: readonly Sequence[]): Promise<Embeddings> {
      const requests = blocks.map((sequence) => ({
        sequence,
        starts: Array.from({ length: sequence.rows / WINDOW_ROWS }, (_, i) => i * WINDOW_ROWS),
      }));
      const data = await embedder.embed(requests);
      return { count: data.length / DIMENSIONS, width: DIMENSIONS, data };
    },
    release: () => embedder.release(),
  };
}

/** DeepLOB as training finds it, reading the `robust` features: what the architecture alone can see. */
export function untrainedNetwork(seed: number): Network {
  const { parameter, initialWeights } = declareParameters();
  deepLob(parameter, input("features", [1, WINDOW_ROWS, COLUMNS]));
  return { name: "untrained", hash: "", protocol: "robust", weights: initialWeights(seed) };
}

/** Runs `work` with an embedder, and releases it afterwards. */
export async function withEmbedder<Value>(
  network: Network,
  real: readonly Sequence[],
  threads: number,
  work: (embed: BlockEmbedder["embed"]) => Promise<Value>,
): Promise<Value> {
  const embedder = await openBlockEmbedder(network, real, threads);
  try {
    return await work(embedder.embed);
  } finally {
    await embedder.release();
  }
}
