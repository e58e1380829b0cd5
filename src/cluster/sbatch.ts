// All that speaks to Slurm. No shell stands between: a user's text is always one argument.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { InputError } from "../common/input-error.js";
import { FILES, type Missing, type Run } from "./run.js";

export type Stage = "calibrate" | "measure" | "merge";

/** The same for every job of every run. */
export const SCRIPT = `#!/bin/sh
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --requeue
#SBATCH --open-mode=append
# The arguments are the command to run.
exec "$@"
`;

const MAIN = fileURLToPath(new URL("../cli/main.js", import.meta.url));
/** The options that hold a run together, and those that would send a job elsewhere or nowhere. */
const RESERVED = /^(-[adJoeWM]|--(array|dependency|job-name|output|error|wait|wrap|test-only|clusters?)(=|$))/;

export function checkSbatchOption(option: string): void {
  if (RESERVED.test(option))
    throw new InputError(`The sbatch option ${option} cannot be used: lobscore needs its own.`);
  if (!/^(-[^-].|--.)|^-[HOQsvk]$/s.test(option)) {
    throw new InputError(`Expected an sbatch option with its value in one word, such as --mem=8G, not "${option}".`);
  }
}

async function call(program: string, args: string[]): Promise<string> {
  // A user's defaults for squeue and scancel could hide the jobs.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^S(QUEUE|CANCEL)_/.test(name)));
  try {
    return (await promisify(execFile)(program, args, { env })).stdout.trim();
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    throw new InputError(
      code === "ENOENT"
        ? `There is no ${program} here. Run this where Slurm's commands are, or use lobscore compare.`
        : stderr?.trim() || message,
    );
  }
}

/** Such as "1-4,7". */
export function ranges(numbers: readonly number[]): string {
  const starts = numbers.filter((number, i) => numbers[i - 1] !== number - 1);
  const ends = numbers.filter((number, i) => numbers[i + 1] !== number + 1);
  return starts.map((start, i) => (start === ends[i] ? start : `${start}-${ends[i]}`)).join();
}

/**
 * Slurm reads the whole path of a log as a pattern, in which "%%" is a per cent sign and "%a" the task. One backslash
 * turns patterns off, so that the tasks then share a log, and has to be doubled itself.
 */
function logOf(folder: string, stage: Stage): string {
  if (folder.includes("\\")) return join(folder.replaceAll("\\", "\\\\"), `${stage}.log`);
  return join(folder.replaceAll("%", "%%"), stage === "measure" ? "task-%a.log" : `${stage}.log`);
}

/** `after` is the job before this one. */
function argumentsOf(run: Run, stage: Stage, missing: Missing, round: number, after?: string): string[] {
  const own = {
    calibrate: [],
    measure: [
      `--array=${ranges(missing.tasks)}`,
      ...(after ? [`--dependency=afterok:${after}`, "--kill-on-invalid-dep=yes"] : []),
    ],
    // It runs whatever has become of the tasks, since it is the one to submit them again.
    merge: after ? [`--dependency=afterany:${after}`] : [],
  }[stage];
  const command = [process.execPath, MAIN, "slurm-job", run.folder, stage, String(round)];
  const script = join(run.folder, FILES.script);
  return [
    ...run.sbatch,
    "--parsable",
    `--job-name=${run.name}`,
    `--output=${logOf(run.folder, stage)}`,
    ...own,
    script,
    ...command,
  ];
}

function stagesOf({ calibration, tasks }: Missing): Stage[] {
  return [...(calibration ? ["calibrate" as const] : []), ...(tasks.length > 0 ? ["measure" as const] : []), "merge"];
}

/** The commands that `submit` would run, with each stage's name in place of its job's number. */
export function commandsFor(run: Run, missing: Missing): string[][] {
  return stagesOf(missing).map((stage, i, all) => [
    "sbatch",
    ...argumentsOf(run, stage, missing, 0, all[i - 1]?.toUpperCase()),
  ]);
}

/** Submits all the jobs that are missing, or none. `round` counts the retries so far. */
export async function submit(run: Run, missing: Missing, round: number): Promise<Partial<Record<Stage, string>>> {
  const jobs: Partial<Record<Stage, string>> = {};
  let latest: string | undefined;
  try {
    for (const stage of stagesOf(missing)) {
      const reply = await call("sbatch", argumentsOf(run, stage, missing, round, latest));
      latest = /^(\d+)(;.*)?$/m.exec(reply)?.[1];
      if (!latest) throw new InputError(`sbatch gave no job number, but "${reply}".`);
      jobs[stage] = latest;
    }
    return jobs;
  } catch (error) {
    if (Object.keys(jobs).length > 0) await call("scancel", Object.values(jobs));
    throw error;
  }
}

/** Whether a job of the run waits or runs. */
export async function isQueued(name: string): Promise<boolean> {
  const states = await call("squeue", ["--me", "--all", "--noheader", `--name=${name}`, "--format=%T"]);
  return states.split("\n").some((state) => state !== "" && state !== "COMPLETING");
}
