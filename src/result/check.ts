import type { Problem } from "./result.js";

/** What `check` found: plain JSON. What cannot be known is null. */
export interface CheckResult {
  schema: 1;
  /** In the order given. */
  data: CheckedData[];
}

export interface CheckedData {
  name: string;
  /** Such as "LOBSTER" or "Databento MBO (DBN)". */
  formats: string[];
  rows: number;
  sequences: number;
  instruments: CheckedInstrument[];
  problems: Problem[];
  /** Why data could not be read, each with its file and line. The rows before such a place are counted. */
  errors: string[];
  /** Files among the data that were not read. */
  ignored: string[];
  notes: string[];
}

export interface CheckedInstrument {
  /** Null where the data names none. */
  name: string | null;
  rows: number;
  sequences: number;
  /** The least depth of its sequences; 0 for messages without books. */
  levels: number;
  /** Whether all its sequences have messages. */
  messages: boolean;
  /** In the data's own price unit. */
  tick: number | null;
  /** The earliest and the latest time, as "2024-01-31 09:30:00.015", or as much of that as the data tells. */
  from: string | null;
  to: string | null;
}
