// Databento's MBP-10 and MBO schemas, from CSV, Parquet or DBN: databento.com/docs/schemas-and-data-formats.
import { LEVEL_WIDTH } from "../../market/sequence.js";
import type { ReadOptions } from "../dataset.js";
import type { Heading } from "../table.js";
import { rebuilt } from "./feed.js";
import { decode, type Layout, SIDES, type Updates } from "./layout.js";
import { ACTIONS, OrderFeed, SNAPSHOT_FLAG } from "./order-feed.js";
import { basePlan, columnsNamed, numberIn, rolesByName } from "./roles.js";

const RAW_PRICE_UNIT = 1e9;
/** 2^63 − 1 stands for no price, and 2^32 − 1 for no size. */
const UNDEFINED_PRICE = 9e18;
const UNDEFINED_SIZE = 2 ** 32 - 1;

/** Raw prices count billionths. No decimal price reaches ten million, and in billionths that is a cent. */
function priceUnit({ sample, container }: Heading, columns: number[]): number {
  const isRaw = (price: number): boolean => Number.isFinite(price) && Math.abs(price) >= 1e7;
  const raw = sample.some((row) => columns.some((column) => isRaw(numberIn(row[column]))));
  return raw || container === "DBN" ? RAW_PRICE_UNIT : 1;
}

/** Prices may be 0 or −1 here, as a calendar spread's are, so LOBSTER's markers do not apply. */
function toDecimals(book: Float64Array, unit: number): void {
  for (let at = 0; at < book.length; at += 2) {
    const filled = Math.abs(book[at]) < UNDEFINED_PRICE && book[at + 1] > 0 && book[at + 1] !== UNDEFINED_SIZE;
    book[at] = filled ? book[at] / unit : Number.NaN;
    if (!filled) book[at + 1] = 0;
  }
}

function cleanOrders(price: Float64Array, size: Float64Array, unit: number): void {
  for (let row = 0; row < price.length; row++) {
    price[row] = Math.abs(price[row]) < UNDEFINED_PRICE ? price[row] / unit : Number.NaN;
    if (size[row] === UNDEFINED_SIZE) size[row] = Number.NaN;
  }
}

export function databentoBooks(heading: Heading, options: ReadOptions): Layout | undefined {
  const stamped = columnsNamed(heading, ["bidpx00", "tsevent"]) ?? columnsNamed(heading, ["bidpx00", "tsrecv"]);
  if (!heading.names || !stamped) return undefined;
  const roles = rolesByName(heading, heading.names, options.columns);
  const unit = priceUnit(
    heading,
    roles.book.filter((_, slot) => slot % 2 === 0),
  );
  const levels = roles.book.length / LEVEL_WIDTH;
  return {
    format: `Databento MBP-${levels}`,
    plan: { ...basePlan(heading, roles, options), book: roles.book },
    async *toPieces(batches) {
      for await (const { file, rows, book, lines, timeNs } of batches) {
        toDecimals(book, unit);
        yield { rows, levels, book, timeNs, bookOrigin: { file, lines } };
      }
    },
  };
}

export function databentoOrders(heading: Heading, options: ReadOptions): Layout | undefined {
  const columns = columnsNamed(heading, ["action", "side", "price", "size", "orderid"]);
  const roles = heading.names && columns && rolesByName(heading, heading.names, options.columns);
  if (!columns || !roles || roles.book.length > 0 || roles.time === undefined) return undefined;
  if (!heading.sample.some((row) => /^[ACMRTFN]$/i.test(row[columns.action]))) return undefined;
  const plan = basePlan(heading, roles, options);
  plan.fields.action = { column: columns.action, kind: "label" };
  plan.fields.side = { column: columns.side, kind: "label" };
  plan.fields.price = { column: columns.price, kind: "number" };
  plan.fields.size = { column: columns.size, kind: "number" };
  plan.fields.orderId = { column: columns.orderid, kind: "id" };
  const flags = columnsNamed(heading, ["flags"])?.flags;
  if (flags !== undefined) plan.fields.flags = { column: flags, kind: "number" };
  const unit = priceUnit(heading, [columns.price]);
  const updates: Updates = {
    opening: flags === undefined ? undefined : ["flags", SNAPSHOT_FLAG],
    decode(batch) {
      decode(batch, "action", ACTIONS);
      decode(batch, "side", SIDES);
      cleanOrders(batch.fields.price, batch.fields.size, unit);
    },
    feed: (levels, reading) => new OrderFeed(heading.file, levels, reading, true),
  };
  return {
    format: "Databento MBO",
    plan,
    ...rebuilt(updates, options),
  };
}
