import { type Command, InvalidArgumentError } from "commander";
import { TIME_UNITS } from "../api/shared-options.js";
import { count, list, positiveNumber } from "./option-values.js";

export { readOptionsOf } from "../api/shared-options.js";

function columnMapping(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = list(text).map((pair) =>
    /^([^=]+)=(.+)$/
      .exec(pair)
      ?.slice(1)
      .map((part) => part.trim()),
  );
  if (pairs.includes(undefined)) throw new InvalidArgumentError("Expected ROLE=NAME, as in time=t,askPrice=ap{level}.");
  return { ...earlier, ...Object.fromEntries(pairs as string[][]) };
}

/** The options of every command that reads data. Their values carry the names of `ReadOptions`. */
export function addReadOptions(command: Command): Command {
  return command
    .optionsGroup("Reading data:")
    .option("--instrument <name>", "keep this symbol or instrument id alone")
    .option("--from <time>", "keep rows from this time of day on, such as 09:45")
    .option("--until <time>", "keep rows before this time of day")
    .option("--depth <levels>", "keep the best so many levels", count)
    .option("--clock <seconds>", "resample to one book every so many seconds", positiveNumber)
    .option("--consecutive [blocks]", "short blocks continue one another: join all, or so many at a time", count)
    .option("--start <path>", 'the prompts that messages without books continue, or "empty"')
    .option("--columns <role=name,...>", "name columns, such as time=t,askPrice=ap{level}", columnMapping)
    .option("--time-unit <unit>", `the unit of numeric times: ${TIME_UNITS.join(", ")}`)
    .option("--time-zone <zone>", "read UTC times in this zone, such as America/New_York")
    .optionsGroup("Options:");
}
