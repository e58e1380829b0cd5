/** An entry of an `OrderIndex`, which chains those of one bucket through `sameBucket`. */
interface Indexed<Entry> {
  id: number;
  sameBucket: Entry | undefined;
}

/** Orders by id. Most orders live for a few messages, and a Map is slow under such churn. */
export class OrderIndex<Entry extends Indexed<Entry>> {
  #buckets = new Array<Entry | undefined>(256).fill(undefined);
  #size = 0;

  find(id: number): Entry | undefined {
    let entry = this.#buckets[this.#bucket(id)];
    while (entry && entry.id !== id) entry = entry.sameBucket;
    return entry;
  }

  add(entry: Entry): void {
    if (++this.#size * 2 > this.#buckets.length) this.#grow();
    this.#chain(entry);
  }

  /** `entry` is in the index. */
  remove(entry: Entry): void {
    const bucket = this.#bucket(entry.id);
    let before = this.#buckets[bucket] as Entry;
    this.#size--;
    if (before === entry) {
      this.#buckets[bucket] = entry.sameBucket;
      return;
    }
    while (before.sameBucket !== entry) before = before.sameBucket as Entry;
    before.sameBucket = entry.sameBucket;
  }

  /** Fibonacci hashing of both halves of a 53-bit id, to as many bits as the table has. */
  #bucket(id: number): number {
    const mixed = (id | 0) ^ Math.imul((id / 2 ** 32) | 0, 0x85ebca6b);
    return Math.imul(mixed, 0x9e3779b1) >>> (Math.clz32(this.#buckets.length) + 1);
  }

  #chain(entry: Entry): void {
    const bucket = this.#bucket(entry.id);
    entry.sameBucket = this.#buckets[bucket];
    this.#buckets[bucket] = entry;
  }

  #grow(): void {
    const old = this.#buckets;
    this.#buckets = new Array<Entry | undefined>(4 * old.length).fill(undefined);
    for (let entry of old) {
      while (entry) {
        const next = entry.sameBucket;
        this.#chain(entry);
        entry = next;
      }
    }
  }
}
