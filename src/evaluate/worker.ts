import { workerData } from "node:worker_threads";
import { isInputError } from "../common/input-error.js";
import { type Reply, runTask, type TaskInput, type TaskName } from "./tasks.js";
import { openToolbox } from "./toolbox.js";

// The pool passes its own data first, and then ours.
const toolbox = await openToolbox(workerData[1], 1);

export default async function work(task: { name: TaskName; input: TaskInput<TaskName> }): Promise<Reply<TaskName>> {
  try {
    return { output: await runTask(task.name, task.input, toolbox) };
  } catch (error) {
    // An error loses its class on the way to another thread.
    if (isInputError(error)) return { refusal: error.message };
    throw error;
  }
}
