import { workerData } from "node:worker_threads";
import { Bench, type Outcome, type Task } from "./bench.js";

// The pool passes its own data first, and then ours.
const bench = new Bench(workerData[1]);

export default function work(task: Task): Promise<Outcome> {
  return bench.run(task);
}
