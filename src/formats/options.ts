import { COUNT, checkOptions, wholeBetween } from "../common/check-options.js";
import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";
import { zoneOffsets } from "./clock.js";
import { type ReadOptions, TIME_UNITS } from "./dataset.js";
import { BOOK_ROLES } from "./layouts/book-columns.js";
import { ROLES } from "./layouts/roles.js";
import { MAX_COLUMNS } from "./limits.js";
import { timeOfDay } from "./select.js";

const RULES = {
  depth: wholeBetween(1, MAX_COLUMNS / 4),
  clock: { valid: (value: number) => Number.isFinite(value) && value >= 0.001, expected: "0.001 seconds or more" },
  consecutive: { valid: COUNT.valid, expected: "a number of blocks" },
};

/** The read options alone, checked, out of any object that holds them among others. */
export function readOptionsOf(options: ReadOptions): ReadOptions {
  const { instrument, from, until, depth, clock, columns, timeUnit, timeZone, consecutive, start } = options;
  checkOptions({ depth, clock, consecutive: typeof consecutive === "boolean" ? undefined : consecutive }, RULES);
  const opening = from === undefined ? -1 : timeOfDay("from", from);
  if (until !== undefined && timeOfDay("until", until) <= opening)
    throw new InputError(`--until is ${until}, expected a time after ${from}.`);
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
