// What a result says about one model, in the words that the terminal and the page share.

import { counted, figure, listed, percent, UNKNOWN, whole } from "../common/words.js";
import type {
  DataSummary,
  Distances,
  Estimate,
  Fidelity,
  ModelResult,
  Problem,
  Result,
  ScoreResult,
  Spread,
} from "../result/result.js";

/** A p-value up to this counts as a difference. */
export const SIGNIFICANT = 0.05;

/** The distance as a multiple of its floor, such as "6.5" or "87". */
export function timesFloor({ value, floor }: Estimate): string | null {
  if (!floor) return null;
  const ratio = value / floor;
  return ratio < 9.95 ? ratio.toFixed(1) : figure(Math.round(ratio)).replace(/\.0$/, "");
}

export function interval({ low, high }: Pick<Estimate, "low" | "high">): string | null {
  return low === null || high === null ? null : `${figure(low)} to ${figure(high)}`;
}

export function plusMinus(spread: Spread | null): string {
  if (spread === null) return UNKNOWN;
  return spread.deviation === null ? figure(spread.mean) : `${figure(spread.mean)} ± ${figure(spread.deviation)}`;
}

/** Why a model has no rank, in a word. */
export function unranked(model: ModelResult): string | null {
  if (model.copied) return "copy";
  if (model.skipped.some(({ what }) => what === "ranking")) return "empty";
  return model.oracle ? "oracle" : null;
}

export function whyUnranked(model: ModelResult): string | null {
  if (unranked(model) === "empty") return `${model.name} gave only empty books, so it is not ranked.`;
  if (!model.copied) return model.oracle ? `${model.name} is a declared oracle, so it is not ranked.` : null;
  const share = model.copiedShare ? ` (${percent(model.copiedShare)} of it stands there or in its training data)` : "";
  return `${model.name} copies the real data${share}, so it is not ranked.`;
}

/** Whether the distance is more than chance explains. */
function differs({ value, floor, pValue }: Estimate): boolean {
  return value > (floor ?? 0) && (pValue ?? 0) <= SIGNIFICANT;
}

/** Those that differ come first; then by how far L1 lies above its floor. */
export function worstFirst<Score extends Distances>(scores: Record<string, Score>): [string, Score][] {
  const excess = ({ l1 }: Score): number => l1.value - (l1.floor ?? 0);
  return Object.entries(scores).sort(
    ([, a], [, b]) => Number(differs(b.l1)) - Number(differs(a.l1)) || excess(b) - excess(a),
  );
}

/** Whether any of these had enough blocks for a p-value. */
export function anyTested(scores: Record<string, Distances>): boolean {
  return Object.values(scores).some(({ l1 }) => l1.pValue !== null);
}

export const UNTESTED = "too little data to test";

export function furthestOff(model: ModelResult): [string, ScoreResult][] {
  return worstFirst(model.scores).filter(([, { l1 }]) => differs(l1));
}

export function place({ file, line }: Problem): string | null {
  if (file === null) return line === null ? null : `row ${line}`;
  return line === null ? file : `${file}:${line}`;
}

export function realLabel({ real }: Result): string {
  return real.name === "real" ? real.name : `${real.name} (real)`;
}

export function size({ rows, sequences, levels }: DataSummary): string {
  return `${counted(rows, levels > 0 ? "row" : "window")}, ${counted(sequences, "sequence")}${levels > 0 ? `, ${counted(levels, "level")}` : ""}`;
}

/** Files that were not read or have no partner. */
export function fileRemarks(data: DataSummary | ModelResult): string[] {
  const remark = (files: string[], what: string): string[] =>
    files.length > 0 ? [`${counted(files.length, "file")} ${what}: ${listed(files, 3)}`] : [];
  return [
    ...remark(data.ignored, "ignored"),
    ...remark("unmatched" in data ? data.unmatched : [], "with no partner, scored all the same"),
  ];
}

function withFloor({ value, floor }: Estimate): string {
  return floor === null ? figure(value) : `${figure(value)} (floor ${figure(floor)})`;
}

function conditionalLine({ conditional }: ModelResult): string | null {
  const [worst] = worstFirst(conditional);
  if (!worst) return null;
  const [name, { l1 }] = worst;
  if (differs(l1)) return `furthest off is ${name}, L1 ${withFloor(l1)}`;
  return anyTested(conditional) ? "none differs by more than chance" : UNTESTED;
}

export function driftLine({ drift }: ModelResult): string | null {
  if (drift === null) return null;
  if (drift.leavesFloorAt === 0) return "above the floor from the first step";
  if (drift.leavesFloorAt !== null) return `leaves the floor at step ${whole(drift.leavesFloorAt)}`;
  if (!drift.tested) return "too few rollouts to test";
  return `not clearly above the floor in ${counted(drift.runs.at(-1)?.to ?? 0, "step")}`;
}

function impactLine({ impact }: ModelResult): string | null {
  if (impact === null) return null;
  return `price response ΔR ${withFloor(impact.distance)}${differs(impact.distance) ? "" : ", within chance"}`;
}

function factsLine({ facts }: ModelResult): string | null {
  if (facts === null) return null;
  if (facts.compared === 0) return "too little data to compare";
  const { passed, realPassed, agreed, compared, tests } = facts;
  return `shows ${passed} of ${tests.length} (real: ${realPassed}); agrees with real on ${agreed} of ${compared}`;
}

/** A share counts as low when it falls short of real data's by a tenth, and by three standard errors. */
export function fidelityReading({ windows, generated, real }: Fidelity): string {
  const low = (key: "precision" | "coverage"): boolean =>
    generated[key] < real[key] - Math.max(0.1, 3 * Math.sqrt((2 * real[key] * (1 - real[key]) + 0.1) / windows));
  if (low("precision")) return low("coverage") ? "unrealistic, and misses real ones" : "partly unrealistic";
  return low("coverage") ? "realistic, but too little variety" : "realistic and varied";
}

function fidelityLine({ lobId }: ModelResult): string | null {
  if (!lobId?.fidelity) return null;
  const { generated, real } = lobId.fidelity;
  const share = (key: "precision" | "coverage"): string =>
    `${key} ${percent(generated[key])} (real ${percent(real[key])})`;
  return `${fidelityReading(lobId.fidelity)}: ${share("precision")}, ${share("coverage")}`;
}

function furthestLine({ lobId, copied }: ModelResult): string | null {
  const [furthest] = lobId?.furthest ?? [];
  return furthest && !copied ? `${furthest.file}, from row ${whole(furthest.row)}` : null;
}

function discriminatorLine({ discriminator }: ModelResult): string | null {
  if (discriminator === null) return null;
  const range = interval(discriminator.auc);
  return `AUC ${figure(discriminator.auc.value)}${range ? ` (${range})` : ""}; 0.5 is chance`;
}

function trendLine({ trend }: ModelResult): string | null {
  if (!trend?.horizons.length) return null;
  const average = (side: "real" | "mixed"): string =>
    figure(trend.horizons.reduce((total, horizon) => total + horizon[side].mean, 0) / trend.horizons.length);
  return `mean F1 ${average("real")} from real data, ${average("mixed")} with this added`;
}

const LINES = {
  Conditional: conditionalLine,
  Drift: driftLine,
  Impact: impactLine,
  "Stylised facts": factsLine,
  Windows: fidelityLine,
  Strangest: furthestLine,
  Discriminator: discriminatorLine,
  Trend: trendLine,
};

/** These are no distances, so a tree does not average them over its stock-days. */
const OF_ONE_DAY = [factsLine, fidelityLine, furthestLine, discriminatorLine, trendLine];

/** A label and a phrase for each further measure that the model has. */
export function measureLines(model: ModelResult, { leaderboard }: Result): [string, string][] {
  return Object.entries(LINES).flatMap(([label, describe]): [string, string][] => {
    const line = describe(model);
    const day = leaderboard && OF_ONE_DAY.includes(describe) ? ` (${leaderboard.figuresFrom} only)` : "";
    return line === null ? [] : [[label, line + day]];
  });
}
