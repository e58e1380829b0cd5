/** The values of cells seen before in a block, found by their bytes, so that a symbol or a date is decoded once. */
export class CellMemo {
  #cells?: Map<number, { from: number; to: number; value: number }>;

  constructor(readonly bytes: Buffer) {}

  get(from: number, to: number): number | undefined {
    const { bytes } = this;
    const cell = this.#cells?.get(this.#hash(from, to));
    if (!cell || cell.to - cell.from !== to - from) return undefined;
    for (let at = from, other = cell.from; at < to; at++, other++) if (bytes[at] !== bytes[other]) return undefined;
    return cell.value;
  }

  set(from: number, to: number, value: number): void {
    this.#cells ??= new Map();
    this.#cells.set(this.#hash(from, to), { from, to, value });
  }

  #hash(from: number, to: number): number {
    let hash = 0;
    for (let at = from; at < to; at++) hash = (Math.imul(hash, 131) + this.bytes[at]) & 0x3fffffff;
    return hash;
  }
}
