import type { Source } from "../../formats/dataset.js";
import { countRows, readSource } from "../../formats/read.js";
import { joinRows, LEVEL_WIDTH, type Sequence, sliceRows } from "../../market/sequence.js";

/** A first look at one sequence. */
export interface Survey {
  rows: number;
  hasMessages: boolean;
  /** Books alone, evenly spread over the rows that were read, from the first on. Undefined without rows. */
  sample?: Sequence;
}

export interface SurveyRequest {
  sources: Source[];
  /** How many rows of each to read, and how many of those to keep. */
  readRows: number;
  sampleRows: number;
}

export async function surveySources({ sources, readRows, sampleRows }: SurveyRequest): Promise<Survey[]> {
  const surveys: Survey[] = [];
  for (const source of sources) {
    const pieces: Sequence[] = [];
    let rows = 0;
    let hasMessages = false;
    for await (const { book, levels, messages, rows: length } of readSource(source)) {
      hasMessages = messages !== undefined;
      pieces.push(sliceRows({ rows: length, levels, book }, 0, Math.min(length, readRows - rows)));
      rows += length;
      if (rows >= readRows) break;
    }
    const sample = pieces.length > 0 ? thin(joinRows(pieces), sampleRows) : undefined;
    surveys.push({ rows: rows < readRows ? rows : await countRows(source), hasMessages, sample });
  }
  return surveys;
}

function thin({ rows, levels, book }: Sequence, most: number): Sequence {
  const width = levels * LEVEL_WIDTH;
  const kept = Math.min(rows, most);
  const sample = new Float64Array(kept * width);
  for (let i = 0; i < kept; i++) {
    const row = Math.floor((i * rows) / kept);
    sample.set(book.subarray(row * width, (row + 1) * width), i * width);
  }
  return { rows: kept, levels, book: sample };
}
