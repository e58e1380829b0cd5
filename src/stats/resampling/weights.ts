/** Draws are summed this many at a time, each in a register. */
export const LANES = 8;
/** A double holds two whole numbers below this side by side, so one multiplication can serve two draws. */
export const PACKED_LIMIT = 2 ** 26;

/** A whole, non-negative weight for each unit in each draw, in memory that threads share. */
export interface Weights {
  units: number;
  draws: number;
  greatest: number;
  /** [⌈draws/LANES⌉, units, LANES] */
  data: Float64Array;
  /** The same in half the room: each even batch of draws, plus PACKED_LIMIT times the batch after it. */
  packed: Float64Array;
}

export function makeWeights(units: number, draws: number, weightsOf: (draw: number) => ArrayLike<number>): Weights {
  const allocate = (batches: number): Float64Array =>
    new Float64Array(new SharedArrayBuffer(Math.ceil(batches) * units * LANES * Float64Array.BYTES_PER_ELEMENT));
  const data = allocate(draws / LANES);
  const packed = allocate(draws / LANES / 2);
  const weights = new Float64Array(units);
  let greatest = 0;
  for (let draw = 0; draw < draws; draw++) {
    const batch = Math.floor(draw / LANES);
    weights.set(weightsOf(draw));
    for (let unit = 0, at = draw % LANES; unit < units; unit++, at += LANES) {
      data[batch * units * LANES + at] = weights[unit];
      packed[(batch >> 1) * units * LANES + at] += batch % 2 === 0 ? weights[unit] : weights[unit] * PACKED_LIMIT;
      greatest = Math.max(greatest, weights[unit]);
    }
  }
  return { units, draws, greatest, data, packed };
}

export function weightOf({ units, data }: Weights, draw: number, unit: number): number {
  return data[(Math.floor(draw / LANES) * units + unit) * LANES + (draw % LANES)];
}
