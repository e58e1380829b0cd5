import { type Command, InvalidArgumentError } from "commander";
import { type ProfileOptions, profile } from "../../api/profile.js";
import { counted, problemPhrase, whole } from "../../common/words.js";
import { addDataOptions, addRecordingOptions, type PluginFlags } from "../measure-options.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

function part(text: string): [number, number] {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError("Expected a part such as 3/10.");
  return [Number(index), Number(count)];
}

export function register(program: Command): void {
  const command = program
    .command("profile")
    .summary("measure data once, for many comparisons")
    .description("Measure data once, into a file that compare takes in its place. Several paths are merged.")
    .argument("<path...>", "data, or profiles to merge")
    .requiredOption("--out <file>", "the profile to write")
    .option("--force", "replace that file if it exists")
    .option("--reference <profile>", "take the tick and the normalisation from the real data's profile")
    .option("--part <i/n>", "measure only the i-th of n parts of the data", part)
    .option("--name <name>", "what results call this data (default: after the first path)");
  addReadOptions(addDataOptions(addRecordingOptions(command))).action(
    async (paths: string[], flags: ProfileOptions & PluginFlags) => {
      const { rows, sequences, problems } = await withProgress((onProgress) =>
        profile(paths, { ...flags, plugins: flags.plugin, onProgress }),
      );
      for (const problem of problems.filter(({ fault }) => fault)) console.error(`Found ${problemPhrase(problem)}.`);
      console.log(`Wrote ${flags.out}: ${whole(rows)} rows in ${counted(sequences, "sequence")}.`);
    },
  );
}
