// Whatever these files export needs a case in test/nn/gradients.test.js, which fails otherwise.

export * from "./convolve.js";
export * from "./elementwise.js";
export * from "./fused.js";
export * from "./grid.js";
export * from "./lstm.js";
export * from "./matrix.js";
export * from "./pool.js";
export * from "./reduce.js";
export * from "./scan.js";
export * from "./shape.js";
export * from "./take.js";
export * from "./take-along.js";
