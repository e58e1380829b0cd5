import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { InputError } from "./input-error.js";

/** Refuses, before any long work, a file that could not be written or would replace another unasked, or one of the `inputs` at all. */
export function checkOutputFile(path: string, force: boolean = false, inputs: readonly unknown[] = []): void {
  if (typeof path !== "string") throw new InputError("Name the file to write, with --out.");
  const existing = existsSync(path) ? statSync(path) : undefined;
  if (existing && inputs.some((input) => typeof input === "string" && resolve(input) === resolve(path)))
    throw new InputError(`${path} is the data to be read. Choose another name for the output.`);
  if (path === "" || /[\\/]$/.test(path) || (existing && !existing.isFile()))
    throw new InputError(`Cannot write to "${path}": name a file.`);
  if (existing && !force) throw new InputError(`${path} exists. Add --force to replace it, or choose another name.`);
  if (!existsSync(dirname(path)) || !statSync(dirname(path)).isDirectory()) {
    throw new InputError(`Cannot write ${path}: there is no folder ${dirname(path)}.`);
  }
  accessSync(dirname(path), constants.W_OK);
}

export function checkOutputFolder(path: string): void {
  if (path === "" || statSync(path, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new InputError(`Cannot write to "${path}": name a folder.`);
  }
}
