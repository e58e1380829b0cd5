// One rollout, with error correction. Each token is corrected before the network reads it, so the context is always the
// messages that really happened.
import { ASK, BID, type Level, type Order, tidySize } from "../../market/order-book.js";
import {
  DELETION,
  EXECUTION,
  LEVEL_WIDTH,
  LIMIT_ORDER,
  NS_PER_SECOND,
  PARTIAL_CANCEL,
  type Sequence,
} from "../../market/sequence.js";
import { History, promptEvents, sizeOfLots } from "../tokens/messages.js";
import { bestLevels, canSpareOrder, LEVELS_BEYOND, midOf, send, youngOrders } from "../tokens/orders.js";
import type { Writing } from "../tokens/sampler.js";
import type { Venue } from "../venue.js";
import type { Codec, Lobs5Config } from "./config.js";
import { booksBefore, readFields, tokensOf } from "./examples.js";
import {
  DIGIT,
  DISTANCE,
  digitsOf,
  FIELDS,
  offsetOf,
  REFERENCE,
  referenceFields,
  SIZE,
  signOf,
  TIME,
  WAIT,
} from "./fields.js";
import { drawImage, SUMMARY } from "./image.js";
import { markPrices, markSizes, PRICE_FAMILIES, SIZE_FAMILIES, sceneOf, sizeToken } from "./marks.js";
import { Pen } from "./pen.js";
import type { Cue } from "./predictor.js";
import { drawValue, MOST_TOKENS, tokenOf } from "./vocabulary.js";

/** The directions, by token. */
const SIDES = [ASK, BID];

/** A size, and the resting orders that the message could be about. */
interface Sized {
  size: number;
  orders: Order[];
}

export class Author {
  readonly #history = new History();
  readonly #pen: Pen;
  readonly #priceMarks: Float32Array;
  readonly #sizeMarks = new Uint8Array(SIZE_FAMILIES * MOST_TOKENS);
  #lastBook: Float64Array | undefined;

  constructor(
    readonly venue: Venue,
    readonly prompt: Sequence,
    readonly config: Lobs5Config,
    readonly codec: Codec,
  ) {
    this.#pen = new Pen(codec.vocabulary, venue.random);
    this.#priceMarks = new Float32Array(PRICE_FAMILIES * codec.vocabulary[DISTANCE].length);
  }

  *write(): Writing<Cue, never> {
    const events = promptEvents(this.prompt);
    const fields = readFields(events, this.codec.sizes.lot, this.#history);
    const tokens = tokensOf(fields.subarray(-this.config.context * FIELDS), this.codec.vocabulary);
    for (const [n, book] of booksBefore(events).slice(-this.config.context).entries()) {
      this.#begin(book);
      for (const token of tokens.subarray(n * FIELDS, (n + 1) * FIELDS)) yield* this.#pen.tell(token);
    }
    for (;;) yield* this.#message();
  }

  #begin(book: Float64Array): void {
    const image = new Float32Array(SUMMARY + this.config.image);
    drawImage(image, book, this.#lastBook ?? book, this.codec);
    this.#lastBook = book;
    this.#pen.begin(image);
  }

  *#message(): Writing<Cue, void> {
    const { venue, prompt } = this;
    const pen = this.#pen;
    const book = new Float64Array(prompt.levels * LEVEL_WIDTH);
    venue.book.snapshot(book, 0, prompt.levels);
    this.#begin(book);

    const allows = (type: number, side: number): boolean =>
      type === LIMIT_ORDER || this.#targets(type, side).length > 0;
    const type = LIMIT_ORDER + (yield* pen.draw((token) => SIDES.some((side) => allows(LIMIT_ORDER + token, side))));
    const direction = SIDES[yield* pen.draw((token) => allows(type, SIDES[token]))];
    const price = yield* this.#price(type, direction);
    const { size: drawn, orders } = yield* this.#size(type, direction, price);
    const waitNs = yield* this.#wait();
    const order = yield* this.#reference(orders);
    const size = order && type === DELETION ? order.size : drawn;

    if (pen.redrew) venue.repairs.redrawn++;
    this.#history.add(send(venue, { type, direction, price, size, waitNs }, order));
  }

  /** The levels that a cancel or an execution can be at. */
  #targets(type: number, direction: number): Level[] {
    const { book, sizes } = this.venue;
    const levels = bestLevels(book, direction, type === EXECUTION ? 1 : this.prompt.levels + LEVELS_BEYOND);
    if (type !== PARTIAL_CANCEL) return canSpareOrder(book, direction) ? levels : [];
    return levels.filter((level) => youngOrders(level).some(({ size }) => size >= 2 * sizes.lot));
  }

  /** A new order must not cross, and anything else must be at a price where it can happen. */
  *#price(type: number, direction: number): Writing<Cue, number> {
    const { venue, codec } = this;
    const mid = midOf(venue);
    const farthest = codec.vocabulary[DISTANCE].length - 1;
    const targets = type === LIMIT_ORDER ? [venue.level(direction, 0)] : this.#targets(type, direction);
    const priceAt = (sign: number, distance: number): number | undefined => {
      const offset = sign === 1 ? distance : -distance;
      if (signOf(offset) !== sign) return undefined;
      const price = Math.floor(mid) + offset;
      if (type === LIMIT_ORDER && venue.canRest(direction, price)) return price;
      return targets.find((level) => Math.max(-farthest, Math.min(farthest, offsetOf(level.price, mid))) === offset)
        ?.price;
    };
    const sign = yield* this.#pen.draw((token) =>
      codec.vocabulary[DISTANCE].some((_, distance) => priceAt(token, distance) !== undefined),
    );
    markPrices(
      this.#priceMarks,
      sceneOf(venue.book, this.#history, direction, this.prompt.levels, codec.sizes.typical),
      sign,
    );
    const distance = yield* this.#pen.draw((token) => priceAt(sign, token) !== undefined, this.#priceMarks);
    return priceAt(sign, distance) as number;
  }

  /** A deletion has the size of a resting order. A partial cancel leaves some of its order, and an execution may. */
  *#size(type: number, direction: number, price: number): Writing<Cue, Sized> {
    const { venue, codec } = this;
    const { lot } = codec.sizes;
    const level = venue.book.levelAt(direction, price);
    const marks = this.#sizeMarks;
    markSizes(marks, level, direction, this.#history, codec);
    const sizeOf = (token: number): number => sizeOfLots(drawValue(codec.vocabulary[SIZE][token], venue.random), lot);
    if (type === LIMIT_ORDER || !level) return { size: sizeOf(yield* this.#pen.draw(undefined, marks)), orders: [] };

    const queue = type === EXECUTION ? [level.first as Order] : youngOrders(level);
    const tokens = queue.map(({ size }) => sizeToken(size, codec));
    if (type === DELETION) {
      const token = yield* this.#pen.draw((drawn) => tokens.includes(drawn), marks);
      return { size: 0, orders: queue.filter((_, i) => tokens[i] === token) };
    }
    const largest = Math.max(...queue.map(({ size }) => size));
    const most = type === EXECUTION ? largest : tidySize(largest - lot);
    const top = sizeToken(most, codec);
    const token = yield* this.#pen.draw((drawn) => drawn <= top, marks);
    const wanted = type === EXECUTION && token === top ? most : sizeOf(token);
    if (wanted > most) venue.repairs.repaired++;
    const size = Math.min(wanted, most);
    return { size, orders: type === EXECUTION ? queue : queue.filter((order) => order.size > size) };
  }

  /** Draws the wait, moves the clock and writes the time. */
  *#wait(): Writing<Cue, number> {
    const { venue } = this;
    const { vocabulary } = this.codec;
    let waitNs = 0;
    for (let position = WAIT; position < TIME; position++) {
      waitNs = DIGIT * waitNs + drawValue(vocabulary[position][yield* this.#pen.draw()], venue.random);
    }
    venue.advance(waitNs / NS_PER_SECOND);
    for (const [i, digit] of digitsOf(venue.engine.timeNs, REFERENCE - TIME).entries()) {
      yield* this.#pen.tell(tokenOf(vocabulary[TIME + i], digit));
    }
    return waitNs;
  }

  /** Each field of the reference is drawn among those of the orders that still match. Of equals, the youngest is taken. */
  *#reference(orders: readonly Order[]): Writing<Cue, Order | undefined> {
    const { vocabulary, sizes } = this.codec;
    let matching = (orders.length > 0 ? orders : [undefined]).map((order) => {
      const fields = referenceFields(order && this.#history.placement(order.id), this.venue.engine.timeNs, sizes.lot);
      return { order, tokens: fields.map((value, i) => tokenOf(vocabulary[REFERENCE + i], value)) };
    });
    for (let i = 0; i < FIELDS - REFERENCE; i++) {
      const token = yield* this.#pen.choose(matching.map(({ tokens }) => tokens[i]));
      matching = matching.filter(({ tokens }) => tokens[i] === token);
    }
    return matching[0].order;
  }
}
