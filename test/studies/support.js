import { join } from "node:path";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { toTicks } from "../../dist/market/ticks.js";
import { saveNetwork } from "../../dist/measures/lob-id/network/network-file.js";
import { untrainedNetwork } from "../../dist/studies/embed.js";
import { scratch } from "../support/harness.js";

export function market(sequences, rows, variant = "real", seed = 1) {
  return simulateMarket({ variant, sequences, rows, seed });
}

export function blocksInTicks(sequences, rows) {
  return market(sequences, rows).map((sequence) => toTicks(sequence, 100));
}

/** The file of a network with random weights. */
export async function networkFile(name, seed = 0, protocol = "robust") {
  const file = join(scratch(), `${name}.safetensors`);
  await saveNetwork(file, { ...untrainedNetwork(seed), name, protocol }, {});
  return file;
}
