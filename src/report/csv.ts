import { printable } from "../common/words.js";
import type { Result } from "../result/result.js";
import { type Cell, type Column, fullTable } from "./leaderboard.js";

type Field = string | number | boolean | null | undefined;

/** The suffixes of a column's fields, in the order of `numbers`. */
const SUFFIXES = { estimate: ["", "_low", "_high", "_floor", "_p"], spread: ["", "_deviation"], count: [""] };

function numbers(cell: Cell, { kind }: Column): Field[] {
  if (cell === null) return SUFFIXES[kind].map(() => null);
  if (typeof cell === "number") return [cell];
  return "mean" in cell ? [cell.mean, cell.deviation] : [cell.value, cell.low, cell.high, cell.floor, cell.pValue];
}

/**
 * A spreadsheet runs a cell that starts with = + - or @, quoted or not; an apostrophe before it keeps it text.
 * Where the list separator is a semicolon, a cell starts after each of those too.
 */
function field(value: Field): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = printable(value).replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The leaderboard with every digit. The columns are the same whatever was measured; an unknown value is empty. */
export function renderCsv(result: Result): string {
  const { columns, groups } = fullTable(result);
  const ofTree = (value: Field): Field[] => (result.leaderboard ? [value] : []);
  const measures = columns.flatMap(({ key, kind }) => SUFFIXES[kind].map((suffix) => key + suffix));
  const header = [
    "rank",
    "model",
    ...ofTree("stock"),
    ...measures,
    "network",
    "windows",
    "scores",
    "remark",
    "simulated",
  ];
  const models = new Map(result.models.map((model) => [model.name, model]));
  const body = groups.flatMap(({ stock, rows }) =>
    rows.map(({ rank, model, remark, cells }) => {
      const { lobId, summary } = models.get(model) ?? {};
      const values = cells.flatMap((cell, i) => numbers(cell, columns[i]));
      const basis = [lobId?.network, result.leaderboard ? null : lobId?.windows, summary?.count];
      return [rank, model, ...ofTree(stock ?? "overall"), ...values, ...basis, remark, result.settings.simulated];
    }),
  );
  return [header, ...body].map((row) => `${row.map(field).join(",")}\n`).join("");
}
