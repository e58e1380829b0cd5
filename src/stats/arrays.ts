export type NumberArray = Float64Array | Float32Array | Int32Array | Uint32Array | Int8Array | Uint8Array;

/** The parts, at least one, end to end in a new array of their type. */
export function concatenate<Part extends NumberArray>(parts: readonly Part[]): Part {
  const Type = parts[0].constructor as new (length: number) => Part;
  const whole = new Type(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** A copy with room for at least `length` numbers, or the array itself if it has the room. */
export function withRoom<Items extends NumberArray>(items: Items, length: number): Items {
  if (length <= items.length) return items;
  const grown = new (items.constructor as new (length: number) => Items)(Math.max(length, 2 * items.length));
  grown.set(items);
  return grown;
}

/** A copy that worker threads read in place, where an ordinary array would be copied for each task. */
export function shared<Items extends NumberArray>(items: Items): Items {
  const Type = items.constructor as new (buffer: SharedArrayBuffer) => Items;
  const copy = new Type(new SharedArrayBuffer(items.byteLength));
  copy.set(items);
  return copy;
}

/** `count` of the items, evenly spread and in their order; all of them if there are no more. */
export function evenlySpread<Item>(items: readonly Item[], count: number): Item[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / length)]);
}

/** How many of the ascending values lie below `bound`. */
export function countBelow(values: ArrayLike<number>, bound: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}
