// An array does not say whether it holds books or embeddings, but only the prices of books stand in order.
import { InputError } from "../../common/input-error.js";
import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import { sum } from "../../stats/describe.js";
import type { Surveyed } from "../profile/calibrate.js";

/** Whether most rows have rising asks, falling bids and an ask above the bid. An empty level breaks no order. */
export function looksLikeBooks(samples: readonly Sequence[]): boolean {
  let ordered = 0;
  for (const { rows, levels, book } of samples) {
    const width = levels * LEVEL_WIDTH;
    for (let start = 0; start < rows * width; start += width) {
      let holds = !(book[start + ASK_PRICE] <= book[start + BID_PRICE]);
      for (let at = start, next = at + LEVEL_WIDTH; holds && next < start + width; at = next, next += LEVEL_WIDTH) {
        holds = !(book[next + ASK_PRICE] < book[at + ASK_PRICE] || book[next + BID_PRICE] > book[at + BID_PRICE]);
      }
      if (holds) ordered++;
    }
  }
  return 2 * ordered > sum(samples.map(({ rows }) => rows));
}

/** An untrained model's books are in no order either, so they pass if they have the depth of the real ones. */
export function refuseEmbeddings(side: Surveyed, realLevels?: number): void {
  const isArray = side.dataset.sources.every(({ name }) => /\.np[yz]\b/i.test(name));
  if (!isArray || side.hasMessages || side.levels === realLevels || looksLikeBooks(side.samples)) return;
  throw new InputError(
    `${side.dataset.name} holds no order books: in most rows, the prices are not in order. ` +
      "If it holds embeddings, give embeddings for every side, with --own-embeddings." +
      (realLevels ? ` To score it as books all the same, add --depth ${Math.min(realLevels, side.levels)}.` : ""),
  );
}
