// A run is a folder that its jobs share. All that a user typed stands in its run.json, and in no script.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { InputError } from "../common/input-error.js";
import { VERSION } from "../common/version.js";
import type { Job } from "../evaluate/job.js";
import type { CompareOptions } from "../evaluate/options.js";
import { findSides, identifyTools, type Side } from "./sides.js";
import { divide, type Share } from "./tasks.js";

export interface Request {
  real: string;
  generated: readonly string[];
  /** With the outputs and checks that the command line adds. */
  options: CompareOptions;
  /** Further arguments of sbatch. */
  sbatch: string[];
  retries: number;
}

export interface Run extends Request {
  version: string;
  folder: string;
  /** Of all its jobs. */
  name: string;
  /** Where relative paths start. */
  cwd: string;
  tools: string;
  sides: Side[];
  /** Task i of the array, from 1, has entry i − 1. */
  tasks: Share[][];
}

export const FILES = {
  run: "run.json",
  script: "job.sh",
  calibration: "calibration.json",
  part: (task: number): string => `task-${task}.part`,
  result: "result.json",
  /** The sign that the last job has done all that it had to. */
  done: "done",
  /** Why a job refused its input, which trying again would not mend. */
  refusal: "refusal.txt",
  /** Why the last job gave up. */
  error: "error.txt",
};

/** Options that change nothing in what is read. Any other makes a new run. */
const AFTER_READING = [
  ...["seed", "resamples", "binWidth", "fidIntervals", "oracle", "oracles", "baselines", "training", "threads"],
  ...["json", "html", "csv", "markdown", "latex", "strict", "failAbove"],
];

/** The folder is named after all that decides the parts, so a part of other data or options is never found in it. */
export async function planRun(job: Job, request: Request, work: string, taskCount?: number): Promise<Run> {
  const sides = await findSides(job, request.real, request.generated);
  const plan = { cwd: process.cwd(), tools: identifyTools(request.options), sides, tasks: divide(sides, taskCount) };
  const options = Object.entries(request.options).filter(
    ([name, value]) => value !== undefined && !AFTER_READING.includes(name),
  );
  const digest = createHash("sha256").update(JSON.stringify([resolve(work), plan, options.sort()]));
  const id = digest.digest("hex").slice(0, 12);
  return { version: VERSION, folder: resolve(work, id), name: `lobscore-${id}`, ...request, ...plan };
}

/** From a listing, because a network file system may remember for a minute that a name was not there. */
export function filesIn(folder: string): Set<string> {
  return new Set(readdirSync(folder));
}

export function readText(folder: string, file: string): string {
  return readFileSync(join(folder, file), "utf8");
}

export function writeText(folder: string, file: string, text: string): Promise<void> {
  return writeFileAtomic(join(folder, file), text);
}

export function readRun(folder: string): Run {
  const run: Run = JSON.parse(readText(folder, FILES.run));
  if (run.version === VERSION) return run;
  throw new InputError(`lobscore ${run.version} submitted these jobs, and this is ${VERSION}. Run the command again.`);
}

export interface Missing {
  calibration: boolean;
  tasks: number[];
}

export function missingOf({ tasks }: Run, files: ReadonlySet<string>): Missing {
  return {
    calibration: !files.has(FILES.calibration),
    tasks: tasks.map((_, index) => index + 1).filter((task) => !files.has(FILES.part(task))),
  };
}
