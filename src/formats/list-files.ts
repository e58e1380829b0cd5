import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { InputError } from "../common/input-error.js";
import { factsOf, isDataName } from "./names.js";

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
    throw new InputError(
      `${folder} holds no data files, only folders such as ${folders[0]}. Name one, or use a glob such as '${prefix}*/*'.`,
    );
  }
  return { files, ignored: [...ignored, ...folders] };
}

/** Adds the other half of each LOBSTER pair. */
function withPartners(files: string[]): string[] {
  const halves = files.map((path) => ({ path, ...factsOf(path) })).filter(({ role }) => role);
  const held = new Set(halves.map(({ key, role }) => `${role} ${key}`));
  const wanted = new Set(halves.map(({ key, role }) => `${role === "books" ? "messages" : "books"} ${key}`));
  const prefixes = new Set(halves.map(({ path }) => path.slice(0, path.length - basename(path).length)));
  const beside = [...prefixes].flatMap((prefix) => readdirSync(dirname(`${prefix}x`)).map((name) => prefix + name));
  const partners = beside.filter((path) => {
    const { key, role } = factsOf(path);
    return wanted.has(`${role} ${key}`) && !held.has(`${role} ${key}`) && isDataName(path);
  });
  return [...files, ...partners];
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
