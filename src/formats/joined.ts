import { InputError } from "../common/input-error.js";
import { counted } from "../common/words.js";
import type { Sequence } from "../market/sequence.js";
import type { Reader, Source } from "./dataset.js";
import { completed } from "./read.js";

interface JoinedContent {
  reader: "joined";
  blocks: Source[];
}

/** Joins runs of up to `most` blocks. Instruments and days stay apart. */
export function joinBlocks(sources: readonly Source[], most: number): Source[] {
  const runs: Source[][] = [];
  for (const source of sources) {
    const run = runs.at(-1);
    if (run && run.length < most && run[0].date === source.date && run[0].instrument === source.instrument)
      run.push(source);
    else runs.push([source]);
  }
  return runs.map((blocks) => {
    if (blocks.length === 1) return blocks[0];
    const { name, date, instrument, options } = blocks[0];
    const rows = blocks.reduce((sum, block) => sum + (block.rows ?? Number.NaN), 0);
    const content: JoinedContent = { reader: "joined", blocks };
    return {
      name: `${name} and ${blocks.length - 1} more`,
      date,
      instrument,
      rows: rows || undefined,
      options,
      content,
    };
  });
}

function shapeOf({ levels, timeNs, messages }: Sequence): string {
  return `${counted(levels, "level")}${messages ? " with messages" : timeNs ? " with times" : ""}`;
}

export const reader: Reader<JoinedContent> = {
  async *read({ content: { blocks } }, reading) {
    let shape: string | undefined;
    for (const block of blocks) {
      for await (const piece of completed(block, reading)) {
        shape ??= shapeOf(piece);
        if (shapeOf(piece) !== shape) {
          throw new InputError(
            `${block.name} has ${shapeOf(piece)} and cannot continue ${blocks[0].name}, which has ${shape}.`,
          );
        }
        yield piece;
      }
    }
  },
};
