import { ASK_PRICE, ASK_SIZE, BID_PRICE, BID_SIZE, LEVEL_WIDTH } from "../../market/sequence.js";
import { priceUnit, type Score, tidy } from "./score.js";

export const spread: Score = {
  name: "spread",
  needs: "books",
  unit: "price",
  discrete: true,
  ownRowOnly: true,
  lacking: "row with both a bid and an ask",
  start: (context) => {
    const unit = priceUnit(context);
    return ({ book, levels, lead, rows }, out) => {
      for (let row = lead; row < rows; row++) {
        const at = row * levels * LEVEL_WIDTH;
        out.push(row, tidy(book[at + ASK_PRICE] - book[at + BID_PRICE]) * unit);
      }
    };
  },
};

export const imbalance: Score = {
  name: "orderbook_imbalance",
  needs: "books",
  unit: "",
  ownRowOnly: true,
  lacking: "row with a bid or an ask",
  start:
    () =>
    ({ book, levels, lead, rows }, out) => {
      for (let row = lead; row < rows; row++) {
        const at = row * levels * LEVEL_WIDTH;
        out.push(row, (book[at + BID_SIZE] - book[at + ASK_SIZE]) / (book[at + BID_SIZE] + book[at + ASK_SIZE]));
      }
    },
};

/** The sum of one side's sizes over its best `depth` levels, or as many as there are. */
export function volume(name: string, sizeColumn: number, depth: number): Score {
  return {
    name,
    needs: "books",
    unit: "shares",
    lacking: "rows",
    start:
      () =>
      ({ book, levels, lead, rows }, out) => {
        const span = Math.min(depth, levels) * LEVEL_WIDTH;
        for (let row = lead; row < rows; row++) {
          const first = row * levels * LEVEL_WIDTH + sizeColumn;
          let total = 0;
          for (let at = first; at < first + span; at += LEVEL_WIDTH) total += book[at];
          out.push(row, tidy(total));
        }
      },
  };
}
