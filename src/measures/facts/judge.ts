import type { FactFinding, Facts } from "../../result/result.js";
import { Random } from "../../stats/random.js";
import { BAR_WIDTH, barCount, MOST_BARS, type Stretch } from "./bars.js";
import {
  LEVERAGE_BARS,
  leverage,
  PERIOD_BARS,
  timeScaleAsymmetry,
  tradedVolumeVolatility,
  vanishedVolumeVolatility,
} from "./correlations.js";
import { BURST_BARS, intermittency, LAST_LAG, noAutocorrelation, slowDecay, volatilityClustering } from "./memory.js";
import { EVENT_STEP_ROWS, type FactsPart } from "./recorder.js";
import { type Finding, type Grid, type Series, toSeries, undetermined } from "./series.js";
import {
  aggregationalGaussianity,
  COARSE_BARS,
  conditionalHeavyTails,
  gainLossAsymmetry,
  heavyTails,
} from "./tails.js";

const FEWEST_RETURNS = 1000;
const FEWEST_MOVES = 200;
/** Sequences of a minute or two hold too few clock bars each, and the slowest of them would supply most. */
const SHORTEST_MEAN_CLOCK_STRETCH = 120;

interface Fact {
  name: string;
  /** The shortest stretch that the test can use, in bars. */
  bars: number | Record<Grid, number>;
  /** Ways to test it, the preferred one first. */
  tests: ((series: Series) => Finding)[];
}

/** In the order of Cont (2001), "Empirical properties of asset returns: stylized facts and statistical issues". */
const FACTS: Fact[] = [
  { name: "No linear autocorrelation", bars: LAST_LAG + 2, tests: [noAutocorrelation] },
  { name: "Heavy tails", bars: 1, tests: [heavyTails] },
  { name: "Gain/loss asymmetry", bars: 1, tests: [gainLossAsymmetry] },
  { name: "Aggregational Gaussianity", bars: COARSE_BARS, tests: [aggregationalGaussianity] },
  { name: "Intermittency", bars: { clock: 2 * BURST_BARS.clock, event: 2 * BURST_BARS.event }, tests: [intermittency] },
  { name: "Volatility clustering", bars: 20, tests: [volatilityClustering] },
  { name: "Conditional heavy tails", bars: 40, tests: [conditionalHeavyTails] },
  { name: "Slow decay of volatility", bars: 512, tests: [slowDecay] },
  { name: "Leverage effect", bars: LEVERAGE_BARS + 1, tests: [leverage] },
  {
    name: "Volume-volatility correlation",
    bars: 2 * PERIOD_BARS,
    tests: [tradedVolumeVolatility, vanishedVolumeVolatility],
  },
  { name: "Time-scale asymmetry", bars: 2 * PERIOD_BARS, tests: [timeScaleAsymmetry] },
];

/** For each fact, one side's finding on every grid and by every test, in the order of preference. */
export interface FactsJudgement {
  findings: FactFinding[][];
}

/** All stretches or, past MOST_BARS, a random choice of them, in their order. */
function boundedSample(stretches: Stretch[], seed: number): Stretch[] {
  if (barCount(stretches) <= MOST_BARS) return stretches;
  const chosen = new Uint8Array(stretches.length);
  let bars = 0;
  for (const i of new Random(seed, "facts").permutation(stretches.length)) {
    bars += stretches[i].length / BAR_WIDTH;
    if (bars > MOST_BARS) break;
    chosen[i] = 1;
  }
  return stretches.filter((_, i) => chosen[i] === 1);
}

/** The series of the stretches with `bars` bars or more, or why it is too little to test. */
function usableSeries(stretches: Stretch[], bars: number, grid: Grid, seed: number): Series | string {
  const count = barCount(stretches);
  const unit = grid === "clock" ? "10-second" : `${EVENT_STEP_ROWS}-row`;
  if (count < FEWEST_RETURNS) {
    const length = grid === "clock" ? `${bars * 10} seconds` : `${bars * EVENT_STEP_ROWS + 1} rows`;
    return `needs ${FEWEST_RETURNS} ${unit} returns from sequences of ${length} or more; there are ${count}`;
  }
  if (grid === "clock" && count < SHORTEST_MEAN_CLOCK_STRETCH * stretches.length) {
    return "the sequences last under 20 minutes on average";
  }
  const series = toSeries(boundedSample(stretches, seed), grid, seed);
  return series.moves.length >= FEWEST_MOVES
    ? series
    : `needs ${FEWEST_MOVES} ${unit} returns other than 0; there are ${series.moves.length}`;
}

function judgeOnGrid(parts: readonly FactsPart[], grid: Grid, seed: number): FactFinding[][] {
  const all = parts.flatMap((part) => part[grid]);
  // The longer stretches are a subset of the shorter ones, so their number identifies them.
  const built = new Map<number, Series>();
  return FACTS.map((fact) => {
    const bars = typeof fact.bars === "number" ? fact.bars : fact.bars[grid];
    const stretches = all.filter((stretch) => stretch.length >= bars * BAR_WIDTH);
    const series = built.get(stretches.length) ?? usableSeries(stretches, bars, grid, seed);
    if (typeof series === "string") return fact.tests.map(() => ({ ...undetermined(series), grid: null }));
    built.set(stretches.length, series);
    return fact.tests.map((test) => ({ ...test(series), grid }));
  });
}

export function judgeFacts(parts: readonly FactsPart[], seed: number): FactsJudgement {
  const [clock, event] = [judgeOnGrid(parts, "clock", seed), judgeOnGrid(parts, "event", seed)];
  return { findings: clock.map((findings, fact) => [...findings, ...event[fact]]) };
}

function decided(finding: FactFinding): boolean {
  return finding.verdict !== "undetermined";
}

/** The first way of testing that decides both sides; failing that, the least demanding, whose reason says most. */
function commonWay(real: FactFinding[], generated: FactFinding[]): number {
  const both = real.findIndex((finding, way) => decided(finding) && decided(generated[way]));
  const ways = [both, generated.findLastIndex(decided), real.findLastIndex(decided)];
  return ways.find((way) => way >= 0) ?? real.length - 1;
}

/** The two findings on a fact always come from the same grid and the same measure of volume. */
export function compareFacts(real: FactsJudgement, generated: FactsJudgement): Facts {
  const tests = FACTS.map(({ name }, fact) => {
    const way = commonWay(real.findings[fact], generated.findings[fact]);
    return { fact: fact + 1, name, real: real.findings[fact][way], generated: generated.findings[fact][way] };
  });
  const compared = tests.filter((test) => decided(test.real) && decided(test.generated));
  return {
    passed: tests.filter((test) => test.generated.verdict === "pass").length,
    realPassed: tests.filter((test) => test.real.verdict === "pass").length,
    agreed: compared.filter((test) => test.real.verdict === test.generated.verdict).length,
    compared: compared.length,
    tests,
  };
}
