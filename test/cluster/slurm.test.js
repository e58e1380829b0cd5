// These submit real jobs, so they run only on the Slurm that scripts/local-slurm.sh starts, and only when told where it is.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { compare, convert } from "../../dist/index.js";
import { market } from "../support/books.js";
import { BIN, scratch } from "../support/harness.js";

const config = process.env.LOBSCORE_TEST_SLURM;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(SLURM|SBATCH)_/.test(name))),
  SLURM_CONF: config,
};

function whySkipped() {
  if (!config) return "needs LOBSCORE_TEST_SLURM, the slurm.conf that scripts/local-slurm.sh writes";
  if (!existsSync(config) || !readFileSync(config, "utf8").startsWith("ClusterName=lobscore-local\n"))
    return `${config} is not from scripts/local-slurm.sh`;
  return spawnSync("scontrol", ["ping"], { env }).status !== 0 && "the local Slurm does not answer";
}

const AWKWARD = `a b'c"d $HOME \`id\` %j %%;\n#SBATCH x`;

/** A plugin that notes each start of a task, and kills task 2 while a file says so. */
const SABOTEUR = `
import { appendFileSync, existsSync, rmSync } from "node:fs";
const task = process.env.SLURM_ARRAY_TASK_ID;
if (task) appendFileSync("starts", task);
if (task === "2" && (existsSync("kill-once") || existsSync("kill-always"))) {
  rmSync("kill-once", { force: true });
  process.kill(process.pid, "SIGKILL");
}
export const distances = { zero: () => 0 };`;

async function workplace(name = AWKWARD) {
  const cwd = join(scratch(), name);
  mkdirSync(cwd);
  await convert(market(1, { rows: 200 }), { out: join(cwd, "real") });
  await convert(market(2, { rows: 200, variant: "worse" }), { out: join(cwd, AWKWARD) });
  writeFileSync(join(cwd, "../saboteur.mjs"), SABOTEUR);
  const slurm = (...options) =>
    new Promise((resolve) => {
      const args = [BIN, "slurm", "real", AWKWARD, "--plugin=../saboteur.mjs", "--resamples=99", ...options];
      execFile(process.execPath, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  const starts = () => [...readFileSync(join(cwd, "starts"), "utf8")].sort().join("");
  return { cwd, slurm, starts };
}

describe("on a real Slurm", { skip: whySkipped(), concurrency: true, timeout: 300_000 }, () => {
  test("a killed task is rerun alone, awkward paths stay text, and the result is that of one machine", async () => {
    const { cwd, slurm, starts } = await workplace();
    writeFileSync(join(cwd, "kill-once"), "");
    const { status, stdout, stderr } = await slurm(
      ...["--tasks=3", "--partition=local", "--time=5", `--sbatch=--comment=${AWKWARD}`],
      ...["--wait", `--json=${AWKWARD}.json`, "--fail-above=l1=0.001"],
    );
    assert.equal(status, 1, stderr);
    assert.match(stderr, /Failed: .*l1 is/s);
    assert.match(stdout, /Verdict/);
    assert.equal(starts(), "1223");
    const [run] = readdirSync(join(cwd, "lobscore-slurm"));
    assert.match(readFileSync(join(cwd, "lobscore-slurm", run, "merge.log"), "utf8"), /Part 2 of 3 is missing/);
    assert.ok(existsSync(join(cwd, "lobscore-slurm", run, "task-3.log")));
    const options = { resamples: 99, threads: 1, plugins: [join(cwd, "../saboteur.mjs")] };
    process.chdir(cwd);
    const plain = JSON.parse(JSON.stringify(await compare("real", [AWKWARD], options)));
    assert.ok(plain.models[0].lobId.mind.value > 0);
    assert.deepEqual(JSON.parse(readFileSync(join(cwd, `${AWKWARD}.json`), "utf8")), plain);
  });

  test("a part that stays missing is an error, and the same command then submits it alone", async () => {
    // A backslash turns Slurm's file name patterns off.
    const { cwd, slurm, starts } = await workplace("back\\slash %a");
    const options = ["--only=scores", "--scores=spread", "--tasks=2", "--retries=0", "--wait", "--json=-"];
    writeFileSync(join(cwd, "kill-always"), "");
    const failed = await slurm(...options);
    assert.deepEqual([failed.status, failed.stdout], [2, ""]);
    assert.match(failed.stderr, /Part 2 of 2 is missing after one try/);
    rmSync(join(cwd, "kill-always"));
    const { status, stdout, stderr } = await slurm(...options);
    assert.equal(status, 0, stderr);
    assert.equal(starts(), "122");
    const [run] = readdirSync(join(cwd, "lobscore-slurm"));
    assert.ok(existsSync(join(cwd, "lobscore-slurm", run, "measure.log")));
    assert.equal(JSON.parse(stdout).models[0].rows, 24 * 200);
  });

  test("what the first job or Slurm refuses comes back with its reason", async () => {
    const { slurm } = await workplace();
    const refused = await slurm("--embedding=../saboteur.mjs", "--wait");
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /lobscore: ...saboteur.mjs is/);
    assert.match((await slurm("--partition=nowhere")).stderr, /invalid partition/i);
  });
});
