export { type CompareOptions, compare, compareFolder, type Models } from "./api/compare.js";
export { demo } from "./api/demo.js";
export { checkFaults, checkThresholds, type Threshold } from "./api/gates.js";
export { type ReportFormat, renderText, report, type TextOptions } from "./api/report.js";
export { InputError } from "./common/input-error.js";
export type { OnProgress, Progress } from "./common/progress.js";
export type { BookArrays, DataInput, MessageArrays, ReadOptions } from "./formats/dataset.js";
export {
  ASK_PRICE,
  ASK_SIZE,
  BID_PRICE,
  BID_SIZE,
  LEVEL_WIDTH,
  type Messages,
  midPrice,
  type Sequence,
} from "./market/sequence.js";
export type { CustomDistance, CustomScore, Distribution, ScoreFunction } from "./measures/scores/custom.js";
export type * from "./result/result.js";
