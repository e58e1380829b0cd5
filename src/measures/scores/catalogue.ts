import { ASK_SIZE, BID_SIZE } from "../../market/sequence.js";
import { imbalance, spread, volume } from "./book-scores.js";
import { ofi, ofiBefore } from "./order-flow.js";
import { depth, level } from "./order-scores.js";
import type { Score } from "./score.js";
import { interArrivalTime, timeToCancel } from "./time-scores.js";
import { touchOutflowPerMinute, volumePerMinute } from "./volume-rate.js";

/** The 21 scores of LOB-Bench (Nagy et al. 2025, arXiv 2502.09172) under its names, and the one stand-in. */
export const SCORES: readonly Score[] = [
  spread,
  imbalance,
  interArrivalTime,
  timeToCancel,
  volume("ask_volume_touch", ASK_SIZE, 1),
  volume("bid_volume_touch", BID_SIZE, 1),
  volume("ask_volume", ASK_SIZE, 10),
  volume("bid_volume", BID_SIZE, 10),
  depth("limit_ask_order_depth", "order", "ask"),
  depth("limit_bid_order_depth", "order", "bid"),
  depth("ask_cancellation_depth", "cancel", "ask"),
  depth("bid_cancellation_depth", "cancel", "bid"),
  level("limit_ask_order_levels", "order", "ask"),
  level("limit_bid_order_levels", "order", "bid"),
  level("ask_cancellation_levels", "cancel", "ask"),
  level("bid_cancellation_levels", "cancel", "bid"),
  volumePerMinute,
  touchOutflowPerMinute,
  ofi,
  ofiBefore("ofi_up", 1),
  ofiBefore("ofi_stay", 0),
  ofiBefore("ofi_down", -1),
];

export const STAND_IN = touchOutflowPerMinute.name;
