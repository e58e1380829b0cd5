export { type CheckOptions, check, renderCheck } from "./api/check.js";
export { type CompareOptions, compare, compareFolder, type Models } from "./api/compare.js";
export { type Converted, type ConvertOptions, convert } from "./api/convert.js";
export { demo } from "./api/demo.js";
export {
  type CompareEmbeddingsOptions,
  compareEmbeddings,
  type Embedded,
  type EmbedOptions,
  embed,
} from "./api/embed.js";
export { type FitOptions, type FittedGenerator, fit, type ModelName } from "./api/fit.js";
export { checkFaults, checkThresholds, type Threshold } from "./api/gates.js";
export { type Continuation, type Generated, type GenerateOptions, generate, type Repairs } from "./api/generate.js";
export { type Profiled, type ProfileOptions, profile } from "./api/profile.js";
export {
  type ReportFormat,
  type ReportOptions,
  readResult,
  renderText,
  report,
  type TextOptions,
} from "./api/report.js";
export { type SlurmOptions, type Submission, slurm, waitForSlurm } from "./api/slurm.js";
export { type StudyOptions, study } from "./api/study.js";
export { type TrainOptions, type TrainResult, train } from "./api/train.js";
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
export type * from "./result/check.js";
export type * from "./result/result.js";
export type * from "./result/study.js";
