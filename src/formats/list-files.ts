import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { InputError } from "../common/input-error.js";
import { factsOf, isDataName, stemOf } from "./names.js";

export interface Listing {
  files: string[];
  ignored: string[];
}

export function isFolder(entry: Dirent, folder: string): boolean {
  if (!entry.isSymbolicLink()) return entry.isDirectory();
  return statSync(join(folder, entry.name), { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function sift(paths: string[]): Listing {
  const listing: Listing = { files: [], ignored: [] };
  for (const path of paths) listing[isDataName(path) ? "files" : "ignored"].push(path);
  return listing;
}

/** Subfolders are not entered: they may hold other models. */
function listFolder(folder: string): Listing {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith("."));
  const prefix = join(folder, sep);
  const folders = entries.filter((entry) => isFolder(entry, folder)).map(({ name }) => prefix + name + sep);
  const { files, ignored } = sift(entries.filter((entry) => !isFolder(entry, folder)).map(({ name }) => prefix + name));
  if (files.length === 0 && folders.length > 0) {
    // A glob over a LOB-Bench folder would mix real and generated files.
    const side = folders.findLast((path) => /data_(real|gen)[\\/]$/.test(path));
    const advice = side ? "Name one." : `Name one, or use a glob such as '${prefix}*/*'.`;
    throw new InputError(`${folder} holds no data files, only folders such as ${side ?? folders[0]}. ${advice}`);
  }
  return { files, ignored: [...ignored, ...folders] };
}

/** Adds the other half of each LOBSTER pair: of several, the one with the same ending. */
function withPartners(files: string[]): string[] {
  const ending = (path: string): string => basename(path).slice(stemOf(path).length);
  const halves = files.map((path) => ({ path, ...factsOf(path) })).filter(({ role }) => role);
  const held = new Set(halves.map(({ key, role }) => `${role} ${key}`));
  const wanted = new Map(
    halves.map(({ key, role, path }) => [`${role === "books" ? "messages" : "books"} ${key}`, ending(path)]),
  );
  const partners = new Map<string, string>();
  for (const prefix of new Set(halves.map(({ path }) => path.slice(0, -basename(path).length)))) {
    for (const path of readdirSync(prefix || ".").map((name) => prefix + name)) {
      const { key, role } = factsOf(path);
      const half = `${role} ${key}`;
      if (!wanted.has(half) || held.has(half) || !isDataName(path)) continue;
      if (!partners.has(half) || ending(path) === wanted.get(half)) partners.set(half, path);
    }
  }
  return [...files, ...partners.values()];
}

/** The files that a data argument stands for. None is opened. */
export async function listFiles(argument: string): Promise<Listing> {
  const stats = statSync(argument, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return listFolder(argument);
  if (stats?.isFile()) return { files: withPartners([argument]), ignored: [] };
  if (stats)
    throw new InputError(`${argument} is a pipe or a device. Data is read more than once, so save it to a file.`);
  const { glob, isDynamicPattern } = await import("tinyglobby");
  const pattern = argument.split(sep).join("/");
  if (!argument || !isDynamicPattern(pattern)) throw new InputError(`There is no file or folder "${argument}".`);
  const matches = await glob(pattern, { absolute: /^([a-z]:)?\//i.test(pattern), expandDirectories: false });
  if (matches.length === 0) throw new InputError(`No file matches "${argument}".`);
  const { files, ignored } = sift(matches);
  return { files: withPartners(files), ignored };
}
