// All threads of a process share one GPU context inside the runtime, which is not safe to use from two at once.
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const KEY = "lobscore GPU lock";
const [FREE, TAKEN] = [0, 1];

/** Workers inherit it from the thread that starts them. */
const lock = (getEnvironmentData(KEY) as Int32Array | undefined) ?? new Int32Array(new SharedArrayBuffer(4));
setEnvironmentData(KEY, lock);

let queue: Promise<unknown> = Promise.resolve();

/** Runs `work` while no other call does, on any thread. Calls on this thread queue first, so it never waits for itself. */
export function inGpuTurn<Value>(work: () => Promise<Value>): Promise<Value> {
  const turn = async (): Promise<Value> => {
    while (Atomics.compareExchange(lock, 0, FREE, TAKEN) !== FREE) Atomics.wait(lock, 0, TAKEN);
    try {
      return await work();
    } finally {
      Atomics.store(lock, 0, FREE);
      Atomics.notify(lock, 0, 1);
    }
  };
  const done = queue.then(turn, turn);
  queue = done;
  return done;
}
