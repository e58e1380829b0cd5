// Bounded reading of real data, to fit models on and to prompt them with.

import { InputError } from "../../common/input-error.js";
import type { OnProgress } from "../../common/progress.js";
import { listed, problemPhrase, whole } from "../../common/words.js";
import type { Dataset, Reading, Source } from "../../formats/dataset.js";
import { namedInstruments } from "../../formats/open.js";
import { countRows, readSource } from "../../formats/read.js";
import { joinRows, type Sequence, sliceRows } from "../../market/sequence.js";
import { inferTick, toTicks } from "../../market/ticks.js";
import { evenlySpread } from "../../stats/arrays.js";
import { sum } from "../../stats/describe.js";

/** Rows `from` up to but not including `to` of a source. */
export interface Stretch {
  source: Source;
  from: number;
  to: number;
}

export interface Survey {
  /** Each source that has rows, whole. */
  stretches: Stretch[];
  rows: number;
  levels: number;
  tick: number | undefined;
}

const SOURCES_SAMPLED = 20;
/** Rows × levels to fit on by default: 160 MB of books. */
const TRAINING_LEVEL_ROWS = 5e6;
const TRAINING_BLOCKS = 25;
const SHORTEST_BLOCK = 1000;

export function rowsOf({ from, to }: Stretch): number {
  return to - from;
}

/** Consecutive stretches of `rows` rows. What is left over is dropped, unless it is all there is. */
export function cut(stretch: Stretch, rows: number): Stretch[] {
  const { source, from } = stretch;
  const length = Math.floor(rowsOf(stretch) / rows);
  if (length === 0) return [stretch];
  return Array.from({ length }, (_, i) => ({ source, from: from + i * rows, to: from + (i + 1) * rows }));
}

/** Counts the rows and looks at the start of a few sources. `purpose` names what needs messages, if anything does. */
export async function survey({ name, sources }: Dataset, purpose: string | undefined): Promise<Survey> {
  const instruments = namedInstruments(sources);
  if (instruments.length > 1) {
    throw new InputError(
      `${name} holds ${listed(instruments, 5)}, and a model is of one instrument. Choose it with --instrument.`,
    );
  }
  const stretches: Stretch[] = [];
  for (const source of sources) {
    const rows = await countRows(source);
    if (rows > 0) stretches.push({ source, from: 0, to: rows });
  }
  const starts: Sequence[] = [];
  for (const { source } of evenlySpread(stretches, SOURCES_SAMPLED)) {
    for await (const piece of readSource(source)) {
      starts.push(requireMessages(piece, source, purpose));
      break;
    }
  }
  if (starts.length === 0) throw new InputError(`Too little data: ${name} has no rows.`);
  const levels = Math.max(...starts.map((start) => start.levels));
  return { stretches, rows: sum(stretches.map(rowsOf)), levels, tick: inferTick(starts) };
}

export function requireMessages(sequence: Sequence, { name, options }: Source, purpose: string | undefined): Sequence {
  if (sequence.messages || purpose === undefined) return sequence;
  if (options.clock) throw new InputError(`--clock leaves books without messages, and ${purpose} needs order flow.`);
  throw new InputError(
    `${name} has books without messages, and ${purpose} needs order flow. ` +
      "Give data with messages, such as LOBSTER's message and orderbook files or Databento's MBO.",
  );
}

/** Each stretch with its rows, which may share memory. Those of one source are in order, and it is read once for all. */
export async function* readStretches(
  stretches: readonly Stretch[],
  reading: Reading = {},
  convert: (piece: Sequence) => Sequence = (piece) => piece,
): AsyncGenerator<[Stretch, Sequence]> {
  for (let next = 0; next < stretches.length; ) {
    const { source } = stretches[next];
    let held: Sequence[] = [];
    let offset = 0;
    for await (const piece of readSource(source, reading)) {
      while (stretches[next]?.source === source && stretches[next].from < offset + piece.rows) {
        const { from, to } = stretches[next];
        held.push(convert(sliceRows(piece, Math.max(0, from - offset), Math.min(piece.rows, to - offset))));
        if (to > offset + piece.rows) break;
        yield [stretches[next++], joinRows(held)];
        held = [];
      }
      if (stretches[next]?.source !== source) break;
      offset += piece.rows;
    }
    if (stretches[next]?.source === source) throw new InputError(`${source.name} changed while it was being read.`);
  }
}

export interface TrainingRequest {
  tick: number;
  levels: number;
  purpose: string | undefined;
  maxRows?: number;
  onProgress?: OnProgress;
}

/** The stretches in ticks; or, where they are too many rows to hold, long blocks spread evenly over them. */
export async function readTraining(
  stretches: readonly Stretch[],
  { tick, levels, purpose, maxRows = Math.ceil(TRAINING_LEVEL_ROWS / levels), onProgress }: TrainingRequest,
): Promise<{ sequences: Sequence[]; rows: number; notes: string[] }> {
  const available = sum(stretches.map(rowsOf));
  let chosen = stretches;
  if (available > maxRows) {
    const length = Math.max(Math.min(maxRows, SHORTEST_BLOCK), Math.floor(maxRows / TRAINING_BLOCKS));
    const blocks = stretches.flatMap((stretch) => cut(stretch, length));
    chosen = evenlySpread(blocks, Math.max(1, Math.floor((blocks.length * maxRows) / sum(blocks.map(rowsOf)))));
  }
  const reading = { problems: [] } satisfies Reading;
  const sequences: Sequence[] = [];
  const rows = sum(chosen.map(rowsOf));
  let done = 0;
  const convert = (piece: Sequence): Sequence => {
    done += piece.rows;
    onProgress?.({ stage: "Reading", done, total: rows });
    return toTicks(piece, tick);
  };
  for await (const [{ source }, sequence] of readStretches(chosen, reading, convert)) {
    sequences.push(requireMessages(sequence, source, purpose));
  }
  const thinned = `This run used ${whole(rows)} of ${whole(available)} rows, in blocks spread evenly over them.`;
  return { sequences, rows, notes: [...(rows < available ? [thinned] : []), ...readingNotes(reading)] };
}

/** Reading stops after the last row needed, so the count of rows outside a chosen time range would mislead. */
export function readingNotes({ problems = [] }: Reading): string[] {
  return problems
    .filter(({ kind }) => kind !== "outside-time-range")
    .map(({ count, description, file, line }) => {
      const first = file === null ? "" : `, first at ${file}${line === null ? "" : `:${line}`}`;
      return `In the part read: ${problemPhrase({ count, description })}${first}.`;
    });
}
