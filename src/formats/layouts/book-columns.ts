import { InputError } from "../../common/input-error.js";
import { ASK_PRICE, ASK_SIZE, BID_PRICE, BID_SIZE, LEVEL_WIDTH } from "../../market/sequence.js";
import { quote } from "../errors.js";

export const BOOK_ROLES = { askPrice: ASK_PRICE, askSize: ASK_SIZE, bidPrice: BID_PRICE, bidSize: BID_SIZE };
const ROLE_NAMES = ["ask price", "ask size", "bid price", "bid size"];

const ASK = "asks?|sells?|offers?|ofr|a|s";
const BID = "bids?|buys?|b";
const PRICE = "prices?|px|prc|pr|p";
const SIZE = "(?:order)?(?:sizes?|siz|sz|qty|quantity|quantities|volumes?|vol|amounts?|amt|shares)|q|v|s";

/** The letters of a column's name, by its place within a level. A side alone, as in `bid1`, is a price. */
const SPELLINGS = [ASK, BID].flatMap((side) => [
  new RegExp(`^(?:(?:${side})(?:${PRICE})?|(?:${PRICE})(?:${side}))$`),
  new RegExp(`^(?:(?:${side})(?:${SIZE})|(?:${SIZE})(?:${side}))$`),
]);

/** A name without case, spaces or punctuation. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

interface Place {
  offset: number;
  /** As written; NaN where the name has no number. */
  level: number;
}

function placeBySpelling(name: string): Place | undefined {
  const numbers = name.match(/\d+/g) ?? [];
  const letters = name.toLowerCase().replace(/l(?=\d)(?<![a-z]l)|[^a-z]|level|lvl|best/g, "");
  const offset = numbers.length > 1 ? -1 : SPELLINGS.findIndex((spelling) => spelling.test(letters));
  return offset < 0 || (letters.length < 3 && numbers.length === 0) ? undefined : { offset, level: Number(numbers[0]) };
}

function placeByPattern(name: string, pattern: string, offset: number): Place | undefined {
  const [before, after] = pattern.toLowerCase().split("{level}");
  const text = name.toLowerCase();
  if (after === undefined) return text === before ? { offset, level: Number.NaN } : undefined;
  const level = text.slice(before.length, text.length - after.length);
  return text.startsWith(before) && text.endsWith(after) && /^\d+$/.test(level) ? { offset, level: +level } : undefined;
}

function placeOf(name: string, mapping: Record<string, string>): Place | undefined {
  const mapped = Object.entries(BOOK_ROLES).filter(([role]) => mapping[role] !== undefined);
  const byPattern = mapped.map(([role, offset]) => placeByPattern(name, mapping[role], offset)).find(Boolean);
  const bySpelling = placeBySpelling(name);
  return byPattern ?? (mapped.some(([, offset]) => offset === bySpelling?.offset) ? undefined : bySpelling);
}

export function unsettled(file: string, names: readonly string[], problem: string, Kind = InputError): InputError {
  const shown = names.slice(0, 60).map(quote).join(", ") + (names.length > 60 ? ` and ${names.length - 60} more` : "");
  return new Kind(
    `${file}: ${problem}. Its columns are ${shown}. Name them with --columns, as in ` +
      `--columns 'time=t,askPrice=ap{level},askSize=av{level},bidPrice=bp{level},bidSize=bv{level}'.`,
  );
}

/** The column of each value of a book row, by the columns' names; empty where none is named like one. */
export function bookColumns(file: string, names: readonly string[], mapping: Record<string, string>): number[] {
  const all = names.flatMap((name, column) => {
    const place = placeOf(name, mapping);
    return place ? [{ ...place, column }] : [];
  });
  // Beside numbered levels, a column such as `best_bid` or `ask_volume` is a summary.
  const numbered = all.filter(({ level }) => !Number.isNaN(level));
  const places = numbered.length > 0 ? numbered : all.map((place) => ({ ...place, level: 1 }));
  if (places.length === 0) return [];
  const first = Math.min(1, ...places.map(({ level }) => level));
  const bySlot = new Map<number, number>();
  for (const { offset, level, column } of places) {
    const slot = (level - first) * LEVEL_WIDTH + offset;
    const rival = bySlot.get(slot);
    if (rival !== undefined) {
      throw unsettled(
        file,
        names,
        `both ${quote(names[rival])} and ${quote(names[column])} could be the ${ROLE_NAMES[offset]}`,
      );
    }
    bySlot.set(slot, column);
  }
  return Array.from({ length: Math.ceil(bySlot.size / LEVEL_WIDTH) * LEVEL_WIDTH }, (_, slot) => {
    const column = bySlot.get(slot);
    if (column !== undefined) return column;
    const level = first + Math.floor(slot / LEVEL_WIDTH);
    throw unsettled(file, names, `no column is named as the ${ROLE_NAMES[slot % LEVEL_WIDTH]} of level ${level}`);
  });
}

/** LOBSTER's order of a book's columns, for tables that have no names of their own. */
export function bookNames(levels: number): string[] {
  const names = ["ask_price", "ask_size", "bid_price", "bid_size"];
  return Array.from(
    { length: levels * LEVEL_WIDTH },
    (_, slot) => `${names[slot % LEVEL_WIDTH]}_${Math.floor(slot / LEVEL_WIDTH) + 1}`,
  );
}
