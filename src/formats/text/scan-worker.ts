import { Tinypool } from "tinypool";
import type { Plan } from "../table.js";
import type { Block } from "./blocks.js";
import type { Dialect } from "./dialect.js";
import { scan } from "./scanner.js";

export default function scanBlock({ block, dialect, plan }: { block: Block; dialect: Dialect; plan: Plan }): unknown {
  const bytes = Buffer.from(block.bytes.buffer, block.bytes.byteOffset, block.bytes.length);
  const batch = scan({ ...block, bytes }, dialect, plan);
  const memory = [batch.book.buffer, batch.lines.buffer];
  // Tinypool's way to hand memory over rather than copy it.
  const movable = { [Tinypool.transferableSymbol]: memory, [Tinypool.valueSymbol]: batch };
  return Tinypool.move(movable as never);
}
