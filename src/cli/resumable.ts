import { existsSync } from "node:fs";
import { constants } from "node:os";
import { printable } from "../common/words.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;
/** A shell's exit code for a process that a signal ended is this plus the signal's number. */
const EXIT_BY_SIGNAL = 128;

/** Runs training that an interrupt stops with a checkpoint beside `out`, and says how to go on. */
export async function resumable(out: string, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const stop = (signal: NodeJS.Signals): void => {
    process.exitCode = EXIT_BY_SIGNAL + constants.signals[signal];
    controller.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    await work(controller.signal);
    process.exitCode = 0;
  } catch (error) {
    if (!controller.signal.aborted || error !== controller.signal.reason) throw error;
    const checkpoint = `${out}.checkpoint`;
    const advice = existsSync(checkpoint) ? ` The same command resumes from ${checkpoint}.` : "";
    console.error(printable(`Stopped.${advice}`));
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}
