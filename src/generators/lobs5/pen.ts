// Writes one rollout's tokens into the network, a field at a time.
import type { Random } from "../../stats/random.js";
import { drawToken, type Writing } from "../tokens/sampler.js";
import { DISTANCE, FIELDS, SIZE } from "./fields.js";
import { DISTANCE_LOGITS, PRICE_SCORES, SIZE_SCORES } from "./network.js";
import type { Cue } from "./predictor.js";
import { embeddingRows, HIDDEN, MOST_TOKENS, type Vocabulary } from "./vocabulary.js";

/** The logits of the tokens at a position, from the network's output and the tokens' marks [families, tokens]. */
export function logitsOf(
  output: Float32Array,
  position: number,
  count: number,
  marks: ArrayLike<number> = [],
): Float32Array {
  const first = position === DISTANCE ? DISTANCE_LOGITS : 0;
  const [scores, stride] = position === SIZE ? [SIZE_SCORES, MOST_TOKENS] : [PRICE_SCORES, count];
  const logits = output.slice(first, first + count);
  for (let family = 0; family < marks.length; family += stride) {
    for (let token = 0; token < count; token++) logits[token] += output[scores + marks[family + token]];
  }
  return logits;
}

export class Pen {
  /** Whether a token of this message was impossible as first drawn. */
  redrew = false;
  readonly #rows: number[];
  #position = 0;
  #previous = HIDDEN;
  #image: Float32Array = new Float32Array(0);

  constructor(
    readonly vocabulary: Vocabulary,
    readonly random: Random,
  ) {
    this.#rows = embeddingRows(vocabulary);
  }

  begin(image: Float32Array): void {
    this.#image = image;
    this.redrew = false;
  }

  /** Writes a token that is known. */
  *tell(token: number): Writing<Cue, number> {
    yield { previous: this.#previous, image: this.#image, wanted: false };
    return this.#write(token);
  }

  /** Draws the next token. One that is not `possible` is drawn again among those that are; there is at least one. */
  *draw(possible?: (token: number) => boolean, marks?: ArrayLike<number>): Writing<Cue, number> {
    const logits = yield* this.#ask(marks);
    const token = drawToken(logits, this.random);
    if (!possible || possible(token)) return this.#write(token);
    this.redrew = true;
    return this.#write(drawToken(logits, this.random, possible));
  }

  /** Draws one of `tokens`, as the network weighs them. */
  *choose(tokens: readonly number[]): Writing<Cue, number> {
    if (tokens.every((token) => token === tokens[0])) return yield* this.tell(tokens[0]);
    return this.#write(drawToken(yield* this.#ask(), this.random, (token) => tokens.includes(token)));
  }

  *#ask(marks?: ArrayLike<number>): Writing<Cue, Float32Array> {
    const output = yield { previous: this.#previous, image: this.#image, wanted: true };
    return logitsOf(output, this.#position, this.vocabulary[this.#position].length, marks);
  }

  #write(token: number): number {
    this.#previous = this.#rows[this.#position] + token;
    this.#position = (this.#position + 1) % FIELDS;
    return token;
  }
}
