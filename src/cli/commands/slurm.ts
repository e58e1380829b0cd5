import type { Command } from "commander";
import { regroupArguments } from "../../api/expanded-globs.js";
import {
  DEFAULT_RETRIES,
  DEFAULT_WORK,
  type SlurmOptions,
  type Submission,
  slurm,
  waitForSlurm,
} from "../../api/slurm.js";
import { InputError } from "../../common/input-error.js";
import { count, each, wholeNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { addComparison, type CompareFlags, checkedOptions, deliver } from "./compare.js";

type Flags = CompareFlags & SlurmOptions & { wait?: boolean };

export function register(program: Command): void {
  const command = program
    .command("slurm")
    .summary("run compare on a Slurm cluster")
    .description(
      "Run compare on a Slurm cluster, with the same result: one job calibrates, an array measures, and one merges. " +
        "Run it again to submit only what is missing. --threads is the number of CPUs for each job.",
    );
  addComparison(command)
    .optionsGroup("Slurm:")
    .option("--wait", "wait for the result, print it, and exit as compare does")
    .option("--dry-run", "print the script and the sbatch commands, and submit nothing")
    .option("--partition <name>", "the partition of every job")
    .option("--account <name>", "the account to charge")
    .option("--time <limit>", "the time limit of each job, such as 30 or 1:00:00")
    .option("--sbatch <option>", "any other option of sbatch, as in --sbatch=--mem=8G", each)
    .option("--tasks <n>", "the size of the job array (default: one task for every 200 MB)", count)
    .option("--retries <n>", "how often failed tasks are submitted again", wholeNumber, DEFAULT_RETRIES)
    .option("--work <folder>", "where parts and logs go; all nodes must share it", DEFAULT_WORK)
    .optionsGroup("Options:")
    .action(run);
}

/** As bash reads it, on one line and with nothing that a terminal would obey. */
function quoted(word: string): string {
  if (/^[\w%+,./:=@-]+$/.test(word)) return word;
  if (!/\p{Cc}/u.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  return `$'${word.replace(/[\p{Cc}'\\]/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`)}'`;
}

function describe({ folder, name, tasks, missing, jobs }: Submission): string {
  const parts = `${missing.length} of ${tasks} task${tasks === 1 ? "" : "s"}`;
  const submitted = Object.entries(jobs).map(
    ([stage, id]) => `${id} to ${stage}${stage === "measure" ? ` (${parts})` : ""}`,
  );
  return [
    submitted.length > 0 ? `Submitted job ${submitted.join(", ")}.` : "These jobs are in the queue already.",
    `Logs and result.json: ${quoted(folder)}`,
    `To stop them: scancel --name=${name}`,
  ].join("\n");
}

async function run(first: string, rest: string[], { wait, ...flags }: Flags): Promise<void> {
  const [real, ...generated] = regroupArguments([first, ...rest]);
  const { json, html, csv, markdown, latex, ...others } = flags;
  const printed = Object.entries({ json, html, csv, markdown, latex }).filter(([, path]) => path === "-");
  if (printed.length > 0 && !wait && !flags.dryRun)
    throw new InputError(`--${printed[0][0]} - prints the result here, which needs --wait.`);
  const submission = await slurm(real, generated, checkedOptions(flags));
  if (flags.dryRun) {
    const commands = submission.commands.map((words) => words.map(quoted).join(" "));
    return console.log([`# job.sh\n${submission.script}`, ...commands].join("\n"));
  }
  (wait ? console.error : console.log)(describe(submission));
  if (!wait) return;
  const result = await withProgress((onProgress) => waitForSlurm(submission, { onProgress }));
  // The last job has written the files.
  await deliver(result, { ...others, ...Object.fromEntries(printed) });
}
