import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { checkOptions, POSITIVE } from "../common/check-options.js";
import { choose } from "../common/choose.js";
import { makeDraftFolder } from "../common/draft-folder.js";
import { InputError } from "../common/input-error.js";
import { checkOutputFolder } from "../common/output-file.js";
import type { OnProgress } from "../common/progress.js";
import type { DataInput, Reading, ReadOptions } from "../formats/dataset.js";
import { openData } from "../formats/open.js";
import { lobsterScales, writeDraft } from "../formats/to-lobster.js";
import type { Problem } from "../result/result.js";

export interface ConvertOptions extends ReadOptions {
  /** The only format so far, and the default. */
  to?: "lobster";
  /** The folder to write to; "lobster" by default. */
  out?: string;
  /** Multiplies prices. By default decimal prices are multiplied by 10,000, LOBSTER's unit, and whole ones stay. */
  priceScale?: number;
  /** Replace files of the same names. */
  force?: boolean;
  /** Threads that parse a large file. All cores by default. */
  threads?: number;
  onProgress?: OnProgress;
}

export interface Converted {
  /** The files written. */
  files: string[];
  rows: number;
  /** What was left out or could not be applied. */
  problems: Problem[];
  ignored: string[];
  notes: string[];
}

/** Writes each sequence of the data as LOBSTER files. They appear together at the end, or not at all. */
export async function convert(data: DataInput, options: ConvertOptions = {}): Promise<Converted> {
  const { out = "lobster", priceScale, onProgress, threads = availableParallelism() } = options;
  choose("format", options.to ?? "lobster", ["lobster"]);
  checkOptions(options, { priceScale: POSITIVE });
  checkOutputFolder(out);
  const { sources, ignored, notes } = await openData(data, options);
  const scales = await lobsterScales(sources, priceScale);
  for (const scale of new Set(scales.values())) if (scale !== 1) notes.push(`Prices are multiplied by ${scale}.`);
  const problems: Problem[] = [];
  const reading: Reading = { problems, threads, keepCodes: true };
  const created = mkdirSync(out, { recursive: true });
  const { path: drafts, discard } = makeDraftFolder(out);
  const names = new Set<string>();
  let rows = 0;
  try {
    for (const [done, source] of sources.entries()) {
      onProgress?.({ stage: "Converting", done, total: sources.length });
      const draft = await writeDraft(source, scales.get(source.instrument) ?? 1, reading, drafts, names);
      const taken = draft.names.map((name) => join(out, name)).find((path) => existsSync(path));
      if (taken && !options.force)
        throw new InputError(`${taken} exists. Choose another --out, or replace it with --force.`);
      rows += draft.rows;
    }
    if (rows === 0) throw new InputError("The data has no rows to write.");
    for (const name of names) renameSync(join(drafts, name), join(out, name));
  } catch (error) {
    if (created) rmSync(created, { recursive: true });
    throw error;
  } finally {
    discard();
  }
  return { files: [...names].map((name) => join(out, name)), rows, problems, ignored, notes };
}
