import type { Sequence } from "../../../market/sequence.js";
import { compile } from "../../../nn/compile.js";
import { currentDevice } from "../../../nn/device.js";
import { frozen } from "../../../nn/parameters.js";
import { type Program, type RuntimeName, runtimeName } from "../../../nn/runtime.js";
import { input, type Tensor } from "../../../nn/tensor.js";
import { takeTurns } from "../../../nn/turns.js";
import { meanOverTime, trunk } from "./deeplob.js";
import { COLUMNS, DIMENSIONS, WINDOW_ROWS } from "./dimensions.js";
import { featureWriter } from "./features.js";
import type { Network } from "./network-file.js";
import type { Normalisation } from "./normalisation.js";
import { TILE_WINDOWS, tileEmbeddings } from "./overlap.js";

export interface WindowRequest {
  /** With prices in ticks. Under `robust` a window also reads the row before it, if there is one. */
  sequence: Sequence;
  /** The first row of each window, ascending. */
  starts: ArrayLike<number>;
}

export interface Embedder {
  runtime: RuntimeName;
  /** [windows, 96] in the order asked for. What else is asked for in the same call changes no bit. */
  embed(requests: readonly WindowRequest[]): Promise<Float32Array>;
  release(): Promise<void>;
}

/** Windows of one sequence, and the place of the first in the result. */
interface Group {
  sequence: Sequence;
  starts: number[];
  index: number;
}

/** Windows in a run of the plain path, per thread: their activations stay in a core's cache. */
const BATCH = 6;
const GPU_BATCH = 128;
/** A graph has fixed shapes, so tiles come in a few lengths. */
const TILE_ROWS = [1, 2, 4, 7, 12, 20, 32, 50].map((stride) => WINDOW_ROWS + stride * TILE_WINDOWS);
/** Measured costs of a tile, in plain windows: for the ends of its windows, and for each of its rows. */
const TILE_COST = 7;
const ROW_COST = 0.011;

/** The length of the tile to use for these windows; undefined where they are cheaper one by one. */
function tileRows(starts: readonly number[]): number | undefined {
  const rows = TILE_ROWS.find((length) => length >= starts[starts.length - 1] - starts[0] + WINDOW_ROWS);
  return rows !== undefined && TILE_COST + ROW_COST * rows < starts.length ? rows : undefined;
}

function* groupsOf(requests: readonly WindowRequest[]): Generator<Group> {
  let index = 0;
  for (const { sequence, starts } of requests) {
    const all = Array.from(starts);
    const bad = all.find(
      (start, i) => !Number.isInteger(start) || start < (all[i - 1] ?? 0) || start + WINDOW_ROWS > sequence.rows,
    );
    if (bad !== undefined) throw new RangeError(`A window at ${bad} is out of order or outside ${sequence.rows} rows.`);
    for (let i = 0; i < all.length; i += TILE_WINDOWS) {
      yield { sequence, starts: all.slice(i, i + TILE_WINDOWS), index: index + i };
    }
    index += all.length;
  }
}

/** Embeds the first `levels` levels of books on the calling thread and `threads` − 1 of the runtime's own. */
export async function createEmbedder(
  network: Network,
  normalisation: Normalisation,
  levels: number,
  threads: number,
): Promise<Embedder> {
  const writeFeatures = featureWriter(network.protocol, normalisation, levels);
  const parameter = frozen(network.weights);
  const batch = currentDevice() === "cpu" ? BATCH * threads : GPU_BATCH;

  const programs = new Map<Tensor, Program<"embeddings">>();
  const programOf = async (embeddings: Tensor): Promise<Program<"embeddings">> => {
    if (!programs.has(embeddings)) programs.set(embeddings, await compile({ embeddings }, threads));
    return programs.get(embeddings) as Program<"embeddings">;
  };
  const plain = meanOverTime(trunk(parameter, input("features", [batch, WINDOW_ROWS, COLUMNS])));
  const tiles = new Map<number, Tensor>();
  // Places that a run leaves unused keep what was there before, which no other place reads.
  const buffer = new Float32Array(Math.max(batch * WINDOW_ROWS, ...TILE_ROWS) * COLUMNS);

  const embedTile = async ({ sequence, starts, index }: Group, rows: number, result: Float32Array): Promise<void> => {
    const tile = tiles.get(rows) ?? tileEmbeddings(parameter, rows);
    tiles.set(rows, tile);
    writeFeatures(sequence, starts[0], starts[starts.length - 1] + WINDOW_ROWS, buffer, 0);
    const places = new Float32Array(TILE_WINDOWS);
    places.set(starts.map((start) => start - starts[0]));
    const program = await programOf(tile);
    const { embeddings } = await program.run({ starts: places, features: buffer.subarray(0, rows * COLUMNS) });
    result.set(embeddings.subarray(0, starts.length * DIMENSIONS), index * DIMENSIONS);
  };

  const embedBatch = async (windows: readonly Group[], result: Float32Array): Promise<void> => {
    for (const [i, { sequence, starts }] of windows.entries()) {
      writeFeatures(sequence, starts[0], starts[0] + WINDOW_ROWS, buffer, i * WINDOW_ROWS * COLUMNS);
    }
    const program = await programOf(plain);
    const { embeddings } = await program.run({ features: buffer.subarray(0, batch * WINDOW_ROWS * COLUMNS) });
    for (const [i, { index }] of windows.entries()) {
      result.set(embeddings.subarray(i * DIMENSIONS, (i + 1) * DIMENSIONS), index * DIMENSIONS);
    }
  };

  const embedAll = async (requests: readonly WindowRequest[]): Promise<Float32Array> => {
    const result = new Float32Array(DIMENSIONS * requests.reduce((count, { starts }) => count + starts.length, 0));
    const singles: Group[] = [];
    for (const group of groupsOf(requests)) {
      const rows = tileRows(group.starts);
      if (rows !== undefined) await embedTile(group, rows, result);
      else singles.push(...group.starts.map((start, i) => ({ ...group, starts: [start], index: group.index + i })));
    }
    for (let i = 0; i < singles.length; i += batch) await embedBatch(singles.slice(i, i + batch), result);
    return result;
  };

  // Calls share the buffer, so each waits for the one before it.
  const inTurn = takeTurns();
  return {
    runtime: runtimeName(),
    embed: (requests) => inTurn(() => embedAll(requests)),
    release: () =>
      inTurn(async () => {
        for (const program of programs.values()) await program.release();
        programs.clear();
      }),
  };
}
