import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

export type InTurn = <Value>(work: () => Promise<Value>) => Promise<Value>;

const KEY = "lobscore GPU lock";
const [FREE, TAKEN] = [0, 1];

/** Workers inherit it from the thread that starts them. */
const lock = (getEnvironmentData(KEY) as Int32Array | undefined) ?? new Int32Array(new SharedArrayBuffer(4));
setEnvironmentData(KEY, lock);

/** A queue: each piece of work starts when the one before it has ended, in whatever way. */
export function takeTurns(): InTurn {
  let queue: Promise<unknown> = Promise.resolve();
  return (work) => {
    const done = queue.then(work, work);
    queue = done;
    return done;
  };
}

const onThisThread = takeTurns();

/**
 * The threads of a process share one GPU context inside the runtime, so they use it one at a time. Calls on a thread
 * queue first, so that it never waits for itself.
 */
export const inGpuTurn: InTurn = (work) =>
  onThisThread(async () => {
    while (Atomics.compareExchange(lock, 0, FREE, TAKEN) !== FREE) Atomics.wait(lock, 0, TAKEN);
    try {
      return await work();
    } finally {
      Atomics.store(lock, 0, FREE);
      Atomics.notify(lock, 0, 1);
    }
  });
