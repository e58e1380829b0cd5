import { Argument, type Command } from "commander";
import type { Stage } from "../../api/slurm-job.js";
import { wholeNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { deliver } from "./compare.js";

/** EX_TEMPFAIL. A job that depends on this one's success must not start yet. */
const EXIT_TRYING_AGAIN = 75;

/** What the jobs of `lobscore slurm` run. */
export function register(program: Command): void {
  program
    .command("slurm-job", { hidden: true })
    .argument("<folder>")
    .addArgument(new Argument("<stage>").choices(["calibrate", "measure", "merge"]))
    .argument("<round>", "retries so far", wholeNumber)
    .action(async (folder: string, stage: Stage, round: number) => {
      const { runSlurmJob } = await import("../../api/slurm-job.js");
      const onRetry = (notice: string): void => {
        console.error(notice);
        process.exitCode = EXIT_TRYING_AGAIN;
      };
      await withProgress((onProgress) => runSlurmJob(folder, stage, round, { onProgress, deliver, onRetry }));
    });
}
