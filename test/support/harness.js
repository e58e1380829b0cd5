import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, "dist/cli/main.js");

/** Market data that may not be redistributed lives beside the checkout. */
export const SHARED = process.env.LOBSCORE_SHARED ?? join(ROOT, "../shared");

/** Test options that skip, with the reason, where that folder is missing. */
export const needsShared = { skip: !existsSync(join(SHARED, "data")) && "needs the market data in ../shared" };

export const GOOG = join(SHARED, "data/lobster/GOOG_2012-06-21_34200000_57600000_message_10.csv.gz");
export const AAPL = join(SHARED, "data/lobster/AAPL_2012-06-21_34200000_37800000_message_10.csv.gz");

/** A new folder, removed when the process ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "lobscore-"));
  process.setMaxListeners(process.getMaxListeners() + 1);
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs the command line and returns `{ status, stdout, stderr }`. */
export function lobscore(args, options = {}) {
  return spawnSync(process.execPath, [BIN, ...args], { encoding: "utf8", maxBuffer: 2 ** 28, ...options });
}

export function assertClose(actual, expected, tolerance, label = "value") {
  assert.ok(
    typeof actual === "number" && Math.abs(actual - expected) <= tolerance,
    `${label} is ${actual}, expected ${expected} ± ${tolerance}`,
  );
}
