import { allocateMessages, CROSS_TRADE, HALT, LIMIT_ORDER, type Messages, type Origin } from "../market/sequence.js";
import type { Reading } from "./dataset.js";
import { isPriceMarker, NOT_AVAILABLE } from "./markers.js";
import { report } from "./problems.js";

export type MessageColumns = Record<keyof Messages, Float64Array>;

/** Messages from LOBSTER's columns. Direction 0 is a sell, as in LOBS5. A message that means nothing gets type 0. */
export function toMessages(columns: MessageColumns, reading: Reading, origin?: Origin): Messages {
  const rows = columns.type.length;
  const messages = allocateMessages(rows);
  for (let row = 0; row < rows; row++) {
    const type = columns.type[row];
    const direction = columns.direction[row];
    const id = columns.orderId[row];
    const size = columns.size[row];
    const price = columns.price[row];
    const sided = direction === 1 || direction === -1 || direction === 0 || type >= CROSS_TRADE;
    if (sided && type >= LIMIT_ORDER && type <= HALT && Number.isInteger(type)) messages.type[row] = type;
    else report(reading, "unknown-message", origin?.file, origin ? origin.lines[row] : row + 1);
    messages.direction[row] = direction === 1 ? 1 : -1;
    messages.orderId[row] = id === NOT_AVAILABLE || type === CROSS_TRADE || type === HALT ? Number.NaN : id;
    messages.size[row] = size === NOT_AVAILABLE || !Number.isFinite(size) ? Number.NaN : size;
    messages.price[row] = type === HALT || isPriceMarker(price) ? Number.NaN : price;
  }
  return messages;
}
