// The price unit and the file names of data that is converted to LOBSTER's format.
import { renameSync } from "node:fs";
import { join } from "node:path";
import type { Sequence } from "../market/sequence.js";
import { distinctPrices } from "../market/ticks.js";
import type { Reading, Source } from "./dataset.js";
import { byInstrument, sampleOf, TimeSpan } from "./inspect.js";
import { writeLobster } from "./lobster-writer.js";
import { scaleMessagePrices, scalePrice } from "./messages.js";
import { stemOf } from "./names.js";
import { readSource } from "./read.js";

const LOBSTER_UNIT = 10_000;
/** Prices above this that are not whole are LOBSTER's own, as a generator leaves them unrounded. */
const DEAREST_DECIMAL = 200_000;

async function scaleOf(sources: Source[]): Promise<number> {
  let format = "";
  const pieces = readSource(sources[0], { messagesAlone: true, onFormat: (name) => (format = name) });
  await pieces.next();
  await pieces.return(undefined);
  if (/^(Databento|Tardis)/.test(format)) return LOBSTER_UNIT;
  const prices = distinctPrices(await sampleOf(sources));
  const decimal =
    format !== "LOBSTER" && !prices.every(Number.isInteger) && prices[prices.length >> 1] < DEAREST_DECIMAL;
  return decimal ? LOBSTER_UNIT : 1;
}

/** By instrument, the factor that brings its prices to LOBSTER's unit. */
export async function lobsterScales(sources: Source[], given?: number): Promise<Map<string | undefined, number>> {
  const scales = new Map<string | undefined, number>();
  for (const [instrument, group] of byInstrument(sources)) scales.set(instrument, given ?? (await scaleOf(group)));
  return scales;
}

function scalePrices({ book, messages }: Sequence, scale: number): void {
  for (let at = 0; at < book.length; at += 2) book[at] = scalePrice(book[at], scale);
  if (messages) scaleMessagePrices(messages, scale);
}

/** LOBSTER's TICKER_DATE_START_END_*_LEVELS, as far as the data tells. LOB-Bench's names keep their ids, and so their pairing. */
function pattern({ name, instrument, date, prompt }: Source, { from, to }: TimeSpan, levels: number): string {
  const safe = (text: string): string =>
    text
      .replace(/[^\p{L}\p{N}.+-]+/gu, "-")
      .replace(/^[.-]+|-+$/g, "")
      .slice(0, 80);
  const ids = prompt && /real_id_[\w-]+/i.exec(stemOf(name))?.[0];
  const own = stemOf(name.replace(/ \[.*/s, "")).replace(/\d{4}-\d\d-\d\d|messages?|order_?books?/gi, "");
  const ticker = instrument ? safe(instrument) : ids ? "" : safe(own) || "data";
  const bounds = ids || !(from <= to) ? [] : [Math.floor(from / 1e6), Math.ceil(to / 1e6)].map(String);
  return [ticker, date, ...bounds, "*", ids || levels].filter(Boolean).join("_");
}

/** Writes a source into `folder` under names that are not in `taken`, and adds them to it. */
export async function writeDraft(
  source: Source,
  scale: number,
  reading: Reading,
  folder: string,
  taken: Set<string>,
): Promise<{ names: string[]; rows: number }> {
  const span = new TimeSpan();
  let last: Sequence | undefined;
  async function* scaled(): AsyncGenerator<Sequence> {
    for await (const piece of readSource(source, reading)) {
      if (scale !== 1) scalePrices(piece, scale);
      span.add(piece);
      last = piece;
      yield piece;
    }
  }
  const rows = await writeLobster(scaled(), {
    messageFile: join(folder, "message"),
    bookFile: join(folder, "orderbook"),
  });
  if (!last) return { names: [], rows };
  const stem = pattern(source, span, last.levels);
  const nameOf = (role: string, copy: number): string => `${stem.replace("*", role)}${copy > 0 ? `_${copy}` : ""}.csv`;
  const copy = taken.has(nameOf("orderbook", 0)) ? taken.size : 0;
  const names = (last.messages ? ["message", "orderbook"] : ["orderbook"]).map((role) => {
    renameSync(join(folder, role), join(folder, nameOf(role, copy)));
    taken.add(nameOf(role, copy));
    return nameOf(role, copy);
  });
  return { names, rows };
}
