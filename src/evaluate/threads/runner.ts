import { setImmediate } from "node:timers/promises";
import { InputError } from "../../common/input-error.js";
import { currentDevice } from "../../nn/device.js";
import { prepareRuntime } from "../../nn/runtime.js";
import type { CompareOptions } from "../options.js";
import type { Reply, TaskInput, TaskName, TaskOutput } from "./tasks.js";
import type { Toolbox } from "./toolbox.js";

/** Runs tasks in the order of asking, on worker threads or on the calling one. */
export interface Runner {
  run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>>;
  /**
   * Starts the workers, if they wait. They do on two cores without a network: a worker compiles all code again, and on
   * a small job the second core does more good compiling for the calling thread.
   */
  widen(): Promise<void>;
  close(): Promise<void>;
}

/** A thread, as a function that runs a task on it, with the number of tasks that it may hold at once. */
interface Lane {
  run: Runner["run"];
  room: number;
}

/** Each worker costs memory and start-up time, and past this many the files are the limit. */
const MOST_WORKERS = 32;
/** With more threads than this, the calling one is busy enough handing out tasks. */
const MOST_THREADS_WITH_CALLER = 4;

export async function openRunner(options: CompareOptions, threads: number, toolbox: Toolbox): Promise<Runner> {
  const callerWorks = threads <= MOST_THREADS_WITH_CALLER || holdsFunctions(options);
  const workers = holdsFunctions(options) ? 0 : Math.min(threads - Number(callerWorks), MOST_WORKERS);
  const lanes: Lane[] = [];
  let pool: ReturnType<typeof startWorkers> | undefined;
  const widen = async (): Promise<void> => {
    if (pool || workers === 0) return;
    pool = startWorkers(workers, options.plugins);
    lanes.push(await pool);
  };
  if (threads > 2 || options.only === undefined || options.only.includes("lob-id")) await widen();
  if (callerWorks) lanes.unshift(await callingThread(toolbox));

  const waiting: ((lane: Lane) => Promise<void>)[] = [];
  const running = new Set<Promise<void>>();
  const dispatch = (): void => {
    for (const lane of lanes) {
      while (lane.room > 0 && waiting.length > 0) {
        lane.room--;
        const task: Promise<void> = Promise.resolve(waiting.shift()?.(lane)).then(() => {
          running.delete(task);
          lane.room++;
          dispatch();
        });
        running.add(task);
      }
    }
  };
  return {
    run: (name, input) =>
      new Promise((resolve, reject) => {
        waiting.push((lane) => lane.run(name, input).then(resolve, reject));
        dispatch();
      }),
    widen,
    async close() {
      // Stopping a worker in the middle of a network's run would abort the process.
      waiting.length = 0;
      await Promise.all(running);
      await Promise.all([toolbox.release(), (await pool)?.stop()]);
    },
  };
}

export function holdsFunctions({ customScores, customDistances }: CompareOptions): boolean {
  return Object.keys({ ...customScores, ...customDistances }).length > 0;
}

async function callingThread(toolbox: Toolbox): Promise<Lane> {
  const { runTask } = await import("./tasks.js");
  return {
    room: 1,
    async run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>> {
      // The workers' replies come in first, so that they have new tasks before this thread goes deaf.
      await setImmediate();
      return runTask(name, input, toolbox);
    },
  };
}

async function startWorkers(
  workers: number,
  plugins: CompareOptions["plugins"],
): Promise<Lane & { stop(): Promise<void> }> {
  const { Tinypool } = await import("tinypool");
  prepareRuntime();
  const pool = new Tinypool({
    filename: new URL("./worker.js", import.meta.url).href,
    minThreads: Math.min(workers, MOST_THREADS_WITH_CALLER),
    maxThreads: workers,
    // A second task lies ready, in case the calling thread is busy when the first is done.
    concurrentTasksPerWorker: workers < MOST_THREADS_WITH_CALLER ? 2 : 1,
    // The longest that a timer can wait: an idle worker keeps its compiled code and its network for the next stage.
    idleTimeout: 2 ** 31 - 1,
    workerData: { plugins, device: currentDevice() },
    // Threads share a GPU, so they must let go of it in turn.
    ...(currentDevice() !== "cpu" && { teardown: "release" }),
    // A caller's flags, such as --input-type or a test runner's, are not meant for these workers.
    execArgv: [],
  });
  return {
    room: 2 * workers,
    async run<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<TaskOutput<Name>> {
      const reply: Reply<Name> = await pool.run({ name, input });
      if ("refusal" in reply) throw new InputError(reply.refusal);
      return reply.output;
    },
    stop: () => pool.destroy(),
  };
}
