// NumPy's .npy format: numpy.org/doc/stable/reference/generated/numpy.lib.format.html. Arrays are read a range at a time.
import { InputError } from "../../common/input-error.js";
import { hold, nameOf, openBytes, readRange, sizeOf, startsWith } from "../bytes.js";
import type { FileRef, TimeUnit } from "../dataset.js";
import { damaged, quote } from "../errors.js";
import { pickleError, refusal } from "../refusals.js";

const TYPES = {
  f8: Float64Array,
  f4: Float32Array,
  i8: BigInt64Array,
  u8: BigUint64Array,
  i4: Int32Array,
  u4: Uint32Array,
  i2: Int16Array,
  u2: Uint16Array,
  i1: Int8Array,
  u1: Uint8Array,
};

export type Values = InstanceType<(typeof TYPES)[keyof typeof TYPES]>;

/** An array in C order. */
export interface Npy {
  file: FileRef;
  dataStart: number;
  type: keyof typeof TYPES;
  shape: number[];
  /** Of datetime64 and timedelta64. */
  unit?: TimeUnit;
}

export function product(numbers: number[]): number {
  return numbers.reduce((all, number) => all * number, 1);
}

function typeOf(descr: string | undefined, file: FileRef): Pick<Npy, "type" | "unit"> {
  if (descr === "|O") {
    const member = file.member ? `[${JSON.stringify(file.member.name.replace(/\.npy$/, ""))}]` : "";
    throw pickleError(nameOf(file), `numpy.load(${JSON.stringify(file.path)}, allow_pickle=True)${member}`);
  }
  const unit = /^<[Mm]8\[(s|ms|us|ns)\]$/.exec(descr ?? "")?.[1] as TimeUnit | undefined;
  const type = unit ? "i8" : /^[<|]([fiu]\d)$/.exec(descr ?? "")?.[1];
  if (type && type in TYPES) return { type: type as Npy["type"], unit };
  throw new InputError(
    `${nameOf(file)} holds ${descr ? `values of type ${quote(descr)}` : "records"}. Save plain numbers, as with array.astype("float64").`,
  );
}

/** The same values with the last axis varying fastest. `DataFrame.to_numpy()` often gives the opposite order. */
function toCOrder(array: Npy): Npy {
  const { type, shape } = array;
  const { BYTES_PER_ELEMENT } = TYPES[type];
  const count = product(shape);
  const from = readValues(array, 0, count);
  const held = new Uint8Array(new SharedArrayBuffer(count * BYTES_PER_ELEMENT));
  const to = new TYPES[type](held.buffer as unknown as ArrayBuffer);
  const strides = shape.map((_, axis) => product(shape.slice(0, axis)));
  let at = 0;
  const walk = (axis: number, offset: number): void => {
    const [length, stride] = [shape[axis], strides[axis]];
    if (axis === shape.length - 1) for (let i = 0; i < length; i++) to[at++] = from[offset + i * stride];
    else for (let i = 0; i < length; i++) walk(axis + 1, offset + i * stride);
  };
  if (count > 0) walk(0, 0);
  return { ...array, file: { ...array.file, held }, dataStart: 0 };
}

export async function openNpy(stored: FileRef): Promise<Npy> {
  const name = nameOf(stored);
  const { head, chunks, packed, close } = await openBytes(stored);
  try {
    if (!startsWith(head, "\x93NUMPY") || head.length < 12)
      throw refusal(head.subarray(0, 5), name) ?? damaged(name, "NumPy", "no header");
    const dataStart = head[6] === 1 ? 10 + head.readUInt16LE(8) : 12 + head.readUInt32LE(8);
    const header = head.toString("latin1", 10, Math.min(dataStart, 2 ** 16));
    const dimensions = /'shape':\s*\(([\d\s,L]{0,200})\)/.exec(header)?.[1];
    if (dimensions === undefined) throw damaged(name, "NumPy", "no shape");
    const shape = dimensions.match(/\d+/g)?.map(Number) ?? [];
    const kind = typeOf(/'descr':\s*'([^']*)'/.exec(header)?.[1], stored);
    const fortran = /'fortran_order':\s*True/.test(header) && shape.length > 1;
    const array = { file: packed || fortran ? await hold(stored, chunks) : stored, dataStart, shape, ...kind };
    if (!(dataStart + product(shape) * TYPES[kind.type].BYTES_PER_ELEMENT <= sizeOf(array.file))) {
      throw damaged(name, "NumPy", `too few bytes for the shape [${shape.join(", ")}]`);
    }
    return fortran ? toCOrder(array) : array;
  } finally {
    await close();
  }
}

/** `count` values from value number `start` on. */
export function readValues({ file, dataStart, type }: Npy, start: number, count: number): Values {
  const { BYTES_PER_ELEMENT } = TYPES[type];
  const bytes = readRange(file, dataStart + start * BYTES_PER_ELEMENT, count * BYTES_PER_ELEMENT);
  if (bytes.length < count * BYTES_PER_ELEMENT) throw damaged(nameOf(file), "NumPy", "it changed while it was read");
  return new TYPES[type](bytes.buffer as ArrayBuffer, 0, count);
}

export function toDoubles(values: Values): Float64Array {
  if (values instanceof Float64Array) return values;
  if (!(values instanceof BigInt64Array || values instanceof BigUint64Array)) return new Float64Array(values);
  // By halves, which makes no BigInt.
  const halves = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  const signed = values instanceof BigInt64Array;
  const doubles = new Float64Array(values.length);
  for (let i = 0; i < doubles.length; i++) {
    doubles[i] = (signed ? halves[2 * i + 1] : halves[2 * i + 1] >>> 0) * 2 ** 32 + (halves[2 * i] >>> 0);
  }
  return doubles;
}
