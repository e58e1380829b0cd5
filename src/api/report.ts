import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";
import { renderStudyText } from "../report/studies/text.js";
import type { TextOptions } from "../report/terminal.js";
import { renderText as renderComparisonText } from "../report/text.js";
import type { Result } from "../result/result.js";
import type { Study } from "../result/study.js";

export type { TextOptions };

export interface ReportOptions {
  /** The models that the HTML report's figures draw, at most six. Default: the best six. The tables hold them all. */
  models?: readonly string[];
}

const RENDERERS = {
  json: async (result: Result | Study) => `${JSON.stringify(result)}\n`,
  html: async (result: Result, { models }: ReportOptions) =>
    (await import("../report/html.js")).renderHtml(result, models),
  csv: async (result: Result) => (await import("../report/csv.js")).renderCsv(result),
  markdown: async (result: Result) => (await import("../report/markdown.js")).renderMarkdown(result),
  latex: async (result: Result) => (await import("../report/latex.js")).renderLatex(result),
};

/** `json` is the whole result and `html` the whole report; the others are the leaderboard. */
export type ReportFormat = keyof typeof RENDERERS;

/** The summary of a comparison or a study for a terminal. */
export function renderText(result: Result | Study, options: TextOptions = {}): string {
  return "study" in result ? renderStudyText(result, options) : renderComparisonText(result, options);
}

/** A view of a comparison or a study, as the text of a file. */
export async function report(
  result: Result | Study,
  format: ReportFormat = "html",
  options: ReportOptions = {},
): Promise<string> {
  const chosen = choose("format", format, Object.keys(RENDERERS) as ReportFormat[]);
  if (!("study" in result)) return RENDERERS[chosen](result, options);
  if (chosen === "json") return RENDERERS.json(result);
  if (chosen === "html") return (await import("../report/studies/html.js")).renderStudyHtml(result);
  throw new InputError(`A study has no leaderboard to write as ${chosen}. Its formats are json and html.`);
}

/** Reads and validates a stored comparison, or a study, which has the field `study`. The path `-` is standard input. */
export async function readResult(path: string): Promise<Result | Study> {
  return (await import("../report/read-result.js")).readResult(path);
}
