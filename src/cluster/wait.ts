import { setTimeout } from "node:timers/promises";
import { InputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import type { Result } from "../result/result.js";
import { FILES, filesIn, missingOf, readRun, readText } from "./run.js";
import { isQueued } from "./sbatch.js";

/** The folder is looked at often. The controller serves everyone, so it is asked ever more rarely. */
const LOOK_MS = 250;
const FIRST_ASK_MS = 2000;
const RAREST_ASK_MS = 60_000;
/** A busy controller may fail to answer now and then. */
const MOST_SILENCES = 5;

/** Waits until the run in `folder` has a result or has failed. */
export async function waitForRun(folder: string, onProgress: OnProgress = () => {}): Promise<Result> {
  const run = readRun(folder);
  let queued = true;
  let silences = 0;
  let pause = FIRST_ASK_MS;
  let due = performance.now() + pause;
  for (;;) {
    const files = filesIn(folder);
    if (files.has(FILES.done)) return JSON.parse(readText(folder, FILES.result));
    if (files.has(FILES.error)) throw new InputError(readText(folder, FILES.error));
    if (!queued) {
      throw new InputError(
        `The jobs ended without a result; see the logs in ${folder}. Run the command again to go on.`,
      );
    }
    const { calibration, tasks } = missingOf(run, files);
    const total = run.tasks.length + 2;
    onProgress({ stage: "Jobs done", done: total - 1 - tasks.length - Number(calibration), total });
    await setTimeout(LOOK_MS);
    if (performance.now() < due) continue;
    try {
      queued = await isQueued(run.name);
      silences = 0;
    } catch (error) {
      if (++silences > MOST_SILENCES) throw error;
    }
    pause = Math.min(RAREST_ASK_MS, 1.5 * pause);
    due = performance.now() + pause;
  }
}
