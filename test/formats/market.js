import { MatchingEngine } from "../../dist/market/matching-engine.js";
import { Random } from "../../dist/stats/random.js";

/**
 * Seeded order flow from an empty book, with times in whole microseconds. Its first `OPENING_ROWS` rows fill fifteen
 * levels a side, and at least twelve stay filled.
 */
export const OPENING_ROWS = 30;

export function orderFlow(rows, seed = 1) {
  const random = new Random(seed, "formats");
  const engine = new MatchingEngine(10, rows);
  const { book } = engine;
  engine.timeNs = 34_200e9;
  for (let level = 1; level <= OPENING_ROWS / 2; level++) {
    for (const side of [1, -1]) engine.limit(side, 2_035_200 - side * level * 100, 100);
  }
  while (engine.tape.rows < rows) {
    engine.timeNs += 1000 * Math.ceil(random.exponential() * 50_000);
    const side = random.uniform() < 0.5 ? 1 : -1;
    const size = 1 + random.integer(300);
    const draw = book.depth(side) <= 12 ? 0 : random.uniform();
    const order = book.level(side, random.integer(12)).first;
    if (draw < 0.4) engine.limit(side, book.level(-side, 0).price - side * 100 * (1 + random.integer(20)), size);
    else if (draw < 0.9) engine.cancel(order, draw < 0.5 ? size : order.size);
    else engine.execute(book.level(side, 0).first, size);
  }
  return engine.tape.take(rows);
}
