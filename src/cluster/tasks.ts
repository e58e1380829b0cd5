import { sum } from "../stats/describe.js";
import type { Side } from "./sides.js";

/** The sequences of a side from `first` up to `end`. */
export interface Share {
  side: number;
  first: number;
  end: number;
}

/** Slurm's default MaxArraySize allows no higher index. */
export const MOST_TASKS = 1000;
/** Less than this is not worth a job's wait in the queue, and many sites limit the jobs that a user may queue. */
const TASK_BYTES = 200e6;
const MOST_TASKS_UNASKED = 200;

/** Lays the sides end to end, and cuts them between sequences into at most `wanted` tasks of about equal bytes. */
export function divide(sides: readonly Pick<Side, "sequences" | "bytes">[], wanted?: number): Share[][] {
  const total = sum(sides.map(({ bytes }) => bytes)) + 1;
  const count = wanted ?? Math.min(MOST_TASKS_UNASKED, Math.ceil(total / TASK_BYTES));
  const tasks: Share[][] = Array.from({ length: count }, () => []);
  let before = 0;
  for (const [side, { sequences, bytes }] of sides.entries()) {
    for (let sequence = 0; sequence < sequences; sequence++) {
      const middle = before + ((sequence + 0.5) * bytes) / sequences;
      const shares = tasks[Math.floor((middle * count) / total)];
      if (shares.at(-1)?.side === side) shares[shares.length - 1].end++;
      else shares.push({ side, first: sequence, end: sequence + 1 });
    }
    before += bytes;
  }
  return tasks.filter((shares) => shares.length > 0);
}
