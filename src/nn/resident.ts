// Tensors that stay on the device from one run to the next.
import { modelOf } from "./compile.js";
import { type Held, instantiate, NEXT, type Program } from "./runtime.js";
import type { Tensor, Values } from "./tensor.js";
import { inGpuTurn } from "./turns.js";

export class Residence {
  readonly #held: Held = new Map();
  readonly #programs: Program[] = [];

  /** A run reads the inputs that it is not given from here, and leaves the value of each of `updates` under its name. */
  async compile(outputs: Record<string, Tensor>, updates: Record<string, Tensor> = {}): Promise<Program> {
    const next = Object.entries(updates).map(([name, tensor]) => [NEXT + name, tensor]);
    const program = await instantiate(await modelOf({ ...outputs, ...Object.fromEntries(next) }), 1, this.#held);
    this.#programs.push(program);
    return program;
  }

  /** Makes these inputs resident. */
  async upload(inputs: Record<string, Tensor>, values: Values): Promise<void> {
    await (await this.compile({}, inputs)).run(values);
  }

  /** A function that copies these inputs back. It is a program, since the runtime has no other way to read them. */
  async reader(inputs: Record<string, Tensor>): Promise<() => Promise<Values>> {
    const program = await this.compile(Object.fromEntries(Object.values(inputs).entries()));
    return async () => {
      const copies = await program.run({});
      return Object.fromEntries(Object.keys(inputs).map((name, i) => [name, copies[i]]));
    };
  }

  async release(): Promise<void> {
    await inGpuTurn(async () => {
      for (const tensor of this.#held.values()) tensor.dispose();
    });
    for (const program of this.#programs) await program.release();
  }
}
