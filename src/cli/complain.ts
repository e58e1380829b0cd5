import { printable } from "../common/words.js";

/** Writes a message to standard error. File names and cells in it stay text, whatever control characters they hold. */
export function complain(message: string): void {
  console.error(message.split("\n").map(printable).join("\n"));
}
