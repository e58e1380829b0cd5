// One pass over a data set that describes it and checks its validity.

import { isInputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { counted } from "../common/words.js";
import { chunksInTicks } from "../market/chunks.js";
import { EXECUTION, LEVEL_WIDTH, type Sequence } from "../market/sequence.js";
import { inferTick } from "../market/ticks.js";
import { ValidityCheck } from "../market/validity.js";
import type { CheckedData, CheckedInstrument } from "../result/check.js";
import { evenlySpread } from "../stats/arrays.js";
import type { Dataset, Reading, Source } from "./dataset.js";
import { readSource } from "./read.js";

export interface Inspection {
  tick?: number;
  threads: number;
  onProgress?: OnProgress;
}

const SAMPLED_SEQUENCES = 16;
const SAMPLED_ROWS = 20_000;
const MAX_ERRORS = 20;

/** The prices of orders, as if they were a book's, for messages that have none. */
function orderPrices({ messages }: Sequence): Sequence {
  const prices = messages?.price.filter((_, row) => messages.type[row] < EXECUTION) ?? [];
  const book = new Float64Array(prices.length * LEVEL_WIDTH).map((_, at) => prices[Math.floor(at / LEVEL_WIDTH)]);
  return { rows: prices.length, levels: 1, book };
}

/** The first rows of a few sequences. One that cannot be read gives what came before its fault. */
export async function sampleOf(sources: Source[]): Promise<Sequence[]> {
  const chosen = evenlySpread(sources, Math.min(sources.length, SAMPLED_SEQUENCES));
  const sample: Sequence[] = [];
  for (const source of chosen) {
    let rows = 0;
    try {
      for await (const piece of readSource(source, { messagesAlone: true })) {
        sample.push(piece.levels > 0 ? piece : orderPrices(piece));
        rows += piece.rows;
        if (rows >= SAMPLED_ROWS / chosen.length) break;
      }
    } catch (error) {
      if (!isInputError(error)) throw error;
    }
  }
  return sample;
}

export function byInstrument(sources: Source[]): Map<string | undefined, Source[]> {
  const groups = new Map<string | undefined, Source[]>();
  for (const source of sources) {
    const group = groups.get(source.instrument) ?? [];
    group.push(source);
    groups.set(source.instrument, group);
  }
  return groups;
}

/** The earliest and the latest time of the pieces, in nanoseconds. */
export class TimeSpan {
  from = Number.POSITIVE_INFINITY;
  to = Number.NEGATIVE_INFINITY;

  add({ timeNs }: Sequence): void {
    let { from, to } = this;
    for (let row = 0; timeNs && row < timeNs.length; row++) {
      if (timeNs[row] < from) from = timeNs[row];
      if (timeNs[row] > to) to = timeNs[row];
    }
    [this.from, this.to] = [from, to];
  }
}

function momentText(date: string | undefined, timeNs: number): string | null {
  const ms = Math.max(0, Math.floor(timeNs / 1e6));
  if (!Number.isFinite(timeNs) || ms > Number.MAX_SAFE_INTEGER / 2) return date ?? null;
  const clock = String(Math.floor(ms / 3.6e6)).padStart(2, "0") + new Date(ms % 3.6e6).toISOString().slice(13, 23);
  return date ? `${date} ${clock}` : clock;
}

async function inspectSource(
  source: Source,
  found: CheckedInstrument,
  validity: ValidityCheck,
  reading: Reading,
  onPiece: () => void,
): Promise<void> {
  const span = new TimeSpan();
  async function* described(): AsyncGenerator<Sequence> {
    for await (const piece of readSource(source, reading)) {
      found.levels = found.rows === 0 ? piece.levels : Math.min(found.levels, piece.levels);
      found.messages = (found.rows === 0 || found.messages) && piece.messages !== undefined;
      found.rows += piece.rows;
      span.add(piece);
      onPiece();
      yield piece;
    }
  }
  for await (const chunk of chunksInTicks(described(), found.tick ?? 1)) validity.add(chunk);
  const [from, to] = [momentText(source.date, span.from), momentText(source.date, span.to)];
  if (from !== null && (found.from === null || from < found.from)) found.from = from;
  if (to !== null && (found.to === null || to > found.to)) found.to = to;
}

export async function inspect(
  { name, sources, ignored, notes }: Dataset,
  { tick, threads, onProgress }: Inspection,
): Promise<CheckedData> {
  const formats = new Set<string>();
  const reading: Reading = { problems: [], threads, messagesAlone: true, onFormat: (format) => formats.add(format) };
  const validity = new ValidityCheck();
  const instruments: CheckedInstrument[] = [];
  const errors: string[] = [];
  let done = 0;
  for (const [instrument, group] of byInstrument(sources)) {
    const found: CheckedInstrument = {
      ...{ name: instrument ?? null, rows: 0, sequences: group.length, levels: 0, messages: false },
      ...{ tick: tick ?? inferTick(await sampleOf(group)) ?? null, from: null, to: null },
    };
    instruments.push(found);
    for (const source of group) {
      const progress = { stage: "Checking", done: done++, total: sources.length };
      const onPiece = (): void => onProgress?.({ ...progress, detail: counted(found.rows, "row") });
      try {
        await inspectSource(source, found, validity, reading, onPiece);
      } catch (error) {
        if (!isInputError(error)) throw error;
        errors.push(error.message);
      }
    }
  }
  if (errors.length > MAX_ERRORS)
    errors.push(`${counted(errors.splice(MAX_ERRORS).length, "more sequence")} cannot be read.`);
  // Without a tick, no price can be said to be off its grid.
  const gridKnown = instruments.every((instrument) => instrument.tick !== null);
  const problems = [
    ...validity.problems().filter(({ kind }) => gridKnown || kind !== "off-tick-price"),
    ...(reading.problems ?? []),
  ];
  const rows = instruments.reduce((sum, instrument) => sum + instrument.rows, 0);
  if (rows === 0 && errors.length === 0 && problems.every(({ kind }) => kind === "empty-sequence"))
    errors.push(`${sources[0].name} has no rows.`);
  return {
    name,
    formats: [...formats],
    rows,
    sequences: sources.length,
    instruments,
    problems,
    errors,
    ignored,
    notes,
  };
}
