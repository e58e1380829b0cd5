// The output options that compare, demo, report and study share.

import { accessSync, constants, existsSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { type ReportFormat, type ReportOptions, renderText, report } from "../api/report.js";
import { fileStartsWith } from "../common/file-start.js";
import { InputError } from "../common/input-error.js";
import type { Result } from "../result/result.js";
import type { Study } from "../result/study.js";

export type OutputOptions = Partial<Record<ReportFormat, string>>;

/** Each format's help, and how a file of it starts. */
const OUTPUTS: Record<ReportFormat, { help: string; opening: string }> = {
  json: { help: "write the whole result as JSON (- for standard output)", opening: "{" },
  html: { help: "write the report, one file that opens offline", opening: "<!doctype" },
  csv: { help: "write the leaderboard as CSV", opening: "rank,model," },
  markdown: { help: "write the leaderboard as Markdown", opening: "| Rank |" },
  latex: { help: "write the leaderboard as LaTeX", opening: "% Needs" },
};

const STANDARD_OUTPUT = "-";
const DATA_FILE = /\.(csv|tsv|txt|gz|zst|zip|dbn|parquet|npy|npz)$/i;
const WIDEST = 110;

export function addOutputOptions(command: Command, formats = Object.keys(OUTPUTS) as ReportFormat[]): Command {
  for (const format of formats) command.option(`--${format} <file>`, OUTPUTS[format].help);
  return command;
}

function requested(options: OutputOptions): [ReportFormat, string][] {
  return (Object.keys(OUTPUTS) as ReportFormat[]).flatMap((format): [ReportFormat, string][] => {
    const path = options[format];
    return path === undefined ? [] : [[format, path]];
  });
}

function whyUnwritable(format: ReportFormat, path: string): string | null {
  if (path === "" || path.startsWith("--")) return "that is not a file name";
  const existing = existsSync(path) ? statSync(path) : null;
  if (existing?.isDirectory() || /[\\/]$/.test(path)) return "it is a folder; name a file in it";
  // In `compare real.csv --csv a.csv b.csv`, a.csv is data that the user took for an argument.
  const precious = DATA_FILE.test(path) || (format !== "json" && /\.json$/i.test(path));
  if (existing?.size && precious && !fileStartsWith(path, Buffer.from(OUTPUTS[format].opening))) {
    return "that would replace a file that may be data or a result; remove it first, or choose another name";
  }
  const folder = dirname(existing?.isFile() ? realpathSync(path) : path);
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return `there is no folder ${folder}`;
  try {
    if (existing) accessSync(path, constants.W_OK);
    if (!existing || existing.isFile()) accessSync(folder, constants.W_OK);
    return null;
  } catch {
    return "there is no permission to write there";
  }
}

/** Refuses, before any long work, outputs that could not be written or would overwrite data or each other. */
export function checkOutputs(options: OutputOptions): void {
  const taken = new Map<string, ReportFormat>();
  for (const [format, path] of requested(options)) {
    const other = taken.get(resolve(path));
    if (other) throw new InputError(`--${other} and --${format} both write to ${path}. Give each its own file.`);
    taken.set(resolve(path), format);
    const why = path === STANDARD_OUTPUT ? null : whyUnwritable(format, path);
    if (why) throw new InputError(`Cannot write --${format} to "${path}": ${why}.`);
  }
}

export async function write(path: string, text: string): Promise<void> {
  // A pipe or a device is written to, never replaced.
  if (existsSync(path) && !statSync(path).isFile()) return writeFileSync(path, text);
  const { default: writeFileAtomic } = await import("write-file-atomic");
  await writeFileAtomic(path, text);
}

/** Prints the summary, unless an output takes standard output for itself, and writes the files, the JSON first. */
export async function writeOutputs(
  result: Result | Study,
  options: OutputOptions,
  view: ReportOptions = {},
): Promise<void> {
  const { stdout, stderr } = process;
  const outputs = requested(options);
  // A reader that has seen enough, such as `head`, must not keep the files from being written.
  stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  if (outputs.every(([, path]) => path !== STANDARD_OUTPUT)) {
    stdout.write(
      renderText(result, { colour: stdout.isTTY && stdout.hasColors(), width: Math.min(stdout.columns || 80, WIDEST) }),
    );
  }
  for (const [format, path] of outputs) {
    const text = await report(result, format, view);
    if (path === STANDARD_OUTPUT) {
      stdout.write(text);
    } else {
      await write(path, text);
      stderr.write(`Wrote ${path}\n`);
    }
  }
}
