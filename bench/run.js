// Runs the named benchmarks, by default those of comparing and of the network: npm run bench -- networks reading
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { choose } from "../dist/common/choose.js";

const BENCHMARKS = [
  "compare",
  "networks",
  "networks-learning",
  "commands",
  "reading",
  "generators",
  "learned-models",
  "studies",
  "facts",
  "calibration",
];
const DEFAULTS = ["compare", "networks"];

const asked = process.argv.slice(2).map((name) => choose("benchmark", name, BENCHMARKS));
for (const name of asked.length > 0 ? asked : DEFAULTS) {
  console.log(`\n== ${name} ==`);
  const { status } = spawnSync(process.execPath, [fileURLToPath(new URL(`${name}.js`, import.meta.url))], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
}
