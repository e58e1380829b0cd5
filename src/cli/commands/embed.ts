import type { Command } from "commander";
import { PROTOCOLS } from "../../api/compare.js";
import { type EmbedOptions, embed } from "../../api/embed.js";
import { whole } from "../../common/words.js";
import { deviceOption } from "../device-option.js";
import { poolOption } from "../measure-options.js";
import { count, positiveNumber } from "../option-values.js";
import { withProgress } from "../progress-line.js";
import { addReadOptions } from "../read-options.js";

export function register(program: Command): void {
  const command = program
    .command("embed")
    .summary("export embeddings as .npy, or the network as ONNX")
    .description("Export the embedding of every 100-row window as .npy, or the network as ONNX.")
    .argument("<data>", "a file, a folder or a glob; for --onnx alone, the real data or its profile")
    .option("--out <file.npy>", "write the embeddings, and beside them where each window starts")
    .option("--onnx <file>", "write the network, with the data's tick and normalisation")
    .option("--reference <real>", "normalise as this real data or profile; generated data needs it")
    .option("--stride <rows>", "rows between the starts of windows (default: 100)", count)
    .option("--force", "replace files that exist")
    .option("--protocol <name>", `whose network to use: ${PROTOCOLS.join(" or ")}`, "robust")
    .option("--embedding <network>", "a shipped network, or a file from lobscore train, in its place")
    .option("--tick <size>", "the tick of the reference (default: inferred)", positiveNumber)
    .option("--price-scale <factor>", "multiply prices into the reference's unit (default: recognised)", positiveNumber)
    .addOption(poolOption())
    .addOption(deviceOption())
    .option("--threads <n>", "threads to use (default: all cores)", count);
  addReadOptions(command).action(async (data: string, flags: EmbedOptions) => {
    const { files, windows, notes } = await withProgress((onProgress) => embed(data, { ...flags, onProgress }));
    for (const note of notes) console.error(note);
    for (const file of files) console.log(`Wrote ${file}${file === flags.out ? `: ${whole(windows)} windows` : ""}`);
  });
}
