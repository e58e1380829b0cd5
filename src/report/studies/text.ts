import { listed } from "../../common/words.js";
import type { Study } from "../../result/study.js";
import { Terminal, type TextOptions } from "../terminal.js";
import { dataLines, summarise } from "./summary.js";

const MOST_DAYS_NAMED = 6;

export function renderStudyText(study: Study, options: TextOptions = {}): string {
  const out = new Terminal(options);
  const { title, verdict, tables } = summarise(study);
  out.heading(title);
  const lines = dataLines(study);
  const names = study.data.map(({ name }) => name);
  for (const line of lines.length > MOST_DAYS_NAMED ? [listed(names, MOST_DAYS_NAMED)] : lines) out.paragraph(line);
  for (const { title, reading, header, rows } of tables) {
    out.heading(title);
    out.table(header, rows);
    if (reading) out.paragraph(reading, { style: "dim" });
  }
  out.heading("Verdict");
  for (const line of verdict) out.paragraph(line);
  if (study.notes.length > 0) out.heading("Notes");
  for (const note of study.notes) out.paragraph(note, { lead: "  - " });
  return out.toString();
}
