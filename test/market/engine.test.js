import assert from "node:assert/strict";
import { test } from "node:test";
import { MatchingEngine } from "../../dist/market/matching-engine.js";
import { ASK, BID, OrderBook } from "../../dist/market/order-book.js";
import { Replay } from "../../dist/market/replay.js";
import { allocateMessages, joinRows, sliceRows } from "../../dist/market/sequence.js";
import { Random } from "../../dist/stats/random.js";

/** The plainest book: one list in order of arrival, with sizes in whole tenths. */
class NaiveBook {
  orders = [];

  queue(direction) {
    return this.orders.filter((o) => o.direction === direction).sort((a, b) => (b.price - a.price) * direction);
  }

  reduce(order, tenths) {
    const taken = Math.min(tenths, order.tenths);
    order.tenths -= taken;
    this.orders = this.orders.filter((o) => o.tenths > 0);
    return taken;
  }

  row(levels) {
    const [asks, bids] = [ASK, BID].map((direction) => {
      const sizes = new Map();
      for (const { price, tenths } of this.queue(direction)) sizes.set(price, (sizes.get(price) ?? 0) + tenths);
      return [...sizes].map(([price, tenths]) => [price, tenths / 10]);
    });
    const empty = [Number.NaN, 0];
    return Array.from({ length: levels }, (_, l) => [...(asks[l] ?? empty), ...(bids[l] ?? empty)]).flat();
  }
}

function snapshot(book, levels) {
  const row = new Float64Array(levels * 4);
  book.snapshot(row, 0, levels);
  return [...row];
}

function messagesOf(rows) {
  const messages = allocateMessages(rows.length);
  rows.forEach((row, i) => {
    [messages.type[i], messages.orderId[i], messages.size[i], messages.price[i], messages.direction[i]] = row;
  });
  return messages;
}

function rowsOf({ rows, messages: m }) {
  return Array.from({ length: rows }, (_, i) => [m.type[i], m.orderId[i], m.size[i], m.price[i], m.direction[i]]);
}

/** Random orders through the engine and the naive book alike. Returns what each recorded. */
function trade(seed, levels) {
  const random = new Random(seed, "engine");
  const engine = new MatchingEngine(levels, 7);
  const naive = new NaiveBook();
  const expected = { messages: [], books: [] };
  const pieces = [];
  const note = (type, order, tenths) => {
    expected.messages.push([type, order.id, tenths / 10, order.price, order.direction]);
    expected.books.push(...naive.row(levels));
  };
  const cross = (direction, price, wanted) => {
    let tenths = wanted;
    for (const order of naive.queue(-direction)) {
      if (tenths === 0 || (price - order.price) * direction < 0) break;
      const taken = naive.reduce(order, tenths);
      tenths -= taken;
      note(4, order, taken);
    }
    return tenths;
  };
  let id = 1;
  for (let step = 0; step < 400; step++) {
    const direction = random.uniform() < 0.5 ? BID : ASK;
    const tenths = (1 + random.integer(40)) * (seed % 2 ? 1 : 10);
    const action = random.uniform();
    if (action < 0.6 || naive.orders.length === 0) {
      const price = 100 - direction * 0.25 * (random.integer(random.uniform() < 0.1 ? 1e6 : 14) - 3);
      engine.limit(direction, price, tenths / 10);
      const left = cross(direction, price, tenths);
      if (left > 0) {
        naive.orders.push({ id: id++, direction, price, tenths: left });
        note(1, naive.orders.at(-1), left);
      }
    } else if (action < 0.7) {
      assert.equal(engine.market(direction, tenths / 10), cross(direction, direction * Infinity, tenths) / 10);
    } else {
      const order = naive.orders[random.integer(naive.orders.length)];
      engine.cancel(engine.book.find(order.id), tenths / 10);
      const taken = naive.reduce(order, tenths);
      note(order.tenths === 0 ? 3 : 2, order, taken);
    }
    if (random.uniform() < 0.1) pieces.push(engine.tape.take(random.integer(engine.tape.rows + 1)));
  }
  return { sequence: joinRows([...pieces, engine.tape.take()]), expected };
}

test("the engine writes the messages and books of a naive price-time book, and never crosses", () => {
  for (let seed = 0; seed < 20; seed++) {
    const levels = 1 + (seed % 7) * 4;
    const { sequence, expected } = trade(seed, levels);
    assert.deepEqual(rowsOf(sequence), expected.messages);
    assert.deepEqual([...sequence.book], expected.books);
    for (let at = 0; at < sequence.book.length; at += levels * 4)
      assert.ok(!(sequence.book[at] <= sequence.book[at + 2]));
  }
});

test("replaying the engine's messages, in pieces, rebuilds its books without a fault", () => {
  for (let seed = 0; seed < 10; seed++) {
    const { sequence } = trade(seed, 5);
    const replay = new Replay();
    const books = [sliceRows(sequence, 0, 99), sliceRows(sequence, 99)].map((p) => [...replay.rebuild(p.messages, 5)]);
    assert.deepEqual(books.flat(), [...sequence.book]);
    assert.equal(replay.faults.size, 0);
  }
});

test("a prompt cut from anywhere leaves the book at its last row, and a deep one determines what follows", () => {
  for (let seed = 0; seed < 10; seed++) {
    for (const levels of [2, 200]) {
      const { sequence } = trade(seed, levels);
      const replay = new Replay();
      replay.follow(sliceRows(sequence, 100, 200));
      assert.deepEqual(snapshot(replay.book, levels), [...sliceRows(sequence, 199, 200).book]);
      if (levels === 2) continue;
      const rest = sliceRows(sequence, 200);
      assert.deepEqual(replay.rebuild(rest.messages, levels), rest.book);
      assert.equal(replay.faults.size, 0);
    }
  }
});

test("the book alone follows adds, modifies and clears with ids near 2^53, crossed or not", () => {
  const random = new Random(1, "book");
  const book = new OrderBook();
  const naive = new NaiveBook();
  for (let step = 0; step < 3000; step++) {
    const [price, tenths, action] = [random.integer(12) - 3, 1 + random.integer(9), random.uniform()];
    const order = naive.orders[random.integer(naive.orders.length)];
    if (action < 0.005) {
      book.clear();
      naive.orders = [];
    } else if (action < 0.4 || !order) {
      const added = { id: 2 ** 53 - step, direction: random.uniform() < 0.5 ? BID : ASK, price, tenths };
      book.add(added.id, added.direction, price, tenths / 10);
      naive.orders.push(added);
    } else if (action < 0.7) {
      const to = action < 0.55 ? order.price : price;
      book.modify(book.find(order.id), to, tenths / 10);
      if (to !== order.price || tenths > order.tenths)
        naive.orders = [...naive.orders.filter((o) => o !== order), order];
      Object.assign(order, { price: to, tenths });
    } else {
      assert.equal(book.reduce(book.find(order.id), tenths / 10), naive.reduce(order, tenths) / 10);
      assert.equal(book.find(order.id) === undefined, order.tenths === 0);
    }
    assert.deepEqual(snapshot(book, 12), naive.row(12));
    assert.equal(book.level(BID, 0)?.first.id, naive.queue(BID)[0]?.id);
  }
});

test("replay counts what it cannot apply as written, with the first row of each", () => {
  const replay = new Replay();
  replay.follow({ rows: 1, levels: 1, book: Float64Array.of(101, 50, 99, 50) });
  const book = replay.rebuild(
    messagesOf([
      [3, 777, 20, 101, ASK],
      [3, 778, 20, 105, ASK],
      [1, 1, 10, 100, BID],
      [1, 1, 5, 100, BID],
      [2, 1, 11, 100, BID],
      [1, 2, Number.NaN, 100, BID],
      [5, 0, 9, 100.5, BID],
      [1, 3, 15, 99, ASK],
      [3, 779, 20, 106, ASK],
    ]),
    1,
  );
  assert.deepEqual([...book.subarray(-4)], [101, 30, 99, 40]);
  assert.deepEqual(Object.fromEntries(replay.faults), {
    unknownOrder: { count: 2, firstRow: 1 },
    duplicateId: { count: 1, firstRow: 3 },
    oversized: { count: 1, firstRow: 4 },
    unusable: { count: 1, firstRow: 5 },
    marketable: { count: 1, firstRow: 7 },
  });
});

test("anonymous size trades first and gets an unused id", () => {
  const replay = new Replay();
  replay.follow({
    rows: 1,
    levels: 1,
    book: Float64Array.of(101, 50, 99, 50),
    messages: messagesOf([[1, 1, 20, 101, ASK]]),
  });
  const engine = new MatchingEngine(1, 8, replay.book);
  engine.limit(BID, 101, 60);
  assert.deepEqual(rowsOf(engine.tape.take()), [
    [4, 2, 30, 101, ASK],
    [4, 1, 20, 101, ASK],
    [1, 3, 10, 101, BID],
  ]);
});

test("a book of thousands of orders and levels finds each by id and keeps them sorted", () => {
  const book = new OrderBook();
  const prices = new Random(1).permutation(5000);
  const idOf = (price) => 1 + price * 2 ** 32;
  for (const price of prices) book.add(idOf(price), ASK, price, 1);
  for (const price of prices) if (price % 2) book.reduce(book.find(idOf(price)), 1);
  for (const price of prices) assert.equal(book.find(idOf(price))?.level.price, price % 2 ? undefined : price);
  for (let rank = 0; rank < 2500; rank++) assert.equal(book.level(ASK, rank).price, 2 * rank);
});
