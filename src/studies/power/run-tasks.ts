import { currentDevice } from "../../nn/device.js";
import { prepareRuntime } from "../../nn/runtime.js";
import type { Setting } from "../days.js";
import { Bench, type Outcome, type Setup, type Task } from "./bench.js";

/** Each holds its own copy of the blocks. */
const MOST_WORKERS = 16;

/** The outcomes in the order of the tasks. One worker is this thread, and a GPU has no other. */
export async function runTasks(setup: Setup, tasks: Task[], { threads, onProgress }: Setting): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const waiting = tasks.entries();
  let done = 0;
  const work = async (run: (task: Task) => Promise<Outcome>): Promise<void> => {
    for (const [i, task] of waiting) {
      onProgress({ stage: "Testing", done, total: tasks.length, detail: task.distortion ?? "false alarms" });
      outcomes[i] = await run(task);
      done++;
    }
  };
  const workers = currentDevice() === "cpu" ? Math.min(threads, tasks.length, MOST_WORKERS) : 1;
  if (workers === 1) {
    const bench = new Bench(setup);
    await work((task) => bench.run(task)).finally(() => bench.release());
    return outcomes;
  }

  const { Tinypool } = await import("tinypool");
  prepareRuntime();
  const filename = new URL("./worker.js", import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: workers, maxThreads: workers, workerData: setup, execArgv: [] });
  const working = Array.from({ length: workers }, () => work((task) => pool.run(task)));
  // A worker that is stopped inside the native runtime takes the process with it.
  await Promise.allSettled(working);
  await pool.destroy();
  await Promise.all(working);
  return outcomes;
}
