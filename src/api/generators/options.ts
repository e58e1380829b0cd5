import { InputError } from "../../common/input-error.js";

/** Refuses numbers that the command line would refuse, for callers of the library. */
export function checkNumbers(seed: number, tick: number | undefined, counts: Record<string, number | undefined>): void {
  const refuse = (name: string, value: unknown, expected: string): never => {
    throw new InputError(`${name} is ${value}, expected ${expected}.`);
  };
  if (!Number.isSafeInteger(seed)) refuse("seed", seed, "a whole number");
  if (tick !== undefined && !(Number.isFinite(tick) && tick > 0)) refuse("tick", tick, "a number above 0");
  for (const [name, value] of Object.entries(counts)) {
    if (value !== undefined && !(Number.isSafeInteger(value) && value > 0))
      refuse(name, value, "a whole number above 0");
  }
}
