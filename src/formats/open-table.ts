import { nameOf, openBytes, sizeOf, startsWith } from "./bytes.js";
import type { FileRef } from "./dataset.js";
import { refusal } from "./refusals.js";
import type { Table } from "./table.js";
import { openTextTable } from "./text/text-table.js";

type Opener = (chunks: AsyncGenerator<Buffer>, file: FileRef, packed: boolean) => Promise<Table | undefined>;

/** Binary files of rows and columns, by their first bytes. Any other file is taken as text. */
const CONTAINERS: [magic: string, load: () => Promise<{ open: Opener }>][] = [
  ["DBN", () => import("./binary/dbn.js")],
  ["PAR1", () => import("./binary/parquet.js")],
];

/** Undefined for a file without rows. */
export async function openTable(file: FileRef): Promise<Table | undefined> {
  const { head, chunks, packed, close } = await openBytes(file);
  let table: Table | undefined;
  try {
    const refused = refusal(head, nameOf(file));
    if (refused) throw refused;
    const plain = packed || file.member ? undefined : { path: file.path, size: () => sizeOf(file) };
    const load = CONTAINERS.find(([magic]) => startsWith(head, magic))?.[1];
    table = load ? await (await load()).open(chunks, file, packed) : await openTextTable(chunks, nameOf(file), plain);
    if (table) table.close = close;
    return table;
  } finally {
    if (!table) await close();
  }
}
