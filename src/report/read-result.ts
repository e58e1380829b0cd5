import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { InputError } from "../common/input-error.js";
import { printable } from "../common/words.js";
import type { Result } from "../result/result.js";
import type { Study } from "../result/study.js";
import { resultSchema } from "./result-schema.js";
import { studySchema } from "./studies/schema.js";

const SCHEMA = 1;
const ADVICE = "A result is the file that `lobscore compare --json FILE` or a study writes.";

async function readJson(path: string, name: string): Promise<unknown> {
  try {
    return JSON.parse(await text(path === "-" ? process.stdin : createReadStream(path)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw new InputError(`There is no file ${name}.`);
    const fault = error instanceof SyntaxError ? `${name} is not JSON, or is cut short` : `Cannot read ${name}`;
    throw new InputError(`${fault} (${printable(message)}). ${ADVICE}`);
  }
}

export async function readResult(path: string): Promise<Result | Study> {
  const name = path === "-" ? "standard input" : printable(path);
  const stored = await readJson(path, name);
  const schema = (stored as { schema?: unknown } | null)?.schema;
  if (typeof schema !== "number") throw new InputError(`${name} is not a lobscore result. ${ADVICE}`);
  if (schema > SCHEMA) {
    throw new InputError(
      `${name} has result format ${schema}, and this release reads up to ${SCHEMA}. Update lobscore.`,
    );
  }
  const [fault] = ("study" in (stored as object) ? studySchema : resultSchema).safeParse(stored).error?.issues ?? [];
  if (fault) {
    const found = fault.message.replace(/^Invalid \w+: /, "").replace("received undefined", "found nothing");
    throw new InputError(
      `${name} is not a complete result: at ${printable(fault.path.join("."))}, ${found}. ${ADVICE}`,
    );
  }
  // The stored value itself, so that fields from a later release survive.
  return stored as Result | Study;
}
