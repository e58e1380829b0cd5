import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { InputError } from "../../../common/input-error.js";
import { declareParameters } from "../../../nn/parameters.js";
import { input, sizeOf, type Values } from "../../../nn/tensor.js";
import { readWeightFile, writeWeightFile } from "../../../nn/weight-file.js";
import type { Protocol } from "../../../result/result.js";
import { deepLob, identityEntry, SCALING } from "./deeplob.js";
import { COLUMNS, DIMENSIONS, WINDOW_ROWS } from "./dimensions.js";

/** A trained DeepLOB. Plain data, so it can go to a worker. */
export interface Network {
  name: string;
  /** SHA-256 of the file, in hexadecimal. */
  hash: string;
  /** Decides the features that it reads. */
  protocol: Protocol;
  weights: Values;
}

/** The network of each protocol in `networks/`. A name always means the same weights: better ones get a new name. */
const SHIPPED: Record<Protocol, string> = { robust: "deeplob-robust-2", published: "deeplob-published-1" };

/** Version 1 has no scaling. */
const FORMAT = { kind: "network", version: 2 };

/** With those that a better one has replaced, which stay so that earlier results can be repeated. */
const SHIPPED_NAMES = [...Object.values(SHIPPED), "deeplob-robust-1"];

export function shippedFile(name: string): string {
  return fileURLToPath(new URL(`../../../../networks/${name}.safetensors`, import.meta.url));
}

/** A shipped name, in any letter case, stands for its file. `./name` is always a path. */
function fileOf(nameOrFile: string): string {
  const name = nameOrFile.toLowerCase();
  if (SHIPPED_NAMES.includes(name)) return shippedFile(name);
  if (existsSync(nameOrFile) || /[./\\]/.test(name)) return nameOrFile;
  throw new InputError(`There is no file "${nameOrFile}", and the shipped networks are ${SHIPPED_NAMES.join(", ")}.`);
}

/** Throws unless `weights` has each of DeepLOB's parameters at its size. */
export function checkWeights(file: string, weights: Values): void {
  const { parameter, tensors } = declareParameters();
  deepLob(parameter, input("features", [1, WINDOW_ROWS, COLUMNS]));
  for (const [name, { shape }] of tensors) {
    const found = weights[name]?.length ?? 0;
    if (found !== sizeOf(shape)) throw new InputError(`${file} has ${found} values for ${name}, not ${sizeOf(shape)}.`);
  }
}

/** The network that ships for a protocol, or one by its name or the file that `lobscore train` wrote. */
export async function loadNetwork(which: { protocol: Protocol } | { file: string }): Promise<Network> {
  const file = fileOf("file" in which ? which.file : SHIPPED[which.protocol]);
  const { about, arrays: weights, bytes } = await readWeightFile(file, FORMAT);
  const { name, protocol } = about;
  if (typeof name !== "string" || (protocol !== "robust" && protocol !== "published")) {
    throw new InputError(`${file} is damaged: it does not give its name and protocol.`);
  }
  weights[SCALING] ??= new Float32Array(DIMENSIONS ** 2).map((_, index) => identityEntry(index));
  checkWeights(file, weights);
  return { name, hash: createHash("sha256").update(bytes).digest("hex"), protocol, weights };
}

/** `training` is a record for people, and nothing reads it back. */
export function saveNetwork(file: string, network: Omit<Network, "hash">, training: object): Promise<void> {
  const { name, protocol, weights } = network;
  return writeWeightFile(file, FORMAT, { name, protocol, training }, weights);
}
