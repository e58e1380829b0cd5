/**
 * Seeded random numbers: Chris Doty-Humphrey's sfc32.
 * Each use names its own stream, as in `new Random(seed, "permutation")`, so that no result depends on call order.
 */
export class Random {
  readonly #state = new Int32Array([0x9e3779b9, 0x243f6a88, 0xb7e15162, 1]);

  constructor(seed: number, ...stream: (string | number)[]) {
    const key = JSON.stringify([seed, ...stream]);
    for (let i = 0; i < key.length; i++) {
      this.#state[0] ^= Math.imul(key.charCodeAt(i), 0x85ebca6b);
      this.#next();
    }
    for (let i = 0; i < 15; i++) this.#next();
  }

  #next(): number {
    const s = this.#state;
    const result = (s[0] + s[1] + s[3]++) | 0;
    s[0] = s[1] ^ (s[1] >>> 9);
    s[1] = s[2] + (s[2] << 3);
    s[2] = ((s[2] << 21) | (s[2] >>> 11)) + result;
    return result;
  }

  /** Uniform on the open interval (0, 1). */
  uniform(): number {
    return ((this.#next() >>> 0) + 0.5) / 2 ** 32;
  }

  /** A whole number from 0 to `count` − 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Standard normal, by Box and Muller's transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Exponential with mean 1. */
  exponential(): number {
    return -Math.log(this.uniform());
  }

  /** Fisher and Yates's shuffle, in place. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      const held = items[i];
      items[i] = items[j];
      items[j] = held;
    }
    return items;
  }

  /** The numbers from 0 to `count` − 1 in random order. */
  permutation(count: number): Int32Array {
    return this.shuffle(new Int32Array(count).map((_, i) => i));
  }
}
