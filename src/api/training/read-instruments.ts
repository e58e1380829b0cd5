import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { DataInput, Source } from "../../formats/dataset.js";
import { openData } from "../../formats/open.js";
import { readSource } from "../../formats/read.js";
import type { Sequence } from "../../market/sequence.js";
import { inferTick, toTicks } from "../../market/ticks.js";
import {
  allOf,
  type Books,
  PASS_ROWS,
  type Pass,
  partsOf,
  type StoredBooks,
} from "../../measures/lob-id/network/books.js";
import { NETWORK_LEVELS } from "../../measures/lob-id/network/dimensions.js";
import { type Instrument, type SplitData, splitting } from "../../measures/lob-id/network/examples.js";
import type { Problem } from "../../result/result.js";
import { evenlySpread } from "../../stats/arrays.js";
import { sum } from "../../stats/describe.js";
import type { Settings } from "./settings.js";
import { Shelf } from "./shelf.js";

export interface RealData {
  instruments: (Instrument & { tick: number })[];
  examples: SplitData;
  /** Tells these books from any others. */
  hash: string;
  problems: Problem[];
  notes: string[];
}

/** Plain books are quicker to read than packed ones, and may take as much memory again. */
const ROW_BYTES = 320;
/** The tick is inferred from up to so many pieces of an instrument, of so many rows each. */
const TICK_PIECES = 1000;
const TICK_ROWS = 250;

interface Named {
  name: string;
  /** Equal for the sources of one instrument: its symbol, or the argument where the data names none. */
  owner: unknown;
  source: Source;
}

/** Each source once, in order of date. A shell's glob names both files of a pair, and each finds the other. */
async function listSources(inputs: readonly DataInput[], settings: Settings, notes: string[]): Promise<Named[]> {
  const paths = inputs.filter((input) => typeof input === "string");
  const arrays = inputs.filter((input) => typeof input !== "string").flat();
  const depth = Math.min(settings.depth ?? NETWORK_LEVELS, NETWORK_LEVELS);
  const found = new Map<unknown, Named>();
  for (const input of arrays.length > 0 ? [...paths, arrays] : paths) {
    const dataset = await openData(input, { ...settings, depth });
    notes.push(...dataset.notes);
    if (dataset.ignored.length > 0) notes.push(`${dataset.name}: ${dataset.ignored.length} files hold no order books.`);
    for (const [i, source] of dataset.sources.entries()) {
      const earlier = dataset.sources[i - 1]?.name === source.name;
      const key = typeof input === "string" ? `${resolve(source.name)} ${earlier ? i : 0}` : source;
      found.set(key, { name: source.instrument ?? dataset.name, owner: source.instrument ?? dataset, source });
    }
  }
  return [...found.values()].sort((a, b) => (a.source.date ?? "").localeCompare(b.source.date ?? ""));
}

function inTicks(books: StoredBooks, tick: number): StoredBooks {
  return { ...books, read: (from, to) => toTicks(books.read(from, to), tick) };
}

function firstPrice(books: Books): number {
  for (const piece of partsOf(books, TICK_ROWS)) {
    const price = allOf(piece).book.find((value, i) => i % 2 === 0 && !Number.isNaN(value));
    if (price !== undefined) return price;
  }
  return Number.NaN;
}

function tickOf(sequences: readonly Books[]): number | undefined {
  const pieces = sequences.flatMap((books) => partsOf(books, TICK_ROWS));
  return inferTick(evenlySpread(pieces, TICK_PIECES).map(allOf));
}

function* hashing(instruments: readonly Instrument[]): Pass<string> {
  const hash = createHash("sha256");
  for (const [index, { sequences }] of instruments.entries()) {
    for (const books of sequences) {
      hash.update(`${index} ${books.rows} ${books.levels}`);
      for (const piece of partsOf(books, PASS_ROWS)) {
        hash.update(allOf(piece).book);
        yield piece.rows;
      }
    }
  }
  return hash.digest("hex");
}

/** Takes a pass over `total` rows to its end, with progress, and open to an interrupt. */
async function follow<Value>(pass: Pass<Value>, stage: string, total: number, settings: Settings): Promise<Value> {
  let step = pass.next();
  for (let done = 0; !step.done; step = pass.next()) {
    done += step.value;
    settings.onProgress?.({ stage, done, total });
    await setImmediate();
    settings.signal?.throwIfAborted();
  }
  return step.value;
}

/** All the books of each instrument, in bounded memory. Data that names none counts as one for each argument. */
export async function readInstruments(
  inputs: readonly DataInput[],
  settings: Settings,
  shelf: Shelf = new Shelf(),
): Promise<RealData> {
  const { signal, onProgress, threads } = settings;
  const [problems, notes]: [Problem[], string[]] = [[], []];
  const sources = await listSources(inputs, settings, notes);
  async function* booksOf(source: Source, done: number): AsyncGenerator<Sequence> {
    for await (const piece of readSource(source, { problems, threads })) {
      signal?.throwIfAborted();
      onProgress?.({ stage: "Reading", done, total: sources.length });
      if (piece.levels > 0) yield piece;
    }
  }

  const groups: { name: string; owner: unknown; price: number; read: StoredBooks[] }[] = [];
  for (const [done, { name, owner, source }] of sources.entries()) {
    const books = await shelf.put(booksOf(source, done));
    if (books.rows === 0) {
      notes.push(`${source.name} has no books, and was left out.`);
      continue;
    }
    // Two vendors can give one symbol in units a hundred times apart, or more. Each then needs its own tick.
    const price = Math.abs(firstPrice(books));
    const group = groups.find((other) => other.owner === owner && !(Math.abs(Math.log10(other.price / price)) > 1));
    if (group) group.read.push(books);
    else groups.push({ name, owner, price, read: [books] });
  }

  const total = sum(groups.flatMap(({ read }) => read.map(({ rows }) => rows)));
  const instruments = groups.map(({ name, read }) => {
    const tick = settings.tick ?? tickOf(read) ?? 1;
    const sequences = read.map((books) => inTicks(books, tick));
    return { name, sequences: total * ROW_BYTES <= shelf.memoryBytes ? sequences.map(allOf) : sequences, tick };
  });
  const hash = await follow(hashing(instruments), "Checking", total, settings);
  const examples = await follow(splitting(instruments, settings.protocol), "Labelling", total, settings);
  return { instruments, examples, hash, problems, notes };
}
