// The attack on FID: inputs whose embeddings keep the real mean and covariance in another shape (LOB-ID, section 4.3.1).
import { InputError } from "../common/input-error.js";
import type { Sequence } from "../market/sequence.js";
import { type Embeddings, takeEmbeddings } from "../measures/lob-id/embeddings.js";
import { fid } from "../measures/lob-id/fid.js";
import { drawMap } from "../measures/lob-id/map.js";
import { mind } from "../measures/lob-id/mind.js";
import { DIMENSIONS, WINDOW_ROWS } from "../measures/lob-id/network/dimensions.js";
import { type FeatureWriter, featureWriter } from "../measures/lob-id/network/features.js";
import type { Network } from "../measures/lob-id/network/network-file.js";
import { fitNormalisation } from "../measures/lob-id/network/normalisation.js";
import { MOST_WINDOWS } from "../measures/lob-id/windows.js";
import type { MomentAttack } from "../result/study.js";
import { concatenate } from "../stats/arrays.js";
import { Random } from "../stats/random.js";
import { attacked, cutBlocks, type Day, requireEnough, type Setting, strideFor, WINDOWS } from "./days.js";
import { Attacker, GROUPS, MOST_STEPS } from "./moment-attack/attacker.js";
import { type Differentiable, SHARD, WINDOW_SIZE, withDifferentiable } from "./moment-attack/differentiable.js";
import { MomentGap } from "./moment-attack/losses.js";

/** The number of windows is a multiple of this. */
const WINDOW_STEP = GROUPS * SHARD;

interface Window {
  sequence: Sequence;
  write: FeatureWriter;
}

/** Real windows of all days in random order, each day with its own normalisation. */
function drawWindows(days: readonly Day[], { protocol }: Network, count: number, setting: Setting): Window[] {
  const stride = strideFor(days, 2 * count);
  const windows = days.flatMap(({ sequences, levels }) => {
    const write = featureWriter(protocol, fitNormalisation(sequences, levels), levels);
    return cutBlocks(sequences, WINDOW_ROWS, stride).map((sequence) => ({ sequence, write }));
  });
  const name = days.length > 1 ? "the data" : days[0].name;
  requireEnough(name, windows.length, 2 * count, `${WINDOWS}, 10 rows apart`, " --windows sets a smaller attack.");
  if (stride < WINDOW_ROWS) {
    setting.notes.push(`The data is short, so windows start every ${stride} rows, and those of the two pools overlap.`);
  }
  const used = Math.min(MOST_WINDOWS, windows.length - (windows.length % (2 * SHARD)));
  return new Random(setting.seed, "attack pools").shuffle(windows).slice(0, used);
}

function featuresOf(windows: readonly Window[]): Float32Array {
  const features = new Float32Array(windows.length * WINDOW_SIZE);
  for (const [i, { sequence, write }] of windows.entries()) write(sequence, 0, WINDOW_ROWS, features, i * WINDOW_SIZE);
  return features;
}

async function embedPool(network: Differentiable, windows: readonly Window[]): Promise<Embeddings> {
  const parts: Float32Array[] = [];
  for (let first = 0; first < windows.length; first += WINDOW_STEP) {
    parts.push((await network.embed(featuresOf(windows.slice(first, first + WINDOW_STEP)))).data);
  }
  return { count: windows.length, width: DIMENSIONS, data: concatenate(parts) };
}

export async function momentAttack(
  days: readonly Day[],
  network: Network,
  { windows: count, cycles }: { windows: number; cycles: number },
  setting: Setting,
): Promise<MomentAttack> {
  const { seed, threads, onProgress } = setting;
  if (count % WINDOW_STEP !== 0 || 2 * count > MOST_WINDOWS) {
    throw new InputError(`The attack takes a multiple of ${WINDOW_STEP} windows below 10,000, not ${count}.`);
  }
  const windows = drawWindows(days, network, count, setting);
  const firstOf = (pool: Embeddings): Embeddings => takeEmbeddings(pool, [...Array(count).keys()]);

  return withDifferentiable(network.weights, threads, async (differentiable) => {
    const target = await embedPool(differentiable, windows.slice(0, windows.length / 2));
    const reference = await embedPool(differentiable, windows.slice(-count));
    const threshold = new MomentGap(target, reference).loss();
    if (!(threshold > 0)) throw new InputError("All windows of the data are alike, which leaves nothing to attack.");
    const floors = { fid: fid(reference, firstOf(target)), mind: mind(reference, firstOf(target), seed) };

    const steps: MomentAttack["steps"] = [];
    const outcomes: Omit<MomentAttack, "study" | "windows" | "threshold" | "steps">[] = [];
    const onStep = (step: MomentAttack["steps"][number]): void => {
      const detail = `${step.phase}, moment loss ${(step.momentLoss / threshold).toPrecision(3)} τ`;
      onProgress({ stage: "Attacking", done: steps.push(step), total: cycles * MOST_STEPS, detail });
    };
    const goal = { target, reference, threshold, random: new Random(seed, "attack directions"), onStep };
    const attacker = new Attacker(differentiable, featuresOf(windows.slice(0, count)), firstOf(target), goal);
    for (let cycle = 0; cycle < cycles; cycle++) {
      await attacker.distort();
      await attacker.polish();
      const momentLoss = attacker.gap.loss();
      outcomes.push({
        momentLoss,
        feasible: momentLoss <= threshold,
        fid: attacked(fid(reference, attacker.embeddings), floors.fid),
        mind: attacked(mind(reference, attacker.embeddings, seed), floors.mind),
        map: drawMap(reference, attacker.embeddings, seed),
      });
    }
    // The feasible outcome with the greatest MIND, or else the one nearest to being feasible.
    const [best] = outcomes.sort((a, b) =>
      a.feasible && b.feasible ? b.mind.value - a.mind.value : a.momentLoss - b.momentLoss,
    );
    return { study: "moment-attack", windows: count, threshold, ...best, steps };
  });
}
