import { counted, listed, problemPhrase } from "../common/words.js";
import type { CheckedData, CheckedInstrument, CheckResult } from "../result/check.js";
import { place } from "./findings.js";
import { Terminal, type TextOptions } from "./terminal.js";

const INSTRUMENTS_SHOWN = 20;

function contents({ rows, sequences, levels, messages, tick, from, to }: CheckedInstrument): string {
  const size = `${counted(rows, "row")} in ${counted(sequences, "sequence")}`;
  if (rows === 0) return size;
  const kind =
    levels === 0 ? "messages without books" : `${counted(levels, "level")} ${messages ? "with" : "without"} messages`;
  const end = from?.[10] === " " && to?.startsWith(from.slice(0, 11)) ? to.slice(11) : to;
  const span = from === null ? "no times" : from === to ? from : `${from} to ${end}`;
  return [size, kind, tick === null ? "tick unknown" : `tick ${tick}`, span].join(", ");
}

function section(out: Terminal, data: CheckedData): void {
  const { instruments, problems, errors, ignored } = data;
  out.heading(data.name);
  if (data.formats.length > 0) out.paragraph(`Format: ${listed(data.formats)}`);
  for (const instrument of instruments.slice(0, INSTRUMENTS_SHOWN)) {
    out.paragraph(`${instrument.name === null ? "" : `${instrument.name}: `}${contents(instrument)}`);
  }
  if (instruments.length > INSTRUMENTS_SHOWN) {
    out.paragraph(`--json lists ${counted(instruments.length - INSTRUMENTS_SHOWN, "more instrument")}.`, {
      style: "dim",
    });
  }
  for (const error of errors) out.paragraph(error, { lead: "  ! Cannot read: ", style: "yellow" });
  for (const problem of problems) {
    const text = [problemPhrase(problem), place(problem) ?? []].flat().join(", first at ");
    out.paragraph(text, problem.fault ? { lead: "  ! ", style: "yellow" } : { lead: "  - " });
  }
  if (ignored.length > 0)
    out.paragraph(`${counted(ignored.length, "file")} ignored: ${listed(ignored, 3)}`, { lead: "  - " });
  for (const note of data.notes) out.paragraph(note, { lead: "  - " });
  if (errors.length === 0 && !problems.some(({ fault }) => fault)) out.paragraph("No faults.");
}

/** What `check` found, for a terminal. */
export function renderCheck({ data }: CheckResult, options: TextOptions = {}): string {
  const out = new Terminal(options);
  for (const checked of data) section(out, checked);
  return out.toString();
}
