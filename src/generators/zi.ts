// Zero Intelligence, as in LOB-ID (arXiv 2608.13082): action, side, waiting time, size and depth are all independent.
import { z } from "zod";
import { ASK, BID } from "../market/order-book.js";
import { EXECUTION, LIMIT_ORDER } from "../market/sequence.js";
import { pickByWeight } from "../stats/categorical.js";
import { sum } from "../stats/describe.js";
import type { GaussianMixture } from "../stats/gaussian-mixture.js";
import { directionOf, kindOf, trainingFlow, typeOf } from "./events.js";
import type { Generator } from "./generator.js";
import { act, fitDepth, mixtureSchema, sharesSchema } from "./marks.js";
import { inferLot, lotSchema, tallySizes } from "./sizes.js";
import { eventSampler } from "./venue.js";

const LEAST_EVENTS = 500;
const ACTIONS = [0, 1, 2, 3];

const schema = z.object({
  eventsPerSecond: z.number().positive(),
  /** The shares of types 1 to 4. */
  actions: sharesSchema.length(ACTIONS.length).refine(([limit]) => limit > 0, "Expected some limit orders"),
  bidShare: z.number().min(0).max(1),
  lot: lotSchema,
  /** Of types 1 to 4. */
  meanSizes: z.array(z.number().positive()).length(ACTIONS.length),
  depth: mixtureSchema,
});

export const generator: Generator<z.infer<typeof schema>> = {
  makes: "messages",
  schema,

  async fit(data, settings) {
    const { sequences, counts, seconds } = trainingFlow(data, LEAST_EVENTS, settings);
    const events = sum(counts);
    const lot = inferLot(sequences);
    const { volume, complete } = tallySizes(sequences, lot, false);
    const bothSides = (byKind: number[], action: number): number => byKind[2 * action] + byKind[2 * action + 1];
    return {
      eventsPerSecond: events / seconds,
      actions: ACTIONS.map((action) => bothSides(counts, action) / events),
      bidShare: sum(counts.filter((_, kind) => directionOf(kind) === BID)) / events,
      lot,
      meanSizes: ACTIONS.map((action) => bothSides(volume, action) / bothSides(complete, action) || lot),
      depth: fitDepth(sequences, (kind) => typeOf(kind) !== EXECUTION) as GaussianMixture,
    };
  },

  async open({ eventsPerSecond, actions, bidShare, lot, meanSizes, depth }) {
    return eventSampler({ lot, typical: meanSizes[0] }, (venue) => () => {
      const { random } = venue;
      venue.advance(random.exponential() / eventsPerSecond);
      const action = pickByWeight(actions, random.uniform());
      const kind = kindOf(LIMIT_ORDER + action, random.uniform() < bidShare ? BID : ASK);
      act(venue, kind, meanSizes[action], depth);
    });
  },
};
