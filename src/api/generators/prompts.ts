// Finds the prompts in real data, each with what really followed it.
import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../../common/input-error.js";
import { counted, whole } from "../../common/words.js";
import type { DataInput, Dataset, Reading, ReadOptions, Source } from "../../formats/dataset.js";
import { openData } from "../../formats/open.js";
import { countRows, readWhole } from "../../formats/read.js";
import { isOpen } from "../../generators/events.js";
import { type Sequence, sliceRows } from "../../market/sequence.js";
import { evenlySpread } from "../../stats/arrays.js";
import {
  cut,
  readingNotes,
  readStretches,
  requireMessages,
  rowsOf,
  type Stretch,
  type Survey,
  survey,
} from "./real-data.js";

export const PROMPT_ROWS = 500;
const ROLLOUT_ROWS = 500;
/** By default long data gives this many prompts; many short sequences give one each. */
const PROMPTS = 1000;

export interface Prompt {
  source: Source;
  /** LOB-Bench's `real_id`. */
  id: string;
  rows: Sequence;
  /** What really followed, where the data has it. */
  real?: Sequence;
}

export interface PromptRequest extends ReadOptions {
  rows?: number;
  promptRows?: number;
  prompts?: number;
  long?: boolean;
}

export interface PromptPlan {
  name: string;
  survey: Survey;
  /** The files that are read. */
  files: string[];
  /** The LOB-Bench folder that the prompts come from, if they do. */
  benchFolder?: string;
  /** Rows in each rollout. */
  rows: number;
  /** Prompts, before those that cannot be continued are skipped. */
  count: number;
  /** Complete once `read` has ended. */
  notes: string[];
  read(): AsyncGenerator<Prompt>;
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** A LOB-Bench folder, or its `data_cond`, gives its own prompts. Other data is cut into prompts and continuations. */
export async function planPrompts(input: DataInput, request: PromptRequest, purpose?: string): Promise<PromptPlan> {
  const path = typeof input === "string" && isFolder(input) ? resolve(input) : undefined;
  const root = path && basename(path) === "data_cond" ? dirname(path) : path;
  const [given, followed] = ["data_cond", "data_real"].map((name) =>
    root && isFolder(join(root, name)) ? join(root, name) : undefined,
  );
  const dataset = await openData(given ?? followed ?? input, request);
  const real = given && followed ? (await openData(followed, request)).sources : [];
  const found = await survey(dataset, purpose);
  const usual = request.long ? found.rows : (real.length > 0 && (await countRows(real[0]))) || ROLLOUT_ROWS;
  const { rows = usual, promptRows = PROMPT_ROWS, prompts = Math.max(PROMPTS, found.stretches.length) } = request;

  const windows = given
    ? found.stretches.map(({ source, to }) => ({ source, from: Math.max(0, to - promptRows), to }))
    : found.stretches.flatMap((stretch) => cut(stretch, promptRows + (request.long ? 0 : rows)));
  const chosen = request.long ? windows : evenlySpread(windows, prompts);
  const notes = [...dataset.notes];
  const empty = dataset.sources.length - found.stretches.length;
  if (empty > 0) notes.push(`Skipped ${counted(empty, "sequence")} without rows.`);
  if (chosen.length < windows.length && request.prompts === undefined) {
    notes.push(
      `Continued ${whole(chosen.length)} of ${whole(windows.length)} prompts, spread evenly; --prompts sets how many.`,
    );
  }
  const reader = {
    dataset,
    chosen,
    real,
    ownIds: given !== undefined,
    promptRows,
    first: request.long,
    purpose,
    notes,
  };
  return {
    name: dataset.name,
    survey: found,
    files: typeof input === "string" ? [...dataset.sources, ...real].map(({ name }) => name) : [],
    benchFolder: given && root,
    rows,
    count: request.long ? 1 : chosen.length,
    notes,
    read: () => readPrompts(reader),
  };
}

/** The rows after the last crossed or one-sided book. */
function openTail(sequence: Sequence): Sequence {
  let start = sequence.rows;
  while (start > 0 && isOpen(sequence, start - 1)) start--;
  return sliceRows(sequence, start);
}

interface PromptReader {
  dataset: Dataset;
  chosen: Stretch[];
  /** A LOB-Bench folder's continuations; `ownIds` keeps its ids. */
  real: Source[];
  ownIds: boolean;
  promptRows: number;
  /** Stop at the first prompt that can be continued. */
  first: boolean | undefined;
  purpose: string | undefined;
  notes: string[];
}

async function* readPrompts(reader: PromptReader): AsyncGenerator<Prompt> {
  const { dataset, chosen, ownIds, promptRows, first, purpose, notes } = reader;
  const followers = new Map(reader.real.map((source) => [source.prompt, source]));
  const reading: Reading = { problems: [] };
  let [index, skipped, unfollowed] = [0, 0, 0];
  for await (const [stretch, sequence] of readStretches(chosen, reading)) {
    const { source } = stretch;
    const id = (ownIds && source.prompt?.split(" ").at(-1)) || String(index);
    index++;
    const end = Math.min(promptRows, rowsOf(stretch));
    const rows = openTail(sliceRows(requireMessages(sequence, source, purpose), 0, end));
    if (rows.rows === 0) {
      skipped++;
      continue;
    }
    const follower = source.prompt === undefined ? undefined : followers.get(source.prompt);
    const real = follower ? await readWhole(follower, reading) : sliceRows(sequence, end);
    yield { source, id, rows, real: real.rows > 0 ? real : undefined };
    if (first) break;
    if (real.rows === 0) unfollowed++;
  }
  if (skipped === index) throw new InputError(`Every prompt in ${dataset.name} ends in a crossed or one-sided book.`);
  if (skipped > 0) notes.push(`Skipped ${counted(skipped, "prompt")} ending in a crossed or one-sided book.`);
  if (unfollowed > 0) {
    notes.push(
      `No real rows follow ${counted(unfollowed, "prompt")}.${ownIds ? "" : " A smaller --prompt-rows leaves some."}`,
    );
  }
  notes.push(...readingNotes(reading));
}
