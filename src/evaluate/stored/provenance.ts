import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, isInputError } from "../../common/input-error.js";
import { listFiles } from "../../formats/list-files.js";
import { isProfileFile } from "./file.js";

/** The files that one data argument stood for when a profile was made. */
export interface Provenance {
  argument: string;
  files: { path: string; size: number; modified: number; digest?: string }[];
}

const STREAM_FROM_BYTES = 2 ** 24;

export function digestOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("base64url").slice(0, 22);
}

async function digestOfFile(path: string, size: number): Promise<string> {
  if (size < STREAM_FROM_BYTES) return digestOf(readFileSync(path));
  const digests: string[] = [];
  for await (const block of createReadStream(path, { highWaterMark: STREAM_FROM_BYTES })) digests.push(digestOf(block));
  return digestOf(digests.join());
}

async function filesOf(argument: string): Promise<string[]> {
  return (await listFiles(argument)).files.map((path) => resolve(path)).sort();
}

/** Part i of n reads only its share of the files for their digests, and merging brings the shares together. */
export async function recordFiles(argument: string, [part, count]: readonly [number, number]): Promise<Provenance> {
  const files: Provenance["files"] = [];
  for (const [index, path] of (await filesOf(argument)).entries()) {
    const { size, mtimeMs: modified } = statSync(path);
    files.push({
      path,
      size,
      modified,
      digest: index % count === part - 1 ? await digestOfFile(path, size) : undefined,
    });
  }
  return { argument: resolve(argument), files };
}

export function mergeProvenance(records: readonly Provenance[]): Provenance[] {
  const byArgument = new Map<string, Map<string, Provenance["files"][number]>>();
  for (const { argument, files } of records) {
    const known = byArgument.get(argument) ?? new Map();
    for (const file of files) if (!known.get(file.path)?.digest) known.set(file.path, file);
    byArgument.set(argument, known);
  }
  return [...byArgument].map(([argument, files]) => ({ argument, files: [...files.values()] }));
}

/** Refuses a profile whose data is still in place but has changed. Without its data, a profile stands alone. */
export async function checkFresh(profile: string, provenance: readonly Provenance[]): Promise<void> {
  const stale = (path: string, how: string): InputError =>
    new InputError(`${profile} is out of date: ${path} ${how} since it was made. Make the profile again.`);
  for (const { argument, files } of provenance) {
    if (!files.some(({ path }) => existsSync(path))) continue;
    for (const { path, size, modified, digest } of files) {
      const now = statSync(path, { throwIfNoEntry: false });
      if (!now) throw stale(path, "has been removed");
      const same = now.size === size && (now.mtimeMs === modified || (await digestOfFile(path, size)) === digest);
      if (!same) throw stale(path, "has changed");
    }
    const recorded = new Set(files.map(({ path }) => path));
    const present = await filesOf(argument).catch((error: unknown) =>
      isInputError(error) ? [] : Promise.reject(error),
    );
    const added = present.find((path) => !recorded.has(path) && !isProfileFile(path));
    if (added) throw stale(added, "has been added");
  }
}
