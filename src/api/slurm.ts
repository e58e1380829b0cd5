import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Stage } from "../cluster/sbatch.js";
import { checkOptions, wholeBetween } from "../common/check-options.js";
import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { withJob } from "../evaluate/job.js";
import type { CompareOptions } from "../evaluate/options.js";
import { holdsFunctions } from "../evaluate/threads/runner.js";
import { DEVICES } from "../nn/device.js";
import type { Result } from "../result/result.js";
import type { ReportFormat } from "./report.js";

export const DEFAULT_WORK = "lobscore-slurm";
export const DEFAULT_RETRIES = 2;
const MOST_RETRIES = 20;

/** The options of `compare`, the files to write by format, and those of the jobs. `threads` is the CPUs of each job. */
export interface SlurmOptions
  extends Omit<CompareOptions, "customScores" | "customDistances" | "onProgress">,
    Partial<Record<ReportFormat, string>> {
  /** Where each run gets a folder, on a file system that all nodes share: `lobscore-slurm` by default. */
  work?: string;
  /** The size of the job array. By default there is a task for every 200 MB of data, and at most 200. */
  tasks?: number;
  /** How often tasks that left no part are submitted again: twice by default. */
  retries?: number;
  partition?: string;
  account?: string;
  /** The time limit of each job, as sbatch takes it. */
  time?: string;
  /** Further options of sbatch, each one word, such as "--mem=8G". */
  sbatch?: readonly string[];
  /** Only say what would be submitted. */
  dryRun?: boolean;
}

export interface Submission {
  /** Holds the logs, the parts and in the end `result.json`. */
  folder: string;
  /** Of every job, for `squeue --name` and `scancel --name`. */
  name: string;
  /** The size of the array, and those of its tasks, from 1, that have no part yet. */
  tasks: number;
  missing: number[];
  /** The batch script, and the commands that submit it. */
  script: string;
  commands: string[][];
  /** Slurm's job numbers. There are none after a dry run, or if the same command's jobs are in the queue already. */
  jobs: Partial<Record<Stage, string>>;
}

/**
 * Submits a comparison to Slurm, or what an earlier submission of it still lacks. `generated` is empty where `real` is a
 * LOB-Bench folder or a tree of them.
 */
export async function slurm(
  real: string,
  generated: string | readonly string[] = [],
  given: SlurmOptions = {},
): Promise<Submission> {
  const { FILES, filesIn, missingOf, planRun, readText, writeText } = await import("../cluster/run.js");
  const { checkSbatchOption, commandsFor, isQueued, SCRIPT, submit } = await import("../cluster/sbatch.js");
  const { MOST_TASKS } = await import("../cluster/tasks.js");
  const { work = DEFAULT_WORK, tasks, retries = DEFAULT_RETRIES, dryRun, ...rest } = given;
  const { partition, account, time, sbatch: further = [], ...options } = rest;
  const models = [generated].flat();
  if ([real, ...models, options.training ?? ""].some((path) => typeof path !== "string") || holdsFunctions(options)) {
    throw new InputError("Arrays and functions cannot travel to another machine. Give paths, and plugins.");
  }
  checkOptions({ tasks, retries }, { tasks: wholeBetween(1, MOST_TASKS), retries: wholeBetween(0, MOST_RETRIES) });
  const named = Object.entries({ partition, account, time, "cpus-per-task": options.threads });
  const sbatch = [...named.flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)), ...further];
  sbatch.forEach(checkSbatchOption);

  const request = { real, generated: models, options, sbatch, retries };
  // Nothing is measured here, so one thread will do, whatever the jobs get.
  const threads = Math.min(1, options.threads ?? 1);
  // The jobs look for the device, since the machine that submits them often has none.
  choose("device", options.device ?? "cpu", DEVICES);
  const run = await withJob({ ...options, threads, device: "cpu" }, (job) => planRun(job, request, work, tasks));
  const { folder, name } = run;
  const queued = !dryRun && (await isQueued(name));
  const files = existsSync(folder) ? filesIn(folder) : new Set<string>();
  const missing = missingOf(run, files);
  const commands = commandsFor(run, missing);
  const planned = { folder, name, tasks: run.tasks.length, missing: missing.tasks, script: SCRIPT, commands, jobs: {} };
  if (dryRun) return planned;
  // A job that has written its last word may linger in the queue.
  if (queued && ![FILES.done, FILES.error].some((file) => files.has(file))) {
    if (files.has(FILES.run) && readText(folder, FILES.run) === JSON.stringify(run)) return planned;
    throw new InputError(
      `Jobs for this data are in the queue, with other options. Wait for them, or stop them: scancel --name=${name}`,
    );
  }
  mkdirSync(folder, { recursive: true });
  for (const file of [FILES.done, FILES.error, FILES.refusal, FILES.result])
    rmSync(join(folder, file), { force: true });
  await writeText(folder, FILES.run, JSON.stringify(run));
  await writeText(folder, FILES.script, SCRIPT);
  return { ...planned, jobs: await submit(run, missing, 0) };
}

/** Waits for the result of a submission. Giving up the wait leaves the jobs running. */
export async function waitForSlurm(
  { folder }: Pick<Submission, "folder">,
  { onProgress }: { onProgress?: OnProgress } = {},
): Promise<Result> {
  return (await import("../cluster/wait.js")).waitForRun(folder, onProgress);
}
