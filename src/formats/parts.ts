// One table may hold many sequences: instruments, venues, days, numbered rollouts. They are told apart here.
import { type Clock, dayOf } from "./clock.js";
import { errorAt } from "./errors.js";
import type { Held } from "./held.js";
import type { FeedState } from "./layouts/feed.js";
import type { Layout } from "./layouts/layout.js";
import { KEY_ROLES } from "./layouts/roles.js";
import { type Batch, pickBatch, type Span } from "./table.js";
import { isDated, SECONDS_PER_DAY } from "./times.js";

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
  /** The lines to read. */
  span: Span;
  rows: number;
  /** For updates: the rows that they make, where the first pass could tell. */
  books?: number;
  /** For updates: where the feed stood before the span, and after how many rows of its key. */
  start?: { state: FeedState; keyRow: number };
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
  part: Part | undefined;
}

export function mayHoldSeveral({ plan }: Layout, clock: Clock): boolean {
  return clock.dated || KEY_ROLES.some((role) => plan.fields[role]);
}

/** The first row after `from` whose value differs. */
function nextChange(column: Float64Array, from: number): number {
  const value = column[from];
  let row = from + 1;
  while (row < column.length && column[row] === value) row++;
  return row;
}

/** The first row after `from` that is dated on another day, or `end`. */
function nextDay(seconds: Float64Array, day: number, from: number, end: number): number {
  const midnight = day * SECONDS_PER_DAY;
  let row = from + 1;
  for (; row < end; row++) {
    const sameDay = seconds[row] >= midnight && seconds[row] < midnight + SECONDS_PER_DAY;
    if (!sameDay && isDated(seconds[row])) break;
  }
  return row;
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
    const changes = columns.map(() => 0);
    for (let from = 0; from < rows; ) {
      this.#day = (seconds && dayOf(seconds[from])) || this.#day;
      let to = rows;
      for (let i = 0; i < columns.length; i++) {
        if (changes[i] <= from) changes[i] = nextChange(columns[i], from);
        to = Math.min(to, changes[i]);
      }
      if (seconds) to = nextDay(seconds, this.#day, from, to);
      const code = codeOf(columns, from, labels.length);
      let identity = known.get(code);
      if (!identity || !Object.is(identity.day, this.#day) || code > Number.MAX_SAFE_INTEGER) {
        const key = columns.map((column) => keys[column[from]]).join(KEY_SEPARATOR);
        identity = { key, day: this.#day, name: `${key} ${this.#day}` };
        known.set(code, identity);
      }
      runs.push({ key: identity.key, day: identity.day, name: identity.name, from, to, part: undefined });
      from = to;
    }
    return runs;
  }
}

function belongs(run: Run, part: Part, { updates }: Layout): boolean {
  return run.key === part.key && (updates !== undefined || Object.is(run.day, part.day));
}

export function rowsOfPart(batch: Batch, splitter: Splitter, part: Part, layout: Layout): Batch {
  if (part.whole) return batch;
  const [first, last] = part.span;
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
