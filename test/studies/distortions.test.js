import assert from "node:assert/strict";
import { test } from "node:test";
import { midPrice } from "../../dist/market/sequence.js";
import { toTicks } from "../../dist/market/ticks.js";
import { deviation, mean } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { priceDeviation } from "../../dist/studies/distortions/prices.js";
import { DISTORTIONS } from "../../dist/studies/distortions.js";
import { assertClose } from "../support/harness.js";
import { blocksInTicks } from "./support.js";

const ROWS = 200;
const blocks = blocksInTicks(12, ROWS);

function distort(name, strength, input = blocks) {
  const { apply } = DISTORTIONS.find((distortion) => distortion.name === name);
  return apply(input, strength, { priceDeviation: 1000, random: new Random(0, name) });
}

const column = ({ book, levels }, at) => Array.from(book.filter((_, i) => i % (4 * levels) === at));
const rowsOf = ({ book, rows }) => Array.from({ length: rows }, (_, row) => book.slice(40 * row, 40 * row + 40).join());
const sorted = (values) => values.toSorted((a, b) => a - b);
const shifts = (name, strength) =>
  distort(name, strength).map((block, i) =>
    Array.from({ length: ROWS }, (_, t) => midPrice(block, t) - midPrice(blocks[i], t)),
  );

/** The same books with the deep bids of every third row empty, and the asks of one row. */
const gappy = blocks.map((block) => {
  const book = block.book.map((value, at) => {
    const row = Math.floor(at / 40);
    const empty = at % 4 >= 2 ? row % 3 === 0 && at % 40 >= 24 : row === 7;
    return empty ? (at % 2 === 0 ? Number.NaN : 0) : value;
  });
  return { ...block, book };
});

function assertValid({ book, levels }, label) {
  for (let at = 0; at < book.length; at += 2) {
    const place = at % (4 * levels);
    const held = Number.isNaN(book[at]) ? book[at + 1] === 0 : Number.isInteger(book[at]) && book[at + 1] >= 1;
    const outward = (book[at] - book[at - 4]) * (at % 4 === 0 ? 1 : -1);
    const ordered = place < 4 ? !(place === 2 && book[at] >= book[at - 2]) : !(outward <= 0);
    if (!held || !ordered || !Number.isInteger(book[at + 1])) assert.fail(`${label} is invalid at ${at}`);
  }
}

for (const { name, strengths, deep } of DISTORTIONS) {
  test(`${name} changes nothing at 0, something at each strength, and never its input`, () => {
    const before = structuredClone(blocks);
    const books = (sequences) => sequences.map(({ book }) => book);
    assert.deepEqual(books(distort(name, 0)), books(blocks));
    for (const strength of strengths) assert.notDeepEqual(books(distort(name, strength)), books(blocks));
    assert.deepEqual(blocks, before);
  });

  test(`${name} keeps books valid and times in place, also with empty levels or few`, () => {
    const shallow = blocks.map((block) => toTicks(block, 1, deep ? 2 : 1));
    for (const input of [blocks, gappy, shallow]) {
      for (const [i, block] of distort(name, strengths.at(-1), input).entries()) {
        assertValid(block, name);
        assert.equal(block.book.length, input[i].book.length);
        assert.deepEqual(block.timeNs, input[i].timeNs);
      }
    }
  });
}

test("a trend runs from −εσ to εσ in either direction, and goes on without a seam", () => {
  const paths = shifts("trend", 0.1);
  for (const path of paths) {
    const sign = Math.sign(path[99]);
    for (const t of [0, 30, 99]) assertClose(path[t], sign * 100 * ((2 * t) / 99 - 1), 1);
    assert.equal(path[100], path[99]);
    assertClose(Math.abs(path[199] - path[100]), 200, 1);
  }
  assert.equal(new Set(paths.map((path) => Math.sign(path[99]))).size, 2);
});

test("a random walk has mean 0 and deviation εσ in its window", () => {
  for (const path of shifts("random-walk", 0.1)) {
    assertClose(mean(path.slice(0, 100)), 0, 1);
    assertClose(deviation(path.slice(0, 100)), 100, 1);
  }
});

test("a jump is one step of εσ in the middle half of a window", () => {
  for (const path of shifts("jump", 0.1)) {
    const at = path.findIndex((shift) => shift !== 0);
    assert.ok(at >= 25 && at < 75);
    assert.deepEqual([...new Set(path.slice(at, 100).map(Math.abs))], [100]);
  }
});

test("a price shift moves the messages with the books, and no size", () => {
  const [block] = distort("jump", 0.1);
  const moved = Array.from(block.messages.price, (price, t) => price - blocks[0].messages.price[t]);
  assert.deepEqual(moved, shifts("jump", 0.1)[0]);
  assert.deepEqual(column(block, 5), column(blocks[0], 5));
});

test("σ is the deviation of a price column, whatever the gaps between the columns", () => {
  const book = Float64Array.from(
    { length: 4 * 3200 },
    (_, at) => [Math.floor(at / 6400) * 10 + 500, 1][at % 2] - (at % 4) * 20,
  );
  assertClose(priceDeviation([{ rows: 3200, levels: 1, book }]), 5, 0.05);
});

test("row deletion keeps the order, removes the share ε and repeats the last survivor", () => {
  const numbered = blocks.map((block) => ({ ...block, book: block.book.map((_, at) => Math.floor(at / 40)) }));
  const kept = distort("row-deletion", 0.3, numbered).map((block) => {
    const rows = column(block, 0).slice(0, 100);
    const distinct = [...new Set(rows)];
    assert.deepEqual(rows, [...sorted(distinct), ...new Array(100 - distinct.length).fill(distinct.at(-1))]);
    return distinct.length;
  });
  assertClose(mean(kept), 70, 4);
});

test("the deep-book permutation keeps prices, the touch and the distribution of every deep size", () => {
  const attacked = distort("deep-book", 1);
  const all = (sequences, at) => sequences.flatMap((block) => column(block, at));
  for (let at = 0; at < 40; at++) {
    if (at % 2 === 0 || at < 4) assert.deepEqual(all(attacked, at), all(blocks, at));
    else assert.deepEqual(sorted(all(attacked, at)), sorted(all(blocks, at)));
  }
});

test("time reversal plays a block backwards, with its messages", () => {
  const [block] = distort("time-reversal", 1);
  assert.deepEqual(rowsOf(block), rowsOf(blocks[0]).reverse());
  assert.deepEqual(block.messages.orderId, blocks[0].messages.orderId.toReversed());
});

test("shuffled rows stay in their window", () => {
  const [block] = distort("row-shuffle", 1);
  assert.deepEqual(rowsOf(block).slice(0, 100).sort(), rowsOf(blocks[0]).slice(0, 100).sort());
});

test("mixed sides keep the asks, and take the bids from another block", () => {
  for (const [i, block] of distort("mixed-sides", 1).entries()) {
    for (const at of [0, 1, 36, 37]) assert.deepEqual(column(block, at), column(blocks[i], at));
    const donor = blocks.findIndex((other) => column(other, 7).join() === column(block, 7).join());
    assert.ok(donor >= 0 && donor !== i);
  }
});

test("swapped levels keep each side's sizes in every row", () => {
  const asks = ({ book }, row) => Array.from({ length: 10 }, (_, level) => book[40 * row + 4 * level + 1]);
  const [block] = distort("level-swap", 1);
  for (const row of [0, 150]) assert.deepEqual(sorted(asks(block, row)), sorted(asks(blocks[0], row)));
});

test("smoothing is an exponential moving average", () => {
  const book = Float64Array.from([100, 200, 200, 200].flatMap((size) => [11, size, 10, size / 1000]));
  const [block] = distort("size-smoothing", 0.5, [{ rows: 4, levels: 1, book }]);
  assert.deepEqual(column(block, 1), [100, 150, 175, 188]);
  assertClose(column(block, 3)[3], 0.1875, 1e-12);
});

test("at least three kinds are held out", () => {
  assert.ok(DISTORTIONS.filter(({ heldOut }) => heldOut).length >= 3);
});
