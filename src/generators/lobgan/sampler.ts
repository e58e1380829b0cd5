// Rollouts in step: one run of the generator gives each of them its next order.
import type { OrderFlow } from "../../market/tape.js";
import { compile } from "../../nn/compile.js";
import { frozen } from "../../nn/parameters.js";
import type { Program } from "../../nn/runtime.js";
import type { Values } from "../../nn/tensor.js";
import { Random } from "../../stats/random.js";
import { listEvents } from "../events.js";
import type { Repairs, Rollout, Sampler } from "../generator.js";
import { Venue } from "../venue.js";
import { type Codec, Coder, drawGamma } from "./codec.js";
import { copyWindow, encodeStates, Loop, readHistory } from "./history.js";
import { drawNoise, generatorNetwork, type Sizes, statesInput } from "./network.js";
import { bookRow, ORDER_WIDTH } from "./orders.js";
import { STATE_WIDTH } from "./states.js";

const PIECE_ROWS = 1024;

function startLoop(rollout: Rollout, coder: Coder, window: Float32Array, repairs: Repairs): Loop {
  const { prompt } = rollout;
  const { states, trail } = readHistory(listEvents(prompt as OrderFlow), coder.codec.sizes.lot);
  if (states.length === 0) states.push(trail.add(bookRow(prompt, prompt.rows - 1), 0));
  copyWindow(encodeStates(states, coder), states.length - 1, window);
  return new Loop(new Venue(rollout, coder.codec.sizes, repairs, PIECE_ROWS), trail, coder, window);
}

export function orderSampler(weights: Values, sizes: Sizes, codec: Codec): Sampler {
  const coder = new Coder(codec);
  const programs = new Map<number, Program<"scores">>();
  return {
    async *sample(batch, rows, repairs) {
      const program =
        programs.get(batch.length) ??
        (await compile({
          scores: generatorNetwork(frozen(weights), sizes, statesInput("states", sizes, batch.length)).scores,
        }));
      programs.set(batch.length, program);
      const length = sizes.context * STATE_WIDTH;
      const states = new Float32Array(batch.length * length);
      const idle = new Random(0);
      const loops = batch.map((rollout, i) =>
        startLoop(rollout, coder, states.subarray(i * length, (i + 1) * length), repairs),
      );
      for (let done = 0; done < rows; done += PIECE_ROWS) {
        const wanted = Math.min(PIECE_ROWS, rows - done);
        for (;;) {
          const short = [...loops.keys()].filter((i) => loops[i].venue.engine.tape.rows < wanted);
          if (short.length === 0) break;
          // A rollout that has its rows draws no numbers, or it would depend on the others in its batch.
          const randoms = new Array(batch.length).fill(idle);
          for (const i of short) randoms[i] = batch[i].random;
          const { scores } = await program.run({ states, ...drawNoise(randoms, sizes.width) });
          for (const i of short) {
            loops[i].venue.advance(drawGamma(codec.waits, batch[i].random));
            loops[i].act(coder.decodeOrder(scores, i * ORDER_WIDTH));
          }
        }
        for (const { trail } of loops) trail.forget();
        yield loops.map(({ venue }) => venue.engine.tape.take(wanted));
      }
    },
    async close() {
      for (const program of programs.values()) await program.release();
    },
  };
}
