// The jobs' work without a scheduler: a run is planned as for Slurm, and its stages are called in turn.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { slurm } from "../../dist/api/slurm.js";
import { runSlurmJob } from "../../dist/api/slurm-job.js";
import { planRun } from "../../dist/cluster/run.js";
import { ranges } from "../../dist/cluster/sbatch.js";
import { divide } from "../../dist/cluster/tasks.js";
import { withJob } from "../../dist/evaluate/job.js";
import { compare, compareFolder, convert, profile } from "../../dist/index.js";
import { Random } from "../../dist/stats/random.js";
import { market, writeInstrument } from "../support/books.js";
import { lobscore, scratch } from "../support/harness.js";

process.chdir(scratch());
const OPTIONS = { threads: 1, resamples: 99, only: ["scores"], scores: ["spread", "ask_volume"] };
await convert(market(1, { rows: 120 }), { out: "real" });
await convert(market(2, { rows: 120, variant: "better" }), { out: "better" });
await convert(market(3, { rows: 400, sequences: 3, variant: "worse" }), { out: "worse" });

/** Runs all but the last job, and gives the function that runs that. */
async function measured(real, generated, options, tasks) {
  const request = { real, generated, options, sbatch: [], retries: 0 };
  const run = await withJob(options, (job) => planRun(job, request, scratch(), tasks));
  mkdirSync(run.folder);
  writeFileSync(join(run.folder, "run.json"), JSON.stringify(run));
  const stages = new Set();
  let result;
  const hooks = {
    onProgress: ({ stage }) => stages.add(stage),
    deliver: async (own) => {
      result = own;
    },
  };
  await runSlurmJob(run.folder, "calibrate", 0, hooks);
  for (let task = 1; task <= run.tasks.length; task++) {
    process.env.SLURM_ARRAY_TASK_ID = task;
    await runSlurmJob(run.folder, "measure", 0, hooks);
  }
  const merge = async () => {
    stages.clear();
    await runSlurmJob(run.folder, "merge", 0, hooks);
    return { result, read: stages.has("Reading") };
  };
  return { folder: run.folder, merge };
}

async function assertEqual(real, generated, options, { read = false } = {}) {
  const plain = await (generated.length > 0 ? compare(real, generated, options) : compareFolder(real, options));
  assert.deepEqual(await (await measured(real, generated, options, 5)).merge(), { result: plain, read });
  return plain;
}

test("tasks hold every sequence once, in order, in about equal bytes", () => {
  const random = new Random(1, "sides");
  for (let trial = 0; trial < 50; trial++) {
    const sides = Array.from(random.permutation(6), (n) => ({
      sequences: n * (1 + trial),
      bytes: 1000 * n * (1 + trial),
    }));
    const tasks = divide(sides, 1 + (trial % 9));
    const all = tasks
      .flat()
      .flatMap(({ side, first, end }) => Array.from({ length: end - first }, (_, i) => [side, first + i]));
    assert.deepEqual(
      all,
      sides.flatMap(({ sequences }, side) => Array.from({ length: sequences }, (_, i) => [side, i])),
    );
    const sizes = tasks.map((shares) => shares.reduce((size, { first, end }) => size + end - first, 0));
    assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1);
  }
  assert.equal(ranges([1, 2, 3, 5, 7, 8]), "1-3,5,7-8");
});

test("a sweep gives the one-machine result, and the last job reads no data", async () => {
  await assertEqual("real", ["better", "few=worse", "better", "real"], { ...OPTIONS, priceScale: 2, oracles: ["few"] });
});

test("so does a stored profile as the real side, and a tree", async () => {
  await profile("real", { ...OPTIONS, out: "real.profile" });
  await assertEqual("real.profile", ["better", "worse"], OPTIONS);
  for (const [stock, model] of [
    ["A", "better"],
    ["A", "worse"],
    ["B", "better"],
  ]) {
    cpSync("real", `tree/${model}/${stock}/2023/data_real`, { recursive: true });
    cpSync(model, `tree/${model}/${stock}/2023/data_gen`, { recursive: true });
  }
  assert.equal((await assertEqual("tree", [], OPTIONS)).leaderboard.stocks.length, 2);
  await assertEqual("tree/better/B/2023", [], OPTIONS);
});

test("so do several instruments, and a LOB-Bench folder as a model", async () => {
  for (const [seed, folder] of ["two/data_real", "two/data_gen"].entries()) {
    writeInstrument(folder, "AAA", market(seed, { rows: 60, sequences: 4 }));
    writeInstrument(folder, "BBB", market(seed + 2, { rows: 60, sequences: 4 }), 10);
  }
  assert.equal((await assertEqual("two/data_real", ["two"], OPTIONS)).leaderboard.stocks.length, 2);
  assert.equal((await assertEqual("two/data_real/BBB*", ["two"], OPTIONS)).models[0].sequences, 4);
  cpSync("two", "twos/first", { recursive: true });
  cpSync("two", "twos/second", { recursive: true });
  assert.equal((await assertEqual("twos", [], OPTIONS)).leaderboard.stocks.length, 2);
});

test("all sides are cut to the depth that they share, even where only a task finds it", async () => {
  await convert("better", { out: "shallow", depth: 4 });
  assert.equal((await assertEqual("real", ["shallow"], OPTIONS)).settings.levels, 4);
  mkdirSync("uneven");
  for (let i = 0; i < 40; i++) {
    const row = (bid) => `${bid + 200},5,${bid},7${i === 0 ? "" : `,${bid + 300},5,${bid - 100},7`}\n`;
    writeFileSync(`uneven/${i}.csv`, row(1e6) + row(1e6 + 100));
  }
  assert.equal((await assertEqual("real", ["uneven"], OPTIONS, { read: true })).settings.levels, 1);
});

test("a missing or damaged part is an error, and so is data that changes on the way", async () => {
  cpSync("better", "changing", { recursive: true });
  const { folder, merge } = await measured("real", ["changing"], OPTIONS, 4);
  utimesSync(join("changing", readdirSync("changing")[0]), 1, 1);
  await assert.rejects(merge(), /changing has changed since the jobs were submitted/);
  rmSync(join(folder, "task-1.part"));
  truncateSync(join(folder, "task-3.part"), 100);
  await assert.rejects(merge(), /Part 1,3 of 4 is missing/);
  assert.ok(!existsSync(join(folder, "result.json")));
});

test("other data, code or options make another run, but another seed or output does not", async () => {
  cpSync("better", "model", { recursive: true });
  writeFileSync("plugin.mjs", 'export { scores } from "./inner.mjs";');
  writeFileSync("inner.mjs", "export const scores = {};");
  const folderOf = async (options) =>
    (await slurm("real", "model", { ...OPTIONS, plugins: ["plugin.mjs"], dryRun: true, ...options })).folder;
  const folders = [await folderOf()];
  assert.equal(await folderOf({ seed: 5, html: "a.html", threads: 8, partition: "long" }), folders[0]);
  for (const options of [{ tick: 50 }, { protocol: "published" }, { from: "09:31" }, { tasks: 7 }, { device: "cuda" }])
    folders.push(await folderOf(options));
  appendFileSync("inner.mjs", "\n");
  folders.push(await folderOf());
  // Other content, with the size and the modification time of before.
  const file = join("model", readdirSync("model")[0]);
  utimesSync(file, 1, 1);
  folders.push(await folderOf());
  const { size } = statSync(file);
  writeFileSync(file, readFileSync(file, "utf8").replace("1", "2"));
  utimesSync(file, 1, 1);
  assert.equal(statSync(file).size, size);
  folders.push(await folderOf());
  assert.equal(new Set(folders).size, folders.length);
});

// Without a PATH, no Slurm can be reached.
const offline = (...args) => lobscore(["slurm", "real", "better", ...args], { env: { PATH: "/nowhere" } });

test("a dry run prints commands that bash reads back word for word, and writes nothing", () => {
  const awkward = "a b'\"$x `y` \\ %j\n\x1b[2J";
  const { status, stdout } = offline("--dry-run", "--tasks=3", `--account=${awkward}`, "--work=100%");
  assert.equal(status, 0);
  assert.ok(!stdout.includes("\x1b") && !existsSync("100%"));
  const commands = stdout.split("\n").filter((line) => line.startsWith("sbatch "));
  assert.equal(commands.length, 3);
  const words = spawnSync("bash", ["-c", `printf '%s\\0' ${commands[1]}`], { encoding: "utf8" }).stdout.split("\0");
  assert.equal(words[1], `--account=${awkward}`);
  assert.ok(words.includes("--array=1-3") && words.some((word) => /100%%\/\w+\/task-%a.log$/.test(word)));
});

test("what cannot work is refused before anything is submitted", async () => {
  assert.match(offline().stderr, /There is no squeue here/);
  assert.match(offline("--json=-").stderr, /needs --wait/);
  const refused = (options, reason) => assert.rejects(slurm("real", "better", { dryRun: true, ...options }), reason);
  await refused({ sbatch: ["--array=1-2"] }, /cannot be used/);
  await refused({ sbatch: ["--mem", "8G"] }, /in one word/);
  await refused({ tasks: 1001 }, /from 1 to 1000/);
  await refused({ scores: ["sprad"] }, /Did you mean "spread"/);
  await refused({ customScores: { mine: () => 1 } }, /plugins/);
  await assert.rejects(slurm("real", [], { dryRun: true }), /no model's data/);
});
