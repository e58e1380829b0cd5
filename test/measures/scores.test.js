import assert from "node:assert/strict";
import { test } from "node:test";
import { CHUNK_ROWS, chunksInTicks } from "../../dist/market/chunks.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { toTicks } from "../../dist/market/ticks.js";
import { Volatility } from "../../dist/measures/conditional/conditions.js";
import { CLASSES, ImpactRecorder, LAGS, POINTS } from "../../dist/measures/impact/recorder.js";
import { RULES } from "../../dist/measures/protocols.js";
import { SCORES } from "../../dist/measures/scores/catalogue.js";
import { Series } from "../../dist/measures/scores/score.js";
import { deviation } from "../../dist/stats/describe.js";
import { market } from "../support/books.js";
import { assertClose } from "../support/harness.js";

const whole = (sequence) => ({ ...sequence, lead: 0, offset: 0, last: true });

/** Each row is [seconds, type, id, size, price, direction, ask, ask size, bid, bid size]. */
function chunk(rows) {
  const column = (index) => Float64Array.from(rows, (row) => row[index]);
  return whole({
    rows: rows.length,
    levels: 1,
    book: Float64Array.from(rows.flatMap((row) => (row.length > 6 ? row.slice(6) : [102, 5, 100, 5]))),
    timeNs: column(0).map((seconds) => Math.round(seconds * 1e9)),
    messages: { type: column(1), orderId: column(2), size: column(3), price: column(4), direction: column(5) },
  });
}

function measure(name, chunks, protocol = "robust") {
  const measurer = SCORES.find((score) => score.name === name).start({ rules: RULES[protocol], tick: 1 });
  return [chunks].flat().flatMap((part) => {
    const series = new Series();
    series.reset(part.rows);
    measurer(part, series);
    return [...series.values.subarray(0, series.length)];
  });
}

test("a streamed sequence gives the values of the whole, however its pieces are cut", async () => {
  const [long] = market(1, { sequences: 1, rows: CHUNK_ROWS + 3000 });
  const chunks = [];
  const pieces = [sliceRows(long, 0, 7), sliceRows(long, 7, 66_000), sliceRows(long, 66_000)];
  for await (const part of chunksInTicks(pieces, 100)) chunks.push(part);
  assert.equal(chunks.length, 2);
  const single = whole(toTicks(long, 100));
  for (const { name } of SCORES) assert.deepEqual(measure(name, chunks), measure(name, single), name);
  const responses = (parts) => {
    const recorder = new ImpactRecorder([0, 40_000], RULES.robust);
    for (const part of parts) recorder.add(part);
    return recorder.finish();
  };
  assert.deepEqual(responses(chunks), responses([single]));
});

test("a reused order id is timed from its latest placement, and only to its first cancel", () => {
  const rows = [
    [1, 1, 7],
    [3, 2, 7],
    [4, 3, 7],
    [10, 1, 7],
    [15, 3, 7],
    [16, 3, 8],
  ];
  assert.deepEqual(measure("log_time_to_cancel", chunk(rows)), [Math.log(2), Math.log(5)]);
});

test("halts and cross trades are neither orders nor prices", () => {
  const rows = chunk([
    [1, 7, 0, 0, -1, -1],
    [2, 6, -1, 500, 100, 1],
    [3, 1, 1, 5, 100, 1],
  ]);
  assert.deepEqual(measure("limit_bid_order_depth", rows), [1]);
  assert.deepEqual(measure("vol_per_min", rows), []);
});

test("the edge seconds of traded volume are scaled or dropped", () => {
  const volumes = (protocol, ...times) =>
    measure("vol_per_min", chunk(times.map((time) => [time, 4, 1, 10, 100, 1])), protocol);
  assert.deepEqual(volumes("robust", 1.5, 2.2, 2.3, 3.25), [1200, 1200, 2400]);
  assert.deepEqual(volumes("published", 1.5, 2.2, 2.3, 3.25), [1200, 2400]);
  assert.deepEqual(volumes("robust", 1.95, 2.5, 3.05), [600]);
  assert.deepEqual(volumes("robust", 1.25, 1.75), [2400]);
  assert.deepEqual(volumes("robust", 1.25, 1.3), []);
  assert.deepEqual(volumes("robust", 1.25, 1.25), [1200]);
});

test("the stand-in counts the size that leaves the best quotes", () => {
  const touches = [
    [102, 5, 100, 5],
    [102, 3, 100, 9],
    [103, 8, 101, 1],
    [103, 8, Number.NaN, 0],
  ];
  const rows = chunk(touches.map((touch) => [1.5, 1, 1, 1, 1, 1, ...touch]));
  assert.deepEqual(measure("touch_outflow_per_min", rows), [60 * (2 + 3 + 1)]);
});

test("executions with one time and direction are one market order, of class 1 if any moved a price", () => {
  const recorder = new ImpactRecorder([0], RULES.robust);
  recorder.add(
    chunk([
      [1, 1, 1, 5, 102, -1, 102, 5, 100, 5],
      [2, 4, 1, 5, 102, -1, 104, 9, 100, 5],
      [2, 4, 2, 4, 104, -1, 104, 5, 100, 5],
      [3, 1, 3, 1, 102, 1, 104, 5, 102, 1],
    ]),
  );
  const [sums] = recorder.finish();
  const point = (name, lag) =>
    [0, POINTS].map((part) => sums[part + CLASSES.indexOf(name) * LAGS.length + LAGS.indexOf(lag)]);
  assert.deepEqual(
    [point("MO_1", 1), point("MO_1", 2), point("MO_0", 1), point("LO_1", 1)],
    [
      [1, 1],
      [2, 1],
      [0, 0],
      [1, 1],
    ],
  );
});

test("volatility equals that of the mid sampled every 10 ms", () => {
  const [sequence] = market(1, { sequences: 1, rows: 300 });
  const step = (row) => Math.floor(sequence.timeNs[row] / 1e7);
  const mids = [];
  for (let row = 0; row < 300; row++) {
    const mid = (sequence.book[40 * row] + sequence.book[40 * row + 2]) / 2;
    for (let at = step(row); at <= (row < 299 ? step(row + 1) : step(row)); at++) mids[at - step(0)] = mid;
  }
  const expected = deviation(mids.slice(1).map((mid, i) => Math.log(mid / mids[i])));
  const volatility = new Volatility();
  volatility.add(sequence, 0, 300);
  assertClose(volatility.finish(), expected, 1e-9 * expected);
});
