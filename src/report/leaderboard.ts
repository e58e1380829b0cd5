// The leaderboard as one table, which the page and the three exports each spell in their own way.
import type { Estimate, LeaderboardRow, ModelResult, Result, Spread } from "../result/result.js";
import { unranked } from "./findings.js";
import { basis, caveats, FLOOR, inRankOrder, MEASURE_NAMES, SIMULATED } from "./verdict.js";

/** An estimate for a plain comparison, a spread over stock-days for a tree, or a count. */
export type Cell = Estimate | Spread | number | null;

export interface Column {
  /** For a program to read. */
  key: string;
  label: string;
  kind: "estimate" | "spread" | "count";
}

export interface Row {
  rank: number | null;
  model: string;
  /** "copy", "empty" or "oracle". */
  remark: string | null;
  cells: Cell[];
}

export interface Table {
  columns: Column[];
  /** One group for a plain comparison; for a tree, all stocks together (`stock` is null) and then each stock. */
  groups: { stock: string | null; rows: Row[] }[];
  /** How to read the numbers, in sentences. */
  legend: string[];
}

export const ALL_STOCKS = "All stocks";

type Source<From> = Column & { read: (from: From) => Cell | undefined };

/** Unknown, not 0, where no fact could be judged. */
function factsShown({ facts }: ModelResult): number | null {
  return facts?.tests.some(({ generated }) => generated.verdict !== "undetermined") ? facts.passed : null;
}

const OF_MODEL: Source<ModelResult>[] = [
  { key: "mind", label: "MIND", kind: "estimate", read: (model) => model.lobId?.mind },
  { key: "l1", label: "Mean L1", kind: "estimate", read: (model) => model.summary?.l1.mean },
  { key: "wasserstein", label: "Wasserstein", kind: "estimate", read: (model) => model.summary?.wasserstein.mean },
  { key: "impact", label: "Impact ΔR", kind: "estimate", read: (model) => model.impact?.distance },
  { key: "facts", label: "Facts", kind: "count", read: factsShown },
];

const OF_STOCK_DAYS: Source<LeaderboardRow>[] = [
  { key: "stock_days", label: "Stock-days", kind: "count", read: (row) => row.stockDays },
  ...OF_MODEL.map(({ key, label }): Source<LeaderboardRow> => {
    return {
      key,
      label,
      kind: "spread",
      read: (row) => row[key as "mind" | "l1" | "wasserstein" | "impact" | "facts"],
    };
  }),
];

function cells<From>(sources: Source<From>[], from: From): Cell[] {
  return sources.map(({ read }) => read(from) ?? null);
}

function legend(result: Result): string[] {
  const { by } = result.ranking;
  const facts = result.models.find((model) => model.facts)?.facts;
  const real = result.leaderboard ? "" : `; the real data shows ${facts?.realPassed}`;
  return [
    `${by ? `Ranked by ${MEASURE_NAMES[by]}. ` : ""}A lower distance is more realistic.`,
    result.leaderboard ? "Mean ± standard deviation over stock-days." : `Intervals are 99%. ${FLOOR}`,
    ...basis(result),
    ...(facts ? [`Facts: how many of ${facts.tests.length} stylised facts the data shows${real}.`] : []),
  ];
}

/** Every column, whether or not it has a value. */
export function fullTable(result: Result): Table {
  const { leaderboard, models } = result;
  if (!leaderboard) {
    const rows = inRankOrder(result).map((model) => {
      return { rank: model.rank, model: model.name, remark: unranked(model), cells: cells(OF_MODEL, model) };
    });
    return { columns: OF_MODEL, groups: [{ stock: null, rows }], legend: legend(result) };
  }
  const remarks = new Map(models.map((model) => [model.name, unranked(model)]));
  const groups = [{ stock: null, rows: leaderboard.overall }, ...leaderboard.stocks].map(({ stock, rows }) => ({
    stock,
    rows: rows.map((row) => {
      const remark = row.rank === null ? (remarks.get(row.model) ?? null) : null;
      return { rank: row.rank, model: row.model, remark, cells: cells(OF_STOCK_DAYS, row) };
    }),
  }));
  return { columns: OF_STOCK_DAYS, groups, legend: legend(result) };
}

/** For people to read: without the columns that are empty. */
export function readableTable(result: Result): Table {
  const { columns, groups, legend } = fullTable(result);
  const filled = (_: unknown, i: number): boolean =>
    groups.some(({ rows }) => rows.some((row) => row.cells[i] !== null));
  return {
    columns: columns.filter(filled),
    groups: groups.map(({ stock, rows }) => ({
      stock,
      rows: rows.map((row) => ({ ...row, cells: row.cells.filter(filled) })),
    })),
    legend,
  };
}

/** What stands under a table that travels without the verdict. */
export function footnote(result: Result, table: Table): string {
  return [...(result.settings.simulated ? [SIMULATED] : []), ...table.legend, ...caveats(result)].join(" ");
}

export function labelled({ model, remark }: Row): string {
  return remark ? `${model} (${remark})` : model;
}
