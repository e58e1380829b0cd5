// The two ways to take a step of training: with the optimiser on the host, and with it on the device.
import { mean } from "../stats/describe.js";
import { type AdamOptions, type AdamState, adamRates, adamStep, adamUpdate } from "./adam.js";
import { compileOnWorkers } from "./compile.js";
import * as op from "./ops/index.js";
import { Residence } from "./resident.js";
import { type RuntimeName, runtimeName } from "./runtime.js";
import { input, sizeOf, type Tensor, type Values } from "./tensor.js";

export interface Objective {
  /** Of one shard. */
  loss: Tensor;
  parameters: Record<string, Tensor>;
  /** For the parameters that learn. */
  slopes: Record<string, Tensor>;
  adam?: AdamOptions;
}

export interface Learner {
  runtime: RuntimeName;
  /** One update from the mean gradient of the shards. Gives their mean loss. */
  step(shards: readonly Promise<Values>[], learningRate: number): Promise<number>;
  /** Brings these parts of the state up to date. Its `step` always is. */
  fetch(parts: "weights" | "all"): Promise<void>;
  release(): Promise<void>;
}

const LOSS = "%loss";
const GRADIENT = "%gradient";
const RATES = "%rates";
const MOMENTS = ["meanGradient", "meanSquare"] as const;
const gradientName = (name: string): string => `${GRADIENT} ${name}`;
const momentName = (moment: string, name: string): string => `%${moment} ${name}`;

/** The mean of the arrays, added in order into the first. */
function average([total, ...others]: Float32Array[]): Float32Array {
  if (others.length === 0) return total;
  for (const other of others) for (let i = 0; i < total.length; i++) total[i] += other[i];
  const share = 1 / (others.length + 1);
  for (let i = 0; i < total.length; i++) total[i] *= share;
  return total;
}

/** Views of one array, by name, one after another. */
function cut(all: Float32Array, tensors: Record<string, Tensor>): Values {
  let end = 0;
  const views = Object.entries(tensors).map(([name, { shape }]) => {
    end += sizeOf(shape);
    return [name, all.subarray(end - sizeOf(shape), end)];
  });
  return Object.fromEntries(views);
}

/** A shard's gradient comes back as one array, which costs far less to pass between threads than many. */
export async function hostLearner(objective: Objective, state: AdamState, workers: number): Promise<Learner> {
  const { loss, adam } = objective;
  // In this order the runtime takes each layer's gradient while what it needs is still in cache.
  const slopes = Object.fromEntries(Object.entries(objective.slopes).reverse());
  const gradient = op.concat(
    Object.values(slopes).map((slope) => op.reshape(slope, [-1])),
    0,
  );
  const program = await compileOnWorkers({ [LOSS]: loss, [GRADIENT]: gradient }, workers, state.weights);
  return {
    runtime: program.runtime,
    async step(shards: readonly Promise<Values>[], learningRate: number): Promise<number> {
      const results = await Promise.all(shards.map(async (shard) => program.run(await shard)));
      adamStep(state, cut(average(results.map((result) => result[GRADIENT])), slopes), learningRate, adam);
      return mean(results.map((result) => result[LOSS][0]));
    },
    fetch: async () => {},
    release: program.release,
  };
}

/** Only a shard's inputs go to the device, and only its loss comes back. */
export async function residentLearner(objective: Objective, state: AdamState, shardCount: number): Promise<Learner> {
  const { loss, parameters, slopes, adam } = objective;
  const names = Object.keys(slopes);
  const beside = (name: string, label: string): Tensor => input(label, parameters[name].shape);
  const resident = { ...parameters };
  // The state's own arrays, by the names of their copies on the device.
  const onHost = { ...state.weights };
  const totals: Record<string, Tensor> = {};
  const added: Record<string, Tensor> = {};
  const updated: Record<string, Tensor> = {};
  for (const name of names) {
    for (const moment of MOMENTS) {
      resident[momentName(moment, name)] = beside(name, momentName(moment, name));
      onHost[momentName(moment, name)] = state[moment][name];
    }
    const total = beside(name, gradientName(name));
    totals[gradientName(name)] = total;
    added[gradientName(name)] = op.add(total, slopes[name]);
    onHost[gradientName(name)] = new Float32Array(sizeOf(total.shape));
  }
  const learning = names.map((name) => ({
    weights: parameters[name],
    gradient: op.div(totals[gradientName(name)], shardCount),
    meanGradient: resident[momentName("meanGradient", name)],
    meanSquare: resident[momentName("meanSquare", name)],
  }));
  for (const [i, next] of adamUpdate(learning, input(RATES, [3]), adam).entries()) {
    updated[names[i]] = next.weights;
    updated[gradientName(names[i])] = op.mul(learning[i].gradient, 0);
    for (const moment of MOMENTS) updated[momentName(moment, names[i])] = next[moment];
  }

  const residence = new Residence();
  try {
    await residence.upload({ ...resident, ...totals }, onHost);
    const accumulate = await residence.compile({ [LOSS]: loss }, added);
    const update = await residence.compile({}, updated);
    const read = { weights: await residence.reader(parameters), all: await residence.reader(resident) };
    return {
      runtime: runtimeName(),
      async step(shards: readonly Promise<Values>[], learningRate: number): Promise<number> {
        const losses: number[] = [];
        for (const shard of await Promise.all(shards)) losses.push((await accumulate.run(shard))[LOSS][0]);
        await update.run({ [RATES]: Float32Array.from(adamRates(++state.step, learningRate, adam)) });
        return mean(losses);
      },
      async fetch(parts: "weights" | "all"): Promise<void> {
        for (const [name, values] of Object.entries(await read[parts]())) onHost[name].set(values);
      },
      release: () => residence.release(),
    };
  } catch (error) {
    await residence.release();
    throw error;
  }
}
