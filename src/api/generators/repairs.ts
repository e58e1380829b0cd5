import { counted, whole } from "../../common/words.js";
import type { Repairs } from "../../generators/generator.js";

export function describeRepairs({ events, redrawn, repaired, deepLevels }: Repairs): string {
  const share = (count: number): string => `${whole(count)} (${((100 * count) / events).toFixed(2)}%)`;
  return (
    `of ${counted(events, "event")}, ${share(redrawn)} were redrawn and ${share(repaired)} repaired; ` +
    `${counted(deepLevels, "level")} came from beyond the prompts' depth.`
  );
}
