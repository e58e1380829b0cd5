import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openData } from "../../dist/formats/open.js";
import { countRows, readWhole } from "../../dist/formats/read.js";
import { scratch } from "../support/harness.js";

const root = scratch();
let folders = 0;

/** A new folder with these files in it. */
export function folderOf(files) {
  const folder = join(root, `case-${folders++}`);
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const fileOf = (content, name = "data.csv") => join(folderOf({ [name]: content }), name);

export const pairOf = (messages, books) =>
  folderOf({ "SIM_2024-01-02_message_1.csv": messages, "SIM_2024-01-02_orderbook_1.csv": books });

/** Every sequence, each with its source and its problems. Sources are cloned, as on their way to a thread. */
export async function readAll(input, options, reading = {}) {
  const sequences = [];
  for (const source of structuredClone((await openData(input, options)).sources)) {
    const problems = [];
    const sequence = await readWhole(source, { ...reading, problems });
    if (!reading.messagesAlone) assert.equal(await countRows(source), sequence.rows, "countRows");
    sequences.push({ ...sequence, source, problems });
  }
  return sequences;
}

export async function readOne(input, options, reading) {
  const sequences = await readAll(input, options, reading);
  assert.equal(sequences.length, 1, "sequences");
  return sequences[0];
}

export const refuses = (input, message, options) =>
  assert.rejects(readAll(input, options), { name: "InputError", message });

/** Problems as `kind → [count, line]`. */
export const tally = ({ problems }) =>
  Object.fromEntries(problems.map(({ kind, count, line }) => [kind, [count, line]]));

/** What a sequence says, apart from where it came from. */
export const contents = ({ rows, levels, book, timeNs, messages }) => ({ rows, levels, book, timeNs, messages });
