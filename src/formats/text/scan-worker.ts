import { Tinypool } from "tinypool";
import { type Range, scanRange } from "./scan-range.js";

/** Without a range, it only shows that the thread has started. */
export default async function scanOnWorker(range?: Range): Promise<unknown> {
  if (!range) return undefined;
  const scanned = await scanRange(range, 1);
  const memory = scanned.batches.flatMap(({ book, lines }) => [book.buffer, lines.buffer]);
  // Tinypool's way to hand memory over rather than copy it.
  const movable = { [Tinypool.transferableSymbol]: memory, [Tinypool.valueSymbol]: scanned };
  return Tinypool.move(movable as never);
}
