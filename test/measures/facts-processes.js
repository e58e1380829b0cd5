// Return processes whose stylised facts are known, as one-level books.

import { allocateMessages, EXECUTION, sliceRows } from "../../dist/market/sequence.js";
import { FactsRecorder } from "../../dist/measures/facts/recorder.js";

/** Student's t with unit variance. */
function student(random, degrees) {
  let squares = 0;
  for (let i = 0; i < degrees; i++) squares += random.normal() ** 2;
  return random.normal() * Math.sqrt((degrees - 2) / squares);
}

function garch(alpha, gamma, beta) {
  return (random) => {
    let variance = 1;
    return () => {
      const sigma = Math.sqrt(variance);
      const change = sigma * student(random, 6);
      variance = 1 - alpha - gamma / 2 - beta + (alpha + (change < 0 ? gamma : 0)) * change ** 2 + beta * variance;
      return { change, sigma };
    };
  };
}

/** Each takes a Random and gives a function that draws the next return, with the volatility that drives volume. */
export const PROCESSES = {
  gaussian: (random) => () => ({ change: random.normal(), sigma: 1 }),
  student: (random) => () => ({ change: student(random, 5), sigma: 1 }),
  garch: garch(0.07, 0, 0.925),
  gjr: garch(0.01, 0.14, 0.91),
  /** Falls have a longer tail than rises. */
  skewed: (random) => () => ({ change: 0.9 * random.normal() + 0.7 * (1 - random.exponential()), sigma: 1 }),
  /** Müller and others' HARCH: volatility follows the net move of the last 12 bars. */
  harch: (random) => {
    const past = new Array(12).fill(0);
    return () => {
      const sigma = Math.sqrt(0.4 + 0.05 * past.reduce((a, b) => a + b) ** 2);
      past.shift();
      past.push(sigma * random.normal());
      return { change: past[11], sigma };
    };
  },
};

/** `bars` returns of `scale` ticks, rounded to half ticks, each made of `rowsPerBar` executions over 10 seconds. */
export function simulate(process, random, { bars = 2340, rowsPerBar = 1, scale = 20, drift = 0 } = {}) {
  const rows = bars * rowsPerBar + 2;
  const book = new Float64Array(rows * 4);
  const timeNs = new Float64Array(rows);
  const messages = allocateMessages(rows);
  const next = process(random);
  let mid = 1e5;
  for (let row = 0; row < rows; row++) {
    if (row > 0 && row % rowsPerBar === 0) {
      const { change, sigma } = next();
      mid += Math.round(2 * scale * (change + drift)) / 2;
      const volume = 5 * scale * sigma;
      messages.size[row] = Math.max(0, volume + Math.sqrt(volume) * random.normal());
    }
    messages.type[row] = EXECUTION;
    timeNs[row] = (row * 1e10) / rowsPerBar;
    book.set([mid + 1, 100, mid - 1, 100], row * 4);
  }
  return { rows, levels: 1, book, timeNs, messages };
}

export function record(sequence, chunkRows = sequence.rows) {
  const recorder = new FactsRecorder();
  for (let from = 0; from < sequence.rows; from += chunkRows) {
    const lead = Math.min(128, from);
    const to = Math.min(sequence.rows, from + chunkRows);
    recorder.add({ ...sliceRows(sequence, from - lead, to), lead, offset: from - lead, last: to === sequence.rows });
  }
  return recorder.finish();
}

/** Sequences of about 500 rows, whose scales are log-normal with deviation `scatter`. */
export function shortSequences(process, random, count, scatter = 0) {
  return Array.from({ length: count }, () =>
    simulate(process, random, { bars: 49, rowsPerBar: 10, scale: 20 * Math.exp(scatter * random.normal()) }),
  );
}
