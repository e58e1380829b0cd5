// Compound Hawkes, as in LOB-ID (arXiv 2608.13082): self-exciting times, with a size and a depth law per kind of event.
import { z } from "zod";
import { EXECUTION } from "../market/sequence.js";
import { hasMessages } from "../market/tape.js";
import { sum } from "../stats/describe.js";
import type { GaussianMixture } from "../stats/gaussian-mixture.js";
import { directionOf, KINDS, listEvents, trainingFlow, typeOf } from "./events.js";
import type { Generator } from "./generator.js";
import { HawkesClock, kernelsOf } from "./hawkes-clock.js";
import { branchingRatio, chooseTimescales, fitProcess, SCALES } from "./hawkes-process.js";
import { act, fitDepth, mixtureSchema } from "./marks.js";
import { inferLot, lotSchema, tallySizes } from "./sizes.js";
import { eventSampler } from "./venue.js";

const LEAST_EVENTS = 2000;
/** For executions, which take no depth, and for kinds that the data lacks. */
const AT_THE_TOUCH: GaussianMixture = { weights: [1], means: [0.5], deviations: [0.25] };

const perKind = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> => z.array(item).length(KINDS);

const schema = z.object({
  process: z.object({
    timescales: z.array(z.number().positive()).length(SCALES),
    meanRates: perKind(z.number().nonnegative()),
    baseRates: perKind(z.number().nonnegative()).refine((rates) => sum(rates) > 0, "Expected a rate above 0"),
    excitation: perKind(perKind(z.array(z.number().nonnegative()).length(SCALES))).refine(
      (excitation) => branchingRatio(excitation) < 1,
      "Expected a stable process",
    ),
  }),
  lot: lotSchema,
  /** `fills` is the mean number of rows per event: above 1 for market orders that hit several resting orders. */
  marks: perKind(z.object({ meanSize: z.number().positive(), depth: mixtureSchema, fills: z.number().min(1) })),
});

export const generator: Generator<z.infer<typeof schema>> = {
  makes: "messages",
  schema,

  async fit(data, settings) {
    const { sequences, counts, seconds } = trainingFlow(data, LEAST_EVENTS, settings);
    const process = fitProcess(sequences, chooseTimescales(sequences), settings.onProgress);
    const lot = inferLot(sequences);
    const { volume, complete } = tallySizes(sequences, lot, true);
    const marks = counts.map((count, kind) => ({
      meanSize: volume[kind] / complete[kind] || lot,
      depth: (typeOf(kind) !== EXECUTION && fitDepth(sequences, (other) => other === kind)) || AT_THE_TOUCH,
      fills: count / Math.round(process.meanRates[kind] * seconds) || 1,
    }));
    return { process, lot, marks };
  },

  async open({ process, lot, marks }) {
    const kernels = kernelsOf(process);
    return eventSampler({ lot, typical: (marks[0].meanSize + marks[1].meanSize) / 2 }, (venue, prompt) => {
      const { random } = venue;
      const clock = new HawkesClock(kernels, hasMessages(prompt) ? listEvents(prompt) : undefined);
      return () => {
        venue.advance(clock.next(random));
        const { kind } = clock;
        const { meanSize, depth, fills } = marks[kind];
        // A geometric number of fills, of which all but the last take a whole order.
        while (typeOf(kind) === EXECUTION && random.uniform() * fills > 1) {
          venue.execute(directionOf(kind), Number.POSITIVE_INFINITY);
        }
        act(venue, kind, meanSize, depth);
      };
    });
  },
};
