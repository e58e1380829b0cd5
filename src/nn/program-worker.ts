import { Tinypool } from "tinypool";
import { instantiate, type Program, type RuntimeName } from "./runtime.js";
import type { Values } from "./tensor.js";

let started: Promise<Program> | undefined;

function program(): Promise<Program> {
  started ??= instantiate(Tinypool.workerData);
  return started;
}

export async function start(): Promise<RuntimeName> {
  return (await program()).runtime;
}

export async function run(values: Values): Promise<Values> {
  return (await program()).run(values);
}
