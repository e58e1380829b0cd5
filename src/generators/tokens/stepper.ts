// The recurrent form of a network: one step at a time, with its state carried from run to run.
import { compile } from "../../nn/compile.js";
import { input, type Shape, sizeOf, type Tensor, type Values } from "../../nn/tensor.js";

/** What a layer in its recurrent form keeps between steps. The first axis of each state is the batch. */
export interface Memory {
  /** The state that the step before kept under this name; zeros at first. */
  recall(name: string, shape: Shape): Tensor;
  keep(name: string, state: Tensor): void;
}

export interface Stepper {
  /** Each step replaces it with new arrays, so an earlier value can be held on to. */
  state: Values;
  step(inputs: Values): Promise<Float32Array>;
  release(): Promise<void>;
}

export async function compileStepper(build: (memory: Memory) => Tensor): Promise<Stepper> {
  const kept = new Map<string, Tensor>();
  const output = build({
    recall: (name, shape) => input(`state ${name}`, shape),
    keep: (name, state) => kept.set(`state ${name}`, state),
  });
  const next = Object.fromEntries([...kept].map(([name, state]) => [`next ${name}`, state]));
  const program = await compile<string>({ output, ...next });
  return {
    state: Object.fromEntries([...kept].map(([name, { shape }]) => [name, new Float32Array(sizeOf(shape))])),
    async step(this: Stepper, inputs: Values): Promise<Float32Array> {
      const results = await program.run({ ...inputs, ...this.state });
      this.state = Object.fromEntries([...kept.keys()].map((name) => [name, results[`next ${name}`]]));
      return results.output;
    },
    release: () => program.release(),
  };
}
