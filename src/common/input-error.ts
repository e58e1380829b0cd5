/** Input or options that cannot be used. The command line prints the message alone and exits with 2. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** Matches by name, because an error from a worker thread arrives without its class. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === "InputError";
}
