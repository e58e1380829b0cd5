import { InputError } from "../common/input-error.js";
import { NS_PER_SECOND } from "../market/sequence.js";
import type { ReadOptions } from "./dataset.js";
import { NOT_AVAILABLE } from "./markers.js";
import type { Batch, Heading, Plan } from "./table.js";
import { isNumeric, plainDigits } from "./text/cells.js";
import { isDated, parseTime, SECONDS_PER_DAY, statedOffset } from "./times.js";

/** Seconds east of UTC at a moment. */
type Offsets = (seconds: number) => number;

/** Zones change their offset only on the quarter hour. */
const QUARTER_HOUR = 900;
/** The year 3000, past which a number is no date. */
const LAST_SECOND = 3.25e10;

export function zoneOffsets(timeZone: string): Offsets {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  } catch {
    throw new InputError(`--time-zone is "${timeZone}", expected a zone such as America/New_York or UTC.`);
  }
  let [quarter, offset] = [Number.NaN, 0];
  return (seconds) => {
    if (Math.floor(seconds / QUARTER_HOUR) !== quarter) {
      quarter = Math.floor(seconds / QUARTER_HOUR);
      offset = statedOffset(`00:00${format.format(seconds * 1000).split("GMT")[1]}`) ?? 0;
    }
    return offset;
  };
}

/** Puts the times of a table on the wall clock, and tells their days. */
export class Clock {
  /** Whether rows carry dates, and so may span days. */
  readonly dated: boolean;
  readonly #offsets?: Offsets;

  /** Times stored in UTC move to the zone asked for, or else to the offset that they state. Others stay as written. */
  constructor({ sample }: Heading, { time, fields }: Plan, { timeZone }: ReadOptions) {
    const cells = time ? sample.map((row) => plainDigits(row[time.column], undefined)) : [];
    const cell = cells.find((text) => {
      const instant = time && parseTime(text, time.unit);
      return Array.isArray(instant) && isDated(instant[0]);
    });
    this.dated = cell !== undefined || fields.date !== undefined;
    const offset =
      cell === undefined ? undefined : isNumeric(cell) && !time?.unit.startsWith("hh") ? 0 : statedOffset(cell);
    if (offset !== undefined && timeZone) this.#offsets = zoneOffsets(timeZone);
    else if (offset) this.#offsets = () => offset;
  }

  /** Makes `seconds` local, with the date column added, in place. Without times it is the date's midnight. */
  localise({ fields }: Batch): void {
    const { seconds, date } = fields;
    if (!seconds && date) fields.seconds = date.map((day) => day * SECONDS_PER_DAY);
    const offsets = this.#offsets;
    for (let row = 0; seconds && row < seconds.length; row++) {
      if (seconds[row] === NOT_AVAILABLE || (this.dated && !(seconds[row] >= 0 && seconds[row] < LAST_SECOND)))
        seconds[row] = Number.NaN;
      else if (date) seconds[row] += date[row] * SECONDS_PER_DAY;
      else if (offsets) seconds[row] += offsets(seconds[row]);
    }
  }
}

/** Days since 1970; NaN for a time without a date. */
export function dayOf(seconds: number): number {
  return isDated(seconds) ? Math.floor(seconds / SECONDS_PER_DAY) : Number.NaN;
}

/** Makes `nanos` count from the midnight that starts `day`, in place, and returns it. */
export function countFrom(day: number, { fields }: Batch, from: number, to: number): Float64Array {
  const { seconds, nanos } = fields;
  const midnight = day * SECONDS_PER_DAY;
  for (let row = from; row < to; row++) nanos[row] += (seconds[row] - midnight) * NS_PER_SECOND;
  return nanos;
}
