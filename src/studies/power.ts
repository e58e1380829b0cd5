// How often each measure tells distorted blocks from other, real ones.
import { InputError } from "../common/input-error.js";
import type { Sequence } from "../market/sequence.js";
import { orNull } from "../measures/draft.js";
import type { DistortionPower, MeasurePower, Power } from "../result/study.js";
import { evenlySpread } from "../stats/arrays.js";
import { mean } from "../stats/describe.js";
import { cutBlocks, type Day, requireEnough, type Setting } from "./days.js";
import { priceDeviation } from "./distortions/prices.js";
import type { Distortion } from "./distortions.js";
import type { Setup, Task } from "./power/bench.js";
import { geometricMedian, relativeData, TARGET } from "./power/needed.js";
import { runTasks } from "./power/run-tasks.js";
import { LEVEL } from "./power/trials.js";

export interface PowerGrid {
  measures: Setup["measures"];
  distortions: readonly Distortion[];
  /** The most blocks to use. */
  blocks: number;
  blockRows: number;
  trials: number;
  permutations: number;
}

/** With fewer blocks a side, too many permutations tie with the data for p ≤ 0.01. */
const SMALLEST_SIZE = 8;
/** A rate near 1% takes more trials to measure than one near 80%, and they are cheap. */
const FALSE_ALARM_FACTOR = 5;
/** The measure that the others are set against. */
const BASE = "published";

/** In blocks a side: doubling, and at last half of all blocks. */
function sizesFor(blocks: number): number[] {
  const sizes: number[] = [];
  for (let size = SMALLEST_SIZE; 2.5 * size <= blocks; size *= 2) sizes.push(size);
  return [...sizes, blocks >> 1];
}

function chooseBlocks(days: readonly Day[], grid: PowerGrid): Sequence[] {
  const instruments = [...new Set(days.map(({ instrument }) => instrument))];
  if (instruments.length > 1) {
    throw new InputError(
      `The power study takes one instrument, and the data has ${instruments.length}, such as ${instruments[0]} and ` +
        `${instruments[1]}. Give one folder or file, or choose with --instrument.`,
    );
  }
  const all = days.flatMap(({ sequences }) => cutBlocks(sequences, grid.blockRows));
  requireEnough(instruments[0], all.length, 4 * SMALLEST_SIZE, `blocks of ${grid.blockRows} rows`);
  return evenlySpread(all, grid.blocks);
}

function mediansOf(distortions: DistortionPower[], measure: number, told: boolean): MeasurePower["relativeData"] {
  const over = (keep: (distortion: DistortionPower) => boolean): number | null =>
    told ? orNull(geometricMedian(distortions.filter(keep).map((own) => own.relativeData[measure]?.value ?? 1))) : null;
  return { all: over(() => true), heldOut: over(({ heldOut }) => heldOut), others: over(({ heldOut }) => !heldOut) };
}

export async function power(days: readonly Day[], grid: PowerGrid, setting: Setting): Promise<Power> {
  const { measures, trials, permutations, blockRows } = grid;
  const blocks = chooseBlocks(days, grid);
  const sizes = sizesFor(blocks.length);
  const deviation = mean(days.map(({ sequences }) => priceDeviation(sequences))) || 0;
  const falseAlarmTrials = FALSE_ALARM_FACTOR * trials;
  const tasks: Task[] = [
    { strengths: [0], trials: falseAlarmTrials },
    ...grid.distortions.map(({ name, strengths }) => ({ distortion: name, strengths, trials })),
  ].flatMap((task) => measures.map((_, measure) => ({ ...task, measure })));
  const setup = { blocks, sizes, measures, priceDeviation: deviation, permutations, seed: setting.seed };
  const outcomes = await runTasks(setup, tasks, setting);

  const base = measures.findIndex(({ name }) => name === BASE);
  const distortions = grid.distortions.map(({ name, meaning, heldOut = false, strengths }): DistortionPower => {
    const curves = outcomes.filter((_, task) => tasks[task].distortion === name).map((outcome) => outcome.curves);
    const relative = curves.map((own) => (base < 0 ? null : relativeData(own, curves[base])));
    return { name, meaning, heldOut, strengths, curves, relativeData: relative };
  });
  const summaries = measures.map(({ name }, measure): MeasurePower => {
    const [{ rates }] = outcomes[measure].curves;
    const falseAlarmRate = orNull(mean(rates.filter((rate) => rate !== null)));
    const ran = falseAlarmRate !== null;
    if (!ran) setting.notes.push(`The data is too short for the ${name}, or its books change too rarely.`);
    return {
      name,
      falseAlarms: rates,
      falseAlarmRate,
      relativeData: mediansOf(distortions, measure, ran && base >= 0),
    };
  });
  return {
    study: "power",
    level: LEVEL,
    target: TARGET,
    trials,
    falseAlarmTrials,
    permutations,
    blocks: blocks.length,
    blockRows,
    sizes: sizes.map((size) => size * blockRows),
    priceDeviation: deviation,
    scores: outcomes.find(({ scores }) => scores.length > 0)?.scores ?? [],
    measures: summaries,
    distortions,
  };
}
