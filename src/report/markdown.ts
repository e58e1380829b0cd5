import { figure, printable, UNKNOWN, whole } from "../common/words.js";
import type { Result } from "../result/result.js";
import { plusMinus } from "./findings.js";
import { ALL_STOCKS, type Cell, type Column, footnote, labelled, readableTable } from "./leaderboard.js";

/** Escapes markup, and what GitHub would turn into a link, a mention, an emoji or a formula. */
function text(raw: string): string {
  return printable(raw).replace(/[\\`*_[\]<>|~&$@#]|:(?=\S)|(?<=www)\./gi, "\\$&");
}

function cells(cell: Cell, { kind }: Column): string[] {
  if (cell === null) return kind === "estimate" ? [UNKNOWN, UNKNOWN] : [UNKNOWN];
  if (typeof cell === "number") return [whole(cell)];
  if ("mean" in cell) return [plusMinus(cell)];
  const range = cell.low === null ? "" : ` [${figure(cell.low)}, ${figure(cell.high)}]`;
  return [figure(cell.value) + range, figure(cell.floor)];
}

/** The leaderboard as one GitHub-flavoured table, with its legend under it. */
export function renderMarkdown(result: Result): string {
  const table = readableTable(result);
  const ofTree = (cell: string): string[] => (result.leaderboard ? [cell] : []);
  const measures = table.columns.flatMap(({ label, kind }) => (kind === "estimate" ? [label, "floor"] : [label]));
  const rows = [
    ["Rank", "Model", ...ofTree("Stock"), ...measures],
    ["--:", ":--", ...ofTree(":--"), ...measures.map(() => "--:")],
    ...table.groups.flatMap(({ stock, rows }) =>
      rows.map((row) => [
        String(row.rank ?? UNKNOWN),
        text(labelled(row)),
        ...ofTree(text(stock ?? ALL_STOCKS)),
        ...row.cells.flatMap((cell, i) => cells(cell, table.columns[i])),
      ]),
    ),
  ];
  return `${rows.map((row) => `| ${row.join(" | ")} |\n`).join("")}\n${text(footnote(result, table))}\n`;
}
