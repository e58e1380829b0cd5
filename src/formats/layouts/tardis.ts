// Tardis's incremental_book_L2: docs.tardis.dev/downloadable-csv-files.
import { LevelBook } from "../../market/level-book.js";
import type { ReadOptions } from "../dataset.js";
import type { Batch, Heading } from "../table.js";
import { isNumeric } from "../text/cells.js";
import { parseTime } from "../times.js";
import { Feed, rebuilt } from "./feed.js";
import { decode, type Layout, recode, SIDES, type Updates } from "./layout.js";
import { basePlan, columnsNamed, rolesByName } from "./roles.js";

const BOOLEANS = { true: 1, false: 0, 1: 1, 0: 0 };

interface Open {
  started: boolean;
  inSnapshot: boolean;
  /** Whether an update has been applied and not yet recorded, and when it arrived. */
  changed: boolean;
  arrival: number;
}

/** Each row gives a level's new total. Rows that arrived together are one update, and make one book. */
class LevelFeed extends Feed<Open> {
  protected readonly book = new LevelBook();
  protected open: Open = { started: false, inSnapshot: false, changed: false, arrival: Number.NaN };

  close(): void {
    if (this.open.changed) this.recordBook();
    this.open.changed = false;
  }

  protected closingRows(): number {
    return Number(this.open.changed);
  }

  applyRows({ fields, lines }: Batch, times: Float64Array, from: number, to: number): number {
    const { snapshot, side, price, size, arrival } = fields;
    const { open } = this;
    let row = from;
    do {
      const isSnapshot = snapshot[row] === 1;
      const later = arrival ? arrival[row] !== open.arrival : times[row] !== this.timeNs;
      if (later || (isSnapshot && !open.inSnapshot)) this.close();
      if (isSnapshot && !open.inSnapshot) this.book.clear();
      open.inSnapshot = isSnapshot;
      open.started ||= isSnapshot;
      if (arrival) open.arrival = arrival[row];
      this.timeNs = times[row];
      this.line = lines[row];
      if (!open.started) this.report("before-snapshot");
      else if (!(Number.isFinite(side[row] + price[row] + size[row] + snapshot[row]) && size[row] >= 0))
        this.report("unusable-record");
      else {
        open.changed = true;
        this.book.set(side[row], price[row], size[row]);
      }
    } while (++row < to && !this.full);
    return row;
  }
}

export function tardisUpdates(heading: Heading, options: ReadOptions): Layout | undefined {
  const columns = columnsNamed(heading, ["issnapshot", "side", "price", "amount"]);
  const roles = heading.names && columns && rolesByName(heading, heading.names, options.columns);
  if (!columns || roles?.time === undefined) return undefined;
  const plan = basePlan(heading, roles, options);
  plan.fields.snapshot = { column: columns.issnapshot, kind: "label" };
  plan.fields.side = { column: columns.side, kind: "label" };
  plan.fields.price = { column: columns.price, kind: "number" };
  plan.fields.size = { column: columns.amount, kind: "number" };
  const arrival = columnsNamed(heading, ["localtimestamp"])?.localtimestamp;
  if (arrival !== undefined && arrival !== roles.time) {
    plan.fields.arrival = { column: arrival, kind: isNumeric(heading.sample[0][arrival]) ? "id" : "label" };
  }
  const updates: Updates = {
    decode(batch) {
      decode(batch, "snapshot", BOOLEANS);
      decode(batch, "side", SIDES);
      // Labels are numbered anew in each batch, so an arrival time that was saved as text is compared by its value.
      if (plan.fields.arrival?.kind === "label")
        recode(batch.fields.arrival, Float64Array.from(batch.labels, microseconds));
    },
    feed: (levels, reading) => new LevelFeed(heading.file, levels, reading, false),
  };
  return { format: "Tardis incremental L2", plan, ...rebuilt(updates, options) };
}

function microseconds(text: string): number {
  const time = parseTime(text, "us");
  return typeof time === "string" ? Number.NaN : time[0] * 1e6 + time[1] / 1e3;
}
