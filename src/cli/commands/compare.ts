import type { Command } from "commander";
import { type CompareOptions, compare, compareFolder } from "../../api/compare.js";
import { checkFaults, checkThresholds, parseThreshold } from "../../api/gates.js";
import { EXIT_FAILED_CHECK } from "../exit-codes.js";
import { addComparingOptions, addDataOptions, addRecordingOptions, type PluginFlags } from "../measure-options.js";
import { each, list } from "../option-values.js";
import { addOutputOptions, checkOutputs, type OutputOptions, writeOutputs } from "../outputs.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

interface Flags extends CompareOptions, OutputOptions, PluginFlags {
  oracle?: string[];
  strict?: boolean;
  failAbove?: string[];
}

export function register(program: Command): void {
  const command = program
    .command("compare")
    .summary("score generated order books against real ones")
    .description("Score generated order books against real ones. Several models give a ranking.")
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
  addReadOptions(addOutputOptions(command)).action(run);
}

async function run(real: string, generated: string[], flags: Flags): Promise<void> {
  checkOutputs(flags);
  const thresholds = (flags.failAbove ?? []).map((text) => parseThreshold(text, flags.plugin !== undefined));
  const result = await withProgress((onProgress) => {
    const options = { ...flags, plugins: flags.plugin, oracles: flags.oracle, onProgress };
    return generated.length > 0 ? compare(real, generated, options) : compareFolder(real, options);
  });
  await writeOutputs(result, flags);
  const failures = [...(flags.strict ? checkFaults(result) : []), ...checkThresholds(result, thresholds)];
  for (const failure of failures) console.error(`Failed: ${failure}`);
  if (failures.length > 0) process.exitCode = EXIT_FAILED_CHECK;
}
