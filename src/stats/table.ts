import { concatenate, shared, withRoom } from "./arrays.js";
import { Dictionary } from "./dictionary.js";

/** Sparse vectors, one per item: the entries of item i are those from `starts[i]` up to `starts[i + 1]`. */
export interface SparseRows {
  starts: Uint32Array;
  ids: Uint32Array;
  counts: Uint32Array | Float64Array;
}

/** How often each value occurs in each segment of some data. An entry's value is `values[ids[entry]]`. */
export interface Table extends SparseRows {
  values: Float64Array;
  /** In a table of pairs, the condition that goes with each of `values`. */
  given?: Float64Array;
}

export class TableBuilder {
  readonly #dictionary = new Dictionary();
  readonly #starts = [0];
  #ids = new Uint32Array(1024);
  #counts = new Uint32Array(1024);
  #entries = 0;
  /** By id, one more than its latest entry. */
  #latest = new Uint32Array(1024);

  /** Counts `values[from]` up to `values[to]` in the open segment. */
  add(values: Float64Array, from: number, to: number): void {
    this.#ids = withRoom(this.#ids, this.#entries + to - from);
    this.#counts = withRoom(this.#counts, this.#ids.length);
    this.#latest = withRoom(this.#latest, this.#dictionary.size + to - from);
    const ids = this.#ids;
    const counts = this.#counts;
    const latest = this.#latest;
    const open = this.#starts[this.#starts.length - 1];
    let entry = 0;
    for (let i = from; i < to; i++) {
      if (i === from || values[i] !== values[i - 1]) {
        const id = this.#dictionary.idOf(values[i]);
        if (latest[id] <= open) {
          ids[this.#entries] = id;
          latest[id] = ++this.#entries;
        }
        entry = latest[id] - 1;
      }
      counts[entry]++;
    }
  }

  closeSegment(): void {
    this.#starts.push(this.#entries);
  }

  finish(): Table {
    return {
      values: shared(this.#dictionary.values()),
      starts: shared(Uint32Array.from(this.#starts)),
      ids: shared(this.#ids.subarray(0, this.#entries)),
      counts: shared(this.#counts.subarray(0, this.#entries)),
    };
  }
}

/**
 * Joins the tables of each side, and renumbers their values by rank among the distinct values of all sides.
 * `key` names the column to rank.
 */
export function rankTables(
  sides: readonly (readonly Table[])[],
  key: "values" | "given" = "values",
): { support: Float64Array; sides: SparseRows[] } {
  const dictionary = new Dictionary();
  const columns = sides.map((parts) => parts.map((part) => idsIn(dictionary, part[key] ?? part.values)));
  const support = dictionary.values().slice().sort();
  const rankOfId = invert(idsIn(dictionary, support));
  return {
    support,
    sides: sides.map((parts, side) => ({
      starts: joinStarts(parts),
      ids: concatenate(parts.map(({ ids }, part) => lookUp(lookUp(rankOfId, columns[side][part]), ids))),
      counts: concatenate(parts.map(({ counts }) => counts)),
    })),
  };
}

function idsIn(dictionary: Dictionary, values: Float64Array): Uint32Array {
  const ids = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) ids[i] = dictionary.idOf(values[i]);
  return ids;
}

function invert(permutation: Uint32Array): Uint32Array {
  const inverse = new Uint32Array(permutation.length);
  for (let i = 0; i < permutation.length; i++) inverse[permutation[i]] = i;
  return inverse;
}

export function lookUp(table: Uint32Array, indices: Uint32Array): Uint32Array {
  const found = new Uint32Array(indices.length);
  for (let i = 0; i < indices.length; i++) found[i] = table[indices[i]];
  return found;
}

function joinStarts(parts: readonly SparseRows[]): Uint32Array {
  const joined = new Uint32Array(parts.reduce((items, { starts }) => items + starts.length - 1, 1));
  let item = 0;
  for (const { starts } of parts) {
    const offset = joined[item];
    for (let i = 1; i < starts.length; i++) joined[++item] = offset + starts[i];
  }
  return joined;
}

/** The counts by id, over all items or over those whose `unitOf` is not negative. */
export function totalCounts({ starts, ids, counts }: SparseRows, size: number, unitOf?: Int32Array): Float64Array {
  const totals = new Float64Array(size);
  for (let item = 0; item + 1 < starts.length; item++) {
    if (unitOf && unitOf[item] < 0) continue;
    for (let entry = starts[item], end = starts[item + 1]; entry < end; entry++) totals[ids[entry]] += counts[entry];
  }
  return totals;
}

/** The rows of a dense [items, width] matrix. */
export function denseRows(matrix: Float64Array, width: number): SparseRows {
  const ids = new Uint32Array(matrix.length);
  for (let entry = 0; entry < ids.length; entry++) ids[entry] = entry % width;
  return { starts: new Uint32Array(matrix.length / width + 1).map((_, item) => item * width), ids, counts: matrix };
}
