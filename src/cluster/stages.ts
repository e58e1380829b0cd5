// What the jobs do. The last is the ordinary comparison, which finds each side measured already.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { isInputError } from "../common/input-error.js";
import type { Job } from "../evaluate/job.js";
import { reading } from "../evaluate/profile/prepare.js";
import { joinProfiles, type Profile, profileData } from "../evaluate/profile/profile.js";
import { type Instructions, rehearse } from "../evaluate/profile/rehearse.js";
import { readProfile, writeProfile } from "../evaluate/stored/file.js";
import type { Data } from "../evaluate/stored/stored.js";
import type { Dataset } from "../formats/dataset.js";
import { FILES, filesIn, type Missing, missingOf, type Run, readText, writeText } from "./run.js";
import { changed, identify, sideOpener } from "./sides.js";

export async function calibrate(job: Job, run: Run): Promise<void> {
  const open = sideOpener(job);
  const bySide: Instructions[] = [];
  for (const comparison of new Set(run.sides.map((side) => side.comparison))) {
    const sides = run.sides.filter((side) => side.comparison === comparison);
    const data: Data[] = [];
    // A copy each, since one path may be given twice.
    for (const side of sides) data.push({ ...(await open(side)) });
    const generated = data.filter((_, i) => sides[i].generated);
    bySide.push(...(await rehearse(job, data, generated)));
  }
  await writeText(run.folder, FILES.calibration, JSON.stringify(bySide));
}

function readCalibration({ folder }: Run): Instructions[] {
  return JSON.parse(readText(folder, FILES.calibration));
}

export async function measure(job: Job, run: Run, task: number): Promise<void> {
  const calibration = readCalibration(run);
  const open = sideOpener(job);
  const profiles: Profile[] = [];
  await job.runner.widen();
  for (const { side, first, end } of run.tasks[task - 1]) {
    const { recipe, priceScale, lengths } = calibration[side];
    const dataset = (await open(run.sides[side])) as Dataset;
    const onBatch = reading(job, end - first);
    profiles.push(await profileData(job, { dataset, lengths }, recipe, priceScale, onBatch, [first, end]));
  }
  await writeProfile<Profile[]>(join(run.folder, FILES.part(task)), profiles);
}

/** The profiles of each side, in the order of its sequences. A damaged part is removed, and counts as missing. */
export async function collect(run: Run): Promise<{ parts: Profile[][]; missing: Missing }> {
  const files = filesIn(run.folder);
  const bySide: Profile[][] = run.sides.map(() => []);
  for (const [index, shares] of run.tasks.entries()) {
    if (!files.has(FILES.part(index + 1))) continue;
    const path = join(run.folder, FILES.part(index + 1));
    try {
      for (const [share, profile] of (await readProfile<Profile[]>(path)).entries())
        bySide[shares[share].side].push(profile);
    } catch (error) {
      if (!isInputError(error)) throw error;
      rmSync(path);
      files.delete(FILES.part(index + 1));
    }
  }
  return { parts: bySide, missing: missingOf(run, files) };
}

/**
 * Gives the comparison the tasks' profiles. It reads for itself only what the first job could not foresee: the rollouts
 * of baselines, and everything again if a task met a sequence with fewer levels than the calibration has.
 */
export function fromParts(run: Run, parts: Profile[][]): typeof profileData {
  const calibration = readCalibration(run);
  return async (job, surveyed, recipe, priceScale, onBatch) => {
    const { dataset } = surveyed;
    const { id, bytes } = identify(dataset);
    if (bytes > 0 && !run.sides.some((side) => side.id === id)) throw changed(`The data of ${dataset.name}`);
    const wanted = JSON.stringify([recipe, priceScale]);
    const side = calibration.findIndex(
      (made, i) => run.sides[i].id === id && JSON.stringify([made.recipe, made.priceScale]) === wanted,
    );
    if (side < 0) return profileData(job, surveyed, recipe, priceScale, onBatch);
    return { ...joinProfiles(parts[side]), name: dataset.name, ignored: dataset.ignored };
  };
}
