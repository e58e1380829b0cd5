// One column of a row group, a page at a time. The library decodes each page. Its own reader would then look up the
// dictionary into an array of boxed numbers, and keep every page until the column ends.
import type { ColumnMetaData, DecodedArray, SchemaElement, SchemaTree } from "hyparquet";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { compressors } from "hyparquet-compressors";
import { readRange } from "../bytes.js";
import type { FileRef } from "../dataset.js";
import { dateText } from "../times.js";
import { NO_TIME } from "./columns.js";
import { type Values as NumpyValues, toDoubles } from "./npy.js";

/** What values are read into: numbers with NaN for null, times with `NO_TIME` for null, or anything. */
export type Values = Float64Array | BigInt64Array | unknown[];

type Decoder = Parameters<typeof readPage>[2];

/** The library makes a Date of these, which would cut a time to milliseconds. */
const parsers = {
  ...DEFAULT_PARSERS,
  timestampFromNanoseconds: (time: bigint): bigint => time,
  dateFromDays: dateText,
};

/** Entries of a dictionary by row; null for a row without a value. */
type Indexes = ArrayLike<number | null>;

function asNumbers(page: DecodedArray): Float64Array {
  if (!Array.isArray(page)) return toDoubles(page as NumpyValues);
  const numbers = new Float64Array(page.length);
  for (let i = 0; i < page.length; i++) numbers[i] = Number(page[i] ?? Number.NaN);
  return numbers;
}

function asKindOf(out: Values, page: DecodedArray): DecodedArray {
  if (out instanceof Float64Array) return asNumbers(page);
  if (Array.isArray(out)) return page;
  return page instanceof BigInt64Array ? page : BigInt64Array.from(page as bigint[], (time) => time ?? NO_TIME);
}

/** Apart from `lookUp`, so that the compiled loop knows its arrays. */
function lookUpNumbers(dictionary: Float64Array, indexes: Indexes, from: number, out: Float64Array): void {
  for (let i = 0; i < out.length; i++) {
    const index = indexes[from + i];
    out[i] = index === null ? Number.NaN : dictionary[index];
  }
}

function lookUpTimes(dictionary: BigInt64Array, indexes: Indexes, from: number, out: BigInt64Array): void {
  for (let i = 0; i < out.length; i++) {
    const index = indexes[from + i];
    out[i] = index === null ? NO_TIME : dictionary[index];
  }
}

export class ColumnReader {
  readonly #reader: { view: DataView; offset: number };
  readonly #decoder: Decoder;
  #dictionary?: DecodedArray;
  /** The current page: values, or else indexes into the dictionary. */
  #values?: DecodedArray;
  #indexes: Indexes = [];
  #at = 0;
  #rows = 0;

  /** `out` receives the values. `checkPage` is told the size of each page before it is decoded. */
  constructor(
    file: FileRef,
    chunk: ColumnMetaData,
    schemaPath: SchemaTree[],
    element: SchemaElement,
    readonly out: Values,
    readonly checkPage: (values: number) => void,
  ) {
    const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
    const bytes = readRange(file, start, Number(chunk.total_compressed_size));
    const { type, codec, path_in_schema: pathInSchema } = chunk;
    this.#reader = { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
    this.#decoder = { pathInSchema, type, element, schemaPath, codec, parsers, compressors };
  }

  /** Puts the next rows at the start of `out`. */
  read(rows: number): void {
    for (let done = 0; done < rows; ) {
      while (this.#at === this.#rows) this.#nextPage();
      const count = Math.min(rows - done, this.#rows - this.#at);
      this.#copy(this.#at, done, count);
      this.#at += count;
      done += count;
    }
  }

  #copy(from: number, to: number, count: number): void {
    const [out, values, dictionary, indexes] = [this.out, this.#values, this.#dictionary, this.#indexes];
    if (Array.isArray(out)) {
      for (let i = 0; i < count; i++) out[to + i] = values ? values[from + i] : dictionary?.[indexes[from + i] ?? -1];
    } else if (values) out.set((values as Float64Array).subarray(from, from + count) as never, to);
    else if (out instanceof Float64Array)
      lookUpNumbers(dictionary as Float64Array, indexes, from, out.subarray(to, to + count));
    else lookUpTimes(dictionary as BigInt64Array, indexes, from, out.subarray(to, to + count));
  }

  #nextPage(): void {
    const [reader, decoder] = [this.#reader, this.#decoder];
    if (reader.offset >= reader.view.byteLength) throw new Error(`column ${decoder.element.name} lacks rows`);
    const header = parquetHeader(reader);
    const page = header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header;
    if (!(header.compressed_page_size >= 0)) throw new Error("a page without a size");
    this.checkPage(page?.num_values ?? 0);
    const indexed = header.type !== "DICTIONARY_PAGE" && page?.encoding.endsWith("_DICTIONARY");
    if (indexed && !this.#dictionary) throw new Error(`column ${decoder.element.name} lacks its dictionary`);
    // Without a dictionary or a type to convert to, the library leaves the indexes as they are.
    const bare = indexed ? { ...decoder, element: { name: decoder.element.name } } : decoder;
    const { data = [] } = readPage(reader, header, bare, undefined, 0);
    if (header.type === "DICTIONARY_PAGE") {
      this.#dictionary = asKindOf(this.out, convert(data, decoder));
      return;
    }
    this.#values = indexed ? undefined : asKindOf(this.out, data);
    this.#indexes = indexed ? (data as Indexes) : [];
    this.#at = 0;
    this.#rows = data.length;
  }
}
