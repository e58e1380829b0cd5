// What the token models' fits have in common.
import { z } from "zod";
import { InputError } from "../../common/input-error.js";
import { LIMIT_ORDER } from "../../market/sequence.js";
import { compile } from "../../nn/compile.js";
import { declareParameters, type Parameter } from "../../nn/parameters.js";
import type { Tensor, Values } from "../../nn/tensor.js";
import { concatenate } from "../../stats/arrays.js";
import { median } from "../../stats/describe.js";
import { type Events, trainingFlow, typeOf } from "../events.js";
import type { FitSettings, Generator } from "../generator.js";
import type { Schedule } from "../learned/config.js";
import type { Learned } from "../learned/learned.js";
import type { Split } from "../learned/split.js";
import type { Stage } from "../learned/stages.js";
import { inferLot, lotSchema } from "../sizes.js";
import type { OrderSizes } from "../venue.js";

const LEAST_EVENTS = 1000;
/** Added to every count of a frequency model (Jeffreys's prior). */
export const PSEUDO_COUNT = 0.5;
/** The held-out loss is taken on about this many messages at most, spread over the held-out data. */
export const HELD_OUT_MESSAGES = 8192;

/** The part of a codec that every token model has. */
export const CODEC = {
  sizes: z.object({ lot: lotSchema, typical: z.number().positive() }),
  /** The held-out loss, in nats a message, of drawing each field from its frequencies in the training data. */
  frequencyLoss: z.number(),
};

export function splitEvents(
  split: Split,
  settings: FitSettings,
): Record<keyof Split, Events[]> & { sizes: OrderSizes } {
  const { sequences } = trainingFlow([...split.training, ...split.heldOut], LEAST_EVENTS, settings);
  const [training, heldOut] = [sequences.slice(0, split.training.length), sequences.slice(split.training.length)];
  const placedSizes = (part: Events[]): Float64Array =>
    concatenate(
      part.map(({ flow, row, kind }) =>
        Float64Array.from(row, (at) => flow.messages.size[at]).filter((_, n) => typeOf(kind[n]) === LIMIT_ORDER),
      ),
    );
  const placed = placedSizes(training);
  if (placed.length === 0 || placedSizes(heldOut).length === 0) {
    throw new InputError(
      `The ${placed.length === 0 ? "training part of the data" : "end of the data, which is held out,"} has no new ` +
        "orders in a two-sided, uncrossed book. Give data from continuous trading.",
    );
  }
  return { training, heldOut, sizes: { lot: inferLot(training), typical: median(placed) } };
}

/** The sum of a loss over fixed batches, divided by the messages that they predict. */
export async function heldOutLoss(
  loss: (parameter: Parameter) => Tensor,
  batches: readonly Values[],
  messages: number,
): Promise<{ measure(weights: Values): Promise<number>; release(): Promise<void> }> {
  const program = await compile({ loss: loss(declareParameters().parameter) });
  return {
    async measure(weights: Values): Promise<number> {
      let total = 0;
      for (const batch of batches) total += (await program.run({ ...weights, ...batch })).loss[0];
      return total / messages;
    },
    release: program.release,
  };
}

export function stageOf(
  { steps, learningRate, weightDecay }: Schedule & { weightDecay: number },
  parts: Pick<Stage, "loss" | "batch" | "shards" | "heldOut">,
): Stage {
  const adam = { beta2: 0.98, clipNorm: 1, weightDecay };
  return { name: "Training", steps, learningRate, adam, ...parts };
}

/** Ends a fit with a note that sets its held-out loss beside the frequency model's. */
export function withLikelihoodNote<Fitted extends Learned<unknown, { frequencyLoss: number }>>(
  generator: Generator<Fitted>,
): Generator<Fitted> {
  return {
    ...generator,
    async fit(data, settings) {
      const fitted = await generator.fit(data, settings);
      const [loss, baseline] = [fitted.training.stages[0].heldOutLoss, fitted.codec.frequencyLoss];
      settings.onNote?.(
        `Held-out loss: ${loss.toFixed(2)} nats a message, against ${baseline.toFixed(2)} for a per-field frequency ` +
          `model.${loss < baseline ? "" : " The network is no better, so train it for longer."}`,
      );
      return fitted;
    },
  };
}
