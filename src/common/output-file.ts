import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "./input-error.js";

/** Refuses, before any long work, a file that could not be written or would replace another unasked. */
export function checkOutputFile(path: string, force: boolean = false): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (path === "" || /[\\/]$/.test(path) || (existing && !existing.isFile()))
    throw new InputError(`Cannot write to "${path}": name a file.`);
  if (existing && !force) throw new InputError(`${path} exists. Add --force to replace it, or choose another name.`);
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`Cannot write ${path}: there is no folder ${dirname(path)}.`);
  }
  accessSync(dirname(path), constants.W_OK);
}
