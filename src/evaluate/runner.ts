import { InputError } from "../common/input-error.js";
import { prepareRuntime } from "../nn/runtime.js";
import type { CompareOptions } from "./options.js";
import type { Reply, TaskInput, TaskName, TaskOutput } from "./tasks.js";
import type { Toolbox } from "./toolbox.js";

/** Runs tasks in the order of asking, on worker threads or on the calling one. */
export interface Runner {
  run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>>;
  close(): Promise<void>;
}

export function openRunner(options: CompareOptions, threads: number, toolbox: Toolbox): Promise<Runner> {
  const holdsFunctions = Object.keys({ ...options.customScores, ...options.customDistances }).length > 0;
  return threads === 1 || holdsFunctions ? inThread(toolbox) : onWorkers(threads, options.plugins);
}

async function inThread(toolbox: Toolbox): Promise<Runner> {
  const { runTask } = await import("./tasks.js");
  // One at a time, so that only one batch of rows is in memory. After a failure the waiting tasks fail with it.
  let queue: Promise<unknown> = Promise.resolve();
  return {
    run(name, input) {
      const output = queue.then(() => runTask(name, input, toolbox));
      queue = output;
      return output;
    },
    async close() {
      await queue.catch(() => {});
      await toolbox.release();
    },
  };
}

/** Each worker costs memory and start-up time, and past this many the files are the limit. */
const MOST_WORKERS = 32;

async function onWorkers(threads: number, plugins: CompareOptions["plugins"]): Promise<Runner> {
  const { Tinypool } = await import("tinypool");
  prepareRuntime();
  const maxThreads = Math.min(threads, MOST_WORKERS);
  const pool = new Tinypool({
    filename: new URL("./worker.js", import.meta.url).href,
    minThreads: Math.min(maxThreads, 4),
    maxThreads,
    idleTimeout: Number.POSITIVE_INFINITY,
    workerData: { plugins },
    // A caller's flags, such as --input-type or a test runner's, are not meant for these workers.
    execArgv: [],
  });
  const running = new Set<Promise<unknown>>();
  return {
    async run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>> {
      const task: Promise<Reply<Name>> = pool.run({ name, input });
      running.add(task);
      const reply = await task.finally(() => running.delete(task));
      if ("refusal" in reply) throw new InputError(reply.refusal);
      return reply.output;
    },
    async close() {
      // Stopping a worker in the middle of a network's run would abort the process.
      pool.cancelPendingTasks();
      await Promise.allSettled(running);
      await pool.destroy();
    },
  };
}
