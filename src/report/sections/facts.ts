import { UNKNOWN } from "../../common/words.js";
import type { FactFinding, Facts } from "../../result/result.js";
import { aside, stacked, table } from "../page/blocks.js";
import { type Content, html } from "../page/markup.js";
import type { Section } from "../page/page.js";
import { badge, type Cast, having, oneStockDay } from "./cast.js";

const VERDICTS = { pass: "✓ pass", fail: "✗ fail", undetermined: "? undetermined" };

function evidence({ detail, grid }: FactFinding): string {
  return grid === "event" ? `${detail} (event time)` : detail;
}

/** `shown` is the finding in the column of the real data; a model may have been judged against one on another grid. */
function cell(test: Facts["tests"][number] | undefined, shown: FactFinding): Content {
  if (!test) return UNKNOWN;
  const { real, generated } = test;
  const differs = real.verdict !== generated.verdict && ![real.verdict, generated.verdict].includes("undetermined");
  const verdict = VERDICTS[generated.verdict];
  return stacked(
    differs ? html`<mark>${verdict}, unlike real</mark>` : verdict,
    evidence(generated),
    real.verdict !== shown.verdict && `real data on this grid: ${real.verdict}`,
  );
}

export function factSection(cast: Cast): Section | null {
  const players = having(cast, (model) => model.facts);
  if (players.length === 0) return null;
  const [{ part: first }] = players;
  const rows = first.tests.map(({ fact, name, real }) => [
    html`<span class="rank">${fact}</span>${name}`,
    stacked(VERDICTS[real.verdict], evidence(real)),
    ...players.map(({ part }) =>
      cell(
        part.tests.find((test) => test.fact === fact),
        real,
      ),
    ),
  ]);
  const header = [
    "Fact",
    stacked("real", `shows ${first.realPassed}`),
    ...players.map((player) => {
      const { passed, agreed, compared } = player.part;
      return stacked(badge(player), `shows ${passed}, agrees on ${agreed} of ${compared}`);
    }),
  ];
  return {
    title: "Stylised facts",
    body: [
      aside(
        "Cont's regularities of price series. Real data does not show them all, so a realistic model agrees with the real column.",
      ),
      oneStockDay(cast).notice,
      table({ label: "Stylised facts", header, rows, holds: "words" }),
    ],
  };
}
