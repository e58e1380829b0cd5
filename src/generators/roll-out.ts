// Runs a sampler on data in any price unit.
import { joinRows, type Sequence } from "../market/sequence.js";
import { allocateFlow, copyRows } from "../market/tape.js";
import { toTicks } from "../market/ticks.js";
import type { Repairs, Rollout, Sampler } from "./generator.js";

/** A batch is held in memory whole. */
const BATCH_ROLLOUTS = 64;
const BATCH_ROWS = 65_536;

/** How rollouts are made. Prompts and results are in the unit of `tick`. */
export interface Run {
  sampler: Sampler;
  tick: number;
  rows: number;
  repairs: Repairs;
}

/** One rollout of any length, piece by piece. */
export async function* streamRollout(
  { sampler, tick, rows, repairs }: Run,
  rollout: Rollout,
): AsyncGenerator<Sequence> {
  for await (const [piece] of sampler.sample(inTicks([rollout], tick), rows, repairs)) yield fromTicks(piece, tick);
}

/** The `rows` rows of the pieces as one sequence, without holding them twice. */
export async function collect(pieces: AsyncIterable<Sequence>, rows: number): Promise<Sequence> {
  let whole: Sequence | undefined;
  let at = 0;
  for await (const piece of pieces) {
    if (!whole) {
      const columns = allocateFlow(rows, piece.levels);
      whole = { ...columns, timeNs: piece.timeNs && columns.timeNs, messages: piece.messages && columns.messages };
    }
    copyRows(piece, whole, at);
    at += piece.rows;
  }
  return whole as Sequence;
}

/** Each request with its whole rollout, in order. They are sampled in batches. */
export async function* rollOut<Request extends Rollout>(
  run: Run,
  requests: Iterable<Request> | AsyncIterable<Request>,
): AsyncGenerator<[Request, Sequence]> {
  const size = Math.min(BATCH_ROLLOUTS, Math.ceil(BATCH_ROWS / run.rows));
  let batch: Request[] = [];
  for await (const request of requests) {
    if (batch.push(request) < size) continue;
    yield* await runBatch(run, batch);
    batch = [];
  }
  if (batch.length > 0) yield* await runBatch(run, batch);
}

async function runBatch<Request extends Rollout>(run: Run, batch: Request[]): Promise<[Request, Sequence][]> {
  const { sampler, tick, rows, repairs } = run;
  const steps: Sequence[][] = [];
  const rollouts = inTicks(batch, tick);
  for await (const pieces of sampler.sample(rollouts, rows, repairs)) steps.push(pieces);
  return batch.map((request, i) => [request, joinRows(steps.map((pieces) => fromTicks(pieces[i], tick)))]);
}

/** Rollouts of one prompt share its copy. */
function inTicks(batch: readonly Rollout[], tick: number): Rollout[] {
  const prompts = new Set(batch.map(({ prompt }) => prompt));
  const copies = new Map([...prompts].map((prompt) => [prompt, toTicks(prompt, tick)]));
  return batch.map(({ prompt, future, random }) => ({
    prompt: copies.get(prompt) as Sequence,
    future: future && toTicks(future, tick),
    random,
  }));
}

/** In place. A decimal tick is applied as a whole number over a power of ten: 3 ticks of 0.1 are 0.3 to the last bit. */
function fromTicks(sequence: Sequence, tick: number): Sequence {
  const [digits, exponent] = tick.toExponential().split("e");
  const decimals = Math.max(0, (digits.split(".")[1]?.length ?? 0) - Number(exponent));
  const divisor = Number(`1e${decimals}`);
  const factor = Math.round(tick * divisor);
  const { book, messages } = sequence;
  for (let at = 0; at < book.length; at += 2) book[at] = (book[at] * factor) / divisor;
  const price = messages?.price ?? [];
  for (let row = 0; row < price.length; row++) price[row] = (price[row] * factor) / divisor;
  return sequence;
}
