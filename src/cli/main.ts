#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { isInputError } from "../common/input-error.js";
import { VERSION } from "../common/version.js";
import { complain } from "./complain.js";
import { EXIT_UNUSABLE } from "./exit-codes.js";

/** Each has a file in `commands/` that exports `register`. */
const COMMANDS = [
  "compare",
  "demo",
  "check",
  "convert",
  "profile",
  "report",
  "train",
  "fit",
  "generate",
  "study",
  "embed",
  "slurm",
  "slurm-job",
];

const program = new Command("lobscore")
  .description("How realistic is generated limit-order-book data, and where is it wrong?")
  .version(VERSION)
  .showHelpAfterError("Add --help for the options.")
  .exitOverride();

// Only the command in use is loaded, which keeps start-up short.
const asked = process.argv[2];
for (const name of COMMANDS.includes(asked) ? [asked] : COMMANDS) {
  const { register }: { register: (program: Command) => void } = await import(`./commands/${name}.js`);
  register(program);
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_UNUSABLE;
  } else {
    // A system error, such as a full disk or a missing folder, names its cause and its path.
    const plain = isInputError(error) || (error instanceof Error && "syscall" in error);
    if (plain) complain(`lobscore: ${error.message}`);
    else console.error(error);
    process.exitCode = EXIT_UNUSABLE;
  }
}
