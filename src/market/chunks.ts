import { type Chunk, joinRows, type Sequence, sliceRows } from "./sequence.js";
import { toTicks } from "./ticks.js";

/** New rows in a chunk. It is fixed, so that no result depends on how a reader cuts its pieces. */
export const CHUNK_ROWS = 65_536;
/** Enough for the longest look back: an embedding window, or 100 order-flow terms and the row before them. */
const LEAD_ROWS = 128;

/** The pieces of one sequence as chunks in ticks, cut to at most `levels` levels. */
export async function* chunksInTicks(
  pieces: AsyncIterable<Sequence> | Iterable<Sequence>,
  tick: number,
  levels: number = Number.POSITIVE_INFINITY,
): AsyncGenerator<Chunk> {
  let held: Sequence[] = [];
  let fresh = 0;
  let lead = 0;
  let offset = 0;
  for await (const raw of pieces) {
    const piece = toTicks(raw, tick, Math.min(levels, raw.levels));
    for (let from = 0; from < piece.rows; ) {
      if (fresh === CHUNK_ROWS) {
        const full = joinRows(held);
        yield asChunk(full, lead, offset, false);
        held = [sliceRows(full, full.rows - LEAD_ROWS)];
        offset += full.rows - LEAD_ROWS;
        lead = LEAD_ROWS;
        fresh = 0;
      }
      const to = Math.min(piece.rows, from + CHUNK_ROWS - fresh);
      held.push(sliceRows(piece, from, to));
      fresh += to - from;
      from = to;
    }
  }
  if (fresh > 0) yield asChunk(joinRows(held), lead, offset, true);
}

/** Spelt out, because spreading gives chunks differing hidden classes, and each new one recompiles every measure. */
function asChunk(sequence: Sequence, lead: number, offset: number, last: boolean): Chunk {
  const { rows, levels, book, timeNs, messages, bookOrigin, messageOrigin } = sequence;
  return { rows, levels, book, timeNs, messages, bookOrigin, messageOrigin, lead, offset, last };
}
