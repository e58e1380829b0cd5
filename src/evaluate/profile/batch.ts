import type { Source } from "../../formats/dataset.js";
import { readSource } from "../../formats/read.js";
import { chunksInTicks } from "../../market/chunks.js";
import { ValidityCheck } from "../../market/validity.js";
import type { Conditional } from "../../measures/conditional/conditions.js";
import { joinTraces, type Traces } from "../../measures/copies/check.js";
import { Fingerprinter } from "../../measures/copies/fingerprints.js";
import { sketchRows } from "../../measures/copies/sketch.js";
import { type FactsPart, FactsRecorder } from "../../measures/facts/recorder.js";
import { ImpactRecorder } from "../../measures/impact/recorder.js";
import { type EmbeddedWindows, WindowRecorder } from "../../measures/lob-id/recorder.js";
import type { WindowChoice } from "../../measures/lob-id/windows.js";
import { RULES } from "../../measures/protocols.js";
import { ScoreRecorder } from "../../measures/scores/recorder.js";
import type { Problem, Protocol } from "../../result/result.js";
import { concatenate } from "../../stats/arrays.js";
import type { Table } from "../../stats/table.js";
import type { Toolbox } from "../threads/toolbox.js";
import type { Calibration } from "./calibrate.js";

/** What to record, the same for every side of a comparison. */
export interface Recipe extends Calibration {
  protocol: Protocol;
  /** With every score that a conditional names. */
  scores: string[];
  conditionals: Conditional[];
  impact: boolean;
  facts: boolean;
}

export interface BatchRequest {
  recipe: Recipe;
  /** The tick in this side's own price unit. */
  tick: number;
  windows: WindowChoice;
  /** Each with its place among its side's sources. */
  sources: { source: Source; index: number; blockStarts: number[] }[];
  readThreads: number;
}

export interface ProfiledSequence {
  name: string;
  prompt?: string;
  rows: number;
  levels: number;
  hasTimes: boolean;
  hasMessages: boolean;
  blockStarts: number[];
}

/** All that a comparison needs from some sequences. Those without rows are left out, and counted as a problem. */
export interface ProfilePart {
  sequences: ProfiledSequence[];
  problems: Problem[];
  /** By score or conditional, with a row for each segment. */
  tables: Record<string, Table>;
  /** By block. */
  impact: Float64Array;
  facts: FactsPart[];
  traces: Traces;
  windows?: EmbeddedWindows;
}

/** Reads each source once, and hands every chunk to every measure. */
export async function profileBatch(request: BatchRequest, toolbox: Toolbox): Promise<ProfilePart> {
  const { recipe } = request;
  const rules = RULES[recipe.protocol];
  const validity = new ValidityCheck();
  const chosen = recipe.scores.flatMap((name) => toolbox.scores.get(name) ?? []);
  const scores = new ScoreRecorder(chosen, recipe.conditionals, { rules, tick: recipe.tick });
  const windows = recipe.embedding && new WindowRecorder(await toolbox.embedder(recipe.embedding), request.windows);
  const reading = { problems: [], threads: request.readThreads };
  const sequences: ProfiledSequence[] = [];
  const responses: Float64Array[] = [new Float64Array()];
  const traces: Traces[] = [];
  const factsParts: FactsPart[] = [];

  for (const { source, index, blockStarts } of request.sources) {
    const fingerprinter = new Fingerprinter();
    const impact = recipe.impact ? new ImpactRecorder(blockStarts, rules) : undefined;
    const facts = recipe.facts ? new FactsRecorder() : undefined;
    scores.startSequence(blockStarts);
    for await (const chunk of chunksInTicks(readSource(source, reading), request.tick, recipe.levels)) {
      for (const recorder of [validity, scores, fingerprinter, impact, facts]) recorder?.add(chunk);
      await windows?.add(chunk, index, sequences.length);
      traces.push({ sketch: sketchRows(chunk), fingerprints: chunk.last ? fingerprinter.finish() : new Int32Array() });
      if (!chunk.last) continue;
      sequences.push({
        name: source.name,
        prompt: source.prompt,
        rows: chunk.offset + chunk.rows,
        levels: chunk.levels,
        hasTimes: chunk.timeNs !== undefined,
        hasMessages: chunk.messages !== undefined,
        blockStarts,
      });
      if (impact) responses.push(...impact.finish());
      if (facts) factsParts.push(facts.finish());
    }
  }
  return {
    sequences,
    problems: [...validity.problems(), ...reading.problems],
    tables: scores.finish(),
    impact: concatenate(responses),
    facts: factsParts,
    traces: joinTraces(traces),
    windows: await windows?.finish(),
  };
}
