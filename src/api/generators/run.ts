import { COUNT, checkOptions, POSITIVE, WHOLE } from "../../common/check-options.js";
import { InputError } from "../../common/input-error.js";
import { whole } from "../../common/words.js";
import { checkFitted, type FittedGenerator } from "../../generators/fitted.js";
import { noRepairs, type Rollout } from "../../generators/generator.js";
import { refuseUnused, SAMPLE_OPTIONS } from "../../generators/learned/options.js";
import { loadModel } from "../../generators/models.js";
import { collect, type Run, rollOut, streamRollout } from "../../generators/roll-out.js";
import type { Sequence } from "../../market/sequence.js";
import { currentDevice, refuseGpu } from "../../nn/device.js";
import { Random } from "../../stats/random.js";
import type { Generated, GenerateOptions } from "../generate.js";
import { readFitted } from "./fitted-file.js";
import { BenchWriter, writeRun } from "./output.js";
import { type Prompt, type PromptPlan, planPrompts } from "./prompts.js";

/** Rows × levels that may be held in memory at once: 3.2 GB of books. */
const MOST_HELD = 1e8;

interface Job {
  run: Run;
  plan: PromptPlan;
  options: GenerateOptions;
  result: Generated;
}

export async function runGenerator(given: FittedGenerator | string, options: GenerateOptions): Promise<Generated> {
  const { prompts, rollouts, long } = options;
  checkOptions(options, {
    seed: WHOLE,
    tick: POSITIVE,
    rows: COUNT,
    promptRows: COUNT,
    prompts: COUNT,
    rollouts: COUNT,
  });
  if (long && ((rollouts ?? 1) > 1 || (prompts ?? 1) > 1)) {
    throw new InputError("--long makes one run, so it takes neither --prompts nor --rollouts. Vary --seed for others.");
  }
  const { model, data, parameters } = await (typeof given === "string"
    ? readFitted(given)
    : checkFitted(given, "The first argument"));
  const generator = await loadModel(model);
  if (!generator.configOf) refuseGpu(model);
  refuseUnused(
    model,
    options,
    SAMPLE_OPTIONS.filter((name) => !generator.sampleOptions?.includes(name)),
  );
  const request = { ...options, clock: options.clock ?? data.clock };
  const plan = await planPrompts(options.prompt, request, generator.makes === "messages" ? model : undefined);
  checkMemory(plan, options);
  const tick = options.tick ?? promptTick(plan, data.tick);
  const repairs = noRepairs();
  const { notes } = plan;
  const sampler = await generator.open(parameters, options);
  const result: Generated = {
    model,
    device: currentDevice(),
    oracle: sampler.oracle ?? false,
    prompts: 0,
    sequences: 0,
    rows: plan.rows,
    repairs,
    notes,
    generated: [],
    real: [],
  };
  try {
    await (long ? longRun : manyRollouts)({ run: { sampler, tick, rows: plan.rows, repairs }, plan, options, result });
  } finally {
    await sampler.close?.();
  }
  return result;
}

function checkMemory({ rows, count, survey }: PromptPlan, { out, long, rollouts = 1 }: GenerateOptions): void {
  const held = out === undefined ? rows * count * rollouts : long ? 0 : rows;
  if (held * survey.levels <= MOST_HELD) return;
  const advice = out === undefined ? "Write them to a folder with `out`." : "Add --long, which streams them.";
  throw new InputError(`${whole(held)} rows are too many to hold in memory. ${advice}`);
}

/** A few prompts may by chance lie on a small multiple of the true tick, so that is no other grid. */
function promptTick({ survey: { tick: found }, notes }: PromptPlan, fitted: number): number {
  if (found === undefined || [1, 2, 5].some((multiple) => Math.abs(found / fitted - multiple) < 1e-9)) return fitted;
  notes.push(`The prompts' tick is ${found} and the generator's was ${fitted}. Its distances in ticks are kept.`);
  return found;
}

/** The key on which real and generated sequences pair, as it is read from LOB-Bench's file names. */
function keyOf({ source, id }: Prompt): string {
  return source.date ? `${source.date} ${id}` : id;
}

function rolloutOf(prompt: Prompt, index: number, { run, options, result }: Job): Rollout {
  const future = run.sampler.oracle ? prompt.real : undefined;
  return { prompt: prompt.rows, future, random: new Random(options.seed ?? 0, result.model, keyOf(prompt), index) };
}

async function manyRollouts(job: Job): Promise<void> {
  const { run, plan, options, result } = job;
  const { out, force = false, rollouts = 1, onProgress } = options;
  async function* requests(): AsyncGenerator<Rollout & { of: Prompt; index: number }> {
    for await (const prompt of plan.read()) {
      for (let index = 0; index < rollouts; index++) yield { ...rolloutOf(prompt, index, job), of: prompt, index };
    }
  }
  const writer = out === undefined ? undefined : new BenchWriter({ out, force, plan, tick: run.tick });
  try {
    for await (const [{ of, index }, sequence] of rollOut(run, requests())) {
      if (index === 0) result.prompts++;
      if (writer) {
        await writer.add(of, index, sequence);
      } else {
        result.generated.push({ ...sequence, prompt: keyOf(of) });
        if (index === 0 && of.real) result.real.push({ ...of.real, prompt: keyOf(of) });
      }
      result.sequences++;
      onProgress?.({ stage: "Generating", done: result.sequences, total: plan.count * rollouts });
    }
    writer?.publish();
  } finally {
    writer?.close();
  }
}

async function longRun(job: Job): Promise<void> {
  const { run, plan, options, result } = job;
  const { out, force = false, onProgress } = options;
  async function* pieces(prompt: Prompt): AsyncGenerator<Sequence> {
    let done = 0;
    for await (const piece of streamRollout(run, rolloutOf(prompt, 0, job))) {
      yield piece;
      done += piece.rows;
      onProgress?.({ stage: "Generating", done, total: run.rows });
    }
  }
  for await (const prompt of plan.read()) {
    if (out === undefined) {
      result.generated.push({ ...(await collect(pieces(prompt), run.rows)), prompt: keyOf(prompt) });
    } else {
      await writeRun(pieces(prompt), { out, force, plan, tick: run.tick }, prompt, result.model);
    }
    result.prompts = result.sequences = 1;
  }
}
