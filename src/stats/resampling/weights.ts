/** Draws are summed this many at a time, each in a register. */
export const LANES = 8;
/**
 * A double holds f whole numbers below `FIELD_LIMITS[f − 1]` side by side, so one multiplication can serve f draws.
 * A lone one may be any number.
 */
export const FIELD_LIMITS = [Number.POSITIVE_INFINITY, 2 ** 26, 2 ** 17, 2 ** 13];

/** A whole, non-negative weight for each unit in each draw, in memory that threads share. */
export interface Weights {
  units: number;
  draws: number;
  greatest: number;
  /** For f fields, entry f − 1 is [⌈draws/(f·LANES)⌉, units, LANES], with f batches of LANES draws from the lowest bits up. */
  packings: Float64Array[];
}

export function makeWeights(units: number, draws: number, weightsOf: (draw: number) => ArrayLike<number>): Weights {
  const batches = Math.ceil(draws / LANES);
  const size = units * LANES;
  const packings = FIELD_LIMITS.map(
    (_, i) =>
      new Float64Array(new SharedArrayBuffer(Math.ceil(batches / (i + 1)) * size * Float64Array.BYTES_PER_ELEMENT)),
  );
  const [plain] = packings;
  const weights = new Float64Array(units);
  let greatest = 0;
  for (let draw = 0; draw < draws; draw++) {
    weights.set(weightsOf(draw));
    for (let unit = 0, at = Math.floor(draw / LANES) * size + (draw % LANES); unit < units; unit++, at += LANES) {
      plain[at] = weights[unit];
      if (weights[unit] > greatest) greatest = weights[unit];
    }
  }
  for (let fields = 2; fields <= packings.length; fields++) {
    const packed = packings[fields - 1];
    for (let batch = 0; batch < batches; batch++) {
      const place = FIELD_LIMITS[fields - 1] ** (batch % fields);
      const to = Math.floor(batch / fields) * size;
      for (let i = 0; i < size; i++) packed[to + i] += place * plain[batch * size + i];
    }
  }
  return { units, draws, greatest, packings };
}

export function weightOf({ units, packings: [plain] }: Weights, draw: number, unit: number): number {
  return plain[(Math.floor(draw / LANES) * units + unit) * LANES + (draw % LANES)];
}
