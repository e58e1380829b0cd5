import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH } from "../../../market/sequence.js";
import { deviation, mean, median } from "../../../stats/describe.js";
import { type Books, rowsIn } from "./books.js";
import { COLUMNS } from "./dimensions.js";
import { filledMid, fillRow } from "./filled-book.js";

/** The real data's scales, with prices in ticks. Every field but the mean price is above 0. */
export interface Normalisation {
  /** For the `published` protocol: one z-score for all prices and one for all sizes. */
  priceMean: number;
  priceDeviation: number;
  sizeMean: number;
  sizeDeviation: number;
  /** For the `robust` protocol: the median of half the span from the tenth bid to the tenth ask, and the median size. */
  halfSpan: number;
  medianSize: number;
}

/** A larger sample is thinned evenly to at most this many rows. */
const MOST_ROWS = 4096;

/** A scale of 0, or of no values, leaves the unit as it is. */
function scaleOr1(value: number): number {
  return value > 0 && Number.isFinite(value) ? value : 1;
}

/** From real books with prices in ticks, cut to `levels`. Prices and sizes are those of levels that hold something. */
export function fitNormalisation(sample: readonly Books[], levels: number): Normalisation {
  const every = Math.ceil(sample.reduce((rows, sequence) => rows + sequence.rows, 0) / MOST_ROWS);
  const [prices, sizes, spans]: number[][] = [[], [], []];
  const filled = new Float64Array(COLUMNS);
  const deepest = COLUMNS - LEVEL_WIDTH;
  let row = 0;
  for (const sequence of sample) {
    for (; row < sequence.rows; row += every) {
      const one = rowsIn(sequence, row, row + 1);
      if (Number.isNaN(filledMid(one, 0, Number.NaN))) continue;
      fillRow(one, 0, levels, 0, filled);
      spans.push(filled[deepest + ASK_PRICE] - filled[deepest + BID_PRICE]);
      for (let column = 0; column < COLUMNS; column += 2) {
        if (filled[column + 1] <= 0) continue;
        prices.push(filled[column]);
        sizes.push(filled[column + 1]);
      }
    }
    row -= sequence.rows;
  }
  const priceMean = mean(prices);
  return {
    priceMean: Number.isFinite(priceMean) ? priceMean : 0,
    priceDeviation: scaleOr1(deviation(prices)),
    sizeMean: scaleOr1(mean(sizes)),
    sizeDeviation: scaleOr1(deviation(sizes)),
    halfSpan: scaleOr1(median(spans) / 2),
    medianSize: scaleOr1(median(sizes)),
  };
}
