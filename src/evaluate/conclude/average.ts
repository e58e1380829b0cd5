import { mergeProblems } from "../../market/validity.js";
import type { DataSummary } from "../../result/result.js";
import { mean, sum } from "../../stats/describe.js";
import { combine, isResampled } from "../../stats/resampling/resampled.js";
import type { Measurement } from "../measure/pairing.js";

export function averageData(days: readonly DataSummary[]): DataSummary {
  const rows = sum(days.map((day) => day.rows));
  const blocks = sum(days.map((day) => day.blocks));
  return {
    name: days[0].name,
    rows,
    sequences: sum(days.map((day) => day.sequences)),
    levels: Math.min(...days.map((day) => day.levels)),
    blocks,
    blockRows: Math.round(rows / blocks),
    problems: mergeProblems(days.flatMap((day) => day.problems)),
    ignored: [...new Set(days.flatMap((day) => day.ignored))],
  };
}

type Fields = Record<string, unknown>;

/** The shape of the first value, with each distance in it replaced by its mean over the values that have it too. */
function averageDistances<Value>(values: readonly Value[]): Value {
  const present = values.filter((value) => value !== null && value !== undefined);
  const [first = values[0]] = present;
  if (isResampled(first)) return combine((present as unknown[]).filter(isResampled), mean) as Value;
  if (typeof first !== "object" || first === null) return first;
  if (Array.isArray(first)) {
    // Runs are matched by their steps; other lists are drawings.
    const isRun = (item: Fields | null): boolean => typeof item?.from === "number" && !("histogram" in item);
    const sameRun = (run: Fields) => (other: Fields) => other.from === run.from && other.to === run.to;
    return first.map((item) =>
      isRun(item) ? averageDistances(present.map((list) => (list as Fields[]).find(sameRun(item)))) : item,
    ) as Value;
  }
  const keys = new Set(present.flatMap((value) => Object.keys(value)));
  return Object.fromEntries(
    [...keys].map((key) => [key, averageDistances(present.map((value) => (value as Fields)[key]))]),
  ) as Value;
}

/** One model's mean over some stock-days; its drawings are those of the first. Its faults on `all` days are reported. */
export function averageModels(days: readonly Measurement[], all: readonly Measurement[]): Measurement {
  const averaged = averageDistances(days);
  for (const [name, score] of Object.entries(averaged.scores)) {
    for (const side of ["real", "generated"] as const) {
      const own = days.flatMap((day) => day.scores[name]?.[side] ?? []);
      const n = sum(own.map((day) => day.n));
      score[side] = { n, mean: sum(own.map((day) => day.n * day.mean)) / n };
    }
  }
  const copied = all.some((day) => day.copied);
  const shares = all.flatMap((day) => day.copiedShare ?? []);
  const skipped = new Map(days.flatMap((day) => day.skipped).map((entry) => [`${entry.what} ${entry.why}`, entry]));
  const partly = ({ what, why }: Measurement["skipped"][number]): string => {
    const count = days.filter((day) => day.skipped.some((entry) => entry.what === what && entry.why === why)).length;
    return count < days.length ? `${why}, on ${count} of ${days.length} stock-days` : why;
  };
  return {
    ...averaged,
    ...averageData(all),
    copied,
    copiedShare: shares.length > 0 ? Math.max(...shares) : null,
    unmatched: all.flatMap((day) => day.unmatched),
    skipped: [...skipped.values()].map((entry) => ({ what: entry.what, why: partly(entry) })),
    lobId: averaged.lobId && { ...averaged.lobId, copied },
  };
}
