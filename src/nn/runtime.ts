// The one file that loads ONNX Runtime.
import { createRequire } from "node:module";
import type * as Ort from "onnxruntime-common";
import { currentDevice, type Device } from "./device.js";
import type { Model } from "./onnx.js";
import type { Values } from "./tensor.js";
import { type InTurn, inGpuTurn, takeTurns } from "./turns.js";

export type RuntimeName = "native" | "wasm";

export interface Program<Output extends string = string> {
  runtime: RuntimeName;
  /** Values that the graph does not read are ignored. The arrays must not change during the run, nor be shared memory. */
  run(values: Values): Promise<Record<Output, Float32Array>>;
  release(): Promise<void>;
}

/** Tensors that stay where the runtime put them, by name. Reading one's data would abort the process. */
export type Held = Map<string, Ort.Tensor>;

/** Starts the name of an output that replaces the held tensor with the rest of its name. */
export const NEXT = "%next ";

interface Runtime {
  name: RuntimeName;
  ort: typeof Ort;
  onCpu: InTurn;
}

const ERRORS_ONLY = 3;

let loaded: Runtime | undefined;

/**
 * Call this on the main thread before starting a worker that runs a network; it loads nothing. The native runtime
 * sends telemetry unless the process's environment forbids it, and a worker can change only its own copy of that.
 */
export function prepareRuntime(): void {
  process.env.ORT_DISABLE_TELEMETRY = "1";
}

function load(): Runtime {
  prepareRuntime();
  const require = createRequire(import.meta.url);
  if (process.env.LOBSCORE_RUNTIME !== "wasm") {
    try {
      return { name: "native", ort: require("onnxruntime-node"), onCpu: (work) => work() };
    } catch {
      // It is an optional dependency, and has no build for some systems.
    }
  }
  const ort: typeof Ort = require("onnxruntime-web");
  ort.env.wasm.numThreads = 1;
  // Runs that overlap would corrupt its one stack.
  return { name: "wasm", ort, onCpu: takeTurns() };
}

/** Loads the runtime, and tells which it is. */
export function runtimeName(): RuntimeName {
  loaded ??= load();
  return loaded.name;
}

function sessionOptions(
  device: Device,
  threads: number,
  outputs: readonly string[],
): Ort.InferenceSession.SessionOptions {
  const options = { intraOpNumThreads: threads, interOpNumThreads: 1, logSeverityLevel: ERRORS_ONLY } as const;
  if (device === "cpu") return options;
  const kept = device === "webgpu" ? outputs.filter((name) => name.startsWith(NEXT)) : [];
  return {
    ...options,
    executionProviders: [device],
    ...(kept.length > 0 && { preferredOutputLocation: Object.fromEntries(kept.map((name) => [name, "gpu-buffer"])) }),
  };
}

/**
 * A program on the current device, run from the calling thread, with `threads` − 1 helpers inside each large operation.
 * Inputs that a run is not given come from `held`, and the outputs named with NEXT go there.
 */
export async function instantiate({ bytes, inputs, outputs }: Model, threads = 1, held?: Held): Promise<Program> {
  loaded ??= load();
  const { name: runtime, ort, onCpu } = loaded;
  const device = currentDevice();
  const inTurn = device === "cpu" ? onCpu : inGpuTurn;
  const session = await inTurn(() => ort.InferenceSession.create(bytes, sessionOptions(device, threads, outputs)));
  const run = async (values: Values): Promise<Values> => {
    const feeds = Object.entries(inputs).map(([name, shape]) => {
      const tensor = values[name] ? new ort.Tensor("float32", values[name], shape) : held?.get(name);
      if (!tensor) throw new Error(`The input "${name}" was given no values.`);
      return [name, tensor];
    });
    const results: Values = {};
    for (const [name, tensor] of Object.entries(await session.run(Object.fromEntries(feeds)))) {
      if (held && name.startsWith(NEXT)) {
        held.get(name.slice(NEXT.length))?.dispose();
        held.set(name.slice(NEXT.length), tensor);
      } else results[name] = tensor.data as Float32Array;
    }
    return results;
  };
  return { runtime, run: (values) => inTurn(() => run(values)), release: () => inTurn(() => session.release()) };
}
