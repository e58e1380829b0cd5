import { LEVEL_WIDTH } from "../../market/sequence.js";
import type { ReadOptions } from "../dataset.js";
import { quote } from "../errors.js";
import type { Heading, Plan } from "../table.js";
import { DECIMAL, decimalCommaIn, isNumeric, parseNumber } from "../text/cells.js";
import { guessUnit, isEpoch, SPREADSHEET_DAY } from "../times.js";
import { bookColumns, plainName, unsettled } from "./book-columns.js";

/** The plain names of each role, the preferred first. A venue's clock comes before the clock of whoever recorded it. */
const NAMES = {
  time: "tsevent timestamp datetime time exchangetime exchangetimestamp eventtime mdtime tradetime updatetime quotetime ts t seconds sec localtimestamp localtime tsrecv",
  date: "date mddate tradedate tradingday tradingdate day",
  instrument: "instrumentid symbol ticker instrument securityid sym ric code stock security contract",
  symbol: "symbol rawsymbol",
  venue: "publisherid exchange venue",
  sequence: "rollout rolloutid episode",
  type: "type eventtype messagetype msgtype event",
  orderId: "orderid id oid",
  size: "size quantity qty volume shares",
  price: "price",
  direction: "direction buysellflag side dir",
};

export type Role = keyof typeof NAMES;
export const ROLES = Object.keys(NAMES) as Role[];
export const KEY_ROLES = ["instrument", "venue", "sequence", "dayNumber"] as const;
export const MESSAGE_ROLES = ["type", "orderId", "size", "price", "direction"] as const;

export interface Roles extends Partial<Record<Role, number>> {
  book: number[];
  dayNumber?: number;
}

const MESSAGE_COLUMNS = 6;
const INDEX_NAME = /^(|unnamed0|index|indexlevel0)$/;
const TIME_NAME =
  /^(time|timestamp|ts|epoch)(in|since|after)?(s|sec|secs|seconds|ms|us|ns|millis|micros|nanos|utc|midnight)$/;

export function numberIn(cell: string = ""): number {
  if (DECIMAL.test(cell)) return Number(cell);
  const value = parseNumber(cell, decimalCommaIn(cell) ?? false);
  return typeof value === "number" ? value : Number.NaN;
}

function holdsMessages({ sample }: Heading, from: number): boolean {
  return sample.some((row) => {
    const [type, direction] = [numberIn(row[from + 1]), numberIn(row[from + 5])];
    return Number.isInteger(type) && type >= 1 && type <= 7 && (Math.abs(direction) === 1 || direction === 0);
  });
}

/** pandas writes its row numbers first: under a blank name, or without a header, counting from 0 or 1. */
function startsWithIndex({ names, sample }: Heading): boolean {
  if (names) return INDEX_NAME.test(plainName(names[0])) && sample.every(([cell]) => /^\d{1,8}$/.test(cell));
  return [0, 1].some((first) => sample.every(([cell], row) => cell === String(first + row)));
}

/** LOBSTER's order: messages, books, a time and books, or messages and books side by side. */
function rolesByPosition(heading: Heading, holds?: "messages"): Roles | undefined {
  const columns = heading.sample[0].length;
  const starts = startsWithIndex(heading) ? [1, 0] : [0];
  const bookFrom = (first: number): number[] => heading.sample[0].slice(first).map((_, slot) => first + slot);
  for (const from of starts) {
    const width = columns - from;
    const alone = holds === "messages" || width <= MESSAGE_COLUMNS + 1;
    if (width >= MESSAGE_COLUMNS && (alone || width % LEVEL_WIDTH === 2) && holdsMessages(heading, from)) {
      const roles: Roles = { time: from, book: alone ? [] : bookFrom(from + MESSAGE_COLUMNS) };
      for (const [index, role] of MESSAGE_ROLES.entries()) roles[role] = from + 1 + index;
      return roles;
    }
  }
  for (const from of holds ? [] : starts) {
    if ((columns - from) % LEVEL_WIDTH === 0) return { book: bookFrom(from) };
    if ((columns - from) % LEVEL_WIDTH === 1) return { time: from, book: bookFrom(from + 1) };
  }
  return undefined;
}

/** The files of a folder share their header, which is matched once. */
let lastMatch: { key: string; roles: Roles } | undefined;

function matchNames(file: string, names: string[], mapping: Record<string, string>): Roles {
  const key = JSON.stringify([names, mapping]);
  if (lastMatch?.key === key) return lastMatch.roles;
  const plain = names.map(plainName);
  const roles: Roles = { book: bookColumns(file, names, mapping) };
  for (const role of ROLES) {
    // One mapping serves both sides, so a name that a file lacks falls back on the usual ones.
    const spellings = [...(mapping[role] ? [plainName(mapping[role])] : []), ...NAMES[role].split(" ")];
    const name = spellings.find((spelling) => plain.includes(spelling));
    if (name === undefined) continue;
    roles[role] = plain.indexOf(name);
    if (plain.lastIndexOf(name) !== roles[role]) throw unsettled(file, names, `two columns are named ${quote(name)}`);
  }
  const timed = plain.findIndex((name) => TIME_NAME.test(name));
  if (timed >= 0) roles.time ??= timed;
  lastMatch = { key, roles };
  return roles;
}

export function rolesByName(heading: Heading, names: string[], mapping: Record<string, string> = {}): Roles {
  const roles = { ...matchNames(heading.file, names, mapping) };
  const clocked = heading.sample[0].findIndex((cell) => /\d:\d\d/.test(cell));
  if (clocked >= 0) roles.time ??= clocked;
  if (INDEX_NAME.test(plainName(names[0])) && !startsWithIndex(heading) && isNumeric(heading.sample[0][0]))
    roles.time ??= 0;
  const dated = roles.time !== undefined && /\d[-/.]\d+[-/.]\d.*:/.test(heading.sample[0][roles.time] ?? "");
  const epoch =
    roles.time !== undefined && roles.date !== undefined && isEpoch(numberIn(heading.sample[0][roles.time]));
  // A column such as `day` may count days from 0 rather than date them. It then still tells sequences apart.
  const day = roles.date === undefined ? "" : heading.sample[0][roles.date];
  if (/^\d{1,7}$/.test(day) && !SPREADSHEET_DAY.test(day)) roles.dayNumber = roles.date;
  if (dated || epoch || roles.date === roles.time || roles.dayNumber !== undefined) roles.date = undefined;
  return roles;
}

export function hasMessages(roles: Roles): boolean {
  return roles.time !== undefined && MESSAGE_ROLES.every((role) => roles[role] !== undefined);
}

/** What each column is: by its name, or by LOBSTER's order where the names say nothing. */
export function findRoles(heading: Heading, options: ReadOptions, holds?: "messages"): Roles | undefined {
  const { names } = heading;
  if (!names || names.slice(1).every((name) => /^(v|x|col|column)?\d+$/.test(plainName(name)))) {
    return rolesByPosition(heading, holds);
  }
  const roles = rolesByName(heading, names, options.columns);
  if (hasMessages(roles) || (roles.book.length > 0 && !holds)) return roles;
  return holds ? rolesByPosition(heading, holds) : undefined;
}

/** A plan for the time, and for the columns that tell sequences apart. */
export function basePlan({ names, sample }: Heading, roles: Roles, options: ReadOptions): Plan {
  const plan: Plan = { book: [], fields: {}, time: undefined };
  for (const role of [...KEY_ROLES, "date"] as const) {
    const column = roles[role];
    if (column !== undefined) plan.fields[role] = { column, kind: role === "date" ? "date" : "label" };
  }
  const { time: column, symbol, instrument } = roles;
  if (symbol !== undefined && symbol !== instrument) plan.fields.symbol = { column: symbol, kind: "label" };
  if (column === undefined) return plan;
  const values = sample.map((row) => numberIn(row[column])).filter((value) => value >= 0);
  const typical = values.sort((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
  // The option is for the side that needs it. LOBSTER, Databento and Tardis have their units.
  const known = names ? names.some((name) => /^(ts_event|ts_recv|local_timestamp)$/.test(name)) : hasMessages(roles);
  plan.time = { column, unit: (known ? undefined : options.timeUnit) ?? guessUnit(typical, names?.[column]) };
  return plan;
}

/** The columns with these plain names, if the header has them all. */
export function columnsNamed<Name extends string>(
  { names }: Heading,
  wanted: readonly Name[],
): Record<Name, number> | undefined {
  const plain = names?.map(plainName) ?? [];
  if (!wanted.every((name) => plain.includes(name))) return undefined;
  return Object.fromEntries(wanted.map((name) => [name, plain.indexOf(name)])) as Record<Name, number>;
}
