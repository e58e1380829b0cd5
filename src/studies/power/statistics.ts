// The scores of LOB-Bench as one test. Its statistic is the greatest of all their distances, each counted in standard
// deviations above its mean under permutation, so that permuting allows for their number (Westfall and Young 1993).
// Means and deviations come from other samples than those tested, and are the same for every permutation.
import type { Sequence } from "../../market/sequence.js";
import { RULES } from "../../measures/protocols.js";
import { SCORES, STAND_IN } from "../../measures/scores/catalogue.js";
import { concatenate } from "../../stats/arrays.js";
import { deviation, mean, sum } from "../../stats/describe.js";
import { type Axis, distances } from "../../stats/distances.js";
import { Random } from "../../stats/random.js";
import { known } from "../../stats/resampling/resampled.js";
import { rankTables, type SparseRows, type Table, totalCounts } from "../../stats/table.js";
import { recordScores } from "../record-scores.js";
import { type Detector, dealBlocks, dealLabels, forEachDeal, type Measured } from "./trials.js";

/** A score's values fall into at most this many cells of equal pooled share, which are also L1's bins. */
const CELLS = 32;
const SCALING_SAMPLES = 8;
const SCALING_DEALS = 8;
const CONTEXT = { rules: RULES.robust, tick: 1 };

interface Binned {
  axis: Axis;
  /** By segment, the real ones first. */
  rows: SparseRows;
}

function bin(real: Table, distorted: Table): Binned {
  const { support, sides } = rankTables([[real, distorted]]);
  const [rows] = sides;
  const counts = totalCounts(rows, support.length);
  const total = sum(counts);
  const cellOf = new Uint32Array(support.length);
  const cells: { slot: number; count: number; total: number }[] = [];
  for (let id = 0, below = 0; id < support.length; below += counts[id++]) {
    const slot = Math.floor((CELLS * (below + counts[id] / 2)) / total);
    if (cells.at(-1)?.slot !== slot) cells.push({ slot, count: 0, total: 0 });
    cellOf[id] = cells.length - 1;
    cells[cellOf[id]].count += counts[id];
    cells[cellOf[id]].total += counts[id] * support[id];
  }
  const points = Float64Array.from(cells, (cell) => cell.total / cell.count);
  return {
    axis: { points, endsBin: new Uint8Array(points.length).fill(1) },
    rows: { ...rows, ids: rows.ids.map((id) => cellOf[id]) },
  };
}

/** One item for each block, with score s in the cells from s · CELLS on. */
function byBlock(scores: Binned[], ownerOfSegment: Int32Array, owners: number): SparseRows {
  const cells = scores.length * CELLS;
  const dense = new Float64Array(owners * cells);
  for (const [score, { rows }] of scores.entries()) {
    for (const [segment, owner] of ownerOfSegment.entries()) {
      for (let entry = rows.starts[segment]; entry < rows.starts[segment + 1]; entry++) {
        dense[owner * cells + score * CELLS + rows.ids[entry]] += rows.counts[entry];
      }
    }
  }
  const [starts, ids]: number[][] = [[0], []];
  for (let at = 0; at < dense.length; at++) {
    if (dense[at] > 0) ids.push(at % cells);
    if ((at + 1) % cells === 0) starts.push(ids.length);
  }
  return { starts: Uint32Array.from(starts), ids: Uint32Array.from(ids), counts: dense.filter((count) => count > 0) };
}

function combineScores(scores: Binned[], counted: Omit<Measured, "statistic">, seed: number): Measured["statistic"] {
  const all = (first: Float64Array, second: Float64Array): number[] => {
    const found: number[] = [];
    for (const [score, { axis }] of scores.entries()) {
      const [from, to] = [score * CELLS, (score + 1) * CELLS];
      found.push(...distances(axis, first.subarray(from, to), second.subarray(from, to), "pooled"));
    }
    // Roots are less skewed, so that no score's tail drowns the others.
    return found.map(Math.sqrt);
  };
  return (size) => {
    const random = new Random(seed, "power scales", size);
    const draws: number[][] = [];
    for (let sample = 0; sample < SCALING_SAMPLES; sample++) {
      const labels = dealLabels(size, 1 + SCALING_DEALS, random);
      const own: number[][] = [];
      forEachDeal(counted, dealBlocks(counted.blocks, size, random), labels, (a, b) => own.push(all(a, b)) > 0);
      draws.push(...own.slice(1));
    }
    const columns = draws[0].map((_, k) => known(Float64Array.from(draws, (draw) => draw[k])));
    const centres = columns.map(mean);
    // A score that is the same everywhere then counts as 0.
    const scales = columns.map((column) => Math.max(deviation(column), 1e-6));
    return (first, second) =>
      all(first, second).reduce((most, distance, k) => {
        const excess = (distance - centres[k]) / scales[k];
        return Number.isNaN(excess) ? most : Math.max(most, excess);
      }, Number.NEGATIVE_INFINITY);
  };
}

/** Of the scores that have values in the real blocks. */
export async function statisticsDetector(blocks: readonly Sequence[], seed: number): Promise<Detector> {
  const wanted = SCORES.filter(({ name }) => name !== STAND_IN || !blocks[0].messages);
  const real = await recordScores(blocks, wanted, CONTEXT);
  const scores = wanted.filter(({ name }) => real.tables[name].ids.length > 0);
  const ownerOfSegment = concatenate([real.blockOfSegment, real.blockOfSegment.map((block) => block + blocks.length)]);
  const owners = new Int32Array(2 * blocks.length).map((_, owner) => owner);
  return {
    scores: scores.map(({ name }) => name),
    async measure(distorted: readonly Sequence[]): Promise<Measured> {
      const { tables } = await recordScores(distorted, scores, CONTEXT);
      const binned = scores.map(({ name }) => bin(real.tables[name], tables[name]));
      const items = byBlock(binned, ownerOfSegment, owners.length);
      const counted = { blocks: blocks.length, cells: scores.length * CELLS, items, owners };
      return { ...counted, statistic: combineScores(binned, counted, seed) };
    },
  };
}
