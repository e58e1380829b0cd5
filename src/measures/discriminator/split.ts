import { concatenate } from "../../stats/arrays.js";
import { median } from "../../stats/describe.js";
import { Random } from "../../stats/random.js";
import { type Rollout, rowCount, type Sides, sharedLevels, toPieces } from "../held-out/pieces.js";
import { bookChanges, CHANGE_WIDTH, squash, typicalSize } from "./changes.js";
import { POOLING } from "./network.js";

const LONGEST_WINDOW = 96;
const SHORTEST_WINDOW = 16;
const MOST_BLOCKS = 60;
const SHORTEST_BLOCK_ROWS = 400;
/** Every six blocks in a row take these roles in a random order, so that each role covers the whole day. */
const ROLES = ["train", "train", "train", "validation", "test", "test"] as const;

/** Neighbouring pieces of both sides, each as its squashed changes. */
export type Block = Sides<Float32Array[]>;

export interface Split extends Record<(typeof ROLES)[number], Block[]> {
  /** Changes in a window. */
  steps: number;
}

interface Placed {
  side: keyof Block;
  position: number;
  changes: Float32Array;
}

/** Where the model continued only some of the prompts, the others would differ by their time of day alone. */
function withPartners(real: readonly Rollout[], generated: readonly Rollout[]): readonly Rollout[] {
  const prompts = new Set(generated.map(({ prompt }) => prompt));
  const partners = real.filter(({ prompt }) => prompt !== undefined && prompts.has(prompt));
  return partners.length >= prompts.size && !prompts.has(undefined) ? partners : real;
}

/** A block ends at the first cut at which it holds both sides. What is left over joins the last. */
function toBlocks(pieces: Placed[], count: number): Block[] {
  const blocks: Block[] = [];
  const complete = (block: Block): boolean => block.real.length > 0 && block.generated.length > 0;
  let open: Block = { real: [], generated: [] };
  let slot = 0;
  for (const { side, position, changes } of pieces.toSorted((a, b) => a.position - b.position)) {
    const next = Math.floor(position * count + 1e-9);
    if (next > slot && complete(open)) {
      blocks.push(open);
      open = { real: [], generated: [] };
    }
    slot = next;
    open[side].push(changes);
  }
  const last = complete(open) ? undefined : blocks.pop();
  const joined = (side: keyof Block): Float32Array[] => [...(last?.[side] ?? []), ...open[side]];
  return [...blocks, { real: joined("real"), generated: joined("generated") }];
}

/** Undefined where a side's usual sequence is too short for a window. */
export function splitForDiscriminator(
  allReal: readonly Rollout[],
  generated: readonly Rollout[],
  seed: number,
): Split | undefined {
  const real = withPartners(allReal, generated);
  const rows = Math.min(rowCount(real), rowCount(generated));
  const count = Math.min(MOST_BLOCKS, ROLES.length * Math.ceil(rows / SHORTEST_BLOCK_ROWS / ROLES.length));
  const pieces = toPieces(
    { real, generated },
    Array.from({ length: count }, (_, i) => i / count),
  );
  const levels = sharedLevels(pieces);
  const sides = (["real", "generated"] as const).map((side) =>
    pieces[side].map(({ sequence, position }): Placed => ({ side, position, changes: bookChanges(sequence, levels) })),
  );
  const usual = sides.map((side) => median(side.map(({ changes }) => changes.length / CHANGE_WIDTH)));
  const steps = POOLING * Math.floor(Math.min(LONGEST_WINDOW, ...usual) / POOLING);
  if (!(steps >= SHORTEST_WINDOW)) return undefined;

  const size = typicalSize(concatenate(sides[0].map(({ changes }) => changes)));
  const usable = sides.flat().filter(({ changes }) => changes.length >= steps * CHANGE_WIDTH);
  for (const { changes } of usable) squash(changes, size);
  const split: Split = { steps, train: [], validation: [], test: [] };
  const random = new Random(seed, "discriminator split");
  const roles = [...ROLES];
  toBlocks(usable, count).forEach((block, i) => {
    if (i % roles.length === 0) random.shuffle(roles);
    split[roles[i % roles.length]].push(block);
  });
  return split;
}
