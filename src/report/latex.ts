import { figure, printable } from "../common/words.js";
import type { Result } from "../result/result.js";
import { ALL_STOCKS, type Cell, footnote, labelled, readableTable } from "./leaderboard.js";

const COMMANDS: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "`": "\\textasciigrave{}",
  '"': "{''}",
  "-": "-{}",
  "±": "$\\pm$",
  Δ: "$\\Delta$",
};

/** A hyphen is parted from the next, or the two would make a dash. */
function text(raw: string): string {
  return printable(raw).replace(/[\\~^<>|`"±Δ{}$&#_%]|-(?=-)/g, (mark) => COMMANDS[mark] ?? `\\${mark}`);
}

function math(value: number | null): string {
  return figure(value)
    .replaceAll(",", "{,}")
    .replace(/e\+?(-?\d+)/, "\\mathrm{e}{$1}");
}

function cell(value: Cell): string {
  if (value === null) return "--";
  if (typeof value === "number") return String(value);
  if ("mean" in value)
    return `$${math(value.mean)}${value.deviation === null ? "" : ` \\pm ${math(value.deviation)}`}$`;
  const range = value.low === null || value.high === null ? "" : `_{${math(value.low)}}^{${math(value.high)}}`;
  return `$${math(value.value)}${range}$`;
}

function floor(value: Cell): string {
  const known = typeof value === "object" && value !== null && "floor" in value && value.floor !== null;
  return known ? `\\scriptsize$${math(value.floor)}$` : "";
}

/** The leaderboard as a `table` environment, which needs the booktabs package. */
export function renderLatex(result: Result): string {
  const table = readableTable(result);
  const line = (cells: string[]): string => `    ${cells.join(" & ")} \\\\`;
  const notation = result.leaderboard ? "" : " Raised and lowered figures are the ends of the interval.";
  const body = table.groups.flatMap(({ stock, rows }) => [
    "    \\midrule",
    ...(result.leaderboard
      ? [line([`\\multicolumn{${table.columns.length + 2}}{l}{\\textit{${text(stock ?? ALL_STOCKS)}}}`])]
      : []),
    ...rows.flatMap((row) => [
      line([cell(row.rank), text(labelled(row)), ...row.cells.map(cell)]),
      ...(row.cells.some(floor) ? [line(["", "\\scriptsize\\quad floor", ...row.cells.map(floor)])] : []),
    ]),
  ]);
  return [
    "% Needs \\usepackage{booktabs}.",
    "\\begin{table}",
    "  \\centering\\footnotesize",
    "  \\setlength{\\tabcolsep}{4pt}\\renewcommand{\\arraystretch}{1.3}",
    `  \\caption{${text(footnote(result, table) + notation)}}`,
    `  \\begin{tabular}{rl${"l".repeat(table.columns.length)}}`,
    "    \\toprule",
    line(["", "Model", ...table.columns.map(({ label }) => text(label))]),
    ...body,
    "    \\bottomrule",
    "  \\end{tabular}",
    "\\end{table}\n",
  ].join("\n");
}
