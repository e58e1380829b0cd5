import type { Command } from "commander";
import type { CompareOptions } from "../../api/compare.js";
import { demo } from "../../api/demo.js";
import { addComparingOptions, addRecordingOptions } from "../measure-options.js";
import { addOutputOptions, checkOutputs, type OutputOptions, writeOutputs } from "../outputs.js";
import { withProgress } from "../progress-line.js";

const REPORT = "lobscore-demo.html";

export function register(program: Command): void {
  const command = program
    .command("demo")
    .summary("compare a simulated market with two imitations")
    .description(`Compare a simulated market with a better and a worse imitation, and write ${REPORT}.`);
  addOutputOptions(addComparingOptions(addRecordingOptions(command))).action(
    async (flags: CompareOptions & OutputOptions) => {
      const outputs = { html: REPORT, ...flags };
      checkOutputs(outputs);
      await writeOutputs(await withProgress((onProgress) => demo({ ...flags, onProgress })), outputs);
    },
  );
}
