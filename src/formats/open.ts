import { basename, dirname, resolve } from "node:path";
import { InputError } from "../common/input-error.js";
import { nameOf } from "./bytes.js";
import type { DataInput, Dataset, FileRef, ReadOptions, Source } from "./dataset.js";
import { listFiles } from "./list-files.js";
import { factsOf, type NameFacts, sortNaturally, stemOf } from "./names.js";
import { readOptionsOf } from "./options.js";
import type { PairContent } from "./pair.js";
import type { TableContent } from "./read-table.js";

/** One file, or the two of a LOBSTER pair. */
interface Group {
  facts: NameFacts;
  books?: FileRef;
  messages?: FileRef;
}

function groupFiles(files: FileRef[]): Group[] {
  const groups = new Map<string, Group>();
  for (const file of files) {
    const facts = factsOf(nameOf(file));
    const group = groups.get(facts.key) ?? { facts };
    const role = facts.role ?? "books";
    const twin = group[role];
    if (twin)
      throw new InputError(
        `${nameOf(twin)} and ${nameOf(file)} look like the same data twice. Remove one, or name the files with a glob.`,
      );
    group[role] = file;
    groups.set(facts.key, group);
  }
  return sortNaturally([...groups.values()], ({ facts }) => facts.key);
}

function sourcesOf({ facts: { date, instrument, prompt }, books, messages }: Group, options: ReadOptions): Source[] {
  const file = (books ?? messages) as FileRef;
  const content: PairContent | TableContent =
    books && messages ? { reader: "pair", books, messages } : { reader: "table", file };
  return [{ name: nameOf(file), date, instrument, prompt, options, content }];
}

/** A folder such as `data_gen` is named after the folder above it. */
function datasetName(argument: string): string {
  const literal = argument.replace(/[^/\\]*[*?{[].*$/, "");
  const path = resolve(literal === argument || !/[^*?.]/.test(stemOf(argument)) ? literal : argument);
  if (/^data_(gen|real|cond)$/.test(basename(path))) return `${basename(dirname(path))}/${basename(path)}`;
  return stemOf(path).replace(/(_\d{8}_\d{8})?_(message|orderbook)(_\d+)?$/i, "");
}

async function openPath(argument: string, options: ReadOptions): Promise<Dataset> {
  const { files, ignored } = await listFiles(argument);
  const sources = groupFiles(files.map((path) => ({ path }))).flatMap((group) => sourcesOf(group, options));
  return { name: datasetName(argument), sources, ignored: sortNaturally(ignored, String), notes: [] };
}

async function openMemory(input: Exclude<DataInput, string>, options: ReadOptions): Promise<Dataset> {
  const { memorySource } = await import("./memory.js");
  const sources = [input].flat().map((data, index) => memorySource(data, index, options));
  return { name: "arrays", sources, ignored: [], notes: [] };
}

function keepInstrument({ name, sources }: Dataset, wanted: string): Source[] {
  const kept = sources.filter(({ instrument }) => !instrument || instrument.toLowerCase() === wanted.toLowerCase());
  if (kept.length > 0) return kept;
  const found = [...new Set(sources.map(({ instrument }) => instrument))];
  throw new InputError(`${name} has no instrument "${wanted}". It has ${found.slice(0, 20).join(", ")}.`);
}

/** Finds the sequences of a data argument. Files named as LOBSTER names them are not opened. */
export async function openData(input: DataInput, given: ReadOptions = {}): Promise<Dataset> {
  const options = readOptionsOf(given);
  const dataset = typeof input === "string" ? await openPath(input, options) : await openMemory(input, options);
  if (dataset.sources.length === 0)
    throw new InputError(`${typeof input === "string" ? input : "The list"} holds no order-book data.`);
  if (options.instrument !== undefined) dataset.sources = keepInstrument(dataset, options.instrument);
  if (options.consecutive) {
    const { joinBlocks } = await import("./joined.js");
    dataset.sources = joinBlocks(
      dataset.sources,
      options.consecutive === true ? Number.POSITIVE_INFINITY : options.consecutive,
    );
  }
  return dataset;
}
