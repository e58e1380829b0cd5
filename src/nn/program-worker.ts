import { Tinypool } from "tinypool";
import { mapValues } from "./adam.js";
import type { Model } from "./onnx.js";
import { instantiate, type Program, type RuntimeName } from "./runtime.js";
import type { Values } from "./tensor.js";

const { model, shared }: { model: Model; shared: Values } = Tinypool.workerData;
/** The runtime cannot read shared memory. */
const common = mapValues(shared, ({ length }) => new Float32Array(length));

let started: Promise<Program> | undefined;

function program(): Promise<Program> {
  started ??= instantiate(model);
  return started;
}

export async function start(): Promise<RuntimeName> {
  return (await program()).runtime;
}

/** The results are moved to the calling thread, not copied. */
export async function run(values: Values): Promise<unknown> {
  for (const [name, array] of Object.entries(shared)) common[name].set(array);
  const results = await (await program()).run({ ...common, ...values });
  const buffers = Object.values(results).map(({ buffer }) => buffer);
  return Tinypool.move({ [Tinypool.transferableSymbol]: buffers, [Tinypool.valueSymbol]: results } as never);
}
