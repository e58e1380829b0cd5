import { chunksInTicks } from "../market/chunks.js";
import type { Sequence } from "../market/sequence.js";
import { ScoreRecorder } from "../measures/scores/recorder.js";
import type { Score, ScoreContext } from "../measures/scores/score.js";
import { segmentStarts } from "../measures/steps.js";
import type { Table } from "../stats/table.js";

export interface Recorded {
  tables: Record<string, Table>;
  /** The tables have a row for each segment. */
  blockOfSegment: Int32Array;
}

/** The values of each score in blocks that have their prices in ticks. */
export async function recordScores(
  blocks: readonly Sequence[],
  scores: readonly Score[],
  context: ScoreContext,
): Promise<Recorded> {
  const recorder = new ScoreRecorder(scores, [], context);
  for (const block of blocks) {
    recorder.startSequence([0]);
    for await (const chunk of chunksInTicks([block], 1)) recorder.add(chunk);
  }
  const owners = blocks.flatMap(({ rows }, block) =>
    segmentStarts([0]).flatMap((start) => (start < rows ? block : [])),
  );
  return { tables: recorder.finish(), blockOfSegment: Int32Array.from(owners) };
}
