import { existsSync, statSync } from "node:fs";
import { InputError } from "../../common/input-error.js";
import { type Npy, openNpy, product, readValues, toDoubles } from "../../formats/binary/npy.js";
import { stemOf } from "../../formats/names.js";
import { LEVEL_WIDTH } from "../../market/sequence.js";
import type { Embeddings } from "../../measures/lob-id/embeddings.js";
import { MOST_WINDOWS } from "../../measures/lob-id/windows.js";
import { shared } from "../../stats/arrays.js";
import { Random } from "../../stats/random.js";
import { looksLikeBooks } from "./tell-apart.js";

/** An array [windows, width] or [sequences, windows, width], of which at most MOST_WINDOWS are held. */
export interface OwnEmbeddings {
  name: string;
  path: string;
  /** Undefined for an array of two axes. */
  sequences?: number;
  count: number;
  /** The place of each held embedding among all, ascending. */
  places: number[];
  held: Embeddings;
  /** A hash of every embedding, ascending. */
  fingerprints: Int32Array;
}

const MOST_WIDTH = 8192;
const SLAB_VALUES = 2 ** 20;
/** Fewer columns may stand in the order of prices by chance. */
const FEWEST_TELLING_LEVELS = 3;

function checkKind(array: Npy, path: string): void {
  const { shape } = array;
  const width = shape.at(-1) ?? 0;
  if (shape.length < 2 || shape.length > 3 || width < 1 || width > MOST_WIDTH || product(shape) < 2 * width) {
    throw new InputError(
      `${path} has the shape [${shape.join(", ")}], expected [windows, width] or [sequences, windows, width], ` +
        `with 2 windows or more and a width up to ${MOST_WIDTH}.`,
    );
  }
  const levels = width / LEVEL_WIDTH;
  if (!Number.isInteger(levels) || levels < FEWEST_TELLING_LEVELS) return;
  const rows = Math.min(100, product(shape) / width);
  if (looksLikeBooks([{ rows, levels, book: toDoubles(readValues(array, 0, rows * width)) }])) {
    throw new InputError(`${path} holds order books, not embeddings. Leave out --own-embeddings.`);
  }
}

/** `argument` is a path or NAME=PATH. */
export async function readEmbeddings(argument: string, seed: number): Promise<OwnEmbeddings> {
  const [, label, path = argument] = (!existsSync(argument) && /^(.+?)=(.+)$/s.exec(argument)) || [];
  if (!statSync(path, { throwIfNoEntry: false })?.isFile() || /\.npz$/i.test(path)) {
    throw new InputError(`There is no .npy file "${path}". Save each side's embeddings as one, with numpy.save.`);
  }
  const array = await openNpy({ path });
  checkKind(array, path);
  const { shape } = array;
  const width = shape[shape.length - 1];
  const count = product(shape) / width;
  const places = Array.from(new Random(seed, "own embeddings").permutation(count).subarray(0, MOST_WINDOWS).sort());
  const data = shared(new Float32Array(places.length * width));
  const fingerprints = new Int32Array(count);
  const step = Math.ceil(SLAB_VALUES / width);
  for (let first = 0, next = 0; first < count; first += step) {
    const slab = new Float32Array(toDoubles(readValues(array, first * width, Math.min(step, count - first) * width)));
    const bits = new Int32Array(slab.buffer);
    for (let window = first, start = 0; start < slab.length; window++, start += width) {
      let hash = 0;
      for (let at = start; at < start + width; at++) {
        if (!Number.isFinite(slab[at]))
          throw new InputError(`${path}: embedding ${window + 1} holds ${slab[at]}, expected finite float32 numbers.`);
        hash = Math.imul(hash ^ (hash >>> 15) ^ bits[at], 0x85ebca6b);
      }
      fingerprints[window] = hash;
      if (places[next] === window) data.set(slab.subarray(start, start + width), width * next++);
    }
  }
  return {
    name: label ?? stemOf(path),
    path,
    sequences: shape.length === 3 ? shape[0] : undefined,
    count,
    places,
    held: { count: places.length, width, data },
    fingerprints: fingerprints.sort(),
  };
}
