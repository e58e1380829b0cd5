/** Draws are summed this many at a time, each in a register. */
export const LANES = 8;

/** A weight for each unit in each draw, laid out as [⌈draws/LANES⌉, units, LANES], in memory that threads share. */
export interface Weights {
  units: number;
  draws: number;
  data: Float64Array;
}

export function makeWeights(units: number, draws: number, weightsOf: (draw: number) => ArrayLike<number>): Weights {
  const length = Math.ceil(draws / LANES) * units * LANES;
  const data = new Float64Array(new SharedArrayBuffer(length * Float64Array.BYTES_PER_ELEMENT));
  for (let draw = 0; draw < draws; draw++) {
    const weights = weightsOf(draw);
    const start = Math.floor(draw / LANES) * units * LANES + (draw % LANES);
    for (let unit = 0; unit < units; unit++) data[start + unit * LANES] = weights[unit];
  }
  return { units, draws, data };
}
