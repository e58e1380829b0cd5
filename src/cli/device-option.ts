import { Option } from "commander";
import { DEVICES } from "../api/shared-options.js";

export function deviceOption(): Option {
  return new Option("--device <name>", `where networks run: ${DEVICES.join(", ")} (default: cpu)`);
}
