import { availableParallelism } from "node:os";
import { checkOptions, POSITIVE, WHOLE, wholeBetween } from "../common/check-options.js";
import { choose } from "../common/choose.js";
import { InputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { CONDITIONALS, type Conditional, clockHour, VOLATILITY } from "../measures/conditional/conditions.js";
import { STAND_IN } from "../measures/scores/catalogue.js";
import { onDevice } from "../nn/device.js";
import type { Measure, Protocol } from "../result/result.js";
import {
  type CompareOptions,
  DEFAULT_MEASURES,
  DEFAULT_RESAMPLES,
  MEASURES,
  PROTOCOLS,
  RESAMPLES_RANGE,
} from "./options.js";
import type { profileData } from "./profile/profile.js";
import { holdsFunctions, openRunner, type Runner } from "./threads/runner.js";
import { openToolbox, type Toolbox } from "./threads/toolbox.js";

/** The options of a comparison, checked and with their defaults, and the threads that carry it out. */
export interface Job {
  options: CompareOptions;
  protocol: Protocol;
  seed: number;
  threads: number;
  resamples: number;
  binWidth: number;
  measures: Measure[];
  /** Without the stand-in for `vol_per_min`, unless it was asked for. */
  scores: string[];
  conditionals: Conditional[];
  toolbox: Toolbox;
  runner: Runner;
  onProgress: OnProgress;
  /** Takes the place of reading a side, where that is done elsewhere. */
  profileData?: typeof profileData;
}

const NUMBERS = {
  seed: WHOLE,
  threads: wholeBetween(1, 1024),
  resamples: wholeBetween(...RESAMPLES_RANGE),
  binWidth: POSITIVE,
  tick: POSITIVE,
  priceScale: POSITIVE,
};

const LISTS = ["conditional", "oracles", "plugins"] as const;

/** The entries of `known` that `asked` names, in their own order, so that the order of asking changes nothing. */
function chooseAll<Name extends string>(what: string, asked: readonly string[], known: readonly Name[]): Name[] {
  if (!Array.isArray(asked) || asked.length === 0) throw new InputError(`Expected a list of one ${what} or more.`);
  const chosen = asked.map((name) => choose(what, name, known));
  return known.filter((name) => chosen.includes(name));
}

function parseConditional(text: string, scores: string[]): Conditional {
  const parts = text.split("|");
  if (parts.length !== 2) throw new InputError(`Expected a conditional score as "score | condition", not "${text}".`);
  const score = choose("score", parts[0], scores);
  const given = choose("condition", parts[1], [...scores, clockHour.name, VOLATILITY]);
  const name = `${score} | ${given}`;
  return CONDITIONALS.find((builtIn) => builtIn.name === name) ?? { name, score, given };
}

/** Runs `work` with a job, and stops its threads afterwards. */
export function withJob<Value>(options: CompareOptions, work: (job: Job) => Promise<Value>): Promise<Value> {
  return onDevice(options.device, () => runJob(options, work));
}

async function runJob<Value>(options: CompareOptions, work: (job: Job) => Promise<Value>): Promise<Value> {
  checkOptions(options, NUMBERS);
  const lone = LISTS.find((name) => !Array.isArray(options[name] ?? []));
  if (lone) throw new InputError(`${lone} must be a list.`);
  const protocol = choose("protocol", options.protocol ?? "robust", PROTOCOLS);
  const measures = chooseAll("measure", options.only ?? DEFAULT_MEASURES, MEASURES);
  const threads = options.threads ?? availableParallelism();
  const toolbox = await openToolbox(options, holdsFunctions(options) ? threads : 1);
  const known = [...toolbox.scores.keys()].filter((name) => name !== clockHour.name);
  const scores = options.scores ? chooseAll("score", options.scores, known) : known.filter((name) => name !== STAND_IN);
  const conditionals = [
    ...CONDITIONALS.filter(({ score }) => measures.includes("conditional") && scores.includes(score)),
    ...(options.conditional ?? []).map((text) => parseConditional(text, known)),
  ].filter(({ name }, index, all) => index === all.findIndex((other) => other.name === name));

  const runner = await openRunner(options, threads, toolbox);
  try {
    const { seed = 0, resamples = DEFAULT_RESAMPLES, binWidth = 1, onProgress = () => {} } = options;
    const settings = { protocol, seed, threads, resamples, binWidth, measures, scores, conditionals };
    return await work({ ...settings, options, toolbox, runner, onProgress });
  } finally {
    await runner.close();
  }
}
