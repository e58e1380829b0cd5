import { figure, UNKNOWN, whole } from "../../common/words.js";
import type { Estimate, ModelResult, Result } from "../../result/result.js";
import { interval, plusMinus } from "../findings.js";
import { ALL_STOCKS, type Cell, labelled, type Row, readableTable } from "../leaderboard.js";
import { BAR_KEYS, barPanel } from "../page/bars.js";
import { aside, disclosure, stacked, table, tabs } from "../page/blocks.js";
import { drawFigure } from "../page/figure.js";
import { type Content, html } from "../page/markup.js";
import type { Section } from "../page/page.js";
import { colour } from "../page/palette.js";
import type { Panel } from "../page/panel.js";
import { inRankOrder, MEASURE_NAMES } from "../verdict.js";
import { type Cast, label } from "./cast.js";

const MOST_BARS = 60;

/** The value over its interval and floor. */
export function estimateCell(estimate: Estimate | undefined): Content {
  if (!estimate) return UNKNOWN;
  return stacked(
    figure(estimate.value),
    interval(estimate),
    estimate.floor !== null && `floor ${figure(estimate.floor)}`,
  );
}

function cell(value: Cell): Content {
  if (value === null) return UNKNOWN;
  if (typeof value === "number") return whole(value);
  return "mean" in value ? plusMinus(value) : estimateCell(value);
}

function standings(result: Result): Content {
  const { columns, groups, legend } = readableTable(result);
  if (columns.length === 0) return null;
  const header = ["Model", ...columns.map((column) => column.label)];
  const line = (row: Row): Content[] => [
    html`<span class="rank">${row.rank ?? UNKNOWN}</span>${labelled(row)}`,
    ...row.cells.map(cell),
  ];
  const views = groups.map(({ stock, rows }) => ({
    label: stock ?? ALL_STOCKS,
    draw: () =>
      table({ label: `Leaderboard${stock ? ` of ${stock}` : ""}`, header, rows: rows.map(line), holds: "numbers" }),
  }));
  return [tabs("stock", "Stock", views), aside(legend.join(" "))];
}

function chart({ result, players, context }: Cast): Content {
  const models = inRankOrder(result).slice(0, MOST_BARS);
  const panel = (title: string, read: (model: ModelResult) => Estimate | undefined): Panel | null =>
    barPanel(
      title,
      models.map((model) => {
        const estimate = read(model);
        const fill = players.find((player) => player.model === model)?.look.colour ?? colour("real");
        return { label: label(model), bars: [estimate ? { ...estimate, colour: fill } : null] };
      }),
    );
  const lobId = models.find((model) => model.lobId)?.lobId;
  return drawFigure({
    title: `Distance from the real data${models.length < result.models.length ? `, best ${MOST_BARS} models` : ""}`,
    reading: "A shorter bar is more realistic; one that ends at the floor is as close as real data is to itself.",
    context: [context, lobId && `network ${lobId.network}, n = ${whole(lobId.windows)}`].filter(Boolean).join("; "),
    legend: BAR_KEYS,
    across: 3,
    panels: [
      panel("MIND", (model) => model.lobId?.mind),
      panel("Mean L1", (model) => model.summary?.l1.mean),
      panel("FID", (model) => model.lobId?.fid),
    ].filter((drawn) => drawn !== null),
  });
}

function differences({ ranking }: Result): Content {
  const rows = ranking.differences.map((pair) => [
    `${pair.worse} − ${pair.better}`,
    MEASURE_NAMES[pair.measure],
    figure(pair.value),
    interval(pair) ?? UNKNOWN,
    pair.distinct ? "yes" : html`<mark>no</mark>`,
  ]);
  const header = ["Worse − better", "Measure", "Difference", "Paired 99% interval", "Can be told apart"];
  const title = "Differences between models";
  return rows.length > 0 && disclosure(title, table({ label: title, header, rows, holds: "numbers" }));
}

export function leaderboardSection(cast: Cast): Section | null {
  const board = standings(cast.result);
  return board ? { title: "Leaderboard", body: [board, chart(cast), differences(cast.result)] } : null;
}
