import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, type Sequence } from "../../../market/sequence.js";
import { COLUMNS } from "./dimensions.js";

/**
 * Writes one row, with prices in ticks, as the network's ten levels. A level that is empty or beyond `levels` lies one
 * tick further out than the one before it, with size 0. An empty side starts a tick from the other, and an empty book
 * lies around `centre`.
 */
export function fillRow(sequence: Sequence, row: number, levels: number, centre: number, filled: Float64Array): void {
  const { book } = sequence;
  const at = row * sequence.levels * LEVEL_WIDTH;
  const given = Math.min(levels, sequence.levels) * LEVEL_WIDTH;
  const mid = filledMid(sequence, row, centre);
  // Sizes follow their prices.
  for (let side = ASK_PRICE, outward = 1; side <= BID_PRICE; side += BID_PRICE - ASK_PRICE, outward = -1) {
    let price = mid - outward / 2;
    for (let column = side; column < COLUMNS; column += LEVEL_WIDTH) {
      const present = column < given && Number.isFinite(book[at + column]);
      price = present ? book[at + column] : price + outward;
      filled[column] = price;
      filled[column + 1] = present ? book[at + column + 1] || 0 : 0;
    }
  }
}

/** The mid price of the row as `fillRow` fills it. */
export function filledMid({ book, levels }: Sequence, row: number, centre: number): number {
  const ask = book[row * levels * LEVEL_WIDTH + ASK_PRICE];
  const bid = book[row * levels * LEVEL_WIDTH + BID_PRICE];
  if (Number.isFinite(ask)) return Number.isFinite(bid) ? ask / 2 + bid / 2 : ask - 0.5;
  return Number.isFinite(bid) ? bid + 0.5 : centre;
}
