import { choose } from "../common/choose.js";
import type { Result } from "../result/result.js";

export type { TextOptions } from "../report/terminal.js";
export { renderText } from "../report/text.js";

export interface ReportOptions {
  /** The models that the HTML report's figures draw, at most six. Default: the best six. The tables hold them all. */
  models?: readonly string[];
}

const RENDERERS = {
  json: async (result: Result) => `${JSON.stringify(result)}\n`,
  html: async (result: Result, { models }: ReportOptions) =>
    (await import("../report/html.js")).renderHtml(result, models),
  csv: async (result: Result) => (await import("../report/csv.js")).renderCsv(result),
  markdown: async (result: Result) => (await import("../report/markdown.js")).renderMarkdown(result),
  latex: async (result: Result) => (await import("../report/latex.js")).renderLatex(result),
};

/** `json` is the whole result and `html` the whole report; the others are the leaderboard. */
export type ReportFormat = keyof typeof RENDERERS;

/** A view of a result, as the text of a file. */
export async function report(
  result: Result,
  format: ReportFormat = "html",
  options: ReportOptions = {},
): Promise<string> {
  return RENDERERS[choose("format", format, Object.keys(RENDERERS) as ReportFormat[])](result, options);
}

/** Reads and validates a result that was stored as JSON; the path `-` is standard input. */
export async function readResult(path: string): Promise<Result> {
  return (await import("../report/read-result.js")).readResult(path);
}
