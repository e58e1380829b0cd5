// Arrays and their description in one file, in the safetensors layout, which Python reads too: the length of a JSON
// header as 8 bytes, the header, then each array as little-endian float32.
import { readFile } from "node:fs/promises";
import { InputError } from "../common/input-error.js";
import type { Values } from "./tensor.js";

const LENGTH_BYTES = 8;

export interface FileFormat {
  /** Such as "network". */
  kind: string;
  /** The version that is written. Earlier ones are still read. */
  version: number;
}

export interface WeightFile {
  /** JSON that the caller must validate. */
  about: Record<string, unknown>;
  arrays: Values;
  bytes: Buffer;
}

export async function writeWeightFile(file: string, format: FileFormat, about: object, arrays: Values): Promise<void> {
  const metadata = { format: `lobscore ${format.kind}`, version: `${format.version}`, about: JSON.stringify(about) };
  let end = 0;
  const entries = Object.entries(arrays).map(([name, { length, byteLength }]) => {
    end += byteLength;
    return [name, { dtype: "F32", shape: [length], data_offsets: [end - byteLength, end] }];
  });
  const header = Buffer.from(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeBigUInt64LE(BigInt(header.length));
  const data = Object.values(arrays).map((array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength));
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await writeFileAtomic(file, Buffer.concat([length, header, ...data]));
}

/** Throws on anything but an intact file. */
function parse(bytes: Buffer): WeightFile & { format: string; version: number } {
  const start = LENGTH_BYTES + Number(bytes.readBigUInt64LE());
  if (start > bytes.length) throw new RangeError("The header is cut short.");
  const { __metadata__: metadata, ...entries } = JSON.parse(bytes.toString("utf8", LENGTH_BYTES, start));
  const arrays = Object.entries<{ dtype: string; data_offsets: number[] }>(entries).map(([name, entry]) => {
    const [from, to] = entry.data_offsets;
    const array = new Float32Array(new Uint8Array(bytes.subarray(start + from, start + to)).buffer);
    if (entry.dtype !== "F32" || array.byteLength !== to - from || !array.every(Number.isFinite)) {
      throw new RangeError(`${name} is damaged.`);
    }
    return [name, array];
  });
  const { format, version, about } = metadata;
  return {
    format,
    version: Number(version),
    about: { ...JSON.parse(about) },
    arrays: Object.fromEntries(arrays),
    bytes,
  };
}

export async function readWeightFile(file: string, { kind, version }: FileFormat): Promise<WeightFile> {
  const bytes = await readFile(file).catch((error: Error) => {
    throw new InputError(`Cannot read the ${kind} ${file}: ${error.message}`);
  });
  let found: ReturnType<typeof parse>;
  try {
    found = parse(bytes);
  } catch (cause) {
    throw new InputError(`${file} is not a lobscore ${kind}, or it is damaged.`, { cause });
  }
  if (found.format !== `lobscore ${kind}`) throw new InputError(`${file} is a ${found.format}, not a ${kind}.`);
  if (!(found.version <= version)) {
    throw new InputError(
      `${file} has format ${found.version}, and this release reads up to ${version}. Update lobscore.`,
    );
  }
  return found;
}
