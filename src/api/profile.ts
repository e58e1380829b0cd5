import { InputError } from "../common/input-error.js";
import { checkOutputFile } from "../common/output-file.js";
import { withJob } from "../evaluate/job.js";
import type { CompareOptions } from "../evaluate/options.js";
import { refusePool } from "../evaluate/profile/calibrate.js";
import { isProfileFile, readProfile, writeProfile } from "../evaluate/stored/file.js";
import { makeStored } from "../evaluate/stored/make.js";
import { mergeStored } from "../evaluate/stored/merge.js";
import { type Data, instrumentsOf, isStored, openSide, type Stored } from "../evaluate/stored/stored.js";
import type { DataInput } from "../formats/dataset.js";
import type { Problem } from "../result/result.js";
import { sum } from "../stats/describe.js";

type OfComparing =
  "seed" | "resamples" | "binWidth" | "fidIntervals" | "oracles" | "training" | "baselines" | "customDistances";

export interface ProfileOptions extends Omit<CompareOptions, OfComparing> {
  out: string;
  /** A profile to take the tick and the normalisation from. Generated data, and parts that are to merge, need one. */
  reference?: string;
  /** [i, n]: measure only the i-th of n parts of the data, from 1. Part 0 is empty, and serves as a reference. */
  part?: readonly [number, number];
  /** What results call this data. By default it is named after the first input. */
  name?: string;
  /** Replace `out` if it exists. */
  force?: boolean;
}

export interface Profiled {
  name: string;
  rows: number;
  sequences: number;
  problems: Problem[];
}

function checkPart(part: ProfileOptions["part"], inputs: number): void {
  if (!part) return;
  const [index, count] = part;
  if (!Number.isInteger(index) || !Number.isInteger(count) || count < 1 || index < 0 || index > count) {
    throw new InputError(`There is no part ${index} of ${count}.`);
  }
  if (inputs > 1) throw new InputError("Parts are cut from one file, folder or glob. Name only one.");
}

/** Measures data once, into a file that `compare` takes in its place. Several paths, of data or of profiles, are merged. */
export async function profile(data: DataInput | readonly string[], options: ProfileOptions): Promise<Profiled> {
  const { out, part } = options;
  const inputs = (Array.isArray(data) && typeof data[0] === "string" ? data : [data]) as DataInput[];
  checkPart(part, inputs.length);
  // Profiles may be merged in place.
  const rows = inputs.filter((input) => typeof input !== "string" || !isProfileFile(input));
  checkOutputFile(out, options.force, rows);
  if (options.reference !== undefined && !isProfileFile(options.reference)) {
    throw new InputError(
      `${options.reference} is not a profile. Make one of the real data with lobscore profile first.`,
    );
  }
  let reference = options.reference
    ? { ...(await readProfile(options.reference)), path: options.reference }
    : undefined;
  const made: (Stored & { path: string })[] = [];
  await withJob(options, async (job) => {
    const sides: Data[] = [];
    for (const input of inputs) sides.push(await openSide(input, options));
    // Without a reference, the first side's calibration would be that of all.
    if (!reference && inputs.length > 1) {
      const named = sides.flatMap((side) => (side === sides[0] || !isStored(side) ? instrumentsOf(side) : []));
      refusePool(job, "This data", [...new Set(named)]);
    }
    for (const [index, input] of inputs.entries()) {
      const side = sides[index];
      if (isStored(side) && part)
        throw new InputError(`${side.path} is a profile already, and cannot be cut into parts.`);
      const path = typeof input === "string" ? input : side.name;
      made.push(isStored(side) ? side : { ...(await makeStored(job, input, side, { reference, part })), path });
      reference ??= made[0];
    }
  });
  const [{ path: _, ...first }] = made;
  const whole = part ? first : mergeStored(made);
  const name = options.name ?? whole.name;
  await writeProfile(out, { ...whole, name });
  const { sequences, problems } = whole.profile;
  return { name, rows: sum(sequences.map(({ rows }) => rows)), sequences: sequences.length, problems };
}
