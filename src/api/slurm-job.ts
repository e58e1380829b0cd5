// The inside of a job that `slurm` submitted.
import { availableParallelism } from "node:os";
import { FILES, filesIn, type Run, readRun, readText, writeText } from "../cluster/run.js";
import { ranges, type Stage, submit } from "../cluster/sbatch.js";
import { changed, identifyTools } from "../cluster/sides.js";
import { calibrate, collect, fromParts, measure } from "../cluster/stages.js";
import { InputError, isInputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { type Job, withJob } from "../evaluate/job.js";
import type { Result } from "../result/result.js";
import { compareFolderIn, compareIn } from "./compare.js";

export type { Stage };

export interface JobHooks {
  onProgress: OnProgress;
  /** Writes the outputs that the options ask for. */
  deliver(result: Result, options: Run["options"]): Promise<void>;
  /** Told in a sentence that later jobs take over from this one. */
  onRetry(notice: string): void;
}

function inJob<Value>(run: Run, onProgress: OnProgress, work: (job: Job) => Promise<Value>): Promise<Value> {
  process.chdir(run.cwd);
  if (identifyTools(run.options) !== run.tools) throw changed("A plugin or the network");
  // Not every cluster confines a job to its own CPUs.
  const granted = Math.min(availableParallelism(), Number(process.env.SLURM_CPUS_ON_NODE) || 1);
  return withJob({ ...run.options, threads: run.options.threads ?? granted, onProgress }, work);
}

async function merge(run: Run, round: number, { onProgress, deliver, onRetry }: JobHooks): Promise<void> {
  const { folder, real, generated } = run;
  if (filesIn(folder).has(FILES.refusal)) throw new InputError(readText(folder, FILES.refusal));
  const { parts, missing } = await collect(run);
  if (missing.calibration || missing.tasks.length > 0) {
    const lack = missing.calibration
      ? "The calibration is missing"
      : `Part ${ranges(missing.tasks)} of ${run.tasks.length} is missing`;
    if (round >= run.retries) {
      const tries = round === 0 ? "one try" : `${round + 1} tries`;
      throw new InputError(`${lack} after ${tries}; see the logs in ${folder}. Run the command again to go on.`);
    }
    return onRetry(`${lack}. Submitted again; job ${(await submit(run, missing, round + 1)).merge} merges.`);
  }
  const result = await inJob(run, onProgress, (own) => {
    const job = { ...own, profileData: fromParts(run, parts) };
    return generated.length > 0 ? compareIn(job, real, generated) : compareFolderIn(job, real);
  });
  await writeText(folder, FILES.result, `${JSON.stringify(result)}\n`);
  await deliver(result, run.options);
  await writeText(folder, FILES.done, "");
}

/** `round` counts the retries before this job. */
export async function runSlurmJob(folder: string, stage: Stage, round: number, hooks: JobHooks): Promise<void> {
  try {
    const run = readRun(folder);
    const task = Number(process.env.SLURM_ARRAY_TASK_ID);
    if (stage === "merge") await merge(run, round, hooks);
    else
      await inJob(run, hooks.onProgress, (job) =>
        stage === "measure" ? measure(job, run, task) : calibrate(job, run),
      );
  } catch (error) {
    const { message } = error as Error;
    if (stage === "merge") await writeText(folder, FILES.error, message);
    else if (isInputError(error)) await writeText(folder, FILES.refusal, message);
    throw error;
  }
}
