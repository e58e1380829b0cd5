import type { SparseRows } from "../table.js";
import { FIELD_LIMITS, LANES, type Weights } from "./weights.js";

/** A vector for each unit, such as its histogram, stored by cell: cell c has the entries from `starts[c]` up to the next. */
export interface UnitSums {
  starts: Uint32Array;
  units: Uint32Array;
  amounts: Float64Array;
  /** The sum over all units. */
  total: Float64Array;
  /** Whether the amounts are counts: whole, and not negative. */
  counted: boolean;
}

/** Adds up the items of each unit, leaving out those whose unit is negative. `cellOf` takes an item's ids to cells. */
export function sumByUnit(items: SparseRows, unitOf: Int32Array, cells: number, cellOf?: Uint32Array): UnitSums {
  const itemsOfUnit: number[][] = [];
  let room = 0;
  for (let item = 0; item < unitOf.length; item++) {
    if (unitOf[item] < 0) continue;
    while (itemsOfUnit.length <= unitOf[item]) itemsOfUnit.push([]);
    itemsOfUnit[unitOf[item]].push(item);
    room += items.starts[item + 1] - items.starts[item];
  }
  room = Math.min(room, cells * itemsOfUnit.length);
  const byUnit = {
    starts: new Uint32Array(itemsOfUnit.length + 1),
    ids: new Uint32Array(room),
    counts: new Float64Array(room),
  };
  // By cell, one more than its latest entry.
  const latest = new Uint32Array(cells);
  let entries = 0;
  for (let unit = 0; unit < itemsOfUnit.length; unit++) {
    const open = entries;
    for (const item of itemsOfUnit[unit]) {
      for (let entry = items.starts[item], end = items.starts[item + 1]; entry < end; entry++) {
        const cell = cellOf ? cellOf[items.ids[entry]] : items.ids[entry];
        if (latest[cell] <= open) {
          byUnit.ids[entries] = cell;
          latest[cell] = ++entries;
        }
        byUnit.counts[latest[cell] - 1] += items.counts[entry];
      }
    }
    byUnit.starts[unit + 1] = entries;
  }
  return transpose(byUnit, cells, items.counts instanceof Uint32Array);
}

function transpose(byUnit: SparseRows, cells: number, counted: boolean): UnitSums {
  const entries = byUnit.starts[byUnit.starts.length - 1];
  const starts = new Uint32Array(cells + 1);
  for (let entry = 0; entry < entries; entry++) starts[byUnit.ids[entry] + 1]++;
  for (let cell = 0; cell < cells; cell++) starts[cell + 1] += starts[cell];
  const next = starts.slice();
  const units = new Uint32Array(entries);
  const amounts = new Float64Array(entries);
  const total = new Float64Array(cells);
  for (let unit = 0, entry = 0; entry < entries; entry++) {
    while (entry >= byUnit.starts[unit + 1]) unit++;
    const cell = byUnit.ids[entry];
    units[next[cell]] = unit;
    amounts[next[cell]++] = byUnit.counts[entry];
    total[cell] += byUnit.counts[entry];
  }
  return { starts, units, amounts, total, counted };
}

/** The weighted sum of the units for a draw. Ask for draws in ascending order; the vector is reused. */
export function weightedSums(sums: UnitSums, weights: Weights): (draw: number) => Float64Array {
  const cells = sums.total.length;
  const greatest = greatestOf(sums.total) * weights.greatest;
  const fields = sums.counted ? FIELD_LIMITS.findLastIndex((limit) => greatest < limit) + 1 : 1;
  const width = fields * LANES;
  const out = new Float64Array(width * cells);
  const lanes = Array.from({ length: width }, (_, lane) => out.subarray(lane * cells, (lane + 1) * cells));
  let current = -1;
  return (draw) => {
    const batch = Math.floor(draw / width);
    if (batch !== current) {
      sumLanes(sums, weights.packings[fields - 1], batch * weights.units * LANES, out);
      unpack(out, LANES * cells, FIELD_LIMITS[fields - 1]);
    }
    current = batch;
    return lanes[draw % width];
  };
}

function greatestOf(values: Float64Array): number {
  let greatest = 0;
  for (let i = 0; i < values.length; i++) if (values[i] > greatest) greatest = values[i];
  return greatest;
}

/** Spreads the fields of the first `size` sums over the whole array. */
function unpack(sums: Float64Array, size: number, limit: number): void {
  const inverse = 1 / limit;
  for (let i = size; i < sums.length; i++) {
    const higher = Math.floor(sums[i - size] * inverse);
    sums[i] = higher;
    sums[i - size] -= higher * limit;
  }
}

/** The hot loop of all resampling: a sparse matrix times LANES weight vectors. */
function sumLanes({ starts, units, amounts }: UnitSums, weights: Float64Array, base: number, out: Float64Array): void {
  const cells = starts.length - 1;
  for (let cell = 0; cell < cells; cell++) {
    let s0 = 0;
    let s1 = 0;
    let s2 = 0;
    let s3 = 0;
    let s4 = 0;
    let s5 = 0;
    let s6 = 0;
    let s7 = 0;
    for (let entry = starts[cell], end = starts[cell + 1]; entry < end; entry++) {
      const amount = amounts[entry];
      const at = (base + (units[entry] << 3)) & 0x3fffffff;
      s0 += amount * weights[at];
      s1 += amount * weights[at + 1];
      s2 += amount * weights[at + 2];
      s3 += amount * weights[at + 3];
      s4 += amount * weights[at + 4];
      s5 += amount * weights[at + 5];
      s6 += amount * weights[at + 6];
      s7 += amount * weights[at + 7];
    }
    out[cell] = s0;
    out[cells + cell] = s1;
    out[2 * cells + cell] = s2;
    out[3 * cells + cell] = s3;
    out[4 * cells + cell] = s4;
    out[5 * cells + cell] = s5;
    out[6 * cells + cell] = s6;
    out[7 * cells + cell] = s7;
  }
}
