import { DELETION, LIMIT_ORDER, NS_PER_SECOND, PARTIAL_CANCEL } from "../../market/sequence.js";
import { hasDistinctIds } from "../../market/validity.js";
import type { Score } from "./score.js";

/** What a duration of zero counts as, in the score's own unit. A negative duration gives no value. */
const INSTANT = 1e-9;

export const interArrivalTime: Score = {
  name: "log_inter_arrival_time",
  needs: "times",
  unit: "ln ms",
  lacking: "two rows in order of time",
  start:
    () =>
    ({ timeNs, lead, rows }, out) => {
      if (!timeNs) return;
      for (let row = Math.max(lead, 1); row < rows; row++) {
        const milliseconds = ((timeNs[row] - timeNs[row - 1]) / NS_PER_SECOND) * 1000;
        out.push(row, Math.log(milliseconds === 0 ? INSTANT : milliseconds));
      }
    },
};

/** From an order's placement to its first cancel, observed at the cancel. An id that is placed again is a new order. */
export const timeToCancel: Score = {
  name: "log_time_to_cancel",
  needs: "order ids",
  unit: "ln s",
  lacking: "order that is placed and then cancelled",
  start: () => {
    const placedAt = new Map<number, number>();
    return ({ messages, timeNs, lead, rows }, out) => {
      if (!messages || !timeNs || !hasDistinctIds(messages)) return;
      const { type, orderId } = messages;
      for (let row = lead; row < rows; row++) {
        if (Number.isNaN(orderId[row])) continue;
        if (type[row] === LIMIT_ORDER) {
          placedAt.set(orderId[row], timeNs[row]);
        } else if (type[row] === PARTIAL_CANCEL || type[row] === DELETION) {
          const placed = placedAt.get(orderId[row]);
          if (placed === undefined) continue;
          placedAt.delete(orderId[row]);
          const seconds = (timeNs[row] - placed) / NS_PER_SECOND;
          out.push(row, Math.log(seconds === 0 ? INSTANT : seconds));
        }
      }
    };
  },
};
