import { Tinypool } from "tinypool";
import { InputError } from "../../common/input-error.js";
import { type Batch, noFields, type Plan } from "../table.js";
import type { Block } from "./blocks.js";
import type { Dialect } from "./dialect.js";

/** One thread reads and cuts the blocks, and cannot keep more than about this many busy. */
const MAX_THREADS = 8;
const BLOCKS_PER_THREAD = 4;

function received(batch: Batch): Batch {
  batch.fields = Object.assign(noFields(), batch.fields);
  return batch;
}

/** Scans blocks on worker threads, and yields them in order. */
export async function* scanOnThreads(
  blocks: AsyncIterable<Block>,
  dialect: Dialect,
  plan: Plan,
  threads: number,
): AsyncGenerator<Batch> {
  const size = Math.min(threads, MAX_THREADS);
  const pool = new Tinypool({
    filename: new URL("./scan-worker.js", import.meta.url).href,
    minThreads: size,
    maxThreads: size,
    concurrentTasksPerWorker: BLOCKS_PER_THREAD,
  });
  const running: Promise<Batch>[] = [];
  // Blocks travel in shared buffers that take turns. Once a thread gives a buffer away, all its arrays get slower.
  const rooms: Buffer[] = [];
  try {
    for await (const block of blocks) {
      const { length } = block.bytes;
      let room = rooms.length < size * BLOCKS_PER_THREAD ? undefined : rooms.shift();
      if (!room || room.length < length) room = Buffer.from(new SharedArrayBuffer(2 * length));
      rooms.push(room);
      const bytes = room.subarray(0, block.bytes.copy(room));
      const batch = pool.run({ block: { ...block, bytes }, dialect, plan }).then(received);
      // An error is raised in its turn, so that the first bad line is the one named.
      batch.catch(() => {});
      if (running.push(batch) >= size * BLOCKS_PER_THREAD) yield await (running.shift() as Promise<Batch>);
    }
    for (const batch of running) yield await batch;
  } catch (error) {
    throw error instanceof Error && error.message.startsWith(dialect.file) ? new InputError(error.message) : error;
  } finally {
    await Promise.allSettled(running);
    await pool.destroy();
  }
}
