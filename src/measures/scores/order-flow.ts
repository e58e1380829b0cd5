import { ASK_PRICE, ASK_SIZE, BID_PRICE, BID_SIZE, type Chunk, LEVEL_WIDTH, midPrice } from "../../market/sequence.js";
import { type Score, tidy } from "./score.js";

const TERMS = 100;

/** The four scores share one pass over a chunk. */
const computed = new WeakMap<Chunk, Float64Array>();

/**
 * Order-flow imbalance (Cont, Kukanov and Stoikov 2014) by row, NaN before the 101st: the mean of the last 100 terms
 * e = [Δb ≥ 0]·qb − [Δb ≤ 0]·qb′ − [Δa ≤ 0]·qa + [Δa ≥ 0]·qa′, where ′ is the previous row.
 */
function orderFlow(chunk: Chunk): Float64Array {
  const known = computed.get(chunk);
  if (known) return known;
  const { book, rows } = chunk;
  const width = chunk.levels * LEVEL_WIDTH;
  const terms = new Float64Array(TERMS);
  const values = new Float64Array(rows).fill(Number.NaN);
  let total = 0;
  for (let row = 1, at = width; row < rows; row++, at += width) {
    const before = at - width;
    // Negated comparisons hold for an empty side too, whose size is 0.
    const bidChange = book[at + BID_PRICE] - book[before + BID_PRICE];
    const askChange = book[at + ASK_PRICE] - book[before + ASK_PRICE];
    let term = 0;
    if (!(bidChange < 0)) term += book[at + BID_SIZE];
    if (!(bidChange > 0)) term -= book[before + BID_SIZE];
    if (!(askChange > 0)) term -= book[at + ASK_SIZE];
    if (!(askChange < 0)) term += book[before + ASK_SIZE];
    total = tidy(total + term - terms[row % TERMS]);
    terms[row % TERMS] = term;
    if (row >= TERMS) values[row] = total / TERMS;
  }
  computed.set(chunk, values);
  return values;
}

export const ofi: Score = {
  name: "ofi",
  needs: "books",
  unit: "shares",
  lacking: "sequence of more than 100 rows",
  start: () => (chunk, out) => {
    const values = orderFlow(chunk);
    for (let row = chunk.lead; row < chunk.rows; row++) out.push(row, values[row]);
  },
};

/** The imbalance just before a mid change of the given sign, observed at the row of that change. */
export function ofiBefore(name: string, sign: -1 | 0 | 1): Score {
  return {
    name,
    needs: "books",
    unit: "shares",
    lacking: `${["fall of the", "unchanged", "rise of the"][sign + 1]} mid after the first 101 rows of a sequence`,
    start: () => (chunk, out) => {
      const values = orderFlow(chunk);
      for (let row = Math.max(chunk.lead, 1); row < chunk.rows; row++) {
        if (Math.sign(tidy(midPrice(chunk, row) - midPrice(chunk, row - 1))) === sign) out.push(row, values[row - 1]);
      }
    },
  };
}
