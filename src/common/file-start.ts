import { closeSync, openSync, readSync } from "node:fs";

export function fileStartsWith(path: string, opening: Buffer): boolean {
  const start = Buffer.alloc(opening.length);
  const file = openSync(path, "r");
  readSync(file, start);
  closeSync(file);
  return start.equals(opening);
}
