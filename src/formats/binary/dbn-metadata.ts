import { damaged } from "../errors.js";

/** "DBN", the version, and the length of the metadata. */
export const PREFIX_BYTES = 8;
export const MAX_METADATA_BYTES = 2 ** 29;

const FIXED_BYTES = 100;
const VERSION_1_SYMBOL_BYTES = 22;

/** Symbols by instrument id. An id that stood for several on different days keeps its number as its name. */
export function readSymbols(metadata: Buffer, file: string): Map<string, string> {
  let at = PREFIX_BYTES + FIXED_BYTES;
  const advance = (bytes: number): number => {
    if (at + bytes > metadata.length) throw damaged(file, "DBN", "its list of symbols runs past its metadata");
    at += bytes;
    return at - bytes;
  };
  const count = (): number => metadata.readUInt32LE(advance(4));
  const definitionBytes = count();
  advance(definitionBytes);
  const width = metadata[3] === 1 ? VERSION_1_SYMBOL_BYTES : metadata.readUInt16LE(53);
  const text = (): string => metadata.toString("latin1", advance(width), at).split("\0", 1)[0];
  // The symbols that were asked for, partly found and not found.
  for (let list = 0; list < 3; list++) advance(count() * width);
  const symbols = new Map<string, string>();
  for (let mappings = count(); mappings > 0; mappings--) {
    const symbol = text();
    for (let intervals = count(); intervals > 0; intervals--) {
      advance(8);
      const id = text();
      symbols.set(id, (symbols.get(id) ?? symbol) === symbol ? symbol : id);
    }
  }
  return symbols;
}
