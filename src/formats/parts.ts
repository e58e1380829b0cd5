// One table may hold many sequences: instruments, venues, days, numbered rollouts. They are told apart here.
import { InputError } from "../common/input-error.js";
import { type Clock, dayOf } from "./clock.js";
import type { Reading } from "./dataset.js";
import { errorAt } from "./errors.js";
import type { Held } from "./held.js";
import type { Layout } from "./layouts/layout.js";
import { KEY_ROLES } from "./layouts/roles.js";
import { MAX_PARTS } from "./limits.js";
import { type Batch, type Plan, pickBatch, type Span, type Table } from "./table.js";

const KEY_SEPARATOR = "\n";
/** A sequence may run through midnight, but not over a night. */
const MAX_PAUSE_SECONDS = 3600;

/** What tells sequences apart. */
interface Identity {
  /** The texts of its key columns, in lower case and joined. */
  key: string;
  /** Days since 1970, or NaN. */
  day: number;
  /** Both in one text. */
  name: string;
}

/** One sequence of a table. */
export interface Part extends Identity {
  span: Span;
  rows: number;
  /** Of all days of its key, with those that only open a book. */
  keyRows: number;
  /** The texts of its first row, by role. */
  labels: Record<string, string>;
  /** True where the table holds nothing else. */
  whole?: boolean;
  held?: Held;
}

/** Consecutive rows of a batch that share a key and a day. */
export interface Run extends Identity {
  from: number;
  to: number;
}

export function mayHoldSeveral({ plan }: Layout, clock: Clock): boolean {
  return clock.dated || KEY_ROLES.some((role) => plan.fields[role]);
}

function continues(columns: Float64Array[], row: number): boolean {
  for (let i = 0; i < columns.length; i++) if (columns[i][row] !== columns[i][row - 1]) return false;
  return true;
}

function codeOf(columns: Float64Array[], row: number, base: number): number {
  let code = 0;
  for (let i = 0; i < columns.length; i++) code = code * base + columns[i][row];
  return code;
}

/** Cuts localised batches into runs. A row without a date belongs to the day of the row before it. */
export class Splitter {
  #day = Number.NaN;

  runs({ rows, fields, labels }: Batch): Run[] {
    const columns = KEY_ROLES.flatMap((role) => (fields[role] ? [fields[role]] : []));
    const { seconds } = fields;
    const keys = labels.map((text) => text.normalize("NFKC").toLowerCase());
    const runs: Run[] = [];
    // Where instruments take turns each row is a run, so texts are joined once: by the labels, as digits of one number.
    const known = new Map<number, Identity>();
    for (let from = 0; from < rows; ) {
      this.#day = (seconds && dayOf(seconds[from])) || this.#day;
      let to = from + 1;
      while (
        to < rows &&
        continues(columns, to) &&
        !(seconds && dayOf(seconds[to]) > 0 && dayOf(seconds[to]) !== this.#day)
      )
        to++;
      const code = codeOf(columns, from, labels.length);
      let identity = known.get(code);
      if (!identity || !Object.is(identity.day, this.#day) || code > Number.MAX_SAFE_INTEGER) {
        const key = columns.map((column) => keys[column[from]]).join(KEY_SEPARATOR);
        identity = { key, day: this.#day, name: `${key} ${this.#day}` };
        known.set(code, identity);
      }
      runs.push({ key: identity.key, day: identity.day, name: identity.name, from, to });
      from = to;
    }
    return runs;
  }
}

function surveyPlan({ plan, updates }: Layout): Plan {
  const skim = ["symbol", updates?.opening?.[0] ?? ""];
  const wanted: string[] = [...KEY_ROLES, "date", ...skim];
  const fields = Object.fromEntries(Object.entries(plan.fields).filter(([name]) => wanted.includes(name)));
  return { book: [], fields, time: plan.time, skim };
}

/** The parts of a table, from its key and time columns alone. */
export async function survey(table: Table, layout: Layout, clock: Clock, reading: Reading): Promise<Part[]> {
  const parts = new Map<string, Part>();
  const keys = new Map<string, number>();
  const timeless: string[] = [];
  const splitter = new Splitter();
  const [flagField = "", openingBits = 0] = layout.updates?.opening ?? [];
  for await (const batch of table.batches(surveyPlan(layout), reading)) {
    clock.localise(batch);
    const { lines } = batch;
    let details: Batch | undefined;
    for (const { key, day, name, from, to } of splitter.runs(batch)) {
      keys.set(key, (keys.get(key) ?? 0) + to - from);
      let part = parts.get(name);
      if (!part) {
        details ??= batch.details?.() ?? batch;
        const { fields, labels } = details;
        if (fields[flagField]?.subarray(from, to).every((flags) => flags & openingBits)) continue;
        if (fields.seconds && Number.isNaN(fields.seconds[from])) timeless.push(name);
        const named = [...KEY_ROLES, "symbol"]
          .filter((role) => fields[role])
          .map((role) => [role, labels[fields[role][from]]]);
        part = { key, day, name, span: [lines[from], 0], rows: 0, keyRows: 0, labels: Object.fromEntries(named) };
        if (parts.set(name, part).size > MAX_PARTS) {
          throw new InputError(`${table.file} has more than ${MAX_PARTS} instruments and days, which is the limit.`);
        }
      }
      part.span[1] = lines[to - 1];
      part.rows += to - from;
    }
  }
  const found = [...parts.values()];
  for (const part of found) part.keyRows = keys.get(part.key) ?? 0;
  const stray = timeless.map((name) => parts.get(name)).find((part) => part?.rows === 1 && part.key !== "");
  if (stray && keys.size > 1)
    throw errorAt(
      table.file,
      stray.span[0],
      "a lone row without a time, of no instrument above it. Remove it if it is a total.",
    );
  if (found.length === 1 && keys.size === 1) found[0].whole = true;
  return found;
}

/** A book that is kept by updates needs its earlier days too. */
export function spanToRead({ span }: Part, { updates }: Layout): Span {
  return updates ? [1, span[1]] : span;
}

function belongs(run: Run, part: Part, { updates }: Layout): boolean {
  return run.key === part.key && (updates !== undefined || Object.is(run.day, part.day));
}

export function rowsOfPart(batch: Batch, splitter: Splitter, part: Part, layout: Layout): Batch {
  if (part.whole) return batch;
  const [first, last] = spanToRead(part, layout);
  const rows: number[] = [];
  for (const run of splitter.runs(batch)) {
    if (!belongs(run, part, layout)) continue;
    for (let row = run.from; row < run.to; row++)
      if (batch.lines[row] >= first && batch.lines[row] <= last) rows.push(row);
  }
  return rows.length === batch.rows ? batch : pickBatch(batch, rows);
}

/** Refuses a table that is read as one sequence, such as half of a pair, and turns out to be several. */
export class OneSequence extends Splitter {
  #key?: string;
  #seconds = Number.NaN;

  check(batch: Batch, file: string): void {
    const { seconds } = batch.fields;
    for (const { key, from, to } of this.runs(batch)) {
      this.#key ??= key;
      const overnight =
        seconds &&
        dayOf(seconds[from]) - dayOf(this.#seconds) !== 0 &&
        dayOf(this.#seconds) > 0 &&
        Math.abs(seconds[from] - this.#seconds) > MAX_PAUSE_SECONDS;
      if (key !== this.#key || overnight) {
        throw errorAt(
          file,
          batch.lines[from],
          "another instrument or day starts here. Give each its own files, or put messages and books in one table.",
        );
      }
      if (seconds) this.#seconds = seconds[to - 1];
    }
  }
}
