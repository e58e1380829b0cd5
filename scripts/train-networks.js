// Trains the shipped networks with `lobscore train`. docs/networks.md says where the data is from.
// Usage: node scripts/train-networks.js DATA_FOLDER [OUT_FOLDER [OPTION...]]
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { shippedFile } from "../dist/measures/lob-id/network/network-file.js";

const BIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const GOOG = "lobster/GOOG_2012-06-21_34200000_57600000_orderbook_10.csv.gz";
/** Never TSLA, which shows how the networks do on an instrument that they have not seen. */
const OTHER_NASDAQ = [
  "lobster/AMZN_2012-06-21_34200000_57600000_orderbook_5.csv.gz",
  "lobster/AAPL_2012-06-21_34200000_37800000_orderbook_10.csv.gz",
  "lobster/MSFT_2012-06-21_34200000_37800000_orderbook_50.csv.gz",
  "generated/replay_INTC_2015-01-29.csv.gz",
];
const OTHER_MARKETS = [
  "databento/AAPL_2024-10-21_mbp-10.csv.gz",
  "databento/ARL_2025-07-17_mbp-10.csv.gz",
  "databento/esh4-glbx-mdp3-20231225.mbo.dbn.zst",
  "a-shares/tick.csv.gz",
];
// Ending at 15:51 leaves the last fifth of the GOOG day to the test alone, whether counted in rows or in time.
const CUT = ["--until", "15:51"];

const [data, folder, ...extra] = process.argv.slice(2);
if (!data) {
  console.error("Usage: node scripts/train-networks.js DATA_FOLDER [OUT_FOLDER [OPTION...]]");
  process.exit(2);
}
const inData = (files) => files.map((file) => join(data, file));

function lobscore(...args) {
  const { status } = spawnSync(process.execPath, [BIN, ...args], { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

const ARGUMENTS = {
  "deeplob-published-1": () => [
    ...inData([GOOG, ...OTHER_NASDAQ]),
    ...CUT,
    "--protocol",
    "published",
    "--steps",
    "5000",
  ],
  "deeplob-robust-2"() {
    // The other markets keep other hours, so GOOG is cut on its own.
    const goog = mkdtempSync(join(tmpdir(), "lobscore-goog-"));
    process.on("exit", () => rmSync(goog, { recursive: true }));
    lobscore("convert", join(data, GOOG), ...CUT, "--out", goog);
    return [goog, ...inData([...OTHER_NASDAQ, ...OTHER_MARKETS]), "--steps", "6000", "--patience", "60"];
  },
};

for (const [name, argumentsOf] of Object.entries(ARGUMENTS)) {
  const out = folder ? join(folder, basename(shippedFile(name))) : shippedFile(name);
  if (existsSync(out)) console.error(`${out} exists, and a shipped network never changes.`);
  else lobscore("train", ...argumentsOf(), "--out", out, "--seed", "0", ...extra);
}
