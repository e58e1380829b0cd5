import { InvalidArgumentError } from "commander";

function numberWhere(valid: (value: number) => boolean, expected: string): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() === "" || !valid(value)) throw new InvalidArgumentError(`Expected ${expected}.`);
    return value;
  };
}

export const wholeNumber = numberWhere(Number.isSafeInteger, "a whole number");
export const count = numberWhere((value) => Number.isSafeInteger(value) && value > 0, "a whole number above 0");
export const positiveNumber = numberWhere((value) => Number.isFinite(value) && value > 0, "a number above 0");

/** Comma-separated names; an option given twice adds up. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((name) => name.trim() || [])];
}

/** For an option that may be given several times, and whose value may hold a comma. */
export function each(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}
