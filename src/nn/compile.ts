import { InputError } from "../common/input-error.js";
import { mapValues } from "./adam.js";
import { BLOCK, toBlocks } from "./blocked.js";
import { currentDevice } from "./device.js";
import { type Model, toOnnx } from "./onnx.js";
import { neg } from "./ops/index.js";
import { instantiate, type Program, prepareRuntime, type RuntimeName, runtimeName } from "./runtime.js";
import { input, type Tensor, type Values } from "./tensor.js";

const NEEDS = {
  webgpu: "It needs a GPU with a driver for Vulkan (and libvulkan), Metal or Direct3D 12.",
  cuda: "It needs Linux on x64, an NVIDIA GPU, CUDA and cuDNN, and the CUDA libraries of onnxruntime-node.",
};

let blocksFit: Promise<boolean> | undefined;

/** The runtime shows the size of its blocks by padding a few channels to a whole one. */
async function probeBlocks(): Promise<boolean> {
  if (process.arch !== "x64" || runtimeName() !== "native") return false;
  const channels = 4;
  const blocks = toBlocks(input("x", [1, 1, 1, channels]));
  const probe = await instantiate(toOnnx({ blocks }, "blocked"));
  const result = await probe.run({ x: new Float32Array(channels) });
  await probe.release();
  return result.blocks.length === BLOCK;
}

/** In the fastest operators that the current device has. */
export async function modelOf(outputs: Record<string, Tensor>): Promise<Model> {
  if (currentDevice() !== "cpu") return toOnnx(outputs, currentDevice() === "webgpu" ? "webgpu" : undefined);
  // A build without blocked operators refuses the probe.
  blocksFit ??= probeBlocks().catch(() => false);
  return toOnnx(outputs, (await blocksFit) ? "blocked" : undefined);
}

/** A program that computes `outputs` on the calling thread. Release it when done. */
export async function compile<Output extends string>(
  outputs: Record<Output, Tensor>,
  threads = 1,
): Promise<Program<Output>> {
  return instantiate(await modelOf(outputs), threads);
}

/**
 * The same program on several workers, so that runs begun together go on side by side. One worker is this thread, and
 * so is a GPU's only one. Every run also reads the inputs in `common`, which may change in place while no run is
 * under way. They reach the workers through shared memory.
 */
export async function compileOnWorkers<Output extends string>(
  outputs: Record<Output, Tensor>,
  workers: number,
  common: Values = {},
): Promise<Program<Output>> {
  if (workers === 1 || currentDevice() !== "cpu") {
    const program = await compile(outputs);
    return { ...program, run: (values) => program.run({ ...common, ...values }) };
  }
  prepareRuntime();
  const { Tinypool } = await import("tinypool");
  const shared = mapValues(common, ({ byteLength }) => new Float32Array(new SharedArrayBuffer(byteLength)));
  const pool = new Tinypool({
    filename: new URL("./program-worker.js", import.meta.url).href,
    minThreads: workers,
    maxThreads: workers,
    // A second run waits at the worker, which then does not idle while this thread hands out the next.
    concurrentTasksPerWorker: 2,
    workerData: { model: await modelOf(outputs), shared },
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
    let running = 0;
    const run = (values: Values): Promise<Record<Output, Float32Array>> => {
      if (running++ === 0) for (const [name, array] of Object.entries(common)) shared[name].set(array);
      return send<Record<Output, Float32Array>>(values, "run").finally(() => running--);
    };
    return { runtime, run, release };
  } catch (error) {
    await release();
    throw error;
  }
}

/** Runs a small program on the current device, and says what is missing if that fails. */
export async function tryDevice(): Promise<void> {
  const device = currentDevice();
  if (device === "cpu") return;
  const refuse = (why: string, cause?: unknown): InputError =>
    new InputError(`The device ${device} is not available. ${why} See docs/devices.md, or use --device cpu.`, {
      cause,
    });
  if (runtimeName() !== "native")
    throw refuse("It needs the package onnxruntime-node; the portable runtime is in use.");
  // NVIDIA's libraries otherwise round to 10 bits inside products, and embeddings would differ from the CPU's.
  if (device === "cuda") process.env.NVIDIA_TF32_OVERRIDE ??= "0";
  try {
    const program = await compile({ y: neg(input("x", [1])) });
    await program.run({ x: Float32Array.of(1) }).finally(program.release);
  } catch (cause) {
    // The runtime's messages start with a place in its source.
    const said = (cause as Error).message
      .trim()
      .split(/\. |: /)
      .slice(-2)
      .join(": ");
    throw refuse(`${NEEDS[device]} The runtime said: "${said}".`, cause);
  }
}
