// LOB-Bench folders cut from the LOBSTER days in ../shared, for the tests and the benchmarks.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { AAPL, GOOG } from "./harness.js";

const ROWS = 500;
const days = new Map();

function linesOf(path) {
  if (!days.has(path)) days.set(path, gunzipSync(readFileSync(path)).toString().trimEnd().split(/\r?\n/));
  return days.get(path);
}

/** `real` and `generated` give, for sequence i, the day's message file and the first row. */
export function writeBenchFolder(folder, { sequences, real, generated }) {
  for (const [side, place, suffix] of [
    ["data_real", real, ""],
    ["data_gen", generated, "_gen_id_0"],
  ]) {
    mkdirSync(join(folder, side), { recursive: true });
    for (let i = 0; i < sequences; i++) {
      const [day, start] = place(i);
      for (const kind of ["message", "orderbook"]) {
        const lines = linesOf(day.replace("_message_", `_${kind}_`)).slice(start, start + ROWS);
        writeFileSync(join(folder, side, `GOOG_2012-06-21_${kind}_real_id_${i}${suffix}.csv`), `${lines.join("\n")}\n`);
      }
    }
  }
  return folder;
}

/** The two cases on which the reference implementation was run. */
export const CASES = {
  near: { sequences: 147, real: (i) => [GOOG, 1000 * i + 500], generated: (i) => [GOOG, 1000 * i] },
  far: { sequences: 72, real: (i) => [GOOG, 500 * i], generated: (i) => [AAPL, 1000 * i] },
};

/** A folder of the size that labs score, or `times` that size: overlapping cuts of GOOG against those of AAPL. */
export function labSized(times = 1) {
  const cuts = (day, rows) => (i) => [day, (i * 4999) % (rows - ROWS)];
  return { sequences: 3136 * times, real: cuts(GOOG, 147_916), generated: cuts(AAPL, 72_909) };
}
