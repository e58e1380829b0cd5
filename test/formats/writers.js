// One simulated sequence written out in each format, from the formats' descriptions and apart from the readers.
import { parquetWriteBuffer } from "hyparquet-writer";

/** 2024-01-02, in nanoseconds since 1970. */
export const MIDNIGHT_NS = 1_704_153_600n * 10n ** 9n;
const UNDEFINED_PRICE = 2n ** 63n - 1n;

export const rowsOf = ({ rows }, make) => Array.from({ length: rows }, (_, row) => make(row));
export const bookRow = ({ book, levels }, row) => [...book.subarray(row * levels * 4, (row + 1) * levels * 4)];
export const levelsOf = ({ levels }, make) => Array.from({ length: levels }, (_, level) => make(level)).flat();
export const csv = (rows, delimiter = ",") => rows.map((row) => `${row.join(delimiter)}\n`).join("");
export const epochNs = (timeNs) => MIDNIGHT_NS + BigInt(timeNs);
export const seconds = (timeNs) => `${Math.floor(timeNs / 1e9)}.${String(timeNs % 1e9).padStart(9, "0")}`;
const dollars = (row) => row.map((value, slot) => (slot % 2 === 0 ? value / 10_000 : value));

export function isoTime(timeNs) {
  const whole = new Date(Number(epochNs(timeNs) / 10n ** 9n) * 1000).toISOString().slice(0, 19);
  return `${whole}.${String(timeNs % 1e9).padStart(9, "0")}Z`;
}

export const bookHeader = (sequence) =>
  levelsOf(sequence, (i) => ["ask_price", "ask_size", "bid_price", "bid_size"].map((name) => `${name}_${i + 1}`));

export function messageRow({ timeNs, messages: { type, orderId, size, price, direction } }, row) {
  return [seconds(timeNs[row]), type[row], orderId[row], size[row], price[row], direction[row]];
}

export const lobsterBooks = (sequence) => csv(rowsOf(sequence, (row) => bookRow(sequence, row)));
export const lobsterMessages = (sequence) => csv(rowsOf(sequence, (row) => messageRow(sequence, row)));

/** Header and rows: a time as text, then the books in dollars. */
export function bookTable(sequence) {
  const rows = rowsOf(sequence, (row) => [isoTime(sequence.timeNs[row]), ...dollars(bookRow(sequence, row))]);
  return [["time", ...bookHeader(sequence)], ...rows];
}

export function deepMarket(sequence) {
  const { type, orderId, size, price, direction } = sequence.messages;
  const words = [null, "LIMIT_ORDER", "ORDER_CANCELLED", "ORDER_CANCELLED", "ORDER_EXECUTED"];
  const rows = rowsOf(sequence, (row) => [
    isoTime(sequence.timeNs[row]).replace("T", " ").slice(0, -1),
    ...[
      `${orderId[row]}.0`,
      price[row] / 10_000,
      `${size[row]}.0`,
      direction[row] === 1 ? "True" : "False",
      words[type[row]],
    ],
    ...bookRow(sequence, row).map((value) => `${value}.0`),
    ...[0.5, ""],
  ]);
  return csv([
    ["", "ORDER_ID", "PRICE", "SIZE", "BUY_SELL_FLAG", "TYPE", ...bookHeader(sequence), "SPREAD", "VWAP"],
    ...rows,
  ]);
}

const microseconds = (timeNs) => epochNs(timeNs) / 1000n;

export function tardisSnapshots(sequence) {
  const names = levelsOf(sequence, (i) => [
    `asks[${i}].price`,
    `asks[${i}].amount`,
    `bids[${i}].price`,
    `bids[${i}].amount`,
  ]);
  const stamps = (row) => [microseconds(sequence.timeNs[row]), microseconds(sequence.timeNs[0]) + BigInt(row)];
  const rows = rowsOf(sequence, (row) => ["venue", "SIM", ...stamps(row), ...dollars(bookRow(sequence, row))]);
  return csv([["exchange", "symbol", "timestamp", "local_timestamp", ...names], ...rows]);
}

/** For each row, the levels whose size changed, as [side, price, size before, size after]. The first row has all. */
function levelChanges(sequence) {
  let before = new Map();
  return rowsOf(sequence, (row) => {
    const values = bookRow(sequence, row);
    const signed = (level) => [
      [-values[4 * level], values[4 * level + 1]],
      [values[4 * level + 2], values[4 * level + 3]],
    ];
    const after = new Map(levelsOf(sequence, signed));
    const changes = [...new Set([...before.keys(), ...after.keys()])]
      .map((key) => [Math.sign(key), Math.abs(key), before.get(key) ?? 0, after.get(key) ?? 0])
      .filter(([, , from, to]) => from !== to);
    before = after;
    // An update that changes nothing in view still makes a book.
    return changes.length > 0 ? changes : [[1, values[2], values[3], values[3]]];
  });
}

export function tardisUpdates(sequence) {
  const rows = levelChanges(sequence).flatMap((changes, row) =>
    changes.map(([side, price, , size]) => [
      ...["venue", "SIM", microseconds(sequence.timeNs[row]), microseconds(sequence.timeNs[0]) + BigInt(row)],
      ...[row === 0, side === 1 ? "bid" : "ask", price / 10_000, size],
    ]),
  );
  return csv([
    ["exchange", "symbol", "timestamp", "local_timestamp", "is_snapshot", "side", "price", "amount"],
    ...rows,
  ]);
}

/** A Databento record. Prices are in 1/10,000, and undefined where they are NaN. */
export function record(timeNs, action, side, price, size, orderId, more = {}) {
  return { timeNs, action, side, price, size, orderId, flags: 128, instrument: 7, symbol: "SIM", ...more };
}

/** The order flow of a sequence that starts with an empty book, with each execution as Nasdaq's T, F and C. */
export function orderRecords({ rows, timeNs, messages: { type, orderId, size, price, direction } }) {
  return rowsOf({ rows }, (row) => {
    const [side, other] = direction[row] === 1 ? "BA" : "AB";
    const one = (action, on = side, id = orderId[row]) => record(timeNs[row], action, on, price[row], size[row], id);
    return type[row] === 4 ? [one("T", other, 0), one("F"), one("C")] : [one(type[row] === 1 ? "A" : "C")];
  }).flat();
}

export const bookRecords = (sequence) =>
  rowsOf(sequence, (row) => record(sequence.timeNs[row], "A", "B", Number.NaN, 0, 0, { book: bookRow(sequence, row) }));

const rawPrice = (price) => (Number.isNaN(price) ? UNDEFINED_PRICE : BigInt(price) * 100_000n);
const bidFirst = (book, price) =>
  levelsOf({ levels: 10 }, (i) => [price(book[4 * i + 2]), price(book[4 * i]), book[4 * i + 3], book[4 * i + 1], 1, 1]);

export function databentoCsv(records, { pretty }) {
  const time = pretty ? isoTime : epochNs;
  const price = pretty ? (value) => (Number.isNaN(value) ? "" : (value / 10_000).toFixed(9)) : rawPrice;
  const fields = ["bid_px", "ask_px", "bid_sz", "ask_sz", "bid_ct", "ask_ct"];
  const own = records[0].book ? levelsOf({ levels: 10 }, (i) => fields.map((name) => `${name}_0${i}`)) : ["order_id"];
  const header = "ts_recv,ts_event,rtype,publisher_id,instrument_id,action,side,price,size,flags,ts_in_delta,sequence";
  const rows = records.map((r, row) => [
    ...[
      time(r.timeNs + 1000),
      time(r.timeNs),
      r.book ? 10 : 160,
      2,
      r.instrument,
      r.action,
      r.side,
      price(r.price),
      r.size,
    ],
    ...[r.flags, 165, row, ...(r.book ? bidFirst(r.book, price) : [r.orderId]), r.symbol],
  ]);
  return csv([[header, ...own, "symbol"], ...rows]);
}

function dbnMetadata(records, version) {
  const width = version === 1 ? 22 : 71;
  const symbols = new Map(records.map(({ instrument, symbol }) => [instrument, symbol]));
  const bytes = Buffer.alloc(128 + symbols.size * (2 * width + 12));
  bytes.write("DBN");
  bytes[3] = version;
  bytes.writeUInt32LE(bytes.length - 8, 4);
  bytes.writeUInt16LE(records[0].book ? 2 : 0, 24);
  if (version > 1) bytes.writeUInt16LE(width, 53);
  let at = bytes.writeUInt32LE(symbols.size, 124);
  for (const [id, symbol] of symbols) {
    bytes.write(symbol, at);
    bytes.writeUInt32LE(1, at + width);
    bytes.write(String(id), at + width + 12);
    at += 2 * width + 12;
  }
  return bytes;
}

function dbnRecord({ timeNs, action, side, price, size, orderId, flags, instrument, book }) {
  const bytes = Buffer.alloc(book ? 368 : 56);
  bytes.set([bytes.length / 4, book ? 10 : 160, 2]);
  bytes.writeUInt32LE(instrument, 4);
  bytes.writeBigUInt64LE(epochNs(timeNs), 8);
  for (let slot = 0; book && slot < 40; slot += 2) {
    const [at, isAsk] = [48 + 32 * (slot >> 2), slot % 4 === 0];
    bytes.writeBigInt64LE(rawPrice(book[slot]), at + (isAsk ? 8 : 0));
    bytes.writeUInt32LE(book[slot + 1], at + (isAsk ? 20 : 16));
  }
  if (book) return bytes;
  bytes.writeBigUInt64LE(BigInt(orderId), 16);
  bytes.writeBigInt64LE(rawPrice(price), 24);
  bytes.writeUInt32LE(size, 32);
  bytes.set([flags, 0, action.charCodeAt(0), side.charCodeAt(0)], 36);
  return bytes;
}

export const dbn = (records, version = 3) => Buffer.concat([dbnMetadata(records, version), ...records.map(dbnRecord)]);

export function parquet([names, ...rows], options = {}) {
  const typeOf = (value) => ({ string: "STRING", bigint: "INT64", number: "DOUBLE" })[typeof value];
  const columnData = names.map((name, i) => ({ name, data: rows.map((row) => row[i]), type: typeOf(rows[0][i]) }));
  return Buffer.from(parquetWriteBuffer({ columnData, ...options }));
}

const DTYPES = { Float64Array: "<f8", Float32Array: "<f4", BigInt64Array: "<i8", Int32Array: "<i4" };

export function npy(values, shape, { descr = DTYPES[values.constructor.name], fortran = false } = {}) {
  const header = `{'descr': '${descr}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${shape.join(", ")},), }`;
  const head = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.padEnd(117)}\n`, "latin1");
  return Buffer.concat([head, new Uint8Array(values.buffer, values.byteOffset, values.byteLength)]);
}

export const messageMatrix = (sequence) =>
  Float64Array.from(rowsOf(sequence, (row) => messageRow(sequence, row)).flat());

/** DiffLOB's [rows, 20, 2] in dollars: the deepest ask to the best, then the best bid to the deepest. */
export function diffLob(sequence) {
  const rows = rowsOf(sequence, (row) => {
    const values = dollars(bookRow(sequence, row));
    const side = (offset) => levelsOf(sequence, (i) => [values.slice(4 * i + offset, 4 * i + offset + 2)]);
    return [...side(0).reverse(), ...side(2)];
  });
  return Float32Array.from(rows.flat(2));
}
