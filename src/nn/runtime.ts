// The one file that loads ONNX Runtime.
import { createRequire } from "node:module";
import type * as Ort from "onnxruntime-common";
import type { Model } from "./onnx.js";
import type { Values } from "./tensor.js";

export type RuntimeName = "native" | "wasm";

export interface Program<Output extends string = string> {
  runtime: RuntimeName;
  /** Values that the graph does not read are ignored. The arrays must not change during the run, nor be shared memory. */
  run(values: Values): Promise<Record<Output, Float32Array>>;
  release(): Promise<void>;
}

interface Runtime {
  name: RuntimeName;
  ort: typeof Ort;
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
      return { name: "native", ort: require("onnxruntime-node") };
    } catch {
      // It is an optional dependency, and has no build for some systems.
    }
  }
  const ort: typeof Ort = require("onnxruntime-web");
  ort.env.wasm.numThreads = 1;
  return { name: "wasm", ort };
}

/** Loads the runtime, and tells which it is. */
export function runtimeName(): RuntimeName {
  loaded ??= load();
  return loaded.name;
}

/** A program that runs on the calling thread, with `threads` − 1 helpers inside each large operation. */
export async function instantiate({ bytes, inputs }: Model, threads = 1): Promise<Program> {
  loaded ??= load();
  const { name: runtime, ort } = loaded;
  const session = await ort.InferenceSession.create(bytes, {
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    logSeverityLevel: ERRORS_ONLY,
  });
  return {
    runtime,
    async run(values: Values): Promise<Values> {
      const feeds = Object.entries(inputs).map(([name, shape]) => {
        if (!values[name]) throw new Error(`The input "${name}" was given no values.`);
        return [name, new ort.Tensor("float32", values[name], shape)];
      });
      const results = await session.run(Object.fromEntries(feeds));
      return Object.fromEntries(Object.entries(results).map(([name, { data }]) => [name, data as Float32Array]));
    },
    release: () => session.release(),
  };
}
