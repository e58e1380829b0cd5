import { InputError, isInputError } from "../common/input-error.js";
import type { OnProgress } from "../common/progress.js";
import { counted, whole } from "../common/words.js";
import type { Dataset } from "../formats/dataset.js";
import { pickRows, range } from "../formats/pieces.js";
import { isOpen } from "../generators/events.js";
import { noRepairs, type Sampler } from "../generators/generator.js";
import { loadModel, type ModelName } from "../generators/models.js";
import { rollOut } from "../generators/roll-out.js";
import type { Sequence } from "../market/sequence.js";
import { evenlySpread } from "../stats/arrays.js";
import { median, sum } from "../stats/describe.js";
import { Random } from "../stats/random.js";
import { PROMPT_ROWS } from "./generators/prompts.js";
import { cut, readStretches, readTraining, rowsOf, type Stretch, survey } from "./generators/real-data.js";
import { describeRepairs } from "./generators/repairs.js";

const BASELINES: ModelName[] = ["zi", "cst", "hawkes"];
const PURPOSE = "--baselines";
/** Rows × levels that each baseline is fitted on and generates, at most: 64 MB of books. */
const MOST_LEVEL_ROWS = 2e6;
const SHORTEST_PROMPT = 100;

export interface BaselineOptions {
  seed: number;
  /** In the real data's price unit. */
  tick: number;
  /**
   * Rows in a rollout. Give the usual length of the other models' sequences: errors grow along a rollout, and several
   * scores depend on its length. By default, the usual length of the real sequences.
   */
  rows?: number;
  onProgress?: OnProgress;
}

export interface Baselines {
  models: { name: string; sequences: Sequence[] }[];
  notes: string[];
}

/**
 * Fits the classical models on the first half of the real rows and continues prompts spread over the second half, to
 * about as many rows as the real data has (200,000 at most, at ten levels), in its price unit.
 *
 * Score them against ALL the real data, as the other models are: one yardstick, and no other model's distance moves.
 * No baseline then continues a row that it was fitted on. That it saw half of the yardstick is worth little to a few
 * hundred parameters, and errs on the side of a baseline that is hard to beat. The rollouts pair with no real sequence.
 */
export async function makeBaselines(real: Dataset, options: BaselineOptions): Promise<Baselines> {
  const { seed, tick, onProgress } = options;
  const { stretches, rows: total, levels } = await survey(real, PURPOSE);
  const maxRows = Math.ceil(MOST_LEVEL_ROWS / levels);
  const rows = Math.min(maxRows, Math.ceil(options.rows ?? median(stretches.map(rowsOf))));
  const [earlier, later] = splitAt(stretches, Math.ceil(total / 2));
  const { samplers, fittedRows } = await fitAll(real.name, earlier, levels, maxRows, options);
  const prompts = await readPrompts(later, Math.max(1, Math.round(Math.min(total, maxRows) / rows)));
  if (prompts.length === 0) {
    throw new InputError(`${PURPOSE} found no prompt in the second half of ${real.name} that ends in an open book.`);
  }

  const notes = [
    `The baselines were fitted on ${whole(fittedRows)} rows of the first half of the real data, and each continued ` +
      `${counted(prompts.length, "prompt")} from the second half by ${counted(rows, "row")}.`,
  ];
  const models: Baselines["models"] = [];
  for (const [name, sampler] of samplers) {
    onProgress?.({ stage: "Generating baselines", done: models.length, total: BASELINES.length, detail: name });
    const repairs = noRepairs();
    const rollouts = prompts.map((prompt, index) => ({ prompt, random: new Random(seed, "baseline", name, index) }));
    const sequences: Sequence[] = [];
    for await (const [, sequence] of rollOut({ sampler, tick, rows, repairs }, rollouts)) sequences.push(sequence);
    await sampler.close?.();
    models.push({ name, sequences });
    notes.push(`${name}: ${describeRepairs(repairs)}`);
  }
  return { models, notes };
}

/** The first `rows` rows, and the rest. */
function splitAt(stretches: readonly Stretch[], rows: number): [Stretch[], Stretch[]] {
  const [earlier, later]: Stretch[][] = [[], []];
  let left = rows;
  for (const { source, from, to } of stretches) {
    const middle = Math.min(to, from + left);
    if (middle > from) earlier.push({ source, from, to: middle });
    if (middle < to) later.push({ source, from: middle, to });
    left -= middle - from;
  }
  return [earlier, later];
}

async function fitAll(
  dataName: string,
  stretches: Stretch[],
  levels: number,
  maxRows: number,
  { seed, tick, onProgress }: BaselineOptions,
): Promise<{ samplers: Map<ModelName, Sampler>; fittedRows: number }> {
  const { sequences, rows } = await readTraining(stretches, { tick, levels, purpose: PURPOSE, maxRows, onProgress });
  const samplers = new Map<ModelName, Sampler>();
  for (const name of BASELINES) {
    onProgress?.({ stage: "Fitting baselines", done: samplers.size, total: BASELINES.length, detail: name });
    const generator = await loadModel(name);
    const parameters = await generator.fit(sequences, { seed }).catch((error: unknown) => {
      if (!isInputError(error)) throw error;
      throw new InputError(`${PURPOSE} cannot fit ${name} on the first half of ${dataName}. ${error.message}`);
    });
    samplers.set(name, await generator.open(parameters));
  }
  return { samplers, fittedRows: rows };
}

/** Up to `count` prompts that share no row, shortened if that is what it takes. Each is a copy, to free the rest. */
async function readPrompts(stretches: Stretch[], count: number): Promise<Sequence[]> {
  const room = Math.floor(sum(stretches.map(rowsOf)) / count);
  const length = Math.min(PROMPT_ROWS, Math.max(SHORTEST_PROMPT, room));
  const windows = stretches.flatMap((stretch) => cut(stretch, length));
  const prompts: Sequence[] = [];
  for await (const [, window] of readStretches(evenlySpread(windows, count))) {
    let end = window.rows;
    while (end > 0 && !isOpen(window, end - 1)) end--;
    if (end > 0 && window.messages) prompts.push(pickRows(window, range(0, end)));
  }
  return prompts;
}
