import { workerData } from "node:worker_threads";
import { isInputError } from "../../common/input-error.js";
import { onDevice } from "../../nn/device.js";
import { type Reply, runTask, type TaskInput, type TaskName } from "./tasks.js";
import { openToolbox } from "./toolbox.js";

// The pool passes its own data first, and then ours.
const toolbox = await openToolbox(workerData[1], 1);
const { device } = workerData[1];

export const { release } = toolbox;

let previous: Promise<unknown> = Promise.resolve();

/** Tasks take turns, since they share the toolbox. */
export default function work({
  name,
  input,
}: {
  name: TaskName;
  input: TaskInput<TaskName>;
}): Promise<Reply<TaskName>> {
  const reply = previous.then(async () => ({ output: await onDevice(device, () => runTask(name, input, toolbox)) }));
  previous = reply.catch(() => {});
  return reply.catch((error: unknown) => {
    // An error loses its class on the way to another thread.
    if (isInputError(error)) return { refusal: error.message };
    throw error;
  });
}
