import { counted, shortened } from "../../common/words.js";
import type { Study } from "../../result/study.js";
import { aside, list, table } from "../page/blocks.js";
import { type Content, html } from "../page/markup.js";
import { renderPage } from "../page/page.js";
import { deepBookFigure, momentFigure } from "./attack-figures.js";
import { checkpointFigure, sensitivityFigure, stabilityFigure } from "./paper-figures.js";
import { powerFigures } from "./power-figures.js";
import { dataLines, summarise } from "./summary.js";

function figuresOf(study: Study): Content {
  switch (study.study) {
    case "stability":
      return stabilityFigure(study);
    case "sensitivity":
      return sensitivityFigure(study);
    case "moment-attack":
      return momentFigure(study);
    case "deep-book-attack":
      return deepBookFigure(study);
    case "checkpoints":
      return checkpointFigure(study);
    case "power":
      return powerFigures(study);
  }
}

export function renderStudyHtml(study: Study): string {
  const { settings, data, notes } = study;
  const { title, verdict, tables } = summarise(study);
  const subject = data.length > 1 ? counted(data.length, "instrument-day") : shortened(data[0].name, 40);
  const networks = settings.networks.map(
    ({ name, hash }) => `network ${name}${hash ? ` (SHA-256 ${hash.slice(0, 12)}…)` : ""}`,
  );
  return renderPage({
    title: `${title}: ${subject}`,
    banner: null,
    sections: [
      { title: "Verdict", body: html`<p class="lead">${verdict[0]}</p><p>${verdict.slice(1).join(" ")}</p>` },
      { title: "Figures", body: figuresOf(study) },
      {
        title: "Tables",
        body: tables.map(({ title, reading, header, rows }) => [
          html`<h3>${title}</h3>`,
          table({ label: title, header, rows, holds: "numbers" }),
          reading && aside(reading),
        ]),
      },
      { title: "Data", body: list(dataLines(study)) },
      notes.length > 0 ? { title: "Notes", body: list(notes) } : null,
    ],
    footer: [`lobscore ${settings.version}`, `seed ${settings.seed}`, ...networks]
      .concat(settings.runtime ? `${settings.runtime} runtime` : [])
      .concat((settings.device ?? "cpu") === "cpu" ? [] : `device ${settings.device}`)
      .join(" · "),
  });
}
