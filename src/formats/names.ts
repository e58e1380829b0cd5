import { basename } from "node:path";

const PACKING = /\.(gz|gzip|zst|zstd)$/i;
const DATA_ENDING = /\.(csv|tsv|txt|dat|parquet|pq|dbn|npy|npz|zip|7z|pkl|pickle|bz2|xz)$/i;
const ROLE = /(?<![a-z])(messages?|order_?books?)(?![a-z])/gi;

/** What a file's name says of it. */
export interface NameFacts {
  /** Which half of a LOBSTER pair it is named as. */
  role?: "messages" | "books";
  /** The same for both halves of a pair. */
  key: string;
  date?: string;
  instrument?: string;
  prompt?: string;
}

/** The name without its folder and endings. */
export function stemOf(path: string): string {
  return basename(path).replace(PACKING, "").replace(DATA_ENDING, "");
}

/** Hidden files, and side files such as `_audit_0.npz`, are not data. LOBSTER's downloads begin with `_data_dwn`. */
export function isDataName(path: string): boolean {
  const name = basename(path);
  const aside = /^(\.|~\$|_(?!data_dwn))|_(audit|provenance)_|readme/i.test(name);
  return !aside && DATA_ENDING.test(name.replace(PACKING, ""));
}

export function factsOf(path: string): NameFacts {
  const stem = stemOf(path);
  const folder = path.slice(0, path.length - basename(path).length);
  const word = stem.match(ROLE)?.at(-1);
  const at = word === undefined ? stem.length : stem.lastIndexOf(word);
  const date = /\d{4}-\d\d-\d\d/.exec(stem)?.[0];
  const realId = /real_id_([^_]+)/i.exec(stem)?.[1];
  return {
    role: word === undefined ? undefined : /^m/i.test(word) ? "messages" : "books",
    key: `${folder}${stem.slice(0, at)}${word ? "*" : ""}${stem.slice(at + (word?.length ?? 0))}`,
    date,
    instrument: word && /^([^_]+)_\d{4}-\d\d-\d\d_/.exec(stem)?.[1],
    prompt: realId && (date ? `${date} ${realId}` : realId),
  };
}

/** Numbers in names count by their value, so that `id_2` comes before `id_10`. The order is the same in every locale. */
export function sortNaturally<Item>(items: readonly Item[], nameOf: (item: Item) => string): Item[] {
  const keyed = items.map((item) => ({
    item,
    key: nameOf(item).replace(/\d+/g, (digits) => digits.padStart(20, "0")),
  }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0)).map(({ item }) => item);
}
