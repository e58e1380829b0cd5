// Embeddings go through the ordinary comparison as a profile of disjoint windows that holds nothing else.
import { InputError } from "../../common/input-error.js";
import { WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import { fitNormalisation } from "../../measures/lob-id/network/normalisation.js";
import type { DataSummary } from "../../result/result.js";
import type { Evaluation } from "../evaluate.js";
import type { Job } from "../job.js";
import { layOut, planner } from "../measure/layout.js";
import { commonWindowCount } from "../measure/lob-id.js";
import { measureModel, summariseData } from "../measure/model.js";
import type { Measurement, Side } from "../measure/pairing.js";
import type { Recipe } from "../profile/batch.js";
import { cutIntoBlocks, ENOUGH_BLOCKS } from "../profile/blocks.js";
import { MOST_FID_WIDTH } from "./narrow.js";
import type { OwnEmbeddings } from "./read.js";

const NEEDS_BOOKS = "it needs books, and these are embeddings";

function toSide({ name, path, sequences, count, places, held, fingerprints }: OwnEmbeddings): Side {
  const length = count / (sequences ?? 1);
  const lengths = new Array<number>(sequences ?? 1).fill(length);
  const cuts = lengths.length < ENOUGH_BLOCKS ? cutIntoBlocks(lengths) : [];
  const profiled = lengths.map((_, index) => ({
    name: sequences === undefined ? path : `${path}[${index}]`,
    rows: length * WINDOW_ROWS,
    levels: 0,
    hasTimes: false,
    hasMessages: false,
    blockStarts: (cuts[index] ?? [0]).map((start) => start * WINDOW_ROWS),
  }));
  const windows = {
    runtime: "native" as const,
    stride: WINDOW_ROWS,
    sequences: places.map((place) => Math.floor(place / length)),
    starts: places.map((place) => (place % length) * WINDOW_ROWS),
    embeddings: held.data,
  };
  const nothing = { ignored: [], problems: [], tables: {}, impact: new Float64Array(), facts: [] };
  const traces = { fingerprints, sketch: new Int32Array() };
  return { profile: { ...nothing, name, sequences: profiled, traces, windows }, layout: layOut(profiled) };
}

/** A row of the user's array is one window. */
function inWindows<Summary extends DataSummary>(summary: Summary): Summary {
  return { ...summary, rows: summary.rows / WINDOW_ROWS, blockRows: Math.round(summary.blockRows / WINDOW_ROWS) };
}

function notesOn(sides: readonly OwnEmbeddings[], { options }: Job): string[] {
  const { width } = sides[0].held;
  const cut = sides.filter(({ sequences = 1 }) => sequences < ENOUGH_BLOCKS).map(({ name }) => name);
  return [
    `These are your own embeddings, of width ${width}; a row is one window. Compare their MIND and FID only with others of the same embedding.`,
    ...(cut.length > 0
      ? [`The embeddings of ${cut.join(", ")} were taken to be in order of time, and resampled in consecutive runs.`]
      : []),
    ...(width > MOST_FID_WIDTH
      ? [`FID is that of a random projection to ${MOST_FID_WIDTH} dimensions. MIND uses all ${width}.`]
      : []),
    ...(options.fidIntervals ? [] : ["At this width, FID gets an interval and a p-value only with --fid-intervals."]),
  ];
}

/** MIND and FID of each model. Whatever else `asked` for is listed as skipped. */
export async function evaluateEmbeddings(
  asked: Job,
  [real, ...models]: OwnEmbeddings[],
): Promise<Omit<Evaluation, "tick">> {
  const odd = models.find(({ held }) => held.width !== real.held.width);
  if (odd) {
    throw new InputError(
      `${real.path} has embeddings of width ${real.held.width}, and ${odd.path} of ${odd.held.width}.`,
    );
  }
  const { protocol } = asked;
  const job: Job = { ...asked, measures: ["lob-id"], conditionals: [] };
  const network = { source: { protocol }, protocol, name: "of your own", hash: "", levels: 0 };
  const recipe: Recipe = {
    ...{ protocol, tick: 1, priceLevel: null, levels: 0, scores: [], conditionals: [], impact: false, facts: false },
    embedding: { ...network, normalisation: fitNormalisation([], 0) },
  };
  const [first, ...others] = [real, ...models].map(toSide);
  const windows = commonWindowCount([first, ...others].map(({ profile }) => profile));
  const plan = planner(job.resamples, job.seed, "");
  const skipped = asked.measures.flatMap((what) => (what === "lob-id" ? [] : { what, why: NEEDS_BOOKS }));
  const measured: Measurement[] = [];
  for (const [done, generated] of others.entries()) {
    job.onProgress({ stage: "Comparing", done, total: others.length, detail: generated.profile.name });
    const model = await measureModel({ job, recipe, real: first, generated, runs: [], plan }, 0, {
      scores: [],
      windows,
    });
    for (const window of model.lobId?.furthest ?? []) window.row = (window.row - 1) / WINDOW_ROWS + 1;
    measured.push({ ...inWindows(model), skipped: [...model.skipped, ...skipped] });
  }
  const notes = notesOn([real, ...models], job);
  return { real: inWindows(summariseData(first, 0)), models: measured, levels: 0, runtime: null, notes };
}
