// The options that compare, demo and profile share. Their values carry the names of `CompareOptions`.

import { type Command, Option } from "commander";
import { DEFAULT_RESAMPLES, MEASURES, PROTOCOLS } from "../api/compare.js";
import { deviceOption } from "./device-option.js";
import { count, each, list, positiveNumber, wholeNumber } from "./option-values.js";

export interface PluginFlags {
  plugin?: string[];
}

/** What is measured on each side. */
export function addRecordingOptions(command: Command): Command {
  return command
    .option(
      "--protocol <name>",
      `${PROTOCOLS.join(" or ")}: published gives the reference LOB-Bench's numbers`,
      "robust",
    )
    .option("--only <measure,...>", `any of ${MEASURES.join(", ")} (default: all but the last two)`, list)
    .option("--scores <name,...>", "compute these scores only", list)
    .option("--conditional <score|condition,...>", "further conditional scores", list)
    .option("--embedding <network>", "a shipped network, or a file from lobscore train, in place of the protocol's own")
    .addOption(deviceOption())
    .option("--threads <n>", "threads to use (default: all cores)", count);
}

/** How the sides are compared. */
export function addComparingOptions(command: Command): Command {
  return command
    .option("--seed <n>", "the seed of all random choices", wholeNumber, 0)
    .option("--resamples <n>", "permutations, and as many block resamples", count, DEFAULT_RESAMPLES)
    .option("--bin-width <factor>", "a factor on the width of L1's bins: half, double or a number", binWidth, 1)
    .option("--fid-intervals", "give FID an interval and a p-value too, which takes some seconds");
}

/** What only a user's own data needs. */
export function addDataOptions(command: Command): Command {
  return command
    .option("--tick <size>", "the tick, in the real data's price unit (default: inferred)", positiveNumber)
    .option("--price-scale <factor>", "multiply generated prices by this (default: recognised)", positiveNumber)
    .addOption(poolOption())
    .option("--plugin <module>", "a module that exports scores or distances of your own", each);
}

export function poolOption(): Option {
  return new Option("--pool", "measure several instruments as one market, under one tick");
}

function binWidth(text: string): number {
  return { half: 0.5, double: 2 }[text.toLowerCase()] ?? positiveNumber(text);
}
