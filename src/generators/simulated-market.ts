// A made-up market and two imitations of it, for the demo and for tests. Nothing here was fitted to real data.
import { MatchingEngine } from "../market/matching-engine.js";
import { ASK, BID, type Level, type Order } from "../market/order-book.js";
import { NS_PER_SECOND, type Sequence } from "../market/sequence.js";
import { Random } from "../stats/random.js";

export interface SimulationOptions {
  /** `real` is stationary; `better` misses it by about a tenth; `worse` is plainly off and drifts along each sequence. */
  variant: "real" | "better" | "worse";
  sequences: number;
  /** Rows per sequence. */
  rows: number;
  seed: number;
}

interface Behaviour {
  /** Standard deviations of two slow hidden states: log activity, and the tilt of order flow towards buying. */
  activity: number;
  tilt: number;
  /** The chance that a burst of events goes on, and the mean pause between bursts. */
  burst: number;
  pauseSeconds: number;
  /** Market orders per limit order. */
  trading: number;
  /** The chance that a limit order narrows a spread of two ticks, and the mean distance of the others from the best. */
  improving: number;
  depthTicks: number;
  meanSize: number;
  roundLots: number;
  /** How far the last row of a sequence has strayed from this behaviour. */
  drift: number;
}

const REAL: Behaviour = {
  activity: 0.5,
  tilt: 0.15,
  burst: 0.75,
  pauseSeconds: 0.5,
  trading: 0.12,
  improving: 0.1,
  depthTicks: 8,
  meanSize: 110,
  roundLots: 0.7,
  drift: 0,
};

const BEHAVIOURS: Record<SimulationOptions["variant"], Behaviour> = {
  real: REAL,
  better: { ...REAL, burst: 0.7, trading: 0.13, improving: 0.085, depthTicks: 9, meanSize: 124, roundLots: 0.64 },
  worse: {
    ...REAL,
    activity: 0,
    tilt: 0,
    burst: 0.2,
    pauseSeconds: 0.2,
    trading: 0.2,
    improving: 0.04,
    roundLots: 0.1,
    drift: 3,
  },
};

const LEVELS = 10;
const TICK = 100;
const LOT = 100;
const ANCHOR_PRICE = 1_000_000;
/** The tilt that pulls back a price one tick from the anchor; it keeps long runs stationary. */
const PULL_PER_TICK = 2e-4;
const RESTING_ORDERS = 70;
/** The hidden states forget over this many events. */
const ACTIVITY_MEMORY = 600;
const TILT_MEMORY = 150;
const STATE_STEP = 10;
/** Several times the book's own memory. */
const WARM_UP_ROWS = 500;
const BURST_GAP_NS = 2e5;
const OPEN_SECONDS = 34_200;
const STARTING_SECONDS = 21_600;

/** Independent sequences of a simulated market: 10 full levels, a tick of 100, messages and times. */
export function simulateMarket({ variant, sequences, rows, seed }: SimulationOptions): Sequence[] {
  return Array.from({ length: sequences }, (_, index) => {
    const market = new Market(BEHAVIOURS[variant], new Random(seed, "simulated market", variant, index));
    return market.warmUp().run(rows);
  });
}

class Market {
  #engine = new MatchingEngine(0, WARM_UP_ROWS + 2 * RESTING_ORDERS);
  /** Orders placed, some of which have since traded. */
  readonly #orders: Order[] = [];
  #activity: number;
  #tilt: number;
  #events = 0;

  constructor(
    readonly behaviour: Behaviour,
    readonly random: Random,
  ) {
    this.#activity = behaviour.activity * random.normal();
    this.#tilt = behaviour.tilt * random.normal();
  }

  warmUp(): this {
    for (let i = 0; i < RESTING_ORDERS; i++) {
      const direction = i % 2 ? BID : ASK;
      const rank = i >> 1;
      const ticks = rank < LEVELS + 2 ? rank : Math.floor(this.behaviour.depthTicks * this.random.exponential());
      this.#place(direction, ANCHOR_PRICE - direction * TICK * (1 + ticks), 1);
    }
    while (this.#engine.tape.rows < RESTING_ORDERS + WARM_UP_ROWS) this.#step(1);
    return this;
  }

  run(rows: number): Sequence {
    const { book, nextId } = this.#engine;
    // The last market order may write a few rows too many.
    const engine = new MatchingEngine(LEVELS, rows + 16, book);
    engine.nextId = nextId;
    engine.timeNs = (OPEN_SECONDS + this.random.integer(STARTING_SECONDS)) * NS_PER_SECOND + this.random.integer(1e9);
    this.#engine = engine;
    while (engine.tape.rows < rows) this.#step(1 + (this.behaviour.drift * engine.tape.rows) / rows);
    return engine.tape.take(rows);
  }

  /** One event. `strayed` is 1 for the behaviour as stated; above 1, orders are larger and further out. */
  #step(strayed: number): void {
    const { behaviour, random } = this;
    const engine = this.#engine;
    if (this.#events++ % STATE_STEP === 0) {
      this.#activity = this.#wander(this.#activity, behaviour.activity, ACTIVITY_MEMORY);
      this.#tilt = this.#wander(this.#tilt, behaviour.tilt, TILT_MEMORY);
    }
    const pace = Math.exp(this.#activity);
    const gapNs = random.uniform() < behaviour.burst ? BURST_GAP_NS : behaviour.pauseSeconds * NS_PER_SECOND;
    engine.timeNs += Math.ceil((gapNs * random.exponential()) / pace);

    const tilt = this.#tilt - (PULL_PER_TICK * (this.#price(BID, 0) - ANCHOR_PRICE)) / TICK;
    const trading = behaviour.trading * pace;
    const draw = random.uniform() * (1 + trading + this.#orders.length / RESTING_ORDERS);
    if (draw < 1) this.#limit(draw < 0.5 + tilt / 4 ? BID : ASK, strayed);
    else if (draw < 1 + trading) this.#trade(random.uniform() < 0.5 + tilt ? BID : ASK);
    else this.#cancel();
  }

  /** A step of a first-order autoregression that keeps its standard deviation. */
  #wander(state: number, deviation: number, memory: number): number {
    const kept = 1 - STATE_STEP / memory;
    return kept * state + deviation * Math.sqrt(1 - kept * kept) * this.random.normal();
  }

  #limit(direction: number, strayed: number): void {
    const { behaviour, random } = this;
    const gaps = (this.#price(ASK, 0) - this.#price(BID, 0)) / TICK - 1;
    const inside = random.uniform() < (behaviour.improving * Math.sqrt(gaps)) / strayed;
    const ticks = inside
      ? -1 - random.integer(gaps)
      : Math.floor(behaviour.depthTicks * strayed * random.exponential());
    this.#place(direction, this.#price(direction, 0) - direction * TICK * ticks, strayed);
  }

  #trade(direction: number): void {
    if (this.#refill(-direction)) return;
    this.#engine.market(direction, this.#size(1), this.#price(-direction, 1));
  }

  #cancel(): void {
    const { random } = this;
    const orders = this.#orders;
    // Many orders are withdrawn almost at once.
    const at = random.uniform() < 0.3 ? orders.length - 1 : random.integer(orders.length);
    const order = orders[at];
    if (order.size > 0) {
      if (this.#refill(order.level.direction)) return;
      this.#engine.cancel(order, random.uniform() < 0.04 ? Math.ceil(order.size / 2) : order.size);
      if (order.size > 0) return;
    }
    orders[at] = orders[orders.length - 1];
    orders.pop();
  }

  /** Adds a far level to a side that could not lose two and still show ten. */
  #refill(direction: number): boolean {
    const depth = this.#engine.book.depth(direction);
    if (depth >= LEVELS + 2) return false;
    this.#place(direction, this.#price(direction, depth - 1) - direction * TICK, 1);
    return true;
  }

  #place(direction: number, price: number, strayed: number): void {
    const order = this.#engine.limit(direction, price, this.#size(strayed));
    if (order) this.#orders.push(order);
  }

  #size(strayed: number): number {
    const size = this.behaviour.meanSize * strayed * this.random.exponential();
    return this.random.uniform() < this.behaviour.roundLots ? LOT * Math.ceil(size / LOT) : Math.ceil(size);
  }

  #price(direction: number, rank: number): number {
    return (this.#engine.book.level(direction, rank) as Level).price;
  }
}
