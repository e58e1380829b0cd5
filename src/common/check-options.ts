import { InputError } from "./input-error.js";

export interface Rule {
  valid(value: number): boolean;
  expected: string;
}

export const WHOLE: Rule = { valid: Number.isSafeInteger, expected: "a whole number" };
export const POSITIVE: Rule = { valid: (value) => Number.isFinite(value) && value > 0, expected: "a number above 0" };
export const COUNT: Rule = {
  valid: (value) => Number.isSafeInteger(value) && value > 0,
  expected: "a whole number above 0",
};

export function wholeBetween(least: number, most: number): Rule {
  return {
    valid: (value) => Number.isInteger(value) && value >= least && value <= most,
    expected: `a whole number from ${least} to ${most}`,
  };
}

export function positiveUpTo(most: number): Rule {
  return { valid: (value) => POSITIVE.valid(value) && value <= most, expected: `a number above 0, up to ${most}` };
}

/** Refuses the first option that is given and breaks its rule, by its name on the command line. */
export function checkOptions<Key extends string>(
  options: { readonly [Name in NoInfer<Key>]?: number },
  rules: Record<Key, Rule>,
): void {
  for (const key of Object.keys(rules) as Key[]) {
    const value = options[key];
    if (value === undefined || rules[key].valid(value)) continue;
    const flag = key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    throw new InputError(`--${flag} is ${value}, expected ${rules[key].expected}.`);
  }
}
