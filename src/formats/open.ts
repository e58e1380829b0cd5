import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../common/input-error.js";
import type { DataInput, Dataset, ReadOptions, Source } from "./dataset.js";
import { quote } from "./errors.js";
import { fileSources } from "./file-sources.js";
import { type Listing, listFiles } from "./list-files.js";
import { sortNaturally, stemOf } from "./names.js";
import { readOptionsOf } from "./options.js";
import { isInstrument } from "./table-sources.js";

const NAMES_SHOWN = 8;

/** A folder such as `data_gen` is named after the folder above it. */
function datasetName(argument: string): string {
  const literal = argument.replace(/[^/\\]*[*?{[].*$/, "");
  const path = resolve(literal === argument || !/[^*?.]/.test(stemOf(argument)) ? literal : argument);
  if (/^data_(gen|real|cond)$/.test(basename(path))) return `${basename(dirname(path))}/${basename(path)}`;
  return stemOf(path).replace(/(_\d{8}_\d{8})?_(message|orderbook)(_\d+)?$/i, "");
}

/** An argument that is no path as it stands may be NAME=PATH. */
export async function resolveArgument(argument: string): Promise<{ name: string; path: string; listing: Listing }> {
  try {
    return { listing: await listFiles(argument), name: datasetName(argument), path: argument };
  } catch (error) {
    for (let at = argument.indexOf("=", 1); at > 0 && !existsSync(argument); at = argument.indexOf("=", at + 1)) {
      const listing = await listFiles(argument.slice(at + 1)).catch(() => undefined);
      if (listing) return { name: argument.slice(0, at), path: argument.slice(at + 1), listing };
    }
    throw error;
  }
}

/** Gives each source the prompt with its key, or the only prompt there is. */
async function attachStarts(
  sources: Source[],
  start: string,
  { columns, timeUnit, timeZone }: ReadOptions,
): Promise<void> {
  const prompts = start === "empty" ? [] : (await openData(start, { columns, timeUnit, timeZone })).sources;
  const byKey = new Map(prompts.map((prompt) => [prompt.prompt, prompt]));
  for (const source of sources) {
    const only = prompts.length === 1 && !(source.prompt && prompts[0].prompt) ? prompts[0] : undefined;
    source.start = start === "empty" ? start : (source.prompt && byKey.get(source.prompt)) || only;
  }
}

async function openPath(argument: string, options: ReadOptions): Promise<Dataset> {
  const { name, listing } = await resolveArgument(argument);
  const { sources, ignored, notes, withoutBooks } = await fileSources(listing.files, options);
  const folder = withoutBooks.length > 0 ? resolve(dirname(withoutBooks[0].name)) : undefined;
  const beside = folder && basename(folder) !== "data_cond" ? join(folder, "../data_cond") : undefined;
  if (options.start !== undefined) await attachStarts(sources, options.start, options);
  else if (beside && existsSync(beside)) await attachStarts(withoutBooks, beside, options);
  const rebuilt = withoutBooks.filter(({ start }) => start).length;
  if (rebuilt > 0)
    notes.push(`${name}: the books of ${rebuilt} of ${sources.length} sequences are rebuilt from their messages.`);
  return { name, sources, ignored: sortNaturally([...listing.ignored, ...ignored], String), notes };
}

async function openMemory(input: Exclude<DataInput, string>, options: ReadOptions): Promise<Dataset> {
  const { memorySource } = await import("./memory.js");
  const sources = [input].flat().map((data, index) => memorySource(data, index, options));
  return { name: "arrays", sources, ignored: [], notes: [] };
}

/** The instruments that are named, each once, in order of appearance. */
export function namedInstruments(sources: readonly Pick<Source, "instrument">[]): string[] {
  return [...new Set(sources.flatMap(({ instrument }) => instrument ?? []))];
}

function describeInstruments({ sources }: Dataset): { count: number; list: string } {
  const found = namedInstruments(sources);
  return {
    count: found.length,
    list: found.slice(0, NAMES_SHOWN).map(quote).join(", ") + (found.length > NAMES_SHOWN ? " and more" : ""),
  };
}

function keepInstrument(dataset: Dataset, wanted: string): Source[] {
  const kept = dataset.sources.filter((source) => isInstrument(source, wanted));
  if (kept.length > 0) return kept;
  throw new InputError(
    `${dataset.name} has no instrument ${quote(wanted)}. It has ${describeInstruments(dataset).list}.`,
  );
}

/** Finds the sequences of a data argument. A file of several instruments or days gives one for each. */
export async function openData(input: DataInput, given: ReadOptions = {}): Promise<Dataset> {
  const options = readOptionsOf(given);
  const dataset = typeof input === "string" ? await openPath(input, options) : await openMemory(input, options);
  if (dataset.sources.length === 0)
    throw new InputError(`${typeof input === "string" ? input : "The list"} holds no order-book data.`);
  if (options.instrument !== undefined) dataset.sources = keepInstrument(dataset, options.instrument);
  const { count, list } = describeInstruments(dataset);
  if (count > 1)
    dataset.notes.push(
      `${dataset.name} holds ${count} instruments (${list}), each in sequences of its own. --instrument picks one.`,
    );
  if (options.consecutive) {
    const { joinBlocks } = await import("./joined.js");
    dataset.sources = joinBlocks(
      dataset.sources,
      options.consecutive === true ? Number.POSITIVE_INFINITY : options.consecutive,
    );
  }
  return dataset;
}
