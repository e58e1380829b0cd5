// The tokens of each field. A day of data cannot teach a thousand tokens a field, so neighbouring rare values share one.
import { z } from "zod";
import { pickByWeight } from "../../stats/categorical.js";
import { quantile, sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import { PSEUDO_COUNT } from "../tokens/learning.js";
import { DIRECTION, DISTANCE, FIELDS, NOT_AVAILABLE, REFERENCE, SIGN, SIZE, TYPE } from "./fields.js";

/** Tokens of a field at most. Only the distance has more: one for each tick. */
export const MOST_TOKENS = 32;
/** By position. Digits that are nearly noise get few, or the network would learn the training data by heart from them. */
const TOKENS = [4, 2, 2, 1000, 32, 16, 32, 32, 3, 4, 1, 1, 1, 1, 3, 12, 12, 3, 12, 10, 4, 3];
/** Distances beyond this quantile are clipped to it. */
const DISTANCES_KEPT = 0.999;

const tokenSchema = z
  .object({ values: z.array(z.number().min(NOT_AVAILABLE)).min(1), counts: z.array(z.int().nonnegative()) })
  .refine(({ values, counts }) => values.length === counts.length, "Expected a count for each value");

/** For each position its tokens in order, each with its values in order and how often training had them. */
export const vocabularySchema = z
  .array(z.array(tokenSchema).min(1))
  .length(FIELDS)
  .refine(
    (fields) => fields.every(({ length }, at) => (at < DISTANCE ? length === TOKENS[at] : length <= TOKENS[at])),
    "Expected another number of tokens",
  );

export type Vocabulary = z.infer<typeof vocabularySchema>;
type Token = Vocabulary[number][number];

/** Joins the lightest two neighbours until `most` tokens are left. "Not available" and 0 stay alone where they can. */
function merge(tokens: Token[], most: number): Token[] {
  const weights = tokens.map(({ values, counts }) => (values[0] <= 0 ? 2 ** 40 : counts[0]));
  while (tokens.length > most) {
    let at = 0;
    for (let i = 1; i < tokens.length - 1; i++) if (weights[i] + weights[i + 1] < weights[at] + weights[at + 1]) at = i;
    const [{ values, counts }] = tokens.splice(at + 1, 1);
    tokens[at].values.push(...values);
    tokens[at].counts.push(...counts);
    weights[at] += weights.splice(at + 1, 1)[0];
  }
  return tokens;
}

function fitField(column: Float64Array, position: number): Token[] {
  const exact = [TYPE, DIRECTION, SIGN, DISTANCE].includes(position);
  const end = position === DISTANCE ? Math.ceil(quantile(column, DISTANCES_KEPT)) + 2 : TOKENS[position];
  const always = exact ? [...new Array(Math.min(end, TOKENS[position])).keys()] : position === SIZE ? [] : [0];
  const tally = new Map([...(position >= REFERENCE ? [NOT_AVAILABLE] : []), ...always].map((value) => [value, 0]));
  for (const value of column) {
    const kept = exact ? Math.min(value, always.length - 1) : value;
    tally.set(kept, (tally.get(kept) ?? 0) + 1);
  }
  const tokens = [...tally].sort(([a], [b]) => a - b).map(([value, count]) => ({ values: [value], counts: [count] }));
  return merge(tokens, TOKENS[position]);
}

/** `fields` has the FIELDS values of each message in turn. */
export function fitVocabulary(fields: Float64Array): Vocabulary {
  const column = (position: number): Float64Array =>
    new Float64Array(fields.length / FIELDS).map((_, n) => fields[n * FIELDS + position]);
  return TOKENS.map((_, position) => fitField(column(position), position));
}

/** The last token that starts at or below the value, or else the first. */
export function tokenOf(tokens: readonly Token[], value: number): number {
  let [low, high] = [0, tokens.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (tokens[middle].values[0] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** One of the token's values, as often as training had it. */
export function drawValue({ values, counts }: Token, random: Random): number {
  return values.length === 1 ? values[0] : values[pickByWeight(counts, random.uniform() * sum(counts))];
}

export function logFrequencies(tokens: readonly Token[]): number[] {
  const counts = tokens.map((token) => sum(token.counts) + PSEUDO_COUNT);
  const total = sum(counts);
  return counts.map((count) => Math.log(count / total));
}

/** Rows of the embedding: the token to predict, the tokens after it, and then those of each position. */
export const MASK = 0;
export const HIDDEN = 1;

/** The first row of each position, and last the number of rows. */
export function embeddingRows(vocabulary: Vocabulary): number[] {
  const rows = [HIDDEN + 1];
  for (const { length } of vocabulary) rows.push(rows[rows.length - 1] + length);
  return rows;
}
