// MIND between all instrument-days, or parts of them (LOB-ID, section 4.1).
import { InputError } from "../common/input-error.js";
import type { Sequence } from "../market/sequence.js";
import { orNull } from "../measures/draft.js";
import type { Embeddings } from "../measures/lob-id/embeddings.js";
import { mind } from "../measures/lob-id/mind.js";
import { WINDOW_ROWS } from "../measures/lob-id/network/dimensions.js";
import type { Network } from "../measures/lob-id/network/network-file.js";
import { ENOUGH_WINDOWS } from "../measures/lob-id/windows.js";
import type { Stability } from "../result/study.js";
import { evenlySpread } from "../stats/arrays.js";
import { mean } from "../stats/describe.js";
import { cutBlocks, type Day, MOST_DAYS, needWindows, requireEnough, type Setting, strideFor } from "./days.js";
import { withEmbedder } from "./embed.js";

/** An instrument with one day is cut into as many parts as the paper has days, if the data allows. */
const LONE_DAY_PARTS = 6;
const MOST_WINDOWS = 512;
/** Of each part. */
export const STABILITY_NEEDS = needWindows(10);

interface Part {
  name: string;
  instrument: string;
  windows: Sequence[];
}

function partsOf(day: Day, count: number): Part[] {
  const { least, what } = STABILITY_NEEDS;
  requireEnough(day.name, STABILITY_NEEDS.count(day), count * least, `${what} for ${count} parts`);
  const windows = cutBlocks(day.sequences, WINDOW_ROWS, strideFor([day], count * ENOUGH_WINDOWS));
  return Array.from({ length: count }, (_, part) => ({
    name: count > 1 ? `${day.name} (${part + 1}/${count})` : day.name,
    instrument: day.instrument,
    windows: windows.slice((part * windows.length) / count, ((part + 1) * windows.length) / count),
  }));
}

/** Each instrument is normalised with its own data, as DeepLOB's input is, which keeps the matrix symmetric. */
export async function stability(
  days: readonly Day[],
  network: Network,
  partsOfDay: number | undefined,
  { seed, threads, onProgress }: Setting,
): Promise<Stability> {
  const instruments = [...new Set(days.map(({ instrument }) => instrument))].map((name) =>
    days.filter(({ instrument }) => instrument === name),
  );
  const room = Math.min(
    MOST_DAYS / days.length,
    ...days.map((day) => STABILITY_NEEDS.count(day) / STABILITY_NEEDS.least),
  );
  const lone = Math.max(days.length > 1 ? 1 : 2, Math.min(LONE_DAY_PARTS, Math.floor(room)));
  const grouped = instruments.map((own) =>
    own.flatMap((day) => partsOf(day, partsOfDay ?? (own.length > 1 ? 1 : lone))),
  );
  const parts = grouped.flat();
  if (parts.length < 2 || parts.length > MOST_DAYS) {
    throw new InputError(`The matrix takes 2 to ${MOST_DAYS} parts in all, and --parts gives ${parts.length}.`);
  }
  const windows = Math.min(MOST_WINDOWS, ...parts.map((part) => part.windows.length));

  const embeddings: Embeddings[] = [];
  for (const [i, own] of instruments.entries()) {
    const sequences = own.flatMap((day) => day.sequences);
    await withEmbedder(network, sequences, threads, async (embed) => {
      for (const part of grouped[i]) {
        onProgress({ stage: "Embedding", done: embeddings.length, total: parts.length });
        embeddings.push(await embed(evenlySpread(part.windows, windows)));
      }
    });
  }

  const matrix = parts.map(() => parts.map(() => 0));
  const [within, between]: number[][] = [[], []];
  for (let a = 0; a < parts.length; a++) {
    onProgress({ stage: "Comparing", done: a * a, total: parts.length ** 2 });
    for (let b = 0; b < a; b++) {
      matrix[a][b] = mind(embeddings[a], embeddings[b], seed);
      matrix[b][a] = matrix[a][b];
      (parts[a].instrument === parts[b].instrument ? within : between).push(matrix[a][b]);
    }
  }
  return {
    study: "stability",
    windows,
    parts: parts.map(({ name, instrument }) => ({ name, instrument })),
    mind: matrix,
    within: orNull(mean(within)),
    between: orNull(mean(between)),
  };
}
