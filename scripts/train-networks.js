// Trains the shipped networks with `lobscore train`. docs/networks.md says where the data is from.
// Usage: node scripts/train-networks.js DATA_FOLDER [OUT_FOLDER]
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SHIPPED, shippedFile } from "../dist/measures/lob-id/network/network-file.js";

const BIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
/** Never TSLA, which shows how the networks do on an instrument that they have not seen. */
const FILES = [
  "lobster/GOOG_2012-06-21_34200000_57600000_orderbook_10.csv.gz",
  "lobster/AMZN_2012-06-21_34200000_57600000_orderbook_5.csv.gz",
  "lobster/AAPL_2012-06-21_34200000_37800000_orderbook_10.csv.gz",
  "lobster/MSFT_2012-06-21_34200000_37800000_orderbook_50.csv.gz",
  "generated/replay_INTC_2015-01-29.csv.gz",
];
// Ending at 15:51 leaves the last fifth of the GOOG day to the test alone, whether counted in rows or in time.
const OPTIONS = ["--until", "15:51", "--steps", "5000", "--seed", "0"];

const [data, folder] = process.argv.slice(2);
if (!data) {
  console.error("Usage: node scripts/train-networks.js DATA_FOLDER [OUT_FOLDER]");
  process.exit(2);
}

for (const protocol of Object.keys(SHIPPED)) {
  const out = folder ? join(folder, basename(shippedFile(protocol))) : shippedFile(protocol);
  if (existsSync(out)) {
    console.error(`${out} exists, and a shipped network never changes.`);
    continue;
  }
  const args = ["train", ...FILES.map((file) => join(data, file)), "--protocol", protocol, "--out", out, ...OPTIONS];
  const { status } = spawnSync(process.execPath, [BIN, ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}
