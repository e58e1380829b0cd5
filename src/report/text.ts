import { counted, figure, problemPhrase, UNKNOWN, whole } from "../common/words.js";
import type { DataSummary, Leaderboard, LeaderboardRow, ModelResult, Result } from "../result/result.js";
import {
  anyTested,
  fileRemarks,
  furthestOff,
  measureLines,
  place,
  plusMinus,
  realLabel,
  size,
  timesFloor,
  UNTESTED,
  unranked,
} from "./findings.js";
import { ALL_STOCKS } from "./leaderboard.js";
import { Terminal, type TextOptions } from "./terminal.js";
import {
  allNotes,
  basis,
  caveats,
  FLOOR,
  headline,
  headlineEstimate,
  inRankOrder,
  MEASURE_NAMES,
  SIMULATED,
  skippedByReason,
} from "./verdict.js";

const MODELS_IN_DETAIL = 6;
const SKIPPED_NAMES = 5;

function validity(out: Terminal, label: string, data: DataSummary): void {
  out.paragraph(`${label}: ${size(data)}${data.problems.length === 0 ? ", valid" : ""}`);
  for (const problem of data.problems) {
    const first = place(problem);
    if (!problem.fault) out.paragraph(problemPhrase(problem), { lead: "    - " });
    else
      out.paragraph(`${problemPhrase(problem)}${first ? `, first at ${first}` : ""}`, {
        lead: "    ! ",
        style: "yellow",
      });
  }
  for (const remark of fileRemarks(data)) out.paragraph(remark, { lead: "    - " });
}

function rankAndName(rank: number | null, name: string, remark: string | null = null): string {
  return `${String(rank ?? UNKNOWN).padEnd(2)} ${name}${remark ? ` (${remark})` : ""}`;
}

function ranking(out: Terminal, result: Result): void {
  const models = inRankOrder(result);
  const measures = (["mind", "l1"] as const).filter((measure) =>
    models.some((model) => headlineEstimate(model, measure)),
  );
  if (measures.length === 0) return;
  const { by } = result.ranking;
  out.heading(`${by && models.length > 1 ? `Ranking by ${MEASURE_NAMES[by]}` : "Distance"} (lower is more realistic)`);
  out.table(
    ["", ...measures.flatMap((measure) => [`  ${MEASURE_NAMES[measure]}`, "floor", "ratio"])],
    models.map((model) => [
      rankAndName(model.rank, model.name, unranked(model)),
      ...measures.flatMap((measure) => {
        const estimate = headlineEstimate(model, measure);
        const ratio = estimate && timesFloor(estimate);
        return [figure(estimate?.value), figure(estimate?.floor), ratio ? `${ratio}×` : UNKNOWN];
      }),
    ]),
  );
  for (const line of [FLOOR, ...basis(result)]) out.paragraph(line, { style: "dim" });
}

function stockDays(out: Terminal, groups: Leaderboard["stocks"]): void {
  const line = ({ rank, model, stockDays, mind, l1 }: LeaderboardRow): string[] => {
    return [`  ${rankAndName(rank, model)}`, whole(stockDays), plusMinus(mind), plusMinus(l1)];
  };
  out.table(
    ["", "days", "MIND", "mean L1"],
    groups.flatMap(({ stock, rows }) => [[stock, "", "", ""], ...rows.map(line)]),
  );
}

function details(out: Terminal, result: Result, model: ModelResult): void {
  const lines = measureLines(model, result);
  const scored = Object.keys(model.scores).length;
  if (scored === 0 && lines.length === 0) return;
  out.heading(model.name);
  const labelled = (label: string, text: string): void => out.paragraph(text, { lead: `  ${label.padEnd(16)}` });
  const off = furthestOff(model);
  if (off.length > 0) {
    labelled("Scores", `${off.length} of ${scored} ${off.length === 1 ? "differs" : "differ"} from the real data`);
    const rows = off.slice(0, result.models.length === 1 ? 5 : 3).map(([name, { l1, generated, real, unit }]) => {
      return [`  ${name}`, ...[l1.value, l1.floor, generated.mean, real.mean].map(figure), unit];
    });
    out.table(["  furthest above floor", "L1", "floor", "mean", "real", ""], rows);
  } else if (scored > 0) {
    labelled("Scores", anyTested(model.scores) ? "none differs by more than chance" : UNTESTED);
  }
  for (const [label, line] of lines) labelled(label, line);
}

function bullets(out: Terminal, title: string, items: string[]): void {
  if (items.length > 0) out.heading(title);
  for (const item of items) out.paragraph(item, { lead: "  - " });
}

/** The summary for a terminal: validity, the ranking, where each model is wrong, what was skipped, and the notes. */
export function renderText(result: Result, options: TextOptions = {}): string {
  const out = new Terminal(options);
  if (result.settings.simulated) out.heading(SIMULATED, "yellow");

  out.heading("Data");
  validity(out, realLabel(result), result.real);
  for (const model of result.models) validity(out, model.name, model);

  ranking(out, result);
  if (result.leaderboard) {
    const { overall, stocks } = result.leaderboard;
    out.heading("Mean ± deviation over stock-days");
    stockDays(out, [...(stocks.length > 1 ? [{ stock: ALL_STOCKS, rows: overall }] : []), ...stocks]);
  }
  const verdict = [headline(result) ?? [], caveats(result)].flat();
  if (verdict.length > 0) out.heading("Verdict");
  for (const line of verdict) out.paragraph(line);

  const models = inRankOrder(result);
  for (const model of models.slice(0, MODELS_IN_DETAIL)) details(out, result, model);
  if (models.length > MODELS_IN_DETAIL) {
    out.heading(
      `--html and --json have the details of ${counted(models.length - MODELS_IN_DETAIL, "more model")}.`,
      "dim",
    );
  }

  bullets(out, "Skipped", skippedByReason(result, SKIPPED_NAMES));
  bullets(out, "Notes", allNotes(result));
  return out.toString();
}
