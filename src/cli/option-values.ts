import { InvalidArgumentError } from "commander";
import { COUNT, POSITIVE, type Rule, WHOLE } from "../common/check-options.js";

function numberBy({ valid, expected }: Rule): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() === "" || !valid(value)) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };
}

export const wholeNumber = numberBy(WHOLE);
export const count = numberBy(COUNT);
export const positiveNumber = numberBy(POSITIVE);

/** Comma-separated names; an option given twice adds up. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((name) => name.trim() || [])];
}

/** For an option that may be given several times, and whose value may hold a comma. */
export function each(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
