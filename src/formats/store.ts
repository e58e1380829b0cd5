// Room for numbers that every thread can read: shared memory, or a temporary file.
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, statfsSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "../common/input-error.js";

/** The numbers themselves, or a file descriptor and the byte at which they start. Any thread can use either. */
export type Store = Float64Array | FilePlace;
type FilePlace = [file: number, start: number];

export function inMemory(count: number): Store {
  return new Float64Array(new SharedArrayBuffer(8 * count));
}

/** It is made on first use, and has no name, so the system frees it however the process ends. */
export class TemporaryFile {
  #descriptor: number | undefined;
  #bytes = 0;

  /** Undefined where the temporary folder cannot be written, or the file would take over half the room there. */
  reserve(count: number): Store | undefined {
    try {
      const { bavail, bsize } = statfsSync(tmpdir());
      if (2 * (this.#bytes + 8 * count) > this.#bytes + bavail * bsize) return undefined;
      if (this.#descriptor === undefined) {
        const path = join(tmpdir(), `lobscore-${randomUUID()}`);
        this.#descriptor = openSync(path, "wx+", 0o600);
        unlinkSync(path);
      }
    } catch {
      return undefined;
    }
    const store: Store = [this.#descriptor, this.#bytes];
    this.#bytes += 8 * count;
    return store;
  }

  /** Its stores must not be used afterwards. */
  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    [this.#descriptor, this.#bytes] = [undefined, 0];
  }
}

function transfer(
  move: typeof readSync | typeof writeSync,
  [file, start]: FilePlace,
  at: number,
  values: Float64Array,
): void {
  try {
    const moved = (move as typeof readSync)(file, values, 0, values.byteLength, start + 8 * at);
    if (moved < values.byteLength) throw new Error("no space left");
  } catch (error) {
    throw new InputError(
      `The temporary file in ${tmpdir()} failed: ${(error as Error).message}. Set TMPDIR to a folder with more room.`,
    );
  }
}

export function writeTo(store: Store, at: number, values: Float64Array): void {
  if (store instanceof Float64Array) store.set(values, at);
  else transfer(writeSync, store, at, values);
}

/** The numbers may be the store's own, and must not be changed. */
export function readFrom(store: Store, at: number, count: number): Float64Array {
  if (store instanceof Float64Array) return store.subarray(at, at + count);
  const values = new Float64Array(count);
  transfer(readSync, store, at, values);
  return values;
}
