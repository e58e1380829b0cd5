import { closest } from "fastest-levenshtein";
import { InputError } from "./input-error.js";

/** The entry of `known` that `name` spells in any letter case; otherwise an error that suggests the nearest. */
export function choose<Name extends string>(what: string, name: string, known: readonly Name[]): Name {
  const typed = name.trim().toLowerCase();
  const match = known.find((entry) => entry === name) ?? known.find((entry) => entry.toLowerCase() === typed);
  if (match !== undefined) return match;
  throw new InputError(
    `Unknown ${what} "${name}". Did you mean "${closest(typed, known)}"? The choices are: ${known.join(", ")}.`,
  );
}
