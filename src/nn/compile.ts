import { BLOCK, toBlocks } from "./blocked.js";
import { type Model, toOnnx } from "./onnx.js";
import { instantiate, type Program, prepareRuntime, type RuntimeName, runtimeName } from "./runtime.js";
import { input, type Tensor, type Values } from "./tensor.js";

let blocksFit: Promise<boolean> | undefined;

/** The runtime shows the size of its blocks by padding a few channels to a whole one. */
async function probeBlocks(): Promise<boolean> {
  if (process.arch !== "x64" || runtimeName() !== "native") return false;
  const channels = 4;
  const blocks = toBlocks(input("x", [1, 1, 1, channels]));
  const probe = await instantiate(toOnnx({ blocks }, true));
  const result = await probe.run({ x: new Float32Array(channels) });
  await probe.release();
  return result.blocks.length === BLOCK;
}

async function modelOf(outputs: Record<string, Tensor>): Promise<Model> {
  // A build without blocked operators refuses the probe.
  blocksFit ??= probeBlocks().catch(() => false);
  return toOnnx(outputs, await blocksFit);
}

/** A program that computes `outputs` on the calling thread. Release it when done. */
export async function compile<Output extends string>(
  outputs: Record<Output, Tensor>,
  threads = 1,
): Promise<Program<Output>> {
  return instantiate(await modelOf(outputs), threads);
}

/** The same program on several workers, so that runs begun together go on side by side. One worker is this thread. */
export async function compileOnWorkers<Output extends string>(
  outputs: Record<Output, Tensor>,
  workers: number,
): Promise<Program<Output>> {
  if (workers === 1) return compile(outputs);
  prepareRuntime();
  const { Tinypool } = await import("tinypool");
  const pool = new Tinypool({
    filename: new URL("./program-worker.js", import.meta.url).href,
    minThreads: workers,
    maxThreads: workers,
    // A second run waits at the worker, which then does not idle while this thread hands out the next.
    concurrentTasksPerWorker: 2,
    workerData: await modelOf(outputs),
  });
  // A worker that is stopped inside the native runtime takes the process with it, so the pool closes only when idle.
  let idle: Promise<unknown> = Promise.resolve();
  const send = <Reply>(values: Values | undefined, name: string): Promise<Reply> => {
    const reply = pool.run(values, { name });
    idle = Promise.allSettled([idle, reply]).then(() => undefined);
    return reply;
  };
  const release = (): Promise<void> => idle.then(() => pool.destroy());
  try {
    const started = Array.from({ length: workers }, () => send<RuntimeName>(undefined, "start"));
    const [runtime] = await Promise.all(started);
    return { runtime, run: (values) => send(values, "run"), release };
  } catch (error) {
    await release();
    throw error;
  }
}
