import { ASK_PRICE, BID_PRICE } from "./sequence.js";

function fromQuote(book: Float64Array, before: number, at: number, outward: number): number {
  const retreat = outward * (book[at] - book[before]);
  if (retreat < 0) return 0;
  // A quote's size follows its price.
  return retreat === 0 ? Math.max(0, book[before + 1] - book[at + 1]) : book[before + 1];
}

/** The size that left the best quotes between the rows that start at `before` and `at`: all of one that retreated or emptied. */
export function touchOutflow(book: Float64Array, before: number, at: number): number {
  return (
    fromQuote(book, before + ASK_PRICE, at + ASK_PRICE, 1) + fromQuote(book, before + BID_PRICE, at + BID_PRICE, -1)
  );
}
