// The scales of the training data, and random windows of it.
import { InputError } from "../../common/input-error.js";
import type { Values } from "../../nn/tensor.js";
import { evenlySpread } from "../../stats/arrays.js";
import { sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import { quantilesOf } from "../learned/scale.js";
import { type Books, firstChange, gapAt, midOf, SIDES, sizeAt } from "./books.js";
import { conditionInputs, encodeBooks, type Outlook, outlookOf } from "./conditions.js";
import { noised } from "./diffusion.js";
import { CHANNELS, type Codec, cellsOf, type Quantity, type Scales, STATE_CHANNELS } from "./frames.js";
import { depthRegimes, priceRegimes } from "./regimes.js";

const SCALE_ROWS = 20_000;
/** In event time no more than this share of rows changes both sides. */
const MOST_TWO_SIDED = 0.02;

/** The shares of examples that are told nothing, the past alone, and everything. The rest get some of the regimes. */
export const TOLD = { backbone: [0.1, 0.45, 0.25], control: [0.05, 0.2, 0.3] };

/** Each row that starts a window and has a row before it, as [sequence, row]. */
export function windowStarts(data: readonly Books[], context: number, part: string): [number, number][] {
  const starts = data.flatMap(({ rows }, index) =>
    Array.from({ length: rows - context }, (_, i): [number, number] => [index, i + 1]),
  );
  if (starts.length >= context) return starts;
  const rows = sum(data.map((books) => books.rows));
  throw new InputError(
    `Too little data: the ${part} has ${rows} two-sided, uncrossed books, and they make ${starts.length} windows of ${context} rows. At least ${context} windows are needed.`,
  );
}

export function fitCodec(data: readonly Books[], levels: number, context: number): Codec {
  const values: Record<Quantity, number[]> = {
    spread: [],
    gap: [],
    size: [],
    move: [],
    waitNs: [],
    trend: [],
    volatility: [],
    liquidity: [],
    imbalance: [],
    timeNs: [],
  };
  const sample = evenlySpread(windowStarts(data, context, "training part"), SCALE_ROWS);
  let twoSided = 0;
  for (const [index, row] of sample) {
    const books = data[index];
    const [before, book, timeNs] = [books.at(row - 1), books.at(row), books.timeNs[row]];
    const found = {
      ...priceRegimes(books, row, row + context),
      ...depthRegimes(book),
      spread: gapAt(book, SIDES[0], 0),
      move: midOf(book) - midOf(before),
      waitNs: timeNs - books.timeNs[row - 1],
      timeNs,
    };
    for (const [name, value] of Object.entries(found)) if (Number.isFinite(value)) values[name as Quantity].push(value);
    for (const side of SIDES) {
      for (let level = 0; level < levels; level++) {
        values.size.push(sizeAt(book, side, level));
        if (level > 0 && sizeAt(book, side, level) > 0) values.gap.push(gapAt(book, side, level));
      }
    }
    if (SIDES.every((side) => firstChange(before, book, side) >= 0)) twoSided++;
  }
  const quantiles = Object.fromEntries(
    Object.entries(values).map(([name, each]) => [name, quantilesOf(each)]),
  ) as Codec["quantiles"];
  return {
    levels,
    timed: values.waitNs.length > 0,
    eventTime: twoSided <= MOST_TWO_SIDED * sample.length,
    leastSize: quantiles.size.find((size) => size > 0) ?? 1,
    quantiles,
  };
}

/** Returns the function that draws the inputs of a shard. Conditions are dropped at random, example by example. */
export function shardMaker(
  data: readonly Books[],
  starts: readonly [number, number][],
  scales: Scales,
  { levels, context }: { levels: number; context: number },
): (random: Random, size: number, shares: readonly number[]) => Values {
  const encoded = data.map((books) => encodeBooks(books, scales, levels));
  const [width, stateWidth] = [CHANNELS * cellsOf(levels), STATE_CHANNELS * cellsOf(levels)];
  return (random, size, [nothing, pastAlone, everything]) => {
    const items = Array.from({ length: size }, () => {
      const [index, row] = starts[random.integer(starts.length)];
      const { frames, means } = encoded[index];
      const clean = frames.subarray(row * width, (row + context) * width);
      const draw = random.uniform();
      if (draw < nothing) return { clean, outlook: {} };
      const past = {
        frames: frames.subarray(Math.max(0, row - context) * width, row * width),
        usual: means.subarray((row - 1) * stateWidth, row * stateWidth),
      };
      if (draw < nothing + pastAlone) return { clean, past, outlook: {} };
      const all = outlookOf(data[index], row, row + context, scales);
      if (draw < nothing + pastAlone + everything) return { clean, past, outlook: all };
      const outlook: Outlook = Object.fromEntries(
        Object.entries(all).filter(([name]) => name !== "time" && random.uniform() < 0.5),
      );
      return { clean, past, outlook };
    });
    return {
      ...conditionInputs(items, levels, context),
      ...noised(
        items.map(({ clean }) => clean),
        levels,
        random,
      ),
    };
  };
}
