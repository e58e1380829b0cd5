import type { Origin } from "../market/sequence.js";
import type { Reading } from "./dataset.js";
import { report } from "./problems.js";

/** LOBS5's "not available", which leaks into ids, prices and times. */
export const NOT_AVAILABLE = -9999;

const INT32_MAX = 2 ** 31 - 1;
const LOBSTER_DUMMY = 9_999_999_999;

/** What LOBSTER, JAX-LOB and ABIDES write for no price, and Databento's 2^63 − 1. */
export function isPriceMarker(price: number): boolean {
  const size = Math.abs(price);
  if (price === -1 || price === NOT_AVAILABLE || !(size < 9e18)) return true;
  return size === LOBSTER_DUMMY || size === INT32_MAX || size === INT32_MAX + 1;
}

function isEmpty(price: number, size: number): boolean {
  if (size === 0 || size === NOT_AVAILABLE || !Number.isFinite(size) || Math.abs(size) === LOBSTER_DUMMY) return true;
  // In float32 the dummy becomes 1e10, which alone in one column may be a real value.
  return (
    isPriceMarker(price) || (Math.abs(size) === 1e10 && Math.abs(price) >= 1e6 && Math.log10(Math.abs(price)) % 2 === 0)
  );
}

/** The place of the next level that may be empty. Nearly all are far from any marker. */
function nextUnusual(book: Float64Array, from: number): number {
  let at = from;
  for (const end = book.length | 0; at < end; at = (at + 2) | 0) {
    const price = book[at];
    const size = book[(at + 1) | 0];
    if (!(price > 0 && size > 0 && price + size < INT32_MAX)) break;
  }
  return at;
}

/** Gives every empty level, however it is marked, price NaN and size 0. */
export function clearEmptyLevels(book: Float64Array, width: number, reading: Reading, origin?: Origin): void {
  for (let at = nextUnusual(book, 0); at < book.length; at = nextUnusual(book, at + 2)) {
    const price = book[at];
    const size = book[at + 1];
    if (!isEmpty(price, size)) continue;
    if (Number.isNaN(size) && price !== 0 && !isPriceMarker(price)) {
      const row = Math.floor(at / width);
      report(reading, "price-without-size", origin?.file, origin ? origin.lines[row] : row + 1);
    }
    book[at] = Number.NaN;
    book[at + 1] = 0;
  }
}

const EXACT_IDS = 2n ** 53n;
/** The largest prime below 2^52. */
const ID_MODULUS = 2n ** 52n - 47n;

/**
 * An id as a double. Those past 2^53 are folded into [2^52, 2^53) without a table, so that threads agree. Two of them
 * meet only if they differ by a multiple of a 52-bit prime.
 */
export function foldId(id: bigint): number {
  if (id < EXACT_IDS && id > -EXACT_IDS) return Number(id);
  return 2 ** 52 + Number(BigInt.asUintN(256, id) % ID_MODULUS);
}
