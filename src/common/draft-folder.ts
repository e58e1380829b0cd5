import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onExit } from "signal-exit";

/** A hidden folder for files that must appear together or not at all. It goes when discarded, and on Ctrl-C. */
export function makeDraftFolder(parent: string): { path: string; discard(): void } {
  const path = join(parent, `.unfinished-${randomUUID()}`);
  const remove = (): void => rmSync(path, { recursive: true, force: true });
  const stopWatching = onExit(remove);
  mkdirSync(path);
  return {
    path,
    discard(): void {
      stopWatching();
      remove();
    },
  };
}
