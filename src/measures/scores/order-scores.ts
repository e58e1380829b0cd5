import {
  ASK_PRICE,
  BID_PRICE,
  DELETION,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  midPrice,
  PARTIAL_CANCEL,
} from "../../market/sequence.js";
import { priceUnit, type Score, tidy } from "./score.js";

type Side = "ask" | "bid";

/** The message types from `first` to `last`. An order stands in the book of its own row, or of `rowsBack` before it. */
const EVENTS = {
  order: { first: LIMIT_ORDER, last: LIMIT_ORDER, rowsBack: 0, label: "new orders" },
  cancel: { first: PARTIAL_CANCEL, last: DELETION, rowsBack: 1, label: "cancels" },
};

/** How far the message's price lies from the mid of its own row. The side is the side of the mid that it lies on. */
export function depth(name: string, event: keyof typeof EVENTS, side: Side): Score {
  const { first, last, label } = EVENTS[event];
  const outward = side === "ask" ? 1 : -1;
  return {
    name,
    needs: "messages",
    unit: "price",
    lacking: label,
    start: (context) => {
      const unit = priceUnit(context);
      return (chunk, out) => {
        if (!chunk.messages) return;
        const { type, price } = chunk.messages;
        for (let row = chunk.lead; row < chunk.rows; row++) {
          if (type[row] < first || type[row] > last) continue;
          const distance = tidy(outward * (price[row] - midPrice(chunk, row)));
          if (distance > 0) out.push(row, distance * unit);
        }
      };
    },
  };
}

/** The level, from 1, of the given side that has the message's price. */
export function level(name: string, event: keyof typeof EVENTS, side: Side): Score {
  const { first, last, rowsBack, label } = EVENTS[event];
  const priceColumn = side === "ask" ? ASK_PRICE : BID_PRICE;
  return {
    name,
    needs: "messages",
    unit: "level",
    discrete: true,
    lacking: label,
    start:
      () =>
      ({ messages, book, levels, lead, rows }, out) => {
        if (!messages) return;
        const { type, price } = messages;
        for (let row = Math.max(lead, rowsBack); row < rows; row++) {
          if (type[row] < first || type[row] > last) continue;
          const best = (row - rowsBack) * levels * LEVEL_WIDTH + priceColumn;
          let index = 0;
          while (index < levels && book[best + index * LEVEL_WIDTH] !== price[row]) index++;
          if (index < levels) out.push(row, index + 1);
        }
      },
  };
}
