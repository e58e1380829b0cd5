import { Tinypool } from "tinypool";
import { InputError } from "../../common/input-error.js";
import type { Batch, Plan } from "../table.js";
import type { Block } from "./blocks.js";
import type { Dialect } from "./dialect.js";

/** One thread reads and cuts the blocks, and cannot keep more than about this many busy. */
const MAX_THREADS = 8;
const BLOCKS_PER_THREAD = 4;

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
  let started = false;
  try {
    for await (const block of blocks) {
      const { buffer, length } = block.bytes;
      // The first block and small ones share their memory, which therefore cannot be handed over.
      const transferList = length > Buffer.poolSize && started ? [buffer] : [];
      const batch: Promise<Batch> = pool.run({ block, dialect, plan }, { transferList: transferList as never });
      started = true;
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
