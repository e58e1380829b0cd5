// Instruments differ in tick, price and depth, and in a pool one model's faults on each can cancel. So each is compared alone.
import { InputError } from "../common/input-error.js";
import { counted, listed } from "../common/words.js";
import type { Dataset } from "../formats/dataset.js";
import { type Data, instrumentsOf, isStored } from "./stored/stored.js";

/** The real data of one instrument, with the models that have it. */
export interface Group<Side extends Data> {
  /** Only where the real data has several. */
  instrument?: string;
  real: Side;
  models: Side[];
}

const NAMES_SHOWN = 5;

function has(names: readonly (string | undefined)[], instrument: string): boolean {
  return names.some((name) => name?.toLowerCase() === instrument.toLowerCase());
}

/** A stored profile cannot be cut, and holds one instrument at most. */
export function onlyInstrument<Side extends Data>(data: Side, instrument: string): Side {
  if (isStored(data)) return data;
  const sources = data.sources.filter((source) => has([source.instrument], instrument));
  // The reader's advice to pick an instrument has been followed.
  return { ...data, sources, notes: data.notes.filter((note) => !note.includes("--instrument")) };
}

function leftOut({ name, sources }: Dataset, kept: readonly string[]): string[] {
  const lost = sources.filter(({ instrument }) => instrument === undefined || !has(kept, instrument));
  const names = [...new Set(lost.map(({ instrument }) => instrument ?? "no named instrument"))];
  const what = `${counted(lost.length, "sequence")} of ${name} (${listed(names, NAMES_SHOWN)})`;
  return lost.length > 0 ? [`Left out, since the other side has no such instrument: ${what}.`] : [];
}

/**
 * A model's share of the one real instrument. Names that all differ from it may be those of runs, as in
 * `seed1_2012-06-21_message_10.csv`, so such a model stays whole.
 */
export function narrowedTo<Side extends Data>(model: Side, instrument: string | undefined): Side {
  const names = instrumentsOf(model);
  if (isStored(model) || instrument === undefined || names.length < 2 || !has(names, instrument)) return model;
  const narrowed = onlyInstrument(model, instrument);
  return { ...narrowed, notes: [...narrowed.notes, ...leftOut(model, [instrument])] };
}

/** One group for each real instrument that a model has. What has no counterpart is counted in `notes`. */
export function groupByInstrument<Side extends Data>(real: Side, models: Side[], notes: string[]): Group<Side>[] {
  const names = instrumentsOf(real);
  if (names.length < 2) return [{ real, models: models.map((model) => narrowedTo(model, names[0])) }];
  const owned = models.map(instrumentsOf);
  const stranger = models.find((_, i) => !names.some((name) => has(owned[i], name)));
  if (stranger) {
    throw new InputError(
      `${real.name} holds ${listed(names, NAMES_SHOWN)}, and ${stranger.name} names none of them. ` +
        "Choose its instrument with --instrument, or add --pool if it imitates their mixture.",
    );
  }
  const shared = names.filter((name) => owned.some((own) => has(own, name)));
  for (const side of [real, ...models]) if (!isStored(side)) notes.push(...leftOut(side, shared));
  return shared.map((instrument) => ({
    instrument,
    real: onlyInstrument(real, instrument),
    models: models.filter((_, i) => has(owned[i], instrument)).map((model) => onlyInstrument(model, instrument)),
  }));
}
