import type { Reader, Source } from "./dataset.js";

/** By `Source.content.reader`. Each module is loaded when it is first needed. */
const MODULES: Record<string, () => Promise<{ reader: Reader }>> = {
  pair: () => import("./pair.js"),
  table: () => import("./read-table.js"),
  memory: () => import("./memory.js"),
  joined: () => import("./joined.js"),
};

const loaded: Record<string, Promise<{ reader: Reader }>> = {};

export async function readerOf({ content }: Source): Promise<Reader> {
  loaded[content.reader] ??= MODULES[content.reader]();
  return (await loaded[content.reader]).reader;
}
