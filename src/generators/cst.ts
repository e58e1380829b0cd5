// Cont, Stoikov and Talreja's model with empirical rates, as in LOB-Bench (arXiv 2502.09172). At i ticks from the
// opposite best price, limit orders of one size arrive at rate λ(i) and each resting share is cancelled at rate θ(i).
// Market orders arrive at rate μ. Both sides have the same rates.
import { z } from "zod";
import { ASK, BID, type Level, tidySize } from "../market/order-book.js";
import {
  ASK_PRICE,
  BID_PRICE,
  DELETION,
  EXECUTION,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  PARTIAL_CANCEL,
} from "../market/sequence.js";
import { pickByWeight } from "../stats/categorical.js";
import { sum } from "../stats/describe.js";
import { directionOf, type Events, kindOf, trainingFlow, typeOf } from "./events.js";
import type { Generator } from "./generator.js";
import { drawSize, inferLot, lotSchema, tallySizes } from "./sizes.js";
import { eventSampler, type Venue } from "./venue.js";

const LEAST_EVENTS = 500;
const FURTHEST = 2 ** 30;

/** Distances below 32 have a band each, and every doubling beyond has 16, so that one table suits any tick size. */
export function bandOf(distance: number): number {
  const ticks = distance < 1 ? 1 : distance > FURTHEST ? FURTHEST : (distance + 0.5) | 0;
  const shift = Math.max(0, 27 - Math.clz32(ticks));
  return 16 * shift + (ticks >> shift);
}

const BANDS = bandOf(FURTHEST) + 1;
const byBand = z.array(z.number().nonnegative()).min(2).max(BANDS);

/** Rates are per second and per side. */
const schema = z.object({
  /** λ, summed over each band. */
  limitRates: byBand.refine((rates) => rates[0] === 0 && sum(rates) > 0, "Expected limit orders, from band 1 on"),
  /** θ in each band. The last holds for all further out. */
  cancelRates: byBand,
  /** μ. */
  marketRate: z.number().nonnegative(),
  /** The share of cancels that leave part of the order. */
  partialShare: z.number().min(0).max(1),
  lot: lotSchema,
  orderSize: z.number().positive(),
  meanMarketSize: z.number().positive(),
});

type Parameters = z.infer<typeof schema>;

export const generator: Generator<Parameters> = {
  makes: "messages",
  schema,

  async fit(data, settings) {
    const { sequences, counts, seconds } = trainingFlow(data, LEAST_EVENTS, settings);
    const tally: Tally = {
      limits: new Float64Array(BANDS),
      cancels: new Float64Array(BANDS),
      resting: new Float64Array(BANDS),
    };
    for (const events of sequences) count(events, tally);
    const ofType = (byKind: number[], type: number): number => byKind[kindOf(type, BID)] + byKind[kindOf(type, ASK)];
    const perSide = (type: number): number => ofType(counts, type) / seconds / 2;
    const limits = Array.from(tally.limits.subarray(0, tally.limits.findLastIndex(Boolean) + 1));
    const lot = inferLot(sequences);
    const { volume, complete } = tallySizes(sequences, lot, false);
    const meanSize = (type: number): number => ofType(volume, type) / ofType(complete, type) || lot;
    return {
      limitRates: limits.map((orders) => (perSide(LIMIT_ORDER) * orders) / sum(limits)),
      cancelRates: cancelRates(tally, sum(counts) / seconds),
      marketRate: perSide(EXECUTION),
      partialShare: perSide(PARTIAL_CANCEL) / (perSide(PARTIAL_CANCEL) + perSide(DELETION)) || 0,
      lot,
      orderSize: tidySize(lot * Math.max(1, Math.round(meanSize(LIMIT_ORDER) / lot))),
      meanMarketSize: meanSize(EXECUTION),
    };
  },

  async open(parameters) {
    const { lot, orderSize, limitRates, marketRate } = parameters;
    const limitRate = sum(limitRates);
    return eventSampler({ lot, typical: orderSize }, (venue) => {
      const { random } = venue;
      const [bids, asks] = [BID, ASK].map((direction) => new Side(venue, direction, parameters));
      return () => {
        const bidRate = limitRate + marketRate + bids.cancelRate();
        const total = bidRate + limitRate + marketRate + asks.cancelRate();
        venue.advance(random.exponential() / total);
        const draw = random.uniform() * total;
        const side = draw < bidRate ? bids : asks;
        const within = draw < bidRate ? draw : draw - bidRate;
        if (within < limitRate) side.place(pickByWeight(limitRates, within));
        else if (within < limitRate + marketRate) side.execute();
        else side.cancel(within - limitRate - marketRate);
      };
    });
  },
};

/** By band, with distances measured just before each event. */
interface Tally {
  limits: Float64Array;
  /** Cancels in view, and the shares in view summed over the events: what the book does not show counts in neither. */
  cancels: Float64Array;
  resting: Float64Array;
}

function count({ flow, row, kind }: Events, tally: Tally): void {
  const { book, messages } = flow;
  const width = flow.levels * LEVEL_WIDTH;
  for (let n = 0; n < row.length; n++) {
    const start = (row[n] - 1) * width;
    const ask = book[start + ASK_PRICE];
    const bid = book[start + BID_PRICE];
    const price = messages.price[row[n]];
    let inView = false;
    for (let at = start; at < start + width; at += 2) {
      if (!(book[at + 1] > 0)) continue;
      tally.resting[bandOf(at % LEVEL_WIDTH === ASK_PRICE ? book[at] - bid : ask - book[at])] += book[at + 1];
      inView ||= book[at] === price;
    }
    const band = bandOf(directionOf(kind[n]) === BID ? ask - price : price - bid);
    if (typeOf(kind[n]) === LIMIT_ORDER) tally.limits[band]++;
    else if (typeOf(kind[n]) !== EXECUTION && inView) tally.cancels[band]++;
  }
}

/** θ = cancels per share-second. One made-up cancel at the rate of the band before steadies bands with few or none. */
function cancelRates({ cancels, resting }: Tally, eventsPerSecond: number): number[] {
  let rate = (sum(cancels) * eventsPerSecond) / sum(resting) || 0;
  return Array.from(cancels.subarray(0, Math.max(2, resting.findLastIndex(Boolean) + 1)), (count, band) => {
    rate = (count + 1) / (resting[band] / eventsPerSecond + 1 / rate);
    return rate;
  });
}

/** The events of one side of a rollout. */
class Side {
  /** Σ θ(i) × shares at i. It is kept up to date while the opposite best price stays at `#anchor`. */
  #cancelRate = 0;
  #anchor = Number.NaN;

  constructor(
    readonly venue: Venue,
    readonly direction: number,
    readonly parameters: Parameters,
  ) {}

  cancelRate(): number {
    const { venue, direction } = this;
    const anchor = venue.best(-direction);
    if (anchor !== this.#anchor) {
      this.#anchor = anchor;
      this.#cancelRate = 0;
      for (let rank = venue.book.depth(direction) - 1; rank >= 0; rank--) {
        const { price, size } = venue.level(direction, rank);
        this.#cancelRate += this.#hazard(price) * size;
      }
    }
    return this.#cancelRate;
  }

  place(band: number): void {
    const { venue, direction } = this;
    const shift = Math.max(0, (band >> 4) - 1);
    const distance = ((band - 16 * shift) << shift) + (shift > 0 ? venue.random.integer(1 << shift) : 0);
    const price = Math.round(this.#anchor) - direction * distance;
    if (venue.canRest(direction, price)) {
      venue.engine.limit(direction, price, this.parameters.orderSize);
      this.#cancelRate += this.#hazard(price) * this.parameters.orderSize;
    } else {
      venue.repairs.redrawn++;
    }
  }

  execute(): void {
    const { venue, direction } = this;
    const level = venue.level(direction, 0);
    const before = level.size;
    venue.execute(direction, drawSize(this.parameters.meanMarketSize, venue.sizes.lot, venue.random));
    this.#shrunk(level, before);
  }

  /** Cancels at the level on which `draw`, below the cancel rate, falls. */
  cancel(draw: number): void {
    const { venue, direction } = this;
    const { partialShare, lot, orderSize } = this.parameters;
    const depth = venue.book.depth(direction);
    let level = venue.level(direction, 0);
    for (let rank = 0, left = draw; rank < depth && left >= 0; rank++) {
      level = venue.level(direction, rank);
      left -= this.#hazard(level.price) * level.size;
    }
    const before = level.size;
    if (venue.random.uniform() < partialShare) venue.trim(level, tidySize(lot * Math.ceil(orderSize / lot / 2)));
    else venue.delete(level);
    this.#shrunk(level, before);
  }

  #shrunk(level: Level, before: number): void {
    this.#cancelRate -= this.#hazard(level.price) * (before - level.size);
    // The venue may have made up for a vanished level with a deep one.
    if (level.size === 0) this.#anchor = Number.NaN;
  }

  #hazard(price: number): number {
    const { cancelRates } = this.parameters;
    return cancelRates[Math.min(cancelRates.length - 1, bandOf((this.#anchor - price) * this.direction))];
  }
}
