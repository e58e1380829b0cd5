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
