import type { Command } from "commander";
import { POWER_MEASURES, STUDY_DEFAULTS, type StudyOptions, study } from "../../api/study.js";
import type { StudyName } from "../../result/study.js";
import { deviceOption } from "../device-option.js";
import { count, list, positiveNumber, wholeNumber } from "../option-values.js";
import { addOutputOptions, checkOutputs, type OutputOptions, writeOutputs } from "../outputs.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

function addNetworkOptions(command: Command): Command {
  return command
    .option("--protocol <name>", "whose network embeds the books: robust or published (default: robust)")
    .option(
      "--embedding <network>",
      "a shipped network, or a file from lobscore train, in place of the protocol's own",
    );
}

const { windows, cycles, blockRows, full, quick } = STUDY_DEFAULTS;
const each = (text: string, earlier: string[] = []): string[] => [...earlier, text];

const STUDIES: Record<StudyName, { description: string; addOptions(command: Command): Command }> = {
  stability: {
    description: "MIND between all instrument-days, or parts of a day",
    addOptions: (command) =>
      addNetworkOptions(command).option(
        "--parts <n>",
        "parts of each day (default: up to 6 for a lone day, else 1)",
        count,
      ),
  },
  sensitivity: {
    description: "MIND under a rising trend, random walk, jump and row deletion",
    addOptions: addNetworkOptions,
  },
  "moment-attack": {
    description: "a gradient attack on FID, and what MIND sees of it",
    addOptions: (command) =>
      addNetworkOptions(command)
        .option("--windows <n>", "windows in the attack, a multiple of 128", count, windows)
        .option("--cycles <n>", "rounds of distortion and polishing", count, cycles),
  },
  "deep-book-attack": {
    description: "a permutation of the deep book that the scores miss and MIND sees",
    addOptions: addNetworkOptions,
  },
  checkpoints: {
    description: "the models' MIND and ranking along the network's training",
    addOptions: (command) =>
      command
        .option("--checkpoints <files...>", "the networks that lobscore train --keep-every wrote")
        .option("--generated <paths...>", "each model's data"),
  },
  power: {
    description: "how often each measure detects each distortion, by strength and sample size",
    addOptions: (command) =>
      command
        .option("--quick", "a smaller grid, without the discriminator")
        .option("--distortions <name,...>", "these distortions only (default: all)", list)
        .option("--measures <name,...>", `any of ${POWER_MEASURES.join(", ")} (default: all)`, list)
        .option("--embedding <file>", "a further network to compare; may be repeated", each)
        .option("--blocks <n>", `the most blocks to use (default: ${full.blocks}, quick ${quick.blocks})`, count)
        .option("--block-rows <n>", "rows in a block, a multiple of 100", count, blockRows)
        .option("--trials <n>", `tests for each rate (default: ${full.trials}, quick ${quick.trials})`, count),
  },
};

export function register(program: Command): void {
  const studies = program.command("study").description("show on real data what LOB-ID and the scores can detect");
  for (const name of Object.keys(STUDIES) as StudyName[]) {
    const { description, addOptions } = STUDIES[name];
    const command = studies
      .command(name)
      .description(description)
      .argument("<real...>", "files, folders or globs of real data");
    addOptions(command)
      .option("--tick <size>", "the tick, in the data's price unit (default: inferred)", positiveNumber)
      .option("--seed <n>", "the seed of all random choices", wholeNumber, 0)
      .addOption(deviceOption())
      .option("--threads <n>", "threads to use (default: all cores)", count);
    addReadOptions(addOutputOptions(command, ["json", "html"]));
    command.action(async (real: string[], options: StudyOptions & OutputOptions) => {
      checkOutputs(options);
      await writeOutputs(await withProgress((onProgress) => study(name, real, { ...options, onProgress })), options);
    });
  }
}
