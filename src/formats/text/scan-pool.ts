// A large plain file on several threads. Each reads ranges of it for itself, so that only numbers pass between them.
import { setImmediate } from "node:timers/promises";
import { Tinypool } from "tinypool";
import { readRange, sizeOf } from "../bytes.js";
import { BLOCK_BYTES, MAX_LINE_BYTES } from "../limits.js";
import { type Batch, noFields, type Plan } from "../table.js";
import type { Block } from "./blocks.js";
import type { Dialect } from "./dialect.js";
import { type Range, type Scanned, scanRange } from "./scan-range.js";

/** One thread takes in the rows, and cannot keep more than about this many busy. */
const MAX_THREADS = 8;
const PROBE_BYTES = 2 ** 12;
/** With the rest of its last line, a range is usually two blocks. */
const RANGE_BYTES = 2 * BLOCK_BYTES - PROBE_BYTES;
/** So many are sent ahead, so that a worker need not wait for this thread to take its turn. */
const RANGES_PER_WORKER = 2;

interface Job {
  range: Range;
  /** Undefined if it failed. */
  outcome: Promise<Scanned | undefined>;
  settled: boolean;
}

/** The start of the first line after byte `from`. A line above the limit is cut, and refused when it is scanned. */
function nextLine(path: string, from: number, lineEnd: number): number {
  for (let at = from; ; at += PROBE_BYTES) {
    const probe = readRange({ path }, at, PROBE_BYTES);
    const found = probe.indexOf(lineEnd);
    if (found >= 0) return at + found + 1;
    if (probe.length < PROBE_BYTES || at > from + MAX_LINE_BYTES) return at + probe.length;
  }
}

function* rangesAfter({ end, lineEnd }: Block, path: string, dialect: Dialect, plan: Plan): Generator<Range> {
  const size = sizeOf({ path });
  for (let start = end; start < size; ) {
    const length = nextLine(path, Math.min(size, start + RANGE_BYTES), lineEnd) - start;
    yield { path, start, length, dialect, plan };
    start += length;
  }
}

function renumber(batch: Batch, linesBefore: number): Batch {
  const { lines } = batch;
  for (let row = 0; row < lines.length; row++) lines[row] += linesBefore;
  batch.mended = batch.mended?.map((line) => line + linesBefore);
  batch.fields = Object.assign(noFields(), batch.fields);
  return batch;
}

/** Scans the lines after `block` up to `lastLine` on workers, and on this thread while it would wait for them. */
export async function* scanOnThreads(
  path: string,
  block: Block,
  lastLine: number,
  { dialect, plan, threads }: { dialect: Dialect; plan: Plan; threads: number },
): AsyncGenerator<Batch> {
  const workers = Math.min(threads, MAX_THREADS) - 1;
  const pool = new Tinypool({
    filename: new URL("./scan-worker.js", import.meta.url).href,
    minThreads: workers,
    maxThreads: workers,
    concurrentTasksPerWorker: RANGES_PER_WORKER,
  });
  const ranges = rangesAfter(block, path, dialect, plan);
  const jobs: Job[] = [];
  let free = 0;
  const started = Array.from({ length: workers }, () => pool.run(undefined).then(() => (free += RANGES_PER_WORKER)));
  const ready = Promise.allSettled(started);
  const add = (run: (range: Range) => Promise<Scanned>): Job | undefined => {
    const { value: range, done } = jobs.length < 2 * RANGES_PER_WORKER * workers ? ranges.next() : { done: true };
    if (done || !range) return undefined;
    const outcome = run(range).catch(() => undefined);
    const job: Job = { range, outcome: outcome.finally(() => (job.settled = true)), settled: false };
    jobs.push(job);
    return job;
  };
  const onWorker = (range: Range): Promise<Scanned> => {
    free--;
    return pool.run(range).finally(() => free++);
  };
  try {
    for (let line = block.firstLine + block.lines; line <= lastLine; ) {
      // The workers are heard only between turns of the event loop.
      await setImmediate();
      while (free > 0 && add(onWorker));
      if (!jobs[0]?.settled && (await add((range) => scanRange(range, 1))?.outcome)) continue;
      const job = jobs.shift();
      if (!job) return;
      const scanned = await job.outcome;
      // Only now is the number of its first line known, which an error is to name.
      const { batches, lines } = scanned ?? (await scanRange(job.range, line));
      for (const batch of batches) yield scanned ? renumber(batch, line - 1) : batch;
      line += lines;
    }
  } finally {
    await Promise.all([ready, ...jobs.map(({ outcome }) => outcome)]);
    await pool.destroy();
  }
}
