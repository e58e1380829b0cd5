// The long studies as whole processes, on the TSLA replay. Arguments choose them by the start of their titles.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BIN, needsShared, SHARED, scratch } from "../test/support/harness.js";
import { timeProcess } from "./timing.js";

const [real, ...models] = ["replay", "TRADES", "CGAN"].map((name) =>
  join(SHARED, `data/generated/${name}_TSLA_2015-01-30.csv.gz`),
);

function checkpoints() {
  const folder = scratch();
  timeProcess([BIN, "train", real, "--steps", "500", "--keep-every", "100", "--out", join(folder, "own.safetensors")]);
  const kept = readdirSync(folder).filter((name) => name.includes("step"));
  return ["--checkpoints", ...kept.map((name) => join(folder, name)), "--generated", ...models];
}

const STUDIES = ["checkpoints", "moment-attack", "moment-attack --protocol published", "power --quick", "power"];

const asked = process.argv.slice(2);
if (needsShared.skip) console.log(`Skipped: it ${needsShared.skip}.`);
for (const title of needsShared.skip ? [] : STUDIES) {
  if (asked.length > 0 && !asked.some((start) => title.startsWith(start))) continue;
  const [name, ...options] = title.split(" ");
  const { seconds, megabytes } = timeProcess([
    BIN,
    "study",
    name,
    real,
    ...options,
    ...(name === "checkpoints" ? checkpoints() : []),
  ]);
  console.log(`${title.padEnd(36)} ${seconds.toFixed(1).padStart(7)} s ${megabytes.toFixed(0).padStart(5)} MB`);
}
