import { NS_PER_SECOND } from "../market/sequence.js";
import type { TimeUnit } from "./dataset.js";

export const SECONDS_PER_DAY = 86_400;

/** Seconds since 1970 or since midnight, and nanoseconds. One double cannot hold a date to the nanosecond. */
export type Instant = [seconds: number, nanos: number];

/** Decimal places from each unit down to a nanosecond. */
export const PLACES: Record<TimeUnit, number> = { s: 9, ms: 6, us: 3, ns: 0, hhmmss: 9, hhmmssmmm: 6 };

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
export const SPREADSHEET_DAY = /^[3-6]\d{4}$/;
const YEAR_FIRST = /^(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))$/;
const YEAR_LAST = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)$/;
const NAMED_MONTH = /^(?:(\d\d?)[- ]([a-z]{3})[a-z]*|([a-z]{3})[a-z]*\.? (\d\d?)),?[- ](\d{4}|\d\d)$/i;
const CLOCK =
  /^(?:(.*?)[T\sD_-]+)??(\d\d?):(\d\d)(?::(\d\d)(?:[.,:](\d+))?)?\s*([ap]m)?\s*(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$/i;
const MINUTES_ONLY = /^\d\d?:\d\d[.,]\d+$/;
const DECIMAL = /^\+?(\d*)(?:[.,](\d*))?(?:e([+-]?\d\d?))?$/i;

/** Days since 1970, or NaN for a date that does not exist. */
export function dayNumber(year: number, month: number, day: number): number {
  const date = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / 864e5 : Number.NaN;
}

export function dateText(day: number): string {
  return new Date(day * 864e5).toISOString().slice(0, 10);
}

/** Days since 1970, or why the text gives none. */
export function parseDate(text: string): number | string {
  // A spreadsheet counts days from the end of 1899.
  let day = SPREADSHEET_DAY.test(text) ? Number(text) - 25_569 : Number.NaN;
  const [iso, yearLast, named] = [YEAR_FIRST, YEAR_LAST, NAMED_MONTH].map((pattern) => pattern.exec(text));
  if (iso) day = dayNumber(+iso[1], +(iso[2] ?? iso[4]), +(iso[3] ?? iso[5]));
  else if (named) {
    day = dayNumber(+named[5], MONTHS.indexOf((named[2] ?? named[3]).toLowerCase()) + 1, +(named[1] ?? named[4]));
  } else if (yearLast) {
    const [first, second, year] = yearLast.slice(1).map(Number);
    const dayFirst = first > 12 || first === second || text.includes(".");
    if (!dayFirst && second <= 12) return "day and month could be either way round. Write dates as YYYY-MM-DD";
    day = dayFirst ? dayNumber(year, second, first) : dayNumber(year, first, second);
  }
  return Number.isNaN(day) ? "expected a date such as 2024-01-31" : day;
}

/** Seconds east of UTC that a time's text states; undefined where it states none. */
export function statedOffset(text: string): number | undefined {
  const zone = CLOCK.exec(text)?.[7];
  if (zone === undefined) return undefined;
  const parts = /([+-])(\d\d):?(\d\d)?/.exec(zone);
  return parts ? Number(`${parts[1]}1`) * (3600 * +parts[2] + 60 * +(parts[3] ?? 0)) : 0;
}

function fromClock(match: RegExpExecArray): Instant | string {
  const [text, date, hours, minutes, seconds = "0", fraction = "", half, zone] = match;
  const hour = half ? (+hours % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : +hours;
  if (hour > 24 || +minutes > 59 || +seconds > 60) return "expected a time of day";
  // pandas prints a duration as "0 days 09:30:00".
  const day = !date ? 0 : / days?$/.test(date) ? Number.parseInt(date, 10) : parseDate(date.replace(/,$/, ""));
  if (typeof day === "string") return day;
  const offset = zone && date ? (statedOffset(text) ?? 0) : 0;
  const whole = day * SECONDS_PER_DAY + hour * 3600 + +minutes * 60 + +seconds - offset;
  return [whole, Math.round(Number(`0.${fraction}e9`))];
}

/** Moves the decimal point in the text, so that no digit is lost to rounding. */
function fromDecimal([, whole, fraction = "", exponent = "0"]: RegExpExecArray, unit: TimeUnit): Instant | string {
  const point = whole.length + Number(exponent) + PLACES[unit] - 9;
  const digits = "0".repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, "0");
  const cut = Math.max(0, point);
  const nanos = Math.round(Number(`0.${digits.slice(cut)}e9`));
  if (!unit.startsWith("hh")) return [Number(digits.slice(0, cut)), nanos];
  const packed = /^(\d{8})?(\d\d)(\d\d)(\d\d)$/.exec(digits.slice(0, cut).padStart(6, "0"));
  const instant = packed && parseTime(`${packed[1] ?? ""} ${packed.slice(2).join(":")}`.trim(), unit);
  return Array.isArray(instant) ? [instant[0], nanos] : `expected a time as ${unit}`;
}

/** A time in any usual spelling, or why the text gives none. A stated UTC offset is taken off. */
export function parseTime(text: string, unit: TimeUnit): Instant | string {
  if (text.length > 64) return "expected a time";
  const decimal = DECIMAL.exec(text);
  if (decimal && (decimal[1] || decimal[2])) return fromDecimal(decimal, unit);
  if (text.startsWith("-") && Number(text) < 0) return splitSeconds(Number(text) * 10 ** (PLACES[unit] - 9));
  if (MINUTES_ONLY.test(text)) {
    return "a time without its hour. A spreadsheet cuts times to minutes and seconds when it saves a file; use the original file";
  }
  const clock = CLOCK.exec(text);
  return clock ? fromClock(clock) : "expected a time such as 34200.5, 09:30:00.5 or 2024-01-31T09:30:00.5";
}

export function splitSeconds(seconds: number): Instant {
  const whole = Math.floor(seconds);
  return [whole, Math.round((seconds - whole) * NS_PER_SECOND)];
}

/** Upper bounds of a time after midnight, then of a date from 1990 to 2100, in each unit. The ranges do not overlap. */
const UNIT_BELOW: [number, TimeUnit][] = [
  [1e6, "s"],
  [8.64e7, "ms"],
  [2.4e8, "hhmmssmmm"],
  [4.1e9, "s"],
  [8.64e10, "us"],
  [4.1e12, "ms"],
  [8.64e13, "ns"],
  [4.1e15, "us"],
  [2.1e16, "hhmmssmmm"],
];

/** The unit that a column's name states, or else the one in which `typical` is a time of day or a recent date. */
export function guessUnit(typical: number, name: string = ""): TimeUnit {
  const stated = /(?:^|[^a-z])(ms|us|ns)\W*$|(milli|micro|nano)/i.exec(name.replace(/([a-z])([A-Z])/g, "$1_$2"));
  const word = (stated?.[1] ?? stated?.[2])?.toLowerCase();
  if (word) return ({ milli: "ms", micro: "us", nano: "ns" }[word] ?? word) as TimeUnit;
  if (/^20[0-3]\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d[0-5]\d$/.test(String(typical))) return "hhmmss";
  return Number.isNaN(typical) ? "s" : (UNIT_BELOW.find(([bound]) => typical < bound)?.[1] ?? "ns");
}

/** Whether so many seconds count from 1970 rather than from midnight. */
export function isDated(seconds: number): boolean {
  return seconds > 1e8;
}

export function isEpoch(time: number): boolean {
  const instant = parseTime(String(time), guessUnit(time));
  return Array.isArray(instant) && isDated(instant[0]);
}
