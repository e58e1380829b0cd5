// A fitted generator on disk. One without weights is JSON; one with weights is a weight file with that JSON in its header.
import { closeSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { InputError } from "../../common/input-error.js";
import { checkFitted, type FittedGenerator, FORMAT_VERSION } from "../../generators/fitted.js";
import type { Values } from "../../nn/tensor.js";
import { readWeightFile, writeWeightFile } from "../../nn/weight-file.js";

const WEIGHT_FORMAT = { kind: "generator", version: FORMAT_VERSION };
const LARGEST_JSON_BYTES = 2 ** 28;

export function writeFitted(file: string, fitted: FittedGenerator): Promise<void> {
  const { weights, ...parameters } = fitted.parameters as { weights?: Values };
  if (weights) return writeWeightFile(file, WEIGHT_FORMAT, { ...fitted, parameters }, weights);
  return writeFileAtomic(file, `${JSON.stringify(fitted, null, 2)}\n`);
}

export async function readFitted(file: string): Promise<FittedGenerator> {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found) throw new InputError(`There is no file ${file}. Make a generator with "lobscore fit".`);
  if (!found.isFile() || !hasWeights(file)) {
    return checkFitted(found.isDirectory() || found.size > LARGEST_JSON_BYTES ? undefined : readJson(file), file);
  }
  const { about, arrays } = await readWeightFile(file, WEIGHT_FORMAT);
  return checkFitted({ ...about, parameters: { ...Object(about.parameters), weights: arrays } }, file);
}

/** A weight file opens with a length of 8 bytes, the last of them 0, and then a brace. JSON holds no 0. */
function hasWeights(file: string): boolean {
  const [descriptor, bytes] = [openSync(file, "r"), Buffer.alloc(2)];
  readSync(descriptor, bytes, 0, bytes.length, 7);
  closeSync(descriptor);
  return bytes.toString("latin1") === "\0{";
}

/** Undefined for a file that holds no JSON. */
function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
