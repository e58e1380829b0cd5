import type { Generator } from "./generator.js";

const LOADERS = {
  zi: () => import("./zi.js"),
  cst: () => import("./cst.js"),
  hawkes: () => import("./hawkes.js"),
  lobs5: () => import("./lobs5/index.js"),
  rwkv4: async () => ({ generator: (await import("./rwkv/index.js")).rwkv4 }),
  rwkv6: async () => ({ generator: (await import("./rwkv/index.js")).rwkv6 }),
  lobgan: () => import("./lobgan/lobgan.js"),
  difflob: () => import("./difflob/difflob.js"),
};

export type ModelName = keyof typeof LOADERS;

export const MODEL_NAMES = Object.keys(LOADERS) as ModelName[];

export async function loadModel(name: ModelName): Promise<Generator<unknown>> {
  return (await LOADERS[name]()).generator;
}
