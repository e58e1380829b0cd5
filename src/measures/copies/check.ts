import { concatenate, shared } from "../../stats/arrays.js";
import { sharedFingerprints } from "./fingerprints.js";
import { replayedShare } from "./sketch.js";

/** A model is a copy when at least this share of its stretches stand in the real data or in its training data. */
export const COPY_SHARE = 0.5;

/** What the copy check keeps of a data set. */
export interface Traces {
  /** Ascending. */
  fingerprints: Int32Array;
  /** A number for each row, sequence after sequence. */
  sketch: Int32Array;
}

export function joinTraces(parts: readonly Traces[]): Traces {
  const joined = (key: keyof Traces): Int32Array => concatenate([new Int32Array(), ...parts.map((part) => part[key])]);
  return { fingerprints: shared(joined("fingerprints").sort()), sketch: shared(joined("sketch")) };
}

/** How much of the generated data is a copy, exact or noised, of the sources; null where it is too little to tell. */
export function copiedShare(sources: readonly Traces[], generated: Traces, lengths: readonly number[]): number | null {
  const known = concatenate(sources.map(({ fingerprints }) => fingerprints));
  const exact = sharedFingerprints(sources.length > 1 ? known.sort() : known, generated.fingerprints);
  if (exact !== null && exact >= COPY_SHARE) return exact;
  const sketches = sources.map(({ sketch }) => sketch);
  const noised = replayedShare(sketches, generated.sketch, lengths);
  return noised === null ? exact : Math.max(noised, exact ?? 0);
}
