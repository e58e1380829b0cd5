import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";
import { zoneOffsets } from "./clock.js";
import { type ReadOptions, TIME_UNITS } from "./dataset.js";
import { BOOK_ROLES } from "./layouts/book-columns.js";
import { ROLES } from "./layouts/roles.js";
import { MAX_COLUMNS } from "./limits.js";
import { timeOfDay } from "./select.js";

function expect(valid: boolean, option: string, value: unknown, expected: string): void {
  if (value !== undefined && !valid) throw new InputError(`--${option} is ${value}, expected ${expected}.`);
}

/** The read options alone, checked, out of any object that holds them among others. */
export function readOptionsOf(options: ReadOptions): ReadOptions {
  const { instrument, from, until, depth, clock, columns, timeUnit, timeZone, consecutive, start } = options;
  const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) > 0;
  expect(
    isCount(depth) && Number(depth) <= MAX_COLUMNS / 4,
    "depth",
    depth,
    `a whole number from 1 to ${MAX_COLUMNS / 4}`,
  );
  expect(Number.isFinite(clock) && Number(clock) >= 0.001, "clock", clock, "0.001 seconds or more");
  expect(typeof consecutive === "boolean" || isCount(consecutive), "consecutive", consecutive, "a number of blocks");
  const opening = from === undefined ? -1 : timeOfDay("from", from);
  expect(until === undefined || timeOfDay("until", until) > opening, "until", until, `a time after ${from}`);
  if (timeZone !== undefined) zoneOffsets(timeZone);
  const roles = [...Object.keys(BOOK_ROLES), ...ROLES];
  const mapped = Object.entries(columns ?? {}).map(([role, name]) => [
    choose("column role", role.replace(/[_-]/g, ""), roles),
    name,
  ]);
  return {
    ...{ instrument, from, until, depth, clock, timeZone, consecutive, start },
    columns: columns && Object.fromEntries(mapped),
    timeUnit: timeUnit && choose("time unit", timeUnit, TIME_UNITS),
  };
}
