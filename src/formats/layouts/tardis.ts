// Tardis's incremental_book_L2: docs.tardis.dev/downloadable-csv-files.
import type { Sequence } from "../../market/sequence.js";
import type { ReadOptions } from "../dataset.js";
import { REBUILT_LEVELS } from "../limits.js";
import type { Heading } from "../table.js";
import { isNumeric } from "../text/cells.js";
import { parseTime } from "../times.js";
import { decode, type Layout, type Rows, SIDES } from "./layout.js";
import { Recorder } from "./recorder.js";
import { basePlan, columnsNamed, rolesByName } from "./roles.js";

const BOOLEANS = { true: 1, false: 0, 1: 1, 0: 0 };

/** Each row gives a level's new total. Rows that arrived together are one update, and make one book. */
class LevelFeed extends Recorder {
  #started = false;
  #inSnapshot = false;
  /** When the update that is being applied arrived; undefined between updates. */
  #arrival?: number;

  *apply(batch: Rows): Generator<Sequence> {
    decode(batch, "snapshot", BOOLEANS);
    decode(batch, "side", SIDES);
    for (let row = 0; row < batch.rows; ) {
      row = this.#applyFrom(batch, row);
      if (this.full) yield* this.books();
    }
  }

  *books(): Generator<Sequence> {
    for (const piece of this.take()) yield { ...piece, messages: undefined };
  }

  closeUpdate(): void {
    if (this.#arrival !== undefined) this.record(0, 0, 0, 0, 0);
    this.#arrival = undefined;
  }

  #applyFrom({ rows, fields, lines, timeNs }: Rows, from: number): number {
    const times = timeNs as Float64Array;
    const { snapshot, side, price, size, arrival = times } = fields;
    let row = from;
    do {
      const isSnapshot = snapshot[row] === 1;
      if (arrival[row] !== this.#arrival || (isSnapshot && !this.#inSnapshot)) this.closeUpdate();
      if (isSnapshot && !this.#inSnapshot) this.book.clear();
      this.#inSnapshot = isSnapshot;
      this.#started ||= isSnapshot;
      this.timeNs = times[row];
      this.line = lines[row];
      if (!this.#started) this.report("before-snapshot");
      else if (!(Number.isFinite(side[row] + price[row] + size[row] + snapshot[row]) && size[row] >= 0))
        this.report("unusable-record");
      else {
        this.#arrival = arrival[row];
        this.#set(side[row], price[row], size[row]);
      }
    } while (++row < rows && !this.full);
    return row;
  }

  /** A level is one anonymous order. Its size is set rather than summed, which keeps every digit of it. */
  #set(side: number, price: number, size: number): void {
    const { book } = this;
    let level = book.levelAt(side, price);
    if (size > 0) {
      level ??= book.add(Number.NaN, side, price, 1).level;
      level.size = size;
    } else if (level?.first) book.reduce(level.first, Number.POSITIVE_INFINITY);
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
  return {
    format: "Tardis incremental L2",
    plan,
    updates: {},
    async *toPieces(batches, reading) {
      const feed = new LevelFeed(heading.file, options.depth ?? REBUILT_LEVELS, reading);
      for await (const batch of batches) {
        const { arrival } = batch.fields;
        // Labels are numbered anew in each batch, so an arrival time that was saved as text is compared by its value.
        if (plan.fields.arrival?.kind === "label")
          batch.fields.arrival = arrival.map((label) => microseconds(batch.labels[label]));
        yield* feed.apply(batch);
      }
      feed.closeUpdate();
      yield* feed.books();
    },
  };
}

function microseconds(text: string): number {
  const time = parseTime(text, "us");
  return typeof time === "string" ? Number.NaN : time[0] * 1e6 + time[1] / 1e3;
}
