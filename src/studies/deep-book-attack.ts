// The attack that keeps the statistics and breaks the deep book (LOB-ID, section 4.3.2).
import { LEVEL_WIDTH, type Sequence } from "../market/sequence.js";
import { orNull } from "../measures/draft.js";
import { type Embeddings, takeEmbeddings } from "../measures/lob-id/embeddings.js";
import { mind } from "../measures/lob-id/mind.js";
import { WINDOW_ROWS } from "../measures/lob-id/network/dimensions.js";
import type { Network } from "../measures/lob-id/network/network-file.js";
import { RULES } from "../measures/protocols.js";
import { SCORES } from "../measures/scores/catalogue.js";
import { compareSamples } from "../measures/scores/compare-samples.js";
import type { Protocol } from "../result/result.js";
import type { AboveFloor, Attacked, AttackedDay, DeepBookAttack } from "../result/study.js";
import { evenlySpread } from "../stats/arrays.js";
import { deviation, mean, sum } from "../stats/describe.js";
import { Random } from "../stats/random.js";
import { makePlan } from "../stats/resampling/plan.js";
import { selectItems } from "../stats/resampling/selection.js";
import { rankTables } from "../stats/table.js";
import { attacked, cutBlocks, type Day, type Need, requireDepth, type Setting } from "./days.js";
import { permuteDeepBook } from "./distortions/sizes.js";
import { withEmbedder } from "./embed.js";
import { recordScores } from "./record-scores.js";

const BLOCK_ROWS = 1000;
/** The paper's twelve. */
const BOOK_SCORES = SCORES.filter(({ needs }) => needs === "books" || needs === "times");

/** A sequence shorter than a block, such as a prompt's continuation, is a block of its own. */
function blocksOf({ sequences }: Day): Sequence[] {
  return sequences.flatMap((sequence) => {
    if (sequence.rows >= BLOCK_ROWS) return cutBlocks([sequence], BLOCK_ROWS);
    return sequence.rows < WINDOW_ROWS ? [] : sequence;
  });
}

export const DEEP_BOOK_NEEDS: Need = {
  least: 4,
  what: `blocks of ${BLOCK_ROWS} rows or shorter sequences`,
  count: (day) => blocksOf(day).length,
};

function changedShare(real: Sequence[], distorted: Sequence[]): number {
  let changed = 0;
  for (const [block, { book }] of real.entries()) {
    for (let at = 1; at < book.length; at += 2) if (book[at] !== distorted[block].book[at]) changed++;
  }
  return changed / sum(real.map(({ book, rows }) => (book.length - rows * LEVEL_WIDTH) / 2));
}

async function attackScores(
  real: Sequence[],
  distorted: Sequence[],
  protocol: Protocol,
  tick: number,
): Promise<AttackedDay["scores"]> {
  const rules = RULES[protocol];
  const before = await recordScores(real, BOOK_SCORES, { rules, tick });
  const after = await recordScores(distorted, BOOK_SCORES, { rules, tick });
  // With one block a side, a plan draws nothing.
  const plan = makePlan([{ size: 1 }], [{ size: 1 }], 0, 0, "exact");
  const [all, even, odd] = [undefined, 1, 0].map((out) =>
    before.blockOfSegment.map((block) => (block % 2 === out ? -1 : 0)),
  );
  const scores: AttackedDay["scores"] = {};
  for (const { name, discrete = false } of BOOK_SCORES) {
    const { support, sides } = rankTables([[before.tables[name]], [after.tables[name]]]);
    const method = { ...rules, discrete, widthFactor: 1, customDistances: {} };
    const value = compareSamples({ support, real: sides[0], generated: sides[1] }, selectItems(plan, all, all), method);
    const floor = compareSamples(
      { support, real: sides[0], generated: sides[0] },
      selectItems(plan, even, odd),
      method,
    );
    if (!value || !floor) continue;
    const by = (distance: "l1" | "wasserstein"): Attacked =>
      attacked(value.distances[distance].value, floor.distances[distance].value);
    scores[name] = { l1: by("l1"), wasserstein: by("wasserstein") };
  }
  return scores;
}

/** MIND between the windows of the even and of the odd blocks. */
function mindFloor(blocks: Sequence[], real: Embeddings, seed: number): number {
  const halves: number[][] = [[], []];
  let window = 0;
  for (const [block, { rows }] of blocks.entries()) {
    for (let end = WINDOW_ROWS; end <= rows; end += WINDOW_ROWS) halves[block % 2].push(window++);
  }
  const count = Math.min(halves[0].length, halves[1].length);
  const [even, odd] = halves.map((half) => takeEmbeddings(real, evenlySpread(half, count)));
  return mind(even, odd, seed);
}

/** Each day counts once, by the mean of its ratios that are known. */
function aboveFloor(days: (Attacked | undefined)[][]): AboveFloor | null {
  const excess = days.map((day) => mean(day.flatMap((own) => own?.ratio ?? [])) - 1).filter(Number.isFinite);
  if (excess.length === 0) return null;
  return { mean: mean(excess), standardError: orNull(deviation(excess) / Math.sqrt(excess.length)) };
}

export async function deepBookAttack(
  data: readonly Day[],
  network: Network,
  { seed, threads, onProgress }: Setting,
): Promise<DeepBookAttack> {
  requireDepth(data, "The deep-book attack");
  const days: AttackedDay[] = [];
  for (const [done, blocks] of data.map(blocksOf).entries()) {
    onProgress({ stage: "Attacking", done, total: data.length });
    const random = new Random(seed, "deep-book attack", done);
    const distorted = permuteDeepBook(blocks, 1, { priceDeviation: 0, random });
    const [real, broken] = await withEmbedder(network, blocks, threads, (embed) =>
      Promise.all([embed(blocks), embed(distorted)]),
    );
    days.push({
      changed: changedShare(blocks, distorted),
      windows: real.count,
      mind: attacked(mind(real, broken, seed), mindFloor(blocks, real, seed)),
      scores: await attackScores(blocks, distorted, network.protocol, data[done].tick),
    });
  }
  const names = BOOK_SCORES.map(({ name }) => name).filter((name) => days.some(({ scores }) => name in scores));
  const over = (chosen: string[]): DeepBookAttack["scores"][string] => ({
    l1: aboveFloor(days.map(({ scores }) => chosen.map((name) => scores[name]?.l1))),
    wasserstein: aboveFloor(days.map(({ scores }) => chosen.map((name) => scores[name]?.wasserstein))),
  });
  return {
    study: "deep-book-attack",
    days,
    mind: aboveFloor(days.map((day) => [day.mind])),
    ...over(names),
    scores: Object.fromEntries(names.map((name) => [name, over([name])])),
  };
}
