import { withRoom } from "./arrays.js";

const DOUBLE = new Float64Array(1);
const WORDS = new Int32Array(DOUBLE.buffer);

/** Numbers the distinct values that it sees from 0, by open addressing. A Map would box every double. */
export class Dictionary {
  size = 0;
  #values = new Float64Array(256);
  /** Each holds an id + 1, or 0 if free. At most half are taken. */
  #slots = new Int32Array(512);

  /** `value` is not NaN. */
  idOf(value: number): number {
    const slot = this.#slotOf(value);
    const id = this.#slots[slot] - 1;
    return id >= 0 ? id : this.#insert(value, slot);
  }

  /** By id. */
  values(): Float64Array {
    return this.#values.subarray(0, this.size);
  }

  #slotOf(value: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    // Adding 0 turns −0 into 0, whose bits differ.
    DOUBLE[0] = value + 0;
    const mixed = Math.imul(WORDS[0], 0x85ebca6b) ^ WORDS[1];
    let slot = Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> Math.clz32(mask);
    while (slots[slot] !== 0 && this.#values[slots[slot] - 1] !== value) slot = (slot + 1) & mask;
    return slot;
  }

  #insert(value: number, slot: number): number {
    this.#values[this.size] = value + 0;
    this.#slots[slot] = ++this.size;
    if (this.size === this.#values.length) {
      this.#values = withRoom(this.#values, 4 * this.size);
      this.#slots = new Int32Array(8 * this.size);
      for (let id = 0; id < this.size; id++) this.#slots[this.#slotOf(this.#values[id])] = id + 1;
    }
    return this.size - 1;
  }
}
