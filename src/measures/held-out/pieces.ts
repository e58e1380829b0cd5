// How the measures that train a network keep what they learn from apart from what they are judged on.
import { LEVEL_WIDTH, type Sequence, sliceRows } from "../../market/sequence.js";
import { sum } from "../../stats/describe.js";

/** A sequence in ticks. Rollouts that continue the same stretch of the market share a `prompt`. */
export interface Rollout {
  sequence: Sequence;
  prompt?: string;
}

/** A rollout or a part of one. Pieces of either side that belong together have the same `position`, from 0 to 1. */
export interface Piece extends Rollout {
  position: number;
}

export interface Sides<Side> {
  real: Side;
  generated: Side;
}

/** A rollout with more than this share of its side's rows may be cut. */
const LONGEST_WHOLE = 0.1;
/** Fewer equal rows than this may be chance. */
const SHORTEST_OVERLAP = 32;

function sameValues(a: Float64Array, from: number, b: Float64Array): boolean {
  for (let at = from, end = Math.min(a.length, from + b.length); at < end; at++) {
    if (!Object.is(a[at], b[at - from])) return false;
  }
  return true;
}

/** How many rows at the start of `next` stand in `previous` too, from after its start. */
function repeatedRows(previous: Sequence, next: Sequence): number {
  if (previous.levels !== next.levels || next.rows < SHORTEST_OVERLAP) return 0;
  const width = next.levels * LEVEL_WIDTH;
  const opening = next.book.subarray(0, SHORTEST_OVERLAP * width);
  for (let row = 0; row <= previous.rows - SHORTEST_OVERLAP; row++) {
    if (!sameValues(previous.book, row * width, opening)) continue;
    // Rollouts that open alike, as a still or looping generator's do, are evidence and must stay.
    return row > 0 && sameValues(previous.book, row * width, next.book) ? Math.min(next.rows, previous.rows - row) : 0;
  }
  return 0;
}

/** Sequences cut from one day with a short stride share rows; each row stays in the first that has it. */
function withoutOverlap(rollouts: readonly Rollout[]): Rollout[] {
  const kept: Rollout[] = [];
  let previous: Sequence | undefined;
  for (const { sequence, prompt } of rollouts) {
    const repeated = previous ? repeatedRows(previous, sequence) : 0;
    if (repeated === sequence.rows) continue;
    kept.push({ sequence: sliceRows(sequence, repeated), prompt });
    previous = sequence;
  }
  return kept;
}

export function rowCount(rollouts: readonly Rollout[]): number {
  return sum(rollouts.map(({ sequence }) => sequence.rows));
}

export function sharedLevels({ real, generated }: Sides<readonly Rollout[]>): number {
  return [...real, ...generated].reduce(
    (levels, { sequence }) => Math.min(levels, sequence.levels),
    Number.POSITIVE_INFINITY,
  );
}

/**
 * Places each rollout by the share of its side's rows before it, or where the first rollout with its prompt stands.
 * Long rollouts are cut at the positions `cuts`, which ascend.
 */
export function toPieces({ real, generated }: Sides<readonly Rollout[]>, cuts: readonly number[]): Sides<Piece[]> {
  const spans = new Map<string | undefined, [number, number]>();
  const place = (rollouts: Rollout[]): Piece[] => {
    const total = rowCount(rollouts);
    let before = 0;
    return rollouts.flatMap(({ sequence, prompt }) => {
      const [start, end] = spans.get(prompt) ?? [before / total, (before + sequence.rows) / total];
      if (prompt !== undefined) spans.set(prompt, [start, end]);
      before += sequence.rows;
      const inside = end - start > LONGEST_WHOLE + 1e-9 ? cuts.filter((cut) => cut > start && cut < end) : [];
      const edges = [start, ...inside, end];
      const row = (edge: number): number => Math.round((sequence.rows * (edges[edge] - start)) / (end - start));
      return edges
        .slice(0, -1)
        .map((position, i) => ({ sequence: sliceRows(sequence, row(i), row(i + 1)), prompt, position }));
    });
  };
  return { real: place(withoutOverlap(real)), generated: place(withoutOverlap(generated)) };
}
