import { type Embeddings, takeEmbeddings } from "../../measures/lob-id/embeddings.js";
import { DIMENSIONS, WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import { embeddingsOf } from "../../measures/lob-id/recorder.js";
import { MOST_WINDOWS } from "../../measures/lob-id/windows.js";
import { indexAt } from "../../measures/steps.js";
import type { FarWindow } from "../../result/result.js";
import { sum } from "../../stats/describe.js";
import { Random } from "../../stats/random.js";
import type { Block } from "../../stats/resampling/plan.js";
import type { Resampled } from "../../stats/resampling/resampled.js";
import { selectItems } from "../../stats/resampling/selection.js";
import type { Profile } from "../profile/profile.js";
import type { TaskInput, TaskOutput } from "../threads/tasks.js";
import type { Measurement, Pairing, Side } from "./pairing.js";
import { whoLacks } from "./scores.js";

const FEWEST_WINDOWS = 2;
const FAR_WINDOWS = 5;

function windowCount({ windows }: Profile): number {
  return windows?.starts.length ?? 0;
}

/**
 * MIND and FID depend on n, so it is the same for all sides that have windows. A model with a tenth of the others' rows,
 * and fewer windows than an embedding has dimensions, does not count: it would leave every value to chance.
 */
export function commonWindowCount([real, ...models]: Profile[]): number {
  const rowsOf = ({ sequences }: Profile): number => sum(sequences.map(({ rows }) => rows));
  const usual = Math.min(rowsOf(real), Math.max(...models.map(rowsOf)));
  const counted = models.filter((model) => windowCount(model) >= DIMENSIONS || 10 * rowsOf(model) > usual);
  return Math.min(MOST_WINDOWS, ...[real, ...counted].map(windowCount).filter((count) => count >= FEWEST_WINDOWS));
}

function blockOfWindow({ profile: { windows }, layout }: Side, window: number): number {
  const sequence = windows?.sequences[window] ?? 0;
  return layout.firstBlockOf[sequence] + indexAt(layout.sequences[sequence].blockStarts, windows?.starts[window] ?? 0);
}

/** The first few of the windows by file and row, leaving out those that overlap an earlier one. */
function locate({ profile }: Side, windows: TaskOutput<"neighbours">["furthest"]): FarWindow[] {
  const { sequences = [], starts = [] } = profile.windows ?? {};
  const located: FarWindow[] = [];
  for (const { window, ...distances } of windows) {
    const [file, row] = [profile.sequences[sequences[window]].name, starts[window] + 1];
    const overlaps = located.some((other) => other.file === file && Math.abs(other.row - row) < WINDOW_ROWS);
    if (!overlaps) located.push({ file, row, ...distances });
  }
  return located.slice(0, FAR_WINDOWS);
}

/** Some windows of a side, with the blocks that they lie in. */
interface WindowSet {
  embeddings: Embeddings;
  blocks: Block[];
  blockOf: number[];
  /** How many disjoint windows they are worth. */
  worth: number;
}

/** `count` of the candidates at random. Equal sides give equal choices, so a side against itself scores exactly 0. */
function pickWindows({ profile, layout }: Side, candidates: number[], count: number, seed: number): WindowSet {
  const { sequences = [], starts = [], embeddings = new Float32Array(), stride = WINDOW_ROWS } = profile.windows ?? {};
  const places = new Random(seed, "windows").permutation(candidates.length).subarray(0, count).sort();
  const picked = Array.from(places, (place) => candidates[place]);
  const blocks: Block[] = [];
  let latest = -1;
  const blockOf = picked.map((window) => {
    const block = blockOfWindow({ profile, layout }, window);
    if (block !== latest) blocks.push({ size: 0, pair: layout.blocks[block].pair });
    latest = block;
    blocks[blocks.length - 1].size++;
    return blocks.length - 1;
  });
  const all = embeddingsOf({ starts, embeddings });
  const touched = new Set(picked.map((window) => `${sequences[window]} ${Math.floor(starts[window] / WINDOW_ROWS)}`));
  return {
    embeddings: takeEmbeddings(all, picked),
    blocks,
    blockOf,
    worth: stride < WINDOW_ROWS ? touched.size : count,
  };
}

function windowSets(pairing: Pairing, candidates: number[], count: number, name: string): TaskInput<"mind"> {
  const { seed } = pairing.job;
  const real = pickWindows(pairing.real, [...Array(windowCount(pairing.real.profile)).keys()], count, seed);
  const generated = pickWindows(pairing.generated, candidates, count, seed);
  const plan = pairing.plan(real.blocks, generated.blocks, name);
  // Windows that overlap more than the real ones are noisier than their number says.
  if (plan.splits) plan.splits.ratio *= (1 + real.worth / generated.worth) / 2;
  const selection = selectItems(plan, real.blockOf, generated.blockOf);
  return { real: real.embeddings, generated: generated.embeddings, selection, seed };
}

export async function measureLobId(
  pairing: Pairing,
  count: number,
): Promise<Pick<Measurement, "lobId" | "skipped"> & { runs: (Resampled | null)[] }> {
  const { job, recipe, real, generated } = pairing;
  const { windows } = generated.profile;
  if (!recipe.embedding || !windows || !real.profile.windows) return { lobId: null, skipped: [], runs: [] };
  const lack = whoLacks(pairing, ({ profile, layout }) => {
    if (windowCount(profile) >= FEWEST_WINDOWS) return undefined;
    return layout.longest >= WINDOW_ROWS
      ? `second window of ${WINDOW_ROWS} rows`
      : `sequence as long as a window of ${WINDOW_ROWS} rows; if its blocks continue one another, say so with --consecutive`;
  });
  const own = windowCount(generated.profile);
  const why = lack ?? (own < count ? `it has ${own} windows, and the others are compared on ${count}` : undefined);
  if (why) return { lobId: null, skipped: [{ what: "lob-id", why }], runs: [] };

  const all = [...windows.starts.keys()];
  const sets = windowSets(pairing, all, count, "windows");
  const [mind, { fid, map }, { fidelity, furthest }, ...runs] = await Promise.all([
    job.runner.run("mind", sets),
    job.runner.run("fid", { ...sets, withInterval: job.options.fidIntervals ?? false }),
    job.runner.run("neighbours", {
      ...sets,
      everyReal: embeddingsOf(real.profile.windows),
      everyGenerated: embeddingsOf(windows),
      blocks: Int32Array.from(real.profile.windows.starts, (_, window) => blockOfWindow(real, window)),
    }),
    ...pairing.runs.map(({ from, to }) => {
      // A window belongs to the run of its last row, so that a later fault never shows in an earlier run.
      const inRun = all.filter(
        (window) => windows.starts[window] + WINDOW_ROWS > from && windows.starts[window] + WINDOW_ROWS <= to,
      );
      const size = Math.min(inRun.length, windowCount(real.profile), MOST_WINDOWS);
      return size < FEWEST_WINDOWS
        ? null
        : job.runner.run("mind", windowSets(pairing, inRun, size, `windows from ${from}`));
    }),
  ]);
  const { name: network, hash, levels } = recipe.embedding;
  const stride = { real: real.profile.windows.stride, generated: windows.stride };
  return {
    lobId: {
      network,
      hash,
      windows: count,
      stride,
      levels,
      mind,
      fid,
      copied: false,
      fidelity,
      furthest: locate(generated, furthest),
      map,
    },
    skipped: [],
    runs: runs.map((run) => run && { ...run, halves: Number.NaN }),
  };
}
