import { Tinypool } from "tinypool";
import { InputError } from "../../common/input-error.js";
import { type Batch, noFields, type Plan } from "../table.js";
import type { Block } from "./blocks.js";
import type { Dialect } from "./dialect.js";
import { scan } from "./scanner.js";

/** One thread reads and cuts the blocks, and cannot keep more than about this many busy. */
const MAX_THREADS = 8;
const BLOCKS_PER_THREAD = 4;

/** Scans blocks on worker threads, or on this one while they are busy, and yields them in order. */
export async function* scanOnThreads(
  blocks: AsyncIterable<Block>,
  dialect: Dialect,
  plan: Plan,
  threads: number,
): AsyncGenerator<Batch> {
  const workers = Math.min(threads, MAX_THREADS) - 1;
  const pool = new Tinypool({
    filename: new URL("./scan-worker.js", import.meta.url).href,
    minThreads: workers,
    maxThreads: workers,
    concurrentTasksPerWorker: BLOCKS_PER_THREAD,
  });
  const running: Promise<Batch>[] = [];
  /** Shared buffers that are free to carry a block to a worker. */
  const rooms = Array.from({ length: workers * BLOCKS_PER_THREAD }, () => new SharedArrayBuffer(0));
  const start = async (block: Block): Promise<Batch> => {
    let room = rooms.pop();
    if (!room) return scan(block, dialect, plan);
    if (room.byteLength < block.bytes.length) room = new SharedArrayBuffer(2 * block.bytes.length);
    const bytes = Buffer.from(room, 0, block.bytes.length);
    block.bytes.copy(bytes);
    const batch: Batch = await pool.run({ block: { ...block, bytes }, dialect, plan });
    rooms.push(room);
    batch.fields = Object.assign(noFields(), batch.fields);
    return batch;
  };
  try {
    for await (const block of blocks) {
      const batch = start(block);
      // An error is raised in its turn, so that the first bad line is the one named.
      batch.catch(() => {});
      if (running.push(batch) >= (workers + 1) * BLOCKS_PER_THREAD) yield await (running.shift() as Promise<Batch>);
    }
    for (const batch of running) yield await batch;
  } catch (error) {
    throw error instanceof Error && error.message.startsWith(dialect.file) ? new InputError(error.message) : error;
  } finally {
    await Promise.allSettled(running);
    await pool.destroy();
  }
}
