import { LEVEL_WIDTH } from "../../../market/sequence.js";

/** Rows in a window. */
export const WINDOW_ROWS = 100;
/** Levels that the network reads. */
export const NETWORK_LEVELS = 10;
/** Features of a row, in LOBSTER's order. */
export const COLUMNS = NETWORK_LEVELS * LEVEL_WIDTH;
/** Numbers in an embedding. */
export const DIMENSIONS = 96;
/** The mid price goes down, stays or goes up. */
export const CLASSES = 3;
