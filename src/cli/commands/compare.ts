import type { Command } from "commander";
import { type CompareOptions, compare, compareFolder } from "../../api/compare.js";
import { regroupArguments } from "../../api/expanded-globs.js";
import { checkFaults, checkThresholds, parseThreshold, type Threshold } from "../../api/gates.js";
import type { Result } from "../../result/result.js";
import { complain } from "../complain.js";
import { EXIT_FAILED_CHECK } from "../exit-codes.js";
import { addComparingOptions, addDataOptions, addRecordingOptions, type PluginFlags } from "../measure-options.js";
import { each, list } from "../option-values.js";
import { addOutputOptions, checkOutputs, type OutputOptions, writeOutputs } from "../outputs.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

export interface CompareFlags extends CompareOptions, OutputOptions, PluginFlags {
  oracle?: string[];
  strict?: boolean;
  failAbove?: string[];
}

export function register(program: Command): void {
  const command = program
    .command("compare")
    .summary("score generated order books against real ones")
    .description("Score generated order books against real ones. Several models give a ranking.");
  addComparison(command)
    .option("--own-embeddings", "the arguments are .npy files of embeddings that you made, not books")
    .action(run);
}

/** The arguments and options of a comparison, wherever it runs. */
export function addComparison(command: Command): Command {
  command
    .argument(
      "<real>",
      "real data: a file, a folder, a glob or a profile; alone, a folder with data_real and data_gen, or a tree of them",
    )
    .argument("[generated...]", "each model's data");
  addDataOptions(addComparingOptions(addRecordingOptions(command)))
    .option("--baselines", "fit zi, cst and hawkes on an earlier part of the real data, and rank them too")
    .option("--training <data>", "flag models that replay this data, as they are for replaying the real data")
    .option("--oracle <model>", "list this model without ranking it", each)
    .option("--strict", "exit with 1 if the data has a fault, such as a crossed book")
    .option(
      "--fail-above <measure=limit,...>",
      "exit with 1 past a limit, such as mind=12, or l1=3x for 3 floors",
      list,
    );
  return addReadOptions(addOutputOptions(command));
}

function thresholdsOf({ failAbove = [], plugin }: CompareFlags): Threshold[] {
  return failAbove.map((text) => parseThreshold(text, plugin !== undefined));
}

/** Refuses bad outputs and thresholds before any long work. */
export function checkedOptions<Flags extends CompareFlags>(flags: Flags): Flags {
  checkOutputs(flags);
  thresholdsOf(flags);
  return { ...flags, plugins: flags.plugin, oracles: flags.oracle };
}

/** Writes the outputs and sets the exit code. */
export async function deliver(result: Result, flags: CompareFlags): Promise<void> {
  await writeOutputs(result, flags);
  const failures = [...(flags.strict ? checkFaults(result) : []), ...checkThresholds(result, thresholdsOf(flags))];
  for (const failure of failures) complain(`Failed: ${failure}`);
  if (failures.length > 0) process.exitCode = EXIT_FAILED_CHECK;
}

async function run(first: string, rest: string[], flags: CompareFlags & { ownEmbeddings?: boolean }): Promise<void> {
  const [real, ...generated] = regroupArguments([first, ...rest]);
  const checked = checkedOptions(flags);
  const result = await withProgress(async (onProgress) => {
    const options = { ...checked, onProgress };
    if (flags.ownEmbeddings) return (await import("../../api/embed.js")).compareEmbeddings(real, generated, options);
    return generated.length > 0 ? compare(real, generated, options) : compareFolder(real, options);
  });
  await deliver(result, flags);
}
