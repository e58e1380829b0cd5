import { Random } from "../random.js";
import { makeWeights, type Weights } from "./weights.js";

/** A stretch of data that is resampled as a whole. */
export interface Block {
  /** Rows or windows. */
  size: number;
  /** The same on a real block and on the generated blocks that continue its prompt. */
  pair?: string;
}

/** The blocks of one side, gathered into the units that get a weight. */
export interface Units {
  count: number;
  ofBlock: Int32Array;
}

/** Every random choice of one comparison. All its measures share it, so that their resamples can be averaged. */
export interface Plan {
  real: Units;
  generated: Units;
  /** By real block: 0 in the first half of the data, and −1, which leaves a block out, in the second. */
  firstHalf: Int32Array;
  /** Weight 1 on the units dealt to the real side. Generated units count `scale` times, to even out unequal blocks. */
  permutations?: { real: Weights; generated: Weights; scale: number };
  /** How often each unit is drawn. `widen` makes up for there being few units. */
  bootstraps?: { real: Weights; generated: Weights; widen: number };
  /** Weight 1 on a random half of the real units. `ratio` takes a squared distance to the sizes compared. */
  splits?: { real: Weights; ratio: number };
}

/** More blocks than this are dealt at random into as many units: that bounds the cost and leaves the variances alone. */
const MOST_UNITS = 256;
const Z_99 = 2.576;

type Stream = (...name: string[]) => Random;

export function makePlan(real: Block[], generated: Block[], draws: number, seed: number, name: string): Plan {
  const stream: Stream = (...use) => new Random(seed, name, ...use);
  const realUnits = deal(real.length, stream("real units"));
  const { units, partners } = gatherGenerated(real, realUnits, generated, stream("generated units"));
  const firstHalf = new Int32Array(real.length).fill(-1, real.length >> 1);
  const plan: Plan = { real: realUnits, generated: units, firstHalf };
  const sizeRatio = totalSize(generated) / totalSize(real);
  const count = realUnits.count;
  if (count < 2) return plan;

  // (1/n₁ + 1/n₂)/(1/m₁ + 1/m₂), with the generated side counted in real blocks, since its own may be longer or shorter.
  const half = count >> 1;
  const ratio = (1 / count + 1 / (count * sizeRatio)) / (1 / half + 1 / (count - half));
  const random = stream("splits");
  const labels = new Float64Array(count).fill(1, 0, half);
  // A mean needs fewer draws than a 99th percentile.
  plan.splits = { real: makeWeights(count, draws >> 1, () => random.shuffle(labels)), ratio };
  if (units.count < 2) return plan;

  plan.permutations = permute(count, partners, sizeRatio, draws, stream("permutations"));
  plan.bootstraps = bootstrap(count, partners, draws, stream);
  return plan;
}

function totalSize(blocks: Block[]): number {
  return blocks.reduce((size, block) => size + block.size, 0);
}

function deal(blocks: number, random: Random): Units {
  if (blocks <= MOST_UNITS) return { count: blocks, ofBlock: new Int32Array(blocks).map((_, block) => block) };
  return { count: MOST_UNITS, ofBlock: random.permutation(blocks).map((place) => place % MOST_UNITS) };
}

/**
 * The j-th rollouts of the prompts in a real unit form one unit, whose partner it is. Rollouts of a prompt that the real
 * side lacks depend on each other, so they stay together, in a unit with partner −1.
 */
function gatherGenerated(
  real: Block[],
  realUnits: Units,
  generated: Block[],
  random: Random,
): { units: Units; partners: number[] } {
  const unitOfPair = new Map(real.map(({ pair }, block) => [pair, realUnits.ofBlock[block]]));
  unitOfPair.delete(undefined);
  const lone = new Map<string | number, number>();
  for (const [block, { pair }] of generated.entries()) {
    if (!unitOfPair.has(pair) && !lone.has(pair ?? block)) lone.set(pair ?? block, lone.size);
  }
  const loneUnits = deal(lone.size, random);
  const partners: number[] = new Array(loneUnits.count).fill(-1);
  const rollouts = new Map<string | undefined, number>();
  const unitsOfPartner: number[][] = Array.from({ length: realUnits.count }, () => []);
  const ofBlock = Int32Array.from(generated, ({ pair }, block) => {
    const partner = unitOfPair.get(pair);
    if (partner === undefined) return loneUnits.ofBlock[lone.get(pair ?? block) ?? 0];
    const rollout = rollouts.get(pair) ?? 0;
    rollouts.set(pair, rollout + 1);
    unitsOfPartner[partner][rollout] ??= partners.push(partner) - 1;
    return unitsOfPartner[partner][rollout];
  });
  return { units: { count: partners.length, ofBlock }, partners };
}

/** Members change places within a stratum only. A member is a list of units, the generated ones numbered after the real. */
interface Stratum {
  real: number[][];
  generated: number[][];
}

/**
 * A stratum for each real unit with its partners, and one for the rest. There, neighbours are bundled until both sides
 * have as many members: a permutation test stays valid for members of unequal variance only if their numbers are equal.
 */
function stratify(realCount: number, partners: number[]): Stratum[] {
  const strata: Stratum[] = Array.from({ length: realCount }, (_, unit) => ({ real: [[unit]], generated: [] }));
  const loneGenerated: number[] = [];
  for (const [unit, partner] of partners.entries()) {
    if (partner < 0) loneGenerated.push(realCount + unit);
    else strata[partner].generated.push([realCount + unit]);
  }
  const loneReal = strata.flatMap(({ generated }, unit) => (generated.length === 0 ? [unit] : []));
  const bundle = (units: number[]): number[][] => {
    const length = Math.min(loneReal.length, loneGenerated.length) || units.length;
    const edge = (i: number): number => Math.floor((i * units.length) / length);
    return Array.from({ length }, (_, i) => units.slice(edge(i), edge(i + 1)));
  };
  const paired = strata.filter(({ generated }) => generated.length > 0);
  return [...paired, { real: bundle(loneReal), generated: bundle(loneGenerated) }];
}

function permute(
  realCount: number,
  partners: number[],
  sizeRatio: number,
  draws: number,
  random: Random,
): Plan["permutations"] {
  const strata = stratify(realCount, partners);
  const members = strata.map(({ real, generated }) => [...real, ...generated]);
  const labels = Array.from({ length: draws }, () => {
    const isReal = new Uint8Array(realCount + partners.length);
    for (let stratum = 0; stratum < strata.length; stratum++) {
      const order = random.shuffle(members[stratum]);
      for (let i = 0; i < strata[stratum].real.length; i++) for (const unit of order[i]) isReal[unit] = 1;
    }
    return isReal;
  });
  const countOf = (side: keyof Stratum): number => strata.reduce((count, stratum) => count + stratum[side].length, 0);
  return {
    real: makeWeights(realCount, draws, (draw) => labels[draw].subarray(0, realCount)),
    generated: makeWeights(partners.length, draws, (draw) => labels[draw].subarray(realCount)),
    scale: countOf("generated") / countOf("real") / sizeRatio,
  };
}

/** A generated unit is drawn with its partner. The real draws are the same for every model, which pairs the models too. */
function bootstrap(realCount: number, partners: number[], draws: number, stream: Stream): Plan["bootstraps"] {
  const drawAll = (count: number, random: Random): Uint32Array[] =>
    Array.from({ length: draws }, () => {
      const times = new Uint32Array(count);
      for (let i = 0; i < count; i++) times[random.integer(count)]++;
      return times;
    });
  const real = drawAll(realCount, stream("real bootstraps"));
  const lone = drawAll(partners.filter((partner) => partner < 0).length, stream("generated bootstraps"));
  // A bootstrap variance lacks the factor n/(n − 1), and the ratio of Student's quantile to the normal one is 1 + (z² + 1)/4ν.
  const freedom = Math.min(realCount, partners.length) - 1;
  return {
    real: makeWeights(realCount, draws, (draw) => real[draw]),
    generated: makeWeights(partners.length, draws, (draw) =>
      partners.map((partner, unit) => (partner < 0 ? lone[draw][unit] : real[draw][partner])),
    ),
    widen: Math.sqrt(1 + 1 / freedom) * (1 + (Z_99 ** 2 + 1) / (4 * freedom)),
  };
}
