import type { OnProgress } from "../common/progress.js";
import { printable } from "../common/words.js";

/** Short work shows nothing; a terminal is redrawn often, and a log gets a line now and then. */
const QUIET_MS = 1000;
const TERMINAL_MS = 100;
const LOG_MS = 5000;

/** Runs `work` while its progress shows on standard error. */
export async function withProgress<Value>(work: (onProgress: OnProgress) => Promise<Value>): Promise<Value> {
  const { stderr } = process;
  let due = performance.now() + QUIET_MS;
  const erase = (): void => {
    if (stderr.isTTY) stderr.write("\r\x1b[K");
  };
  try {
    return await work(({ stage, done, total, detail }) => {
      if (performance.now() < due) return;
      due = performance.now() + (stderr.isTTY ? TERMINAL_MS : LOG_MS);
      const line = `${stage} ${Math.floor((100 * done) / total)}%${detail ? `  ${printable(detail)}` : ""}`;
      erase();
      stderr.write(stderr.isTTY ? line.slice(0, (stderr.columns || 80) - 1) : `${line}\n`);
    });
  } finally {
    erase();
  }
}
