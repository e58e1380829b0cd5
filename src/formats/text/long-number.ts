const [PLUS, MINUS, POINT, ZERO, LOWER_E] = Buffer.from("+-.0e");

/** Those that a double holds exactly. Scaling exact digits by one of them rounds as `Number` does. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/**
 * A plain number with an exponent or with more digits than a double holds, as NumPy and pandas write them.
 * NaN for any other cell.
 */
export function longNumber(bytes: Buffer, from: number, to: number): number {
  let at = bytes[from] === MINUS ? from + 1 : from;
  let digits = 0;
  let seen = 0;
  /** Zeros not yet multiplied in, since those at the end need not be. */
  let zeros = 0;
  let decimals = -1;
  for (; at < to; at++) {
    const digit = bytes[at] - ZERO;
    if (bytes[at] === POINT && decimals < 0) decimals = 0;
    else if (digit < 0 || digit > 9) break;
    else {
      seen++;
      zeros++;
      if (decimals >= 0) decimals++;
      for (; digit > 0 && zeros > 0; zeros--) digits *= 10;
      digits += digit;
    }
  }
  let exponent = 0;
  if (at + 1 < to && (bytes[at] | 32) === LOWER_E) {
    const sign = bytes[++at];
    if ((sign === MINUS || sign === PLUS) && at + 1 < to) at++;
    for (; at < to && bytes[at] >= ZERO && bytes[at] <= ZERO + 9; at++) exponent = exponent * 10 + (bytes[at] - ZERO);
    if (sign === MINUS) exponent = -exponent;
  }
  if (at < to || seen === 0) return Number.NaN;
  const power = exponent + zeros - Math.max(decimals, 0);
  if (digits > Number.MAX_SAFE_INTEGER || Math.abs(power) >= POWERS_OF_TEN.length)
    return Number(bytes.toString("latin1", from, to));
  const size = power < 0 ? digits / POWERS_OF_TEN[-power] : digits * POWERS_OF_TEN[power];
  return bytes[from] === MINUS ? -size : size;
}
