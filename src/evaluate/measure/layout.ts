import type { Cutting } from "../../measures/scores/compare.js";
import { indexAt, type Run, segmentStarts } from "../../measures/steps.js";
import { shared } from "../../stats/arrays.js";
import { type Block, makePlan, type Plan } from "../../stats/resampling/plan.js";
import { byItem, type Selection, selectItems } from "../../stats/resampling/selection.js";
import type { ProfiledSequence } from "../profile/batch.js";

/** Where the blocks and segments of a profile lie in its sequences. */
export interface Layout extends Cutting {
  sequences: readonly ProfiledSequence[];
  longest: number;
  blocks: Block[];
  firstBlockOf: number[];
  segments: { sequence: number; from: number }[];
}

/** Makes the plan of a comparison between blocks, with the job's seed and number of draws. */
export type Planner = (real: Block[], generated: Block[], name: string) => Plan;

export function planner(resamples: number, seed: number, stream: string): Planner {
  return (real, generated, name) => makePlan(real, generated, resamples, seed, `${stream} ${name}`);
}

export function layOut(sequences: readonly ProfiledSequence[]): Layout {
  const blocks: Block[] = [];
  const firstBlockOf: number[] = [];
  const continuing: number[] = [];
  const segments: Layout["segments"] = [];
  const blockOfSegment: number[] = [];
  for (const [sequence, { rows, prompt, blockStarts }] of sequences.entries()) {
    firstBlockOf.push(blocks.length);
    for (const from of segmentStarts(blockStarts)) {
      if (from >= rows) break;
      segments.push({ sequence, from });
      blockOfSegment.push(blocks.length + indexAt(blockStarts, from));
    }
    for (const [part, start] of blockStarts.entries()) {
      if (part > 0) continuing.push(blocks.length);
      // Blocks pair up only where the real sequence and its rollout were cut alike.
      const pair = prompt === undefined ? undefined : `${part}/${blockStarts.length} ${prompt}`;
      blocks.push({ size: (blockStarts[part + 1] ?? rows) - start, pair });
    }
  }
  const longest = sequences.reduce((most, { rows }) => Math.max(most, rows), 0);
  return {
    sequences,
    longest,
    blocks,
    firstBlockOf,
    continuing,
    segments,
    blockOfSegment: shared(Int32Array.from(blockOfSegment)),
  };
}

export function selectAll(real: Layout, generated: Layout, plan: Planner): Selection {
  return selectItems(plan(real.blocks, generated.blocks, "blocks"), real.blockOfSegment, generated.blockOfSegment);
}

/** Each sequence that reaches a run is one block of it. */
function inRun(
  { sequences, segments }: Layout,
  { from, to }: Run,
): { blocks: Block[]; part: number[]; whole: number[] } {
  const blocks: Block[] = [];
  const blockOf = sequences.map(({ rows, prompt }) =>
    rows > from ? blocks.push({ size: Math.min(rows, to) - from, pair: prompt }) - 1 : -1,
  );
  return {
    blocks,
    part: segments.map((segment) => (segment.from >= from && segment.from < to ? blockOf[segment.sequence] : -1)),
    whole: segments.map((segment) => blockOf[segment.sequence]),
  };
}

const FEWEST_STAND_INS = 5;

/**
 * The generated values of one run against all real values. Some scores depend on the step by nature: no order is old in
 * a sequence's first rows. So where the real sequences are like the rollouts, their same steps stand in for the tests.
 */
export function selectRun(real: Layout, generated: Layout, run: Run, plan: Planner): Selection {
  const rollouts = inRun(generated, run);
  const alike = inRun(real, run);
  const name = `steps from ${run.from}`;
  if (alike.blocks.length < FEWEST_STAND_INS || real.longest > 2 * generated.longest) {
    const blocks = real.blocks.map(({ size }) => ({ size }));
    return {
      ...selectItems(plan(blocks, rollouts.blocks, name), real.blockOfSegment, rollouts.part),
      firstHalf: undefined,
    };
  }
  const runPlan = plan(alike.blocks, rollouts.blocks, name);
  // A real sequence that ends before the run still counts among all real values, in the unit of another.
  const whole = alike.whole.map((block, segment) =>
    block < 0 ? real.segments[segment].sequence % alike.blocks.length : block,
  );
  return {
    plan: runPlan,
    real: byItem(whole, runPlan.real.ofBlock),
    standIn: byItem(alike.part, runPlan.real.ofBlock),
    generated: byItem(rollouts.part, runPlan.generated.ofBlock),
  };
}
