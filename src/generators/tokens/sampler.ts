// Runs a batch of rollouts in step with one network, a token at a time.
import { pickByWeight } from "../../stats/categorical.js";
import { sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import type { Rollout, Sampler } from "../generator.js";
import { type OrderSizes, Venue } from "../venue.js";

/** A part of a rollout. It yields what the network is to read next, and gets back the network's output. */
export type Writing<Cue, Result> = Generator<Cue, Result, Float32Array>;

export interface Predictor<Cue> {
  /** One row of output for each rollout. One that has ended gives no cue. */
  predict(cues: readonly (Cue | undefined)[]): Promise<Float32Array>;
  release(): Promise<void>;
}

const PIECE_ROWS = 1024;
/** The runtime multiplies a single row in another order, which would change the last bits of a lone rollout. */
const LEAST_BATCH = 2;

/** A draw from softmax(logits) among the indices that are `possible`, of which there is at least one. */
export function drawToken(logits: Float32Array, random: Random, possible?: (index: number) => boolean): number {
  const weights = new Array<number>(logits.length);
  let top = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < logits.length; i++) {
    weights[i] = !possible || possible(i) ? logits[i] : Number.NEGATIVE_INFINITY;
    if (weights[i] > top) top = weights[i];
  }
  for (let i = 0; i < logits.length; i++) weights[i] = Math.exp(weights[i] - top);
  return pickByWeight(weights, random.uniform() * sum(weights));
}

/** `write` reads the prompt, and then acts on the venue for as long as it is resumed. */
export function tokenSampler<Cue>(
  sizes: OrderSizes,
  open: (batch: number) => Promise<Predictor<Cue>>,
  write: (venue: Venue, rollout: Rollout) => Writing<Cue, never>,
): Sampler {
  return {
    async *sample(batch, rows, repairs) {
      const venues = batch.map((rollout) => new Venue(rollout, sizes, repairs, Math.min(rows, PIECE_ROWS)));
      const tapes = venues.map(({ engine }) => engine.tape);
      const writers = venues.map((venue, i) => write(venue, batch[i]));
      const cues: (Cue | undefined)[] = writers.map((writer) => writer.next().value);
      const slots = Math.max(LEAST_BATCH, batch.length);
      const predictor = await open(slots);
      try {
        for (let left = rows; left > 0; left -= PIECE_ROWS) {
          const wanted = Math.min(left, PIECE_ROWS);
          while (tapes.some((tape) => tape.rows < wanted)) {
            const output = await predictor.predict(cues);
            const width = output.length / slots;
            for (const [i, writer] of writers.entries()) {
              const row = output.subarray(i * width, (i + 1) * width);
              cues[i] = tapes[i].rows < left ? writer.next(row).value : undefined;
            }
          }
          yield tapes.map((tape) => tape.take(wanted));
        }
      } finally {
        await predictor.release();
      }
    },
  };
}
