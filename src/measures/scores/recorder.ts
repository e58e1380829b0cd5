import type { Chunk } from "../../market/sequence.js";
import { type Table, TableBuilder } from "../../stats/table.js";
import { type Conditional, VOLATILITY, Volatility } from "../conditional/conditions.js";
import { PairCoder, pairBySegment } from "../conditional/pairs.js";
import { indexAt, segmentStarts } from "../steps.js";
import { type Measurer, type Score, type ScoreContext, Series } from "./score.js";

/** A table in the making, with the series that feeds it. */
interface Column {
  name: string;
  series: Series;
  table: TableBuilder;
}

/** Counts scores and conditional scores by segment, over one sequence after another. */
export class ScoreRecorder {
  readonly #columns: Column[];
  readonly #pairs: (Column & { coder: PairCoder; score: Series; given: Series })[];
  readonly #byVolatility: Conditional[];
  readonly #segmentVolatilities: number[] = [];
  #measurers: Measurer[] = [];
  #blockStarts: readonly number[] = [];
  #segmentStarts: readonly number[] = [];
  #volatilities: Volatility[] = [];

  /** `scores` holds every score that the conditionals name. */
  constructor(
    readonly scores: readonly Score[],
    conditionals: readonly Conditional[],
    readonly context: ScoreContext,
  ) {
    const column = (name: string): Column => ({ name, series: new Series(), table: new TableBuilder() });
    const indexOf = (name: string): number => scores.findIndex((score) => score.name === name);
    this.#columns = scores.map(({ name }) => column(name));
    this.#byVolatility = conditionals.filter(({ given }) => given === VOLATILITY);
    this.#pairs = conditionals
      .filter(({ given }) => given !== VOLATILITY)
      .map(({ name, score, given }) => ({
        ...column(name),
        coder: new PairCoder(scores[indexOf(given)].ownRowOnly ?? false),
        score: this.#columns[indexOf(score)].series,
        given: this.#columns[indexOf(given)].series,
      }));
  }

  startSequence(blockStarts: readonly number[]): void {
    this.#measurers = this.scores.map((score) => score.start(this.context));
    this.#blockStarts = blockStarts;
    this.#segmentStarts = segmentStarts(blockStarts);
    this.#volatilities = this.#byVolatility.length > 0 ? blockStarts.map(() => new Volatility()) : [];
    for (const { coder } of this.#pairs) coder.startSequence();
  }

  add(chunk: Chunk): void {
    const starts = this.#segmentStarts;
    const end = chunk.offset + chunk.rows;
    // The chunk's rows at which a segment is over.
    const closings = starts
      .filter((start) => start > 0 && start >= chunk.offset + chunk.lead && start < end)
      .map((start) => start - chunk.offset);
    if (chunk.last) closings.push(chunk.rows);

    for (const [index, column] of this.#columns.entries()) {
      column.series.reset(chunk.rows);
      this.#measurers[index](chunk, column.series);
      count(column.series, column.table, closings);
    }
    for (const pair of this.#pairs) {
      pair.series.reset(Math.max(chunk.rows, pair.score.length));
      pair.coder.join(pair.score, pair.given, pair.series);
      count(pair.series, pair.table, closings);
    }
    for (const [block, volatility] of this.#volatilities.entries()) {
      const from = Math.max(chunk.lead, this.#blockStarts[block] - chunk.offset);
      volatility.add(chunk, from, Math.min(end, this.#blockStarts[block + 1] ?? end) - chunk.offset);
    }
    if (chunk.last) {
      const ofBlock = this.#volatilities.map((volatility) => volatility.finish());
      for (let i = 0; starts[i] < end; i++)
        this.#segmentVolatilities.push(ofBlock[indexAt(this.#blockStarts, starts[i])]);
    }
  }

  /** By the name of each score and conditional. */
  finish(): Record<string, Table> {
    const tables = Object.fromEntries(this.#columns.map(({ name, table }) => [name, table.finish()]));
    for (const { name, table, coder } of this.#pairs) tables[name] = coder.decode(table.finish());
    for (const { name, score } of this.#byVolatility) {
      tables[name] = pairBySegment(tables[score], this.#segmentVolatilities);
    }
    return tables;
  }
}

function count(series: Series, table: TableBuilder, closings: readonly number[]): void {
  let from = 0;
  for (const closing of closings) {
    let to = from;
    while (to < series.length && series.rows[to] < closing) to++;
    table.add(series.values, from, to);
    table.closeSegment();
    from = to;
  }
  table.add(series.values, from, series.length);
}
