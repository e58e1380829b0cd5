const SLOTS = 1024;

/** The values of cells seen before in a block, found by their bytes, so that a symbol or a date is decoded once. */
export class CellMemo {
  /** By a hash of the bytes: the start, the length plus 1, and the value. A later cell replaces an earlier one. */
  #cells?: Float64Array;

  constructor(readonly bytes: Buffer) {}

  get(from: number, to: number): number | undefined {
    const { bytes } = this;
    const cells = this.#cells;
    const slot = this.#slot(from, to);
    if (!cells || cells[slot + 1] !== to - from + 1) return undefined;
    for (let at = from, other = cells[slot] | 0; at < to; at++, other++)
      if (bytes[at] !== bytes[other]) return undefined;
    return cells[slot + 2];
  }

  set(from: number, to: number, value: number): void {
    this.#cells ??= new Float64Array(3 * SLOTS);
    this.#cells.set([from, to - from + 1, value], this.#slot(from, to));
  }

  /** The last few bytes tell symbols and dates apart. */
  #slot(from: number, to: number): number {
    let hash = to - from;
    for (let at = Math.max(from, to - 8); at < to; at++) hash = (Math.imul(hash, 31) + this.bytes[at]) | 0;
    return 3 * (hash & (SLOTS - 1));
  }
}
