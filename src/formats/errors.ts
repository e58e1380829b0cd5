import { InputError } from "../common/input-error.js";

const SHOWN_CHARACTERS = 60;

/** Without the characters that a terminal would obey. */
export function harmless(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, "\ufffd");
}

/** Text from a user's file, shortened and with its control characters escaped, for a message. */
export function quote(text: string): string {
  const short = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
  return harmless(JSON.stringify(short));
}

export function errorAt(file: string, line: number, message: string): InputError {
  return new InputError(`${file}, line ${line}: ${message}`);
}

/** A file that is no kind of order-book data. Among other files in a folder, it is listed and passed over. */
export class NotData extends InputError {}

/** A decoder's own error, as one that names the file. */
export function damaged(file: string, format: string, error: unknown): Error {
  if (error instanceof InputError || (error instanceof Error && "syscall" in error)) return error;
  const cause = error instanceof Error ? error.message : String(error);
  return new InputError(`${file}: this ${format} file is damaged or cut short (${quote(cause)}).`);
}
