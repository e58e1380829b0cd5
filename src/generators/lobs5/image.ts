// The book as the network sees it before each message: a summary of the quotes, and then the volume image.
import { z } from "zod";
import { ASK_PRICE, ASK_SIZE, BID_PRICE, BID_SIZE, LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import { deviation, mean } from "../../stats/describe.js";

export const SUMMARY = 8;
/** A figure that hardly varies in training, such as a one-tick spread, is not blown up. */
const LEAST_DEVIATION = 0.3;

export const scalesSchema = z.array(z.object({ mean: z.number(), deviation: z.number().positive() })).length(SUMMARY);

export interface ImageScales {
  scales: z.infer<typeof scalesSchema>;
  sizes: { typical: number };
}

export function bookRow({ book, levels }: Sequence, row: number): Float64Array {
  return book.subarray(row * levels * LEVEL_WIDTH, (row + 1) * levels * LEVEL_WIDTH);
}

function squash(x: number): number {
  return Math.sign(x) * Math.log1p(Math.abs(x));
}

/** Ticks from the best level to the last one shown. */
function span(book: Float64Array, column: number): number {
  let at = book.length - LEVEL_WIDTH + column;
  while (Number.isNaN(book[at])) at -= LEVEL_WIDTH;
  return Math.abs(book[at] - book[column]);
}

function summarise(book: Float64Array, before: Float64Array, typical: number): number[] {
  const [askChange, bidChange] = [book[ASK_PRICE] - before[ASK_PRICE], book[BID_PRICE] - before[BID_PRICE]];
  const quotes = [(askChange + bidChange) / 2, askChange, bidChange, book[ASK_PRICE] - book[BID_PRICE]];
  const sides = [book[ASK_SIZE] / typical, book[BID_SIZE] / typical, span(book, ASK_PRICE), span(book, BID_PRICE)];
  return [...quotes, ...sides].map((figure) => squash(figure) || 0);
}

/** From consecutive two-sided books. */
export function fitScales(books: readonly Float64Array[], typical: number): ImageScales["scales"] {
  const columns = Array.from({ length: SUMMARY }, () => new Float64Array(books.length));
  for (const [n, book] of books.entries()) {
    for (const [i, figure] of summarise(book, books[n - 1] ?? book, typical).entries()) columns[i][n] = figure;
  }
  return columns.map((column) => ({ mean: mean(column), deviation: Math.max(LEAST_DEVIATION, deviation(column)) }));
}

/** Fills `image`, which is all zeros. Each cell is one tick, the mid is in the middle, and asks are negative. */
export function drawImage(image: Float32Array, book: Float64Array, before: Float64Array, codec: ImageScales): void {
  const { typical } = codec.sizes;
  for (const [i, figure] of summarise(book, before, typical).entries()) {
    image[i] = (figure - codec.scales[i].mean) / codec.scales[i].deviation;
  }
  const cells = image.length - SUMMARY;
  const lowest = Math.ceil((book[ASK_PRICE] + book[BID_PRICE]) / 2) - (cells >> 1);
  for (let at = 0; at < book.length; at += 2) {
    const cell = Math.round(book[at]) - lowest;
    const size = squash(book[at + 1] / typical) || 0;
    if (cell >= 0 && cell < cells) image[SUMMARY + cell] += at % LEVEL_WIDTH === ASK_PRICE ? -size : size;
  }
}
