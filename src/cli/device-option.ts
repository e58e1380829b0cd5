import { Option } from "commander";
import { DEVICES } from "../nn/device.js";

export function deviceOption(): Option {
  return new Option("--device <name>", `where networks run: ${DEVICES.join(", ")} (default: cpu)`);
}
