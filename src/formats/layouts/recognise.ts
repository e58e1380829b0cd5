import { InputError } from "../../common/input-error.js";
import type { ReadOptions } from "../dataset.js";
import { NotData, quote } from "../errors.js";
import type { Heading } from "../table.js";
import { unsettled } from "./book-columns.js";
import type { Layout, Recogniser } from "./layout.js";
import { snapshots } from "./snapshots.js";

/** Layouts that a column's name announces. They are tried in order, before the general table of books. */
const NAMED_LAYOUTS: [column: RegExp, load: () => Promise<Recogniser>][] = [
  [/^bid.?px.?00$/i, async () => (await import("./databento.js")).databentoBooks],
  [/^action$/i, async () => (await import("./databento.js")).databentoOrders],
  [/^is.?snapshot$/i, async () => (await import("./tardis.js")).tardisUpdates],
];

/** `holds` is given for the message file of a pair. */
export async function recognise(heading: Heading, options: ReadOptions, holds?: "messages"): Promise<Layout> {
  const { file, names, sample } = heading;
  for (const [column, load] of names && !holds ? NAMED_LAYOUTS : []) {
    const layout = names?.some((name) => column.test(name)) && (await load())(heading, options);
    if (layout) return layout;
  }
  const layout = snapshots(heading, options, holds);
  if (layout) return layout;
  if (names && !holds) throw unsettled(file, names, "the columns' names do not say where the books are", NotData);
  const expected = holds
    ? "time, type from 1 to 7, order id, size, price and direction"
    : "a header, or four a level, perhaps after a time";
  throw new InputError(
    `${file}: found ${sample[0].length} columns, as in ${quote(sample[0].join(","))}, expected ${expected}.`,
  );
}
