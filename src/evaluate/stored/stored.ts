import type { DataInput, Dataset, ReadOptions } from "../../formats/dataset.js";
import { openData, resolveArgument } from "../../formats/open.js";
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

export async function openSide(input: DataInput, options: ReadOptions): Promise<Data> {
  if (typeof input !== "string") return openData(input, options);
  const { name, path } = input.includes("=") ? await resolveArgument(input) : { name: input, path: input };
  if (!isProfileFile(path)) return openData(input, options);
  const stored = await readProfile(path);
  const { checkFresh } = await import("./provenance.js");
  await checkFresh(path, stored.provenance);
  return { ...stored, name: path === input ? stored.name : name, path };
}
