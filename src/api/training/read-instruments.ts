import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { whole } from "../../common/words.js";
import type { DataInput, Source } from "../../formats/dataset.js";
import { openData } from "../../formats/open.js";
import { readSource } from "../../formats/read.js";
import { LEVEL_WIDTH, type Sequence } from "../../market/sequence.js";
import { inferTick, toTicks } from "../../market/ticks.js";
import { NETWORK_LEVELS } from "../../measures/lob-id/network/dimensions.js";
import type { Instrument } from "../../measures/lob-id/network/examples.js";
import type { Problem } from "../../result/result.js";
import { sum } from "../../stats/describe.js";
import { RowSample } from "./row-sample.js";
import type { Settings } from "./settings.js";

export interface RealData {
  instruments: (Instrument & { tick: number })[];
  /** Tells these books from any others. */
  hash: string;
  problems: Problem[];
  notes: string[];
}

/** Books take 320 bytes a row. These give over twice as many windows as the longest default run draws. */
const MOST_ROWS = 3_000_000;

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

/** The pieces as one sequence in ticks. It empties `pieces` as it goes, so that their memory can be freed. */
function drainInTicks(pieces: Sequence[], tick: number): Sequence {
  const [{ levels }] = pieces;
  const rows = sum(pieces.map((piece) => piece.rows));
  const book = new Float64Array(rows * levels * LEVEL_WIDTH);
  for (let at = 0, piece = pieces.shift(); piece; piece = pieces.shift()) {
    book.set(toTicks(piece, tick).book, at);
    at += piece.book.length;
  }
  return { rows, levels, book };
}

/** The books of each instrument, or an even sample of `mostRows`. Data that names none counts as one for each argument. */
export async function readInstruments(
  inputs: readonly DataInput[],
  settings: Settings,
  mostRows: number = MOST_ROWS,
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
  const sample = new RowSample(mostRows);
  for (const [done, { source }] of sources.entries()) {
    if ((await sample.read(booksOf(source, done))) === 0) notes.push(`${source.name} has no books, and was left out.`);
  }
  if (sample.rowsHeld < sample.rowsSeen) {
    notes.push(`Of ${whole(sample.rowsSeen)} rows, an even sample of ${whole(sample.rowsHeld)} was used.`);
  }

  const groups: { name: string; owner: unknown; price: number; read: Sequence[][] }[] = [];
  for (const [index, runs] of sample.drain().entries()) {
    if (runs.length === 0) continue;
    const { name, owner } = sources[index];
    // Two vendors can give one symbol in units a hundred times apart, or more. Each then needs its own tick.
    const price = Math.abs(runs[0][0].book.find((value, i) => i % 2 === 0 && !Number.isNaN(value)) ?? Number.NaN);
    const group = groups.find((other) => other.owner === owner && !(Math.abs(Math.log10(other.price / price)) > 1));
    if (group) group.read.push(...runs);
    else groups.push({ name, owner, price, read: runs });
  }

  const hash = createHash("sha256");
  const instruments = groups.map(({ name, read }, index) => {
    const tick = settings.tick ?? inferTick(read.flat()) ?? 1;
    const sequences = read.map((pieces) => drainInTicks(pieces, tick));
    for (const { rows, levels, book } of sequences) hash.update(`${index} ${rows} ${levels}`).update(book);
    return { name, sequences, tick };
  });
  return { instruments, hash: hash.digest("hex"), problems, notes };
}
