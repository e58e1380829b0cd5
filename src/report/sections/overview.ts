// The sections in words: verdict, validity and notes.

import { counted, listed, problemPhrase } from "../../common/words.js";
import type { DataSummary, ModelResult, Result } from "../../result/result.js";
import { anyTested, fileRemarks, furthestOff, measureLines, place, realLabel, size, UNTESTED } from "../findings.js";
import { aside, list, stacked, table } from "../page/blocks.js";
import { type Content, html, type Markup } from "../page/markup.js";
import type { Section } from "../page/page.js";
import { allNotes, caveats, FLOOR, headline, skippedByReason } from "../verdict.js";
import { badge, type Cast, label, type Player } from "./cast.js";

const UNRANKED = "There is no ranking: it takes MIND or mean L1 of a model that is not empty, a copy or an oracle.";
const MOST_SENTENCES = 8;
const MOST_PROBLEMS = 30;

function scoresSentence(model: ModelResult): string | null {
  const scored = Object.keys(model.scores).length;
  const off = furthestOff(model).map(([name]) => name);
  if (scored === 0) return null;
  if (off.length === 0)
    return anyTested(model.scores)
      ? "No score differs from the real data by more than chance."
      : `There is ${UNTESTED} the scores.`;
  const share = `${off.length} of ${counted(scored, "score")} ${off.length === 1 ? "differs" : "differ"} from the real data`;
  return `${share}${off.length > 3 ? ", most of all" : ":"} ${listed(off.slice(0, 3))}.`;
}

function card(player: Player, result: Result): Markup {
  const lines = measureLines(player.model, result).map(([name, line]) => html`<dt>${name}</dt><dd>${line}</dd>`);
  const scores = scoresSentence(player.model);
  return html`<article><h3>${badge(player)}</h3>${scores && html`<p>${scores}</p>`}<dl>${lines}</dl></article>`;
}

export function verdictSection({ result, players }: Cast): Section {
  const faulty = [result.real, ...result.models].filter(({ problems }) => problems.some(({ fault }) => fault));
  const warnings = [
    ...caveats(result).slice(0, MOST_SENTENCES),
    ...(faulty.length > 0
      ? [
          `There are invalid rows in ${listed(
            faulty.map(({ name }) => name),
            4,
          )}; see Validity.`,
        ]
      : []),
    ...(result.models.some(({ optimistic }) => optimistic)
      ? ["Some p-values and intervals are optimistic; see Notes."]
      : []),
  ];
  const partial = `The figures draw ${players.length} of the ${result.models.length} models. To draw others, name them: lobscore report RESULT.json --html FILE --models NAME,NAME`;
  const told = players.filter(({ model }) => scoresSentence(model) || measureLines(model, result).length > 0);
  return {
    title: "Verdict",
    body: html`<p class="lead">${headline(result) ?? UNRANKED}</p>
      <p>${[FLOOR, ...warnings].map((warning) => [warning, " "])}</p>
      <div class="cards">${told.map((player) => card(player, result))}</div>
      ${players.length < result.models.length && aside(partial)}`,
  };
}

function findings(data: DataSummary): Content {
  const problems = data.problems.slice(0, MOST_PROBLEMS).map((problem) => {
    const text = problemPhrase(problem);
    const first = place(problem);
    return html`<p>${stacked(problem.fault ? html`<span class="warn">Fault:</span> ${text}` : text, first && `first at ${first}`)}</p>`;
  });
  return [
    problems.length > 0 ? problems : html`<p>Valid</p>`,
    fileRemarks(data).map((remark) => html`<p>${remark}</p>`),
  ];
}

export function validitySection(result: Result): Section {
  const row = (name: string, data: DataSummary): Content[] => [
    name,
    findings(data),
    stacked(size(data), `resampled in ${counted(data.blocks, "block")} of ${counted(data.blockRows, "row")}`),
  ];
  const rows = [row(realLabel(result), result.real), ...result.models.map((model) => row(label(model), model))];
  return {
    title: "Validity",
    body: table({ label: "Validity", header: ["Data", "Findings", "Size"], rows, holds: "words" }),
  };
}

export function notesSection(result: Result): Section | null {
  const [notes, skipped] = [allNotes(result), skippedByReason(result)];
  if (notes.length + skipped.length === 0) return null;
  return { title: "Notes", body: [list(notes), skipped.length > 0 && html`<h3>Skipped</h3>${list(skipped)}`] };
}
