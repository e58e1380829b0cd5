import { dirname } from "node:path";
import { InputError } from "../common/input-error.js";
import { factsOf } from "../formats/names.js";

/**
 * Data arguments as they were meant, where a shell has expanded a glob. `GOOG_*` gives both files of a LOBSTER pair, which
 * are one argument. `data_real/*` gives hundreds, of which only the first would be the real data, so that is refused.
 */
export function regroupArguments(paths: readonly string[]): string[] {
  const kept = paths
    .map((path) => ({ path, ...factsOf(path) }))
    .filter(
      ({ key, role }, i, all) => !(role === "books" && all[i - 1]?.role === "messages" && all[i - 1].key === key),
    );
  const [real, next] = kept;
  if (real?.prompt && next?.prompt && real.prompt !== next.prompt && dirname(real.path) === dirname(next.path)) {
    throw new InputError(
      `${real.path} and ${next.path} are sequences of one data set. Name its folder, or put the glob in quotes.`,
    );
  }
  return kept.map(({ path }) => path);
}
