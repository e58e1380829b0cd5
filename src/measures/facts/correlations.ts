// Facts about how volatility goes with something else: 9, 10 and 11.
import { concatenate } from "../../stats/arrays.js";
import { type Jackknife, jackknifeCorrelation, tStatistic } from "../../stats/jackknife.js";
import { TRADED, VANISHED } from "./bars.js";
import { column, decide, type Finding, minus, type Series, windowSums } from "./series.js";

/** One-sided 5% point of Student's t with 19 degrees of freedom. */
const T_CRITICAL = 1.73;
export const LEVERAGE_BARS = 10;
/** A minute on the clock grid. */
export const PERIOD_BARS = 6;

function perPeriod(values: Float64Array): Float64Array {
  return windowSums(values, PERIOD_BARS, PERIOD_BARS);
}

function pooledCorrelation(x: Float64Array[], y: Float64Array[]): Jackknife {
  return jackknifeCorrelation(concatenate(x), concatenate(y));
}

function decideBySign(jackknife: Jackknife, sign: 1 | -1, what: string): Finding {
  const t = tStatistic(jackknife);
  const rule = sign > 0 ? `over ${T_CRITICAL}` : `under -${T_CRITICAL}`;
  return decide(
    sign * t > T_CRITICAL,
    t,
    `${what} ${jackknife.estimate.toFixed(3)}, t = ${t.toFixed(2)}; needs ${rule}`,
  );
}

export function leverage({ returns, sizes }: Series): Finding {
  const now = returns.map((r) => r.subarray(0, -LEVERAGE_BARS));
  const next = sizes.map((a) => windowSums(a.subarray(1), LEVERAGE_BARS, 1));
  return decideBySign(pooledCorrelation(now, next), -1, "returns and the volatility after them have correlation");
}

/** Each stretch is centred on its own, so that differences between sequences do not count. */
function volumeVolatility({ stretches, sizes }: Series, offset: number, what: string): Finding {
  const volume = stretches.map((stretch) => minus(perPeriod(column(stretch, offset))));
  const volatility = sizes.map((a) => minus(perPeriod(a)));
  return decideBySign(pooledCorrelation(volume, volatility), 1, `${what} and volatility have correlation`);
}

export function tradedVolumeVolatility(series: Series): Finding {
  return volumeVolatility(series, TRADED, "traded volume");
}

export function vanishedVolumeVolatility(series: Series): Finding {
  return volumeVolatility(series, VANISHED, "shares leaving the best quotes (a proxy for volume)");
}

export function timeScaleAsymmetry({ returns, sizes }: Series): Finding {
  const coarse = returns.map((r) => perPeriod(r).map(Math.abs));
  const fine = sizes.map(perPeriod);
  const leads = (first: Float64Array[], second: Float64Array[]): Jackknife =>
    pooledCorrelation(
      first.map((x) => x.subarray(0, -1)),
      second.map((y) => y.subarray(1)),
    );
  const [forward, backward] = [leads(coarse, fine), leads(fine, coarse)];
  const difference = {
    estimate: forward.estimate - backward.estimate,
    leftOut: forward.leftOut.map((value, block) => value - backward.leftOut[block]),
  };
  return decideBySign(difference, 1, "coarse volatility predicts fine better than the reverse by");
}
