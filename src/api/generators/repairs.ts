import type { Repairs } from "../../generators/generator.js";
import { counted, whole } from "../../report/words.js";

export function describeRepairs({ events, redrawn, repaired, deepLevels }: Repairs): string {
  const share = (count: number): string => `${whole(count)} (${((100 * count) / events).toFixed(2)}%)`;
  return (
    `of ${counted(events, "event")}, ${share(redrawn)} were redrawn and ${share(repaired)} repaired; ` +
    `${counted(deepLevels, "level")} came from beyond the prompts' depth.`
  );
}
