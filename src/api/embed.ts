import { resolve } from "node:path";
import { COUNT, checkOptions } from "../common/check-options.js";
import { InputError } from "../common/input-error.js";
import { checkOutputFile } from "../common/output-file.js";
import { VERSION } from "../common/version.js";
import { conclude } from "../evaluate/conclude/conclude.js";
import { withJob } from "../evaluate/job.js";
import type { CompareOptions } from "../evaluate/options.js";
import type { EmbeddingRecipe } from "../evaluate/profile/embedding.js";
import { rehearse } from "../evaluate/profile/rehearse.js";
import { isStored, openSide } from "../evaluate/stored/stored.js";
import type { DataInput, ReadOptions } from "../formats/dataset.js";
import { readOptionsOf } from "../formats/options.js";
import { DIMENSIONS, NETWORK_LEVELS, WINDOW_ROWS } from "../measures/lob-id/network/dimensions.js";
import type { Result } from "../result/result.js";
import { withDistinctNames, withOracles } from "./compare.js";

const FORMAT_VERSION = 1;

export interface EmbedOptions
  extends ReadOptions,
    Pick<
      CompareOptions,
      "protocol" | "embedding" | "tick" | "priceScale" | "pool" | "threads" | "device" | "onProgress"
    > {
  /** The `.npy` file for the embeddings. Where its windows start goes beside it, in `NAME.windows.json`. */
  out?: string;
  /** The file for the network, with the tick and the normalisation that its features need. */
  onnx?: string;
  /** The real data or its profile, whose tick and normalisation are used. Generated data needs it. */
  reference?: DataInput;
  /** Rows between the starts of windows: 100 by default, which makes them disjoint. */
  stride?: number;
  /** Replace files that exist. */
  force?: boolean;
}

export interface Embedded {
  /** The files written. */
  files: string[];
  /** 0 without `out`. */
  windows: number;
  notes: string[];
}

/** The array, its index and the network, where asked for. */
function checkedFiles(data: DataInput, { out, onnx, reference, force, stride = WINDOW_ROWS }: EmbedOptions): string[] {
  if (out === undefined && onnx === undefined) throw new InputError("Name a file to write, with --out or --onnx.");
  if (out !== undefined && !/\.npy$/i.test(out)) throw new InputError(`Expected --out to end in .npy, not "${out}".`);
  checkOptions({ stride }, { stride: COUNT });
  const files = [out, out?.replace(/npy$/i, "windows.json"), onnx].filter((file) => file !== undefined);
  if (new Set(files.map((file) => resolve(file))).size < files.length)
    throw new InputError("Give --out and --onnx each its own file.");
  for (const file of files) checkOutputFile(file, force, [data, reference]);
  return files;
}

/** Writes the embedding of every window as `.npy`, the network as ONNX, or both. */
export async function embed(data: DataInput, options: EmbedOptions): Promise<Embedded> {
  const files = checkedFiles(data, options);
  const { out, onnx, reference, stride = WINDOW_ROWS } = options;
  const { default: writeFileAtomic } = await import("write-file-atomic");
  return withJob({ ...options, only: ["lob-id"] }, async (job) => {
    const side = await openSide(data, options);
    const sides = reference === undefined ? [side] : [await openSide(reference, options), side];
    const instructions = await rehearse(job, sides, sides.slice(1));
    const [{ levels: realLevels, recipe }, own] = [instructions[0], instructions[sides.length - 1]];
    const { source, name: network, ...embedding } = recipe.embedding as EmbeddingRecipe;
    if (recipe.levels < Math.min(realLevels, NETWORK_LEVELS)) {
      throw new InputError(
        `${side.name} has ${recipe.levels} levels and the reference ${realLevels}. Embed both with --depth ${recipe.levels}.`,
      );
    }
    const about = { format: FORMAT_VERSION, version: VERSION, network, ...embedding, tick: recipe.tick };
    const notes = isStored(side) ? [] : [...side.notes];
    if (reference === undefined) notes.push("The data is its own reference. For generated data, add --reference REAL.");
    if (own.priceScale !== 1) notes.push(`Prices were multiplied by ${own.priceScale} to match the reference's unit.`);
    let windows = 0;
    if (out !== undefined) {
      if (isStored(side)) throw new InputError(`${side.path} is a profile, and has no rows to embed. Name the data.`);
      const { embedAll, toNpy } = await import("../evaluate/export/windows.js");
      const { places, parts, short } = await embedAll(job, side, own, stride);
      windows = places.row.length;
      if (short > 0) notes.push(`Sequences shorter than ${WINDOW_ROWS} rows have no window: ${short} of ${side.name}.`);
      await writeFileAtomic(files[1], `${JSON.stringify({ ...about, stride, windows: places })}\n`);
      await writeFileAtomic(out, toNpy(parts, windows));
    }
    if (onnx !== undefined) {
      const { exportNetwork } = await import("../evaluate/export/network.js");
      const { loadNetwork } = await import("../measures/lob-id/network/network-file.js");
      await writeFileAtomic(onnx, Buffer.from(exportNetwork(await loadNetwork(source), about)));
    }
    return { files, windows, notes };
  });
}

export type CompareEmbeddingsOptions = Pick<
  CompareOptions,
  "seed" | "resamples" | "threads" | "fidIntervals" | "oracles" | "only" | "onProgress"
>;

function refuseBookOptions(options: CompareOptions): void {
  const { embedding, tick, priceScale, training, baselines, scores, conditional } = options;
  const given = { ...readOptionsOf(options), embedding, tick, priceScale, training, baselines, scores, conditional };
  const [name] = Object.entries(given).find(([, value]) => value !== undefined) ?? [];
  const flag = name?.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (flag) throw new InputError(`--${flag} is for books, and cannot apply to embeddings.`);
}

/** MIND and FID on embeddings of your own: `.npy` files of [windows, width] or [sequences, windows, width]. */
export function compareEmbeddings(
  real: string,
  generated: string | readonly string[],
  options: CompareEmbeddingsOptions = {},
): Promise<Result> {
  return withJob(options, async (asked) => {
    const paths = [generated].flat();
    refuseBookOptions(options);
    if (paths.length === 0) throw new InputError("Name the real data's embeddings first, and then each model's.");
    if (!asked.measures.includes("lob-id"))
      throw new InputError("Embeddings give only lob-id, which --only leaves out.");
    const { readEmbeddings } = await import("../evaluate/own-embeddings/read.js");
    const { evaluateEmbeddings } = await import("../evaluate/own-embeddings/evaluate.js");
    const first = await readEmbeddings(real, asked.seed);
    const models = withDistinctNames(await Promise.all(paths.map((path) => readEmbeddings(path, asked.seed))), paths);
    const fidIntervals = options.fidIntervals ?? first.held.width <= DIMENSIONS;
    const names = models.map(({ name }) => name);
    const job = withOracles({ ...asked, options: { ...options, fidIntervals } }, names);
    return conclude(job, { ...(await evaluateEmbeddings(job, [first, ...models])), tick: null });
  });
}
