// What a study found, in words and tables, for the terminal and for the page alike.

import { counted } from "../../common/words.js";
import type { Study } from "../../result/study.js";
import {
  checkpointSummary,
  deepBookSummary,
  momentSummary,
  sensitivitySummary,
  stabilitySummary,
} from "./paper-summaries.js";
import { powerSummary } from "./power-summary.js";

export interface SummaryTable {
  title: string;
  /** How to read it. */
  reading?: string;
  header: string[];
  rows: string[][];
}

export interface Summary {
  title: string;
  /** The first sentence is the headline. */
  verdict: string[];
  tables: SummaryTable[];
}

export function summarise(study: Study): Summary {
  switch (study.study) {
    case "stability":
      return stabilitySummary(study);
    case "sensitivity":
      return sensitivitySummary(study);
    case "moment-attack":
      return momentSummary(study);
    case "deep-book-attack":
      return deepBookSummary(study);
    case "checkpoints":
      return checkpointSummary(study);
    case "power":
      return powerSummary(study);
  }
}

export function dataLines({ data }: Study): string[] {
  return data.map(({ name, rows, levels }) => `${name}: ${counted(rows, "row")}, ${counted(levels, "level")}`);
}
