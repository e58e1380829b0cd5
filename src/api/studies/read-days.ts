import { resolve } from "node:path";
import type { DataInput, Source } from "../../formats/dataset.js";
import { openData } from "../../formats/open.js";
import { requireTick, toTicks } from "../../market/ticks.js";
import { NETWORK_LEVELS } from "../../measures/lob-id/network/dimensions.js";
import { evenlySpread } from "../../stats/arrays.js";
import { type Day, MOST_DAYS, type Setting } from "../../studies/days.js";
import { readTraining, survey } from "../generators/real-data.js";
import type { StudyOptions } from "../study.js";

/** The days share this many rows, 200 MB of books; and no study gains from more than the second of one day. */
const ROWS_IN_ALL = 600_000;
const MOST_ROWS_A_DAY = 200_000;

interface Listed {
  name: string;
  instrument: string;
  sources: Source[];
}

/** Data that names no instrument counts as one for each argument, and so do all sequences in memory. */
async function listDays(inputs: readonly DataInput[], options: StudyOptions, notes: string[]): Promise<Listed[]> {
  const paths = inputs.filter((input) => typeof input === "string");
  const arrays = inputs.filter((input) => typeof input !== "string").flat();
  const depth = Math.min(options.depth ?? NETWORK_LEVELS, NETWORK_LEVELS);
  const days = new Map<string, Listed>();
  const owners = new Map<string, number>();
  const names: string[] = [];
  for (const [index, input] of (arrays.length > 0 ? [...paths, arrays] : paths).entries()) {
    const dataset = await openData(input, { ...options, depth });
    notes.push(...dataset.notes);
    const own = names.includes(dataset.name) && typeof input === "string" ? input : dataset.name;
    names.push(own);
    for (const source of dataset.sources) {
      // A shell's glob names both files of a pair, and each finds the other.
      const file = resolve(source.name);
      if ((owners.get(file) ?? index) !== index) continue;
      owners.set(file, index);
      const instrument = source.instrument ?? own;
      const name = source.date && !instrument.includes(source.date) ? `${instrument} ${source.date}` : instrument;
      if (!days.has(name)) days.set(name, { name, instrument, sources: [] });
      days.get(name)?.sources.push(source);
    }
  }
  return [...days.values()];
}

/** The instrument-days of some data, each in ticks of its own, cut to the depth that all have. */
export async function readDays(
  inputs: readonly DataInput[],
  options: StudyOptions,
  { notes, onProgress }: Setting,
): Promise<Day[]> {
  const all = await listDays(inputs, options, notes);
  const listed = evenlySpread(all, MOST_DAYS);
  if (listed.length < all.length) notes.push(`${MOST_DAYS} of ${all.length} instrument-days were used, evenly spread.`);
  const maxRows = Math.min(MOST_ROWS_A_DAY, Math.floor(ROWS_IN_ALL / listed.length));
  const days: Day[] = [];
  for (const { name, instrument, sources } of listed) {
    onProgress({ stage: "Reading", done: days.length, total: listed.length });
    const found = await survey({ name, sources, ignored: [], notes: [] }, undefined);
    const tick = requireTick(options.tick ?? found.tick, name);
    const request = { tick, levels: found.levels, purpose: undefined, maxRows };
    const { sequences, rows, notes: ofReading } = await readTraining(found.stretches, request);
    notes.push(...ofReading.map((note) => `${name}: ${note}`));
    const levels = sequences.reduce((least, sequence) => Math.min(least, sequence.levels), NETWORK_LEVELS);
    days.push({ name, instrument, rows, levels, tick, sequences });
  }
  const levels = Math.min(...days.map((day) => day.levels));
  if (days.some((day) => day.levels > levels)) notes.push(`All books were cut to the depth that all have, ${levels}.`);
  return days.map((day) => ({
    ...day,
    levels,
    sequences: day.sequences.map((sequence) => (sequence.levels > levels ? toTicks(sequence, 1, levels) : sequence)),
  }));
}
