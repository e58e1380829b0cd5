// Whole processes of the command line on folders cut from the market data in ../shared: the median time and the peak memory.
// With the argument "large", ten times the lab-sized folder and one 2 GB file, which need 11 GB of temporary space.
import { appendFileSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { AAPL, BIN, GOOG, needsShared, SHARED, scratch } from "../test/support/harness.js";
import { CASES, labSized, writeBenchFolder } from "../test/support/reference-cases.js";
import { timeProcess } from "./timing.js";

function time(title, runs, args) {
  const { seconds, megabytes } = timeProcess([BIN, ...args], runs);
  console.log(`${title.padEnd(52)} ${seconds.toFixed(2).padStart(7)} s ${megabytes.toFixed(0).padStart(5)} MB`);
}

function usual(folder) {
  const near = writeBenchFolder(join(folder, "near"), CASES.near);
  time("near: check", 7, ["check", join(near, "data_real"), join(near, "data_gen")]);
  time("near: scores", 7, ["compare", near, "--only", "scores"]);
  time("near: scores, conditional, drift, impact", 7, ["compare", near, "--only", "scores,conditional,horizon,impact"]);
  time("near: default", 7, ["compare", near]);
  time("near: default, with the report", 3, ["compare", near, "--html", join(folder, "report.html")]);
  time("near: discriminator", 1, ["compare", near, "--only", "discriminator"]);
  time("near: trend", 1, ["compare", near, "--only", "trend"]);
  const tsla = ["replay", "TRADES", "CGAN"].map((name) =>
    join(SHARED, `data/generated/${name}_TSLA_2015-01-30.csv.gz`),
  );
  time("three TSLA files: default", 3, ["compare", ...tsla]);

  const lab = writeBenchFolder(join(folder, "lab"), labSized());
  const [real, generated, profile] = ["data_real", "data_gen", "real.profile"].map((name) => join(lab, name));
  time("lab-sized: check", 1, ["check", real, generated]);
  time("lab-sized: scores, LOB-ID", 3, ["compare", lab, "--only", "scores,lob-id"]);
  time("lab-sized: default", 3, ["compare", lab]);
  time("lab-sized: profile of the real side", 1, ["profile", real, "--out", profile]);
  time("lab-sized: default, from that profile", 1, ["compare", profile, generated]);
}

/** The books of a day over and over, to the given size. */
function longFile(path, day, bytes) {
  const books = gunzipSync(readFileSync(day.replace("_message_", "_orderbook_")));
  for (let written = 0; written < bytes; written += books.length) appendFileSync(path, books);
  return path;
}

function large(folder) {
  for (const times of [1, 10]) {
    const lab = writeBenchFolder(join(folder, `lab-${times}`), labSized(times));
    time(`lab-sized × ${times}: default`, 1, ["compare", lab]);
    const file = longFile(join(folder, `books-${times}.csv`), GOOG, times * 2e8);
    time(`one file of ${times * 200} MB against AAPL: default`, 1, ["compare", file, AAPL]);
  }
}

if (needsShared.skip) {
  console.log(`Skipped: it ${needsShared.skip}.`);
} else {
  console.log(`${availableParallelism()} cores, Node ${process.version}`);
  (process.argv[2] === "large" ? large : usual)(scratch());
}
