// The four regimes of a future window, and what a user may ask of them.
import { choose } from "../../common/choose.js";
import { InputError } from "../../common/input-error.js";
import { deviation, sum } from "../../stats/describe.js";
import { type Book, type Books, midOf, volumes } from "./books.js";

export const REGIMES = ["trend", "volatility", "liquidity", "imbalance"] as const;

export type Regime = (typeof REGIMES)[number];

/** `history` conditions on the past alone, and `null` on nothing. A counterfactual names a top or bottom fifth. */
export type Request = "history" | "null" | "future" | Partial<Record<Regime, "high" | "low">>;

/** Trend and volatility: the sum and the standard deviation of the mid's changes into rows `from` up to `to`. */
export function priceRegimes(books: Books, from: number, to: number): Record<"trend" | "volatility", number> {
  const moves = new Float64Array(to - from).map((_, i) => midOf(books.at(from + i)) - midOf(books.at(from + i - 1)));
  return { trend: sum(moves), volatility: deviation(moves) || 0 };
}

/** Liquidity and imbalance, which each row has: the resting size, and (ask − bid) / (ask + bid) of it. */
export function depthRegimes(book: Book): Record<"liquidity" | "imbalance", number> {
  const [ask, bid] = volumes(book);
  return { liquidity: ask + bid, imbalance: (ask - bid) / (ask + bid) || 0 };
}

export function parseRequest(text = "history"): Request {
  if (!text.includes("=")) {
    const name = choose("regime", text, ["history", "null", "future", ...REGIMES]);
    if (name === "history" || name === "null" || name === "future") return name;
    throw new InputError(`Say which way: --regime ${name}=high or ${name}=low.`);
  }
  const pairs = text.split(",").flatMap((pair) => {
    const [name, ...value] = pair.split("=");
    return pair.trim()
      ? [[choose("regime", name, REGIMES), choose(`${name.trim()} regime`, value.join("="), ["high", "low"])]]
      : [];
  });
  const request = Object.fromEntries(pairs);
  if (Object.keys(request).length < pairs.length) throw new InputError(`--regime ${text} names a regime twice.`);
  return request;
}
