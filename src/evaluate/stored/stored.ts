import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError, isInputError } from "../../common/input-error.js";
import { listed } from "../../common/words.js";
import type { DataInput, Dataset, ReadOptions } from "../../formats/dataset.js";
import { namedInstruments, openData, resolveArgument } from "../../formats/open.js";
import { currentDevice, type Device } from "../../nn/device.js";
import type { Recipe } from "../profile/batch.js";
import type { Profile } from "../profile/profile.js";
import { isProfileFile, readProfile } from "./file.js";
import type { Provenance } from "./provenance.js";

/** A profile with all that is needed to tell whether it fits a comparison. Its layout is part of the file format. */
export interface Stored {
  name: string;
  /** The version of lobscore that made it. */
  version: string;
  recipe: Recipe;
  readOptions: ReadOptions;
  /** The one instrument that its data names. */
  instrument?: string;
  /** Where its embeddings were made. Absent without embeddings, and in early files. */
  devices?: Device[];
  /** A digest of the code of each score of the user's own. */
  definitions: Record<string, string>;
  /** Of the data itself, which the recipe may have cut. */
  levels: number;
  hasMessages: boolean;
  /** What its prices were multiplied by. */
  scale: number;
  notes: string[];
  provenance: Provenance[];
  /** Where it holds only some of the `count` parts of a data set: which, from 1, and a digest of the whole set's names. */
  parts?: { of: string; count: number; held: number[] };
  profile: Profile;
}

/** One side of a comparison: rows to read, or a profile that stands in for them. */
export type Data = Dataset | (Stored & { path: string });

export function isStored(data: Data): data is Stored & { path: string } {
  return "profile" in data;
}

export function instrumentsOf(data: Data): string[] {
  return namedInstruments(isStored(data) ? [data] : data.sources);
}

/** Devices agree to 1e-4, so a profile from another one is used, with a note. */
export function deviceNotes(data: Data): string[] {
  if (!isStored(data)) return [];
  const { path, devices = [] } = data;
  const others = devices.filter((device) => device !== currentDevice());
  if (others.length === 0) return [];
  const where = `${path} was embedded on ${listed(others)}, and this run is on ${currentDevice()}`;
  return [`${where}: MIND and FID may differ from a run on one device in their last digits.`];
}

export async function openSide(input: DataInput, options: ReadOptions): Promise<Data> {
  if (typeof input !== "string") return openData(input, options);
  const { name, path } = input.includes("=") ? await resolveArgument(input) : { name: input, path: input };
  if (!isProfileFile(path)) return openData(input, options);
  const stored = await readProfile(path);
  const { checkFresh } = await import("./provenance.js");
  await checkFresh(path, stored.provenance);
  return { ...stored, name: path === input ? stored.name : name, path };
}

/** The path and the name, if one is given, of an argument that is a LOB-Bench folder. Otherwise `error` stands. */
function asBenchFolder(input: DataInput, error: unknown): { name?: string; path: string } {
  if (typeof input !== "string" || !isInputError(error)) throw error;
  const named = [...input.matchAll(/=/g)].map(({ index }) => ({
    name: input.slice(0, index),
    path: input.slice(index + 1),
  }));
  const folder = [{ path: input }, ...named].find(({ path }) => path !== "" && existsSync(join(path, "data_gen")));
  if (!folder) throw error;
  return folder;
}

export function openReal(input: DataInput, options: ReadOptions): Promise<Data> {
  return openSide(input, options).catch((error: unknown) => {
    const { path } = asBenchFolder(input, error);
    throw new InputError(
      `${path} holds generated data. Name the real data first, such as ${join(path, "data_real")}, and then each model's folder.`,
    );
  });
}

/** A LOB-Bench folder, such as `generate` writes, stands for its `data_gen`. */
export async function openModel(input: DataInput, options: ReadOptions & { priceScale?: number }): Promise<Data> {
  const data = await openSide(input, options).catch(async (error: unknown) => {
    const { name, path } = asBenchFolder(input, error);
    return { ...(await openData(join(path, "data_gen"), options)), name: name || basename(resolve(path)) };
  });
  if (!isStored(data) || (options.priceScale ?? data.scale) === data.scale) return data;
  throw new InputError(
    `${data.path} was made with its prices multiplied by ${data.scale}, not ${options.priceScale}. Make it again with --price-scale.`,
  );
}
