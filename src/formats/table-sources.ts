import { isInputError } from "../common/input-error.js";
import { sizeOf } from "./bytes.js";
import { Clock } from "./clock.js";
import type { ReadOptions, Source } from "./dataset.js";
import { heldValues, holdParts } from "./held.js";
import type { Layout } from "./layouts/layout.js";
import { recognise } from "./layouts/recognise.js";
import { sortNaturally } from "./names.js";
import { mayHoldSeveral, type Part } from "./parts.js";
import { type TableContent, tableOf } from "./read-table.js";
import { inMemory, type Store, TemporaryFile } from "./store.js";
import { skimParts } from "./survey.js";
import type { Heading, Table } from "./table.js";
import { dateText } from "./times.js";

/** To pass over a line takes about this share of the time to read it. */
const SKIP_COST = 1 / 8;
/** To hold a table on disk takes about as long as so many readings. */
const DISK_COST = 3;
/** A source can be read at any time, so this stays open. Once it is full, tables are read from their own files. */
const HELD_TABLES = new TemporaryFile();

/** Where the parts of tables may be held, over one data set. */
export interface Budget {
  /** Of memory that is left. */
  bytes: number;
  disk: boolean;
}

export function newBudget(): Budget {
  return { bytes: 2 ** 28, disk: true };
}

/** Undefined where each part had better be read from the file. */
function storeFor(parts: Part[], layout: Layout, budget: Budget): Store | undefined {
  if (parts.length < 2 || parts[0].held) return undefined;
  const values = heldValues(parts, layout);
  if (8 * values <= budget.bytes) {
    budget.bytes -= 8 * values;
    return inMemory(values);
  }
  const spans = parts.map(({ span }) => span);
  const lines = spans.reduce((most, [, last]) => Math.max(most, last), 0);
  const cost = spans.reduce((all, [first, last]) => all + first * SKIP_COST + last - first, 0);
  return budget.disk && cost > DISK_COST * lines ? HELD_TABLES.reserve(values) : undefined;
}

function symbolOf({ labels }: Pick<Part, "labels">, { symbols }: Heading): string | undefined {
  return labels.symbol || symbols?.get(labels.instrument) || labels.instrument || undefined;
}

/** The symbol, and after it the instrument id and the venue where the symbol stands for several. */
function instrumentNames(parts: Part[], heading: Heading): (string | undefined)[] {
  const suffixes = (mark: string, role: string, group: (part: Part) => string): string[] => {
    const seen = new Map<string, Set<string>>();
    for (const part of parts)
      seen.set(group(part), (seen.get(group(part)) ?? new Set<string>()).add(part.labels[role]));
    return parts.map((part) => (seen.get(group(part))?.size === 1 ? "" : mark + part.labels[role]));
  };
  // Some venues number their instruments anew each day, so an id tells apart only those of one day.
  const ids = suffixes("#", "instrument", (part) => `${symbolOf(part, heading)} ${part.labels.venue} ${part.day}`);
  const venues = suffixes("@", "venue", (part) => `${symbolOf(part, heading)}`);
  return parts.map((part, index) => `${symbolOf(part, heading) ?? ""}${ids[index]}${venues[index]}` || undefined);
}

function goesBy(wanted: string, instrument?: string, id?: string): boolean {
  const names = [instrument, instrument?.replace(/[#@].*/, ""), id];
  return !instrument || names.some((name) => name?.toLowerCase() === wanted.toLowerCase());
}

/** Whether `--instrument` picks a source: by its whole name, its symbol, or its id. */
export function isInstrument({ instrument, content }: Source, wanted: string): boolean {
  return goesBy(wanted, instrument, (content as TableContent).part?.labels.instrument);
}

function partSources(whole: Source, parts: Part[], heading: Heading, layout: Layout): Source[] {
  const names = instrumentNames(parts, heading);
  const sources = parts.map((part, index): Source => {
    const date = Number.isNaN(part.day) ? whole.date : dateText(part.day);
    const instrument = names[index] ?? whole.instrument;
    const label = [instrument, date, part.labels.dayNumber, part.labels.sequence].filter(Boolean).join(" ");
    const content: TableContent = { ...(whole.content as TableContent), part };
    const name = parts.length > 1 ? `${whole.name} [${label}]` : whole.name;
    return { ...whole, name, date, instrument, rows: layout.updates ? part.books : part.rows, content };
  });
  return sortNaturally(sources, ({ name }) => name);
}

async function withTable<Value>(whole: Source, use: (opened: Opened) => Promise<Value>): Promise<Value | undefined> {
  const table = await tableOf(whole.content as TableContent);
  if (!table) return undefined;
  try {
    const layout = await recognise(table, whole.options);
    return await use({ table, layout, clock: new Clock(table, layout.plan, whole.options) });
  } finally {
    await table.close?.();
  }
}

interface Opened {
  table: Table;
  layout: Layout;
  clock: Clock;
}

async function partsOfUpdates(whole: Source, { table, layout, clock }: Opened, budget: Budget): Promise<Part[]> {
  const { followParts } = await import("./follow.js");
  const symbol = whole.options.instrument?.replace(/[#@].*/, "");
  const isWanted = (labels: Part["labels"]): boolean =>
    symbol === undefined || goesBy(symbol, symbolOf({ labels }, table), labels.instrument);
  // A row of text takes up to twice the room that it does when it is held.
  const room = sizeOf((whole.content as TableContent).file) > 2 * budget.bytes ? 0 : budget.bytes;
  try {
    const { parts, bytes } = await followParts(table, layout, clock, room, isWanted);
    budget.bytes -= bytes;
    return parts;
  } catch (error) {
    if (!isInputError(error)) throw error;
    // A bad row is to fail the sequences that need it, when they are read, and no others.
    return (await withTable(whole, ({ table, layout, clock }) => skimParts(table, layout, clock))) ?? [];
  }
}

/** Splits the source of a whole table into its sequences. Only a table with dates or instruments is read through. */
export async function splitTable(whole: Source, budget: Budget): Promise<Source[]> {
  const { instrument }: ReadOptions = whole.options;
  const found = await withTable(whole, async (opened) => {
    const { table, layout, clock } = opened;
    if (!mayHoldSeveral(layout, clock)) return undefined;
    const parts = await (layout.updates ? partsOfUpdates(whole, opened, budget) : skimParts(table, layout, clock));
    return { sources: partSources(whole, parts, table, layout), layout };
  });
  if (!found) return [whole];
  const { sources, layout } = found;
  const wanted = sources.filter((source) => instrument === undefined || isInstrument(source, instrument));
  const parts = wanted.map(({ content }) => (content as TableContent).part as Part);
  const store = storeFor(parts, layout, budget);
  if (store) await withTable(whole, ({ table, layout, clock }) => holdParts(table, layout, clock, parts, store));
  return sources;
}
