// Every command, as a whole process and as a call of the library, on the AAPL hour and on that hour as each of 40 days.
// `check` reads and validates the same files, so it is the floor of the others.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { openData } from "../dist/formats/open.js";
import { readWhole } from "../dist/formats/read.js";
import { AAPL, BIN, needsShared, scratch } from "../test/support/harness.js";
import { timeProcess } from "./timing.js";

const lobscore = await import("../dist/index.js");

const DAYS = [1, 40];
const ROWS_A_DAY = 72_909;

/** A job whose function takes the command's arguments, and then its options. */
function plain(title, command, args, options = {}) {
  return { title, line: [command, ...args], options, call: () => lobscore[command](...args, options) };
}

/** In order: each may read what those before it wrote. */
function jobs(days) {
  const prompts = Math.floor((days * ROWS_A_DAY) / 1000);
  const few = { prompt: "real", prompts: 64, rows: 100 };
  const saved = { json: "result.json" };
  return [
    plain("check", "check", ["real"]),
    plain("convert", "convert", ["real"], { to: "lobster", out: "converted" }),
    plain("fit hawkes", "fit", ["hawkes", "real"], { out: "hawkes.json" }),
    plain("generate hawkes", "generate", ["hawkes.json"], { prompt: "real", prompts, out: "rollouts" }),
    plain("generate hawkes --long", "generate", ["hawkes.json"], { prompt: "real", long: true, out: "long" }),
    plain("compare", "compare", ["real", "long"]),
    {
      title: "compare FOLDER",
      line: ["compare", "rollouts"],
      options: saved,
      call: () => lobscore.compareFolder("rollouts"),
    },
    {
      title: "compare, arrays in memory",
      options: {},
      load: () =>
        Promise.all(
          ["real", "long"].map(async (path) =>
            Promise.all((await openData(path)).sources.map((source) => readWhole(source))),
          ),
        ),
      call: ([real, generated]) => lobscore.compare(real, generated),
    },
    plain("compare --baselines", "compare", ["real", "long"], { baselines: true }),
    plain("profile", "profile", ["real"], { out: "real.profile" }),
    plain("compare PROFILE", "compare", ["real.profile", "long"]),
    {
      title: "report --html",
      line: ["report", saved.json],
      options: { html: "report.html" },
      call: async () => lobscore.report(await lobscore.readResult(saved.json), "html"),
    },
    plain("embed", "embed", ["real"], { out: "real.npy", force: true }),
    plain("embed --reference", "embed", ["long"], { reference: "real.profile", out: "long.npy", force: true }),
    {
      title: "compare --own-embeddings",
      line: ["compare", "real.npy", "long.npy"],
      options: { ownEmbeddings: true },
      call: () => lobscore.compareEmbeddings("real.npy", "long.npy"),
    },
    plain("train, 100 steps", "train", ["real"], { steps: 100, out: "network.safetensors" }),
    ...["lobgan", "difflob", "lobs5", "rwkv4", "rwkv6"].flatMap((model) => [
      plain(`fit ${model}, 50 steps`, "fit", [model, "real"], { steps: 50, out: `${model}.safetensors` }),
      plain(`generate ${model}, 64 × 100 rows`, "generate", [`${model}.safetensors`], { ...few, out: model }),
    ]),
    ...["stability", "sensitivity", "deep-book-attack"].map((name) => plain(`study ${name}`, "study", [name, "real"])),
    plain("demo", "demo", []),
  ];
}

function writeDays(days) {
  const folder = scratch();
  mkdirSync(join(folder, "real"));
  for (const path of [AAPL, AAPL.replace("_message_", "_orderbook_")]) {
    const text = gunzipSync(readFileSync(path));
    for (let day = 0; day < days; day++) {
      const date = new Date(Date.UTC(2012, 5, 21 + day)).toISOString().slice(0, 10);
      writeFileSync(join(folder, "real", basename(path, ".gz").replace("2012-06-21", date)), text);
    }
  }
  return folder;
}

function flags(options) {
  return Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
    ...(value === true ? [] : [String(value)]),
  ]);
}

function timeJob(days, index, folder) {
  const { line, options } = jobs(days)[index];
  const command = line && timeProcess([BIN, ...line, ...flags(options)], 1, folder);
  if (options.out) rmSync(join(folder, options.out), { recursive: true });
  const library = timeProcess([fileURLToPath(import.meta.url), "--call", days, index].map(String), 1, folder);
  return [
    command?.seconds.toFixed(2) ?? "–",
    Number(library.output).toFixed(2),
    (command ?? library).megabytes.toFixed(0),
  ];
}

const asked = process.argv.slice(2);
if (asked[0] === "--call") {
  const { load, call } = jobs(Number(asked[1]))[asked[2]];
  const loaded = await load?.();
  const start = performance.now();
  await call(loaded);
  console.log((performance.now() - start) / 1000);
} else if (needsShared.skip) {
  console.log(`Skipped: it ${needsShared.skip}.`);
} else {
  const folders = DAYS.map(writeDays);
  const print = (title, cells) => console.log(title.padEnd(34), ...cells.map((cell) => cell.padStart(9)));
  print(
    `${DAYS.join(" and ")} days`,
    DAYS.flatMap(() => ["command s", "library s", "peak MB"]),
  );
  for (const [index, { title }] of jobs(1).entries()) {
    print(
      title,
      DAYS.flatMap((days, i) => timeJob(days, index, folders[i])),
    );
  }
}
