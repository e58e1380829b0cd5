import { deviation } from "./describe.js";

const BLOCKS = 20;

/** An estimate on all the data, and on the data without each of 20 contiguous blocks. */
export interface Jackknife {
  estimate: number;
  leftOut: number[];
}

/** Sums of 1, x, y, x², y² and xy. */
function moments(x: ArrayLike<number>, y: ArrayLike<number>, from: number, to: number): number[] {
  let [sx, sy, xx, yy, xy] = [0, 0, 0, 0, 0];
  for (let i = from; i < to; i++) {
    // Measured from the first pair, so that a constant series has a variance of exactly 0.
    const dx = x[i] - x[0];
    const dy = y[i] - y[0];
    sx += dx;
    sy += dy;
    xx += dx * dx;
    yy += dy * dy;
    xy += dx * dy;
  }
  return [to - from, sx, sy, xx, yy, xy];
}

function pearson([n, sx, sy, xx, yy, xy]: number[]): number {
  return (n * xy - sx * sy) / Math.sqrt((n * xx - sx * sx) * (n * yy - sy * sy));
}

/** Pearson's correlation; NaN where either series is constant. */
export function jackknifeCorrelation(x: ArrayLike<number>, y: ArrayLike<number>): Jackknife {
  const edge = (block: number): number => Math.round((block * x.length) / BLOCKS);
  const blocks = Array.from({ length: BLOCKS }, (_, block) => moments(x, y, edge(block), edge(block + 1)));
  const add = (a: number[], b: number[]): number[] => a.map((value, i) => value + b[i]);
  // Summed afresh: subtracting a block with an outlier from the total would leave only rounding error.
  const leftOut = blocks.map((block) => pearson(blocks.filter((other) => other !== block).reduce(add)));
  return { estimate: pearson(blocks.reduce(add)), leftOut };
}

/** The estimate over its standard error, √((B − 1)/B · Σ(θ₍ᵢ₎ − θ̄)²). */
export function tStatistic({ estimate, leftOut }: Jackknife): number {
  return estimate / ((deviation(leftOut) * (BLOCKS - 1)) / Math.sqrt(BLOCKS));
}
