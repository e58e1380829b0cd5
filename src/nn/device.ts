// Where networks run. This file stays light, since every command loads it.

import { AsyncLocalStorage } from "node:async_hooks";
import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";

export const DEVICES = ["cpu", "webgpu", "cuda"] as const;

export type Device = (typeof DEVICES)[number];

export interface DeviceOptions {
  /** Where networks run: `cpu`, the default, `webgpu` or `cuda`. A device that is not there is an error. */
  device?: Device;
}

const chosen = new AsyncLocalStorage<Device>();
const checked = new Set<Device>(["cpu"]);

export function currentDevice(): Device {
  return chosen.getStore() ?? "cpu";
}

/**
 * Whatever `work` compiles on this thread runs on the device, which is tried first. Other work that goes on at the same
 * time is not affected. A worker must be told `currentDevice()` and call this itself.
 */
export async function onDevice<Value>(name: string | undefined, work: () => Promise<Value>): Promise<Value> {
  if (/^gpu$/i.test(name ?? "")) throw new InputError("Name the GPU's interface as the device: webgpu or cuda.");
  const device = choose("device", name ?? currentDevice(), DEVICES);
  if (device === currentDevice()) return work();
  return chosen.run(device, async () => {
    if (!checked.has(device)) await (await import("./compile.js")).tryDevice();
    checked.add(device);
    return work();
  });
}

/** For a model that could only ignore a GPU. */
export function refuseGpu(model: string): void {
  if (currentDevice() !== "cpu")
    throw new InputError(`${model} has no network, so it runs on the CPU. Leave out --device.`);
}
