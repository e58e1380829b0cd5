import { shared, withRoom } from "./arrays.js";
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
  const idsOfParts = sides.map((parts) => parts.map((part) => idsIn(dictionary, part[key] ?? part.values)));
  const support = dictionary.values().slice().sort();
  const rankOfId = new Uint32Array(support.length);
  for (let rank = 0; rank < support.length; rank++) rankOfId[dictionary.idOf(support[rank])] = rank;
  return { support, sides: sides.map((parts, side) => joinRanked(parts, idsOfParts[side], rankOfId)) };
}

function idsIn(dictionary: Dictionary, values: Float64Array): Uint32Array {
  const ids = new Uint32Array(values.length);
  for (let i = 0; i < values.length; i++) ids[i] = dictionary.idOf(values[i]);
  return ids;
}

function joinRanked(parts: readonly Table[], idsOfParts: Uint32Array[], rankOfId: Uint32Array): SparseRows {
  const ids = new Uint32Array(parts.reduce((entries, part) => entries + part.ids.length, 0));
  const counts = new Uint32Array(ids.length);
  const starts = new Uint32Array(parts.reduce((items, part) => items + part.starts.length - 1, 1));
  let item = 0;
  for (const [index, part] of parts.entries()) {
    const offset = starts[item];
    const commonId = idsOfParts[index];
    for (let entry = 0; entry < part.ids.length; entry++) ids[offset + entry] = rankOfId[commonId[part.ids[entry]]];
    counts.set(part.counts, offset);
    for (let i = 1; i < part.starts.length; i++) starts[++item] = offset + part.starts[i];
  }
  return { starts, ids, counts };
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
