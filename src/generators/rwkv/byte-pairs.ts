// Byte-pair encoding (Sennrich, Haddow and Birch, 2016). No token spans two words.

/** Each is the two earlier tokens that the next token joins. The first tokens are the alphabet's characters. */
export type Merges = [number, number][];

/** A pair that occurs less often is not worth a token. */
const LEAST_COUNT = 2;
const PAIR_KEY = 2 ** 15;

function join(tokens: readonly number[], [left, right]: readonly number[], joined: number): number[] {
  const result: number[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const matches = tokens[i] === left && tokens[i + 1] === right;
    result.push(matches ? joined : tokens[i]);
    if (matches) i++;
  }
  return result;
}

function spell(word: string, alphabet: string): number[] {
  return Array.from(word, (character) => alphabet.indexOf(character));
}

/** Joins the commonest adjacent pair, again and again, until there are `vocabulary` tokens or nothing is left to join. */
export function learnMerges(counts: ReadonlyMap<string, number>, alphabet: string, vocabulary: number): Merges {
  let words = [...counts].map(([word, count]) => ({ tokens: spell(word, alphabet), count }));
  const merges: Merges = [];
  while (alphabet.length + merges.length < vocabulary) {
    const pairs = new Map<number, number>();
    let [best, most] = [0, 0];
    for (const { tokens, count } of words) {
      for (let i = 1; i < tokens.length; i++) {
        const key = tokens[i - 1] * PAIR_KEY + tokens[i];
        const total = (pairs.get(key) ?? 0) + count;
        pairs.set(key, total);
        if (total > most) [best, most] = [key, total];
      }
    }
    if (most < LEAST_COUNT) break;
    const pair: [number, number] = [Math.floor(best / PAIR_KEY), best % PAIR_KEY];
    for (const word of words) {
      if (word.tokens.includes(pair[0])) word.tokens = join(word.tokens, pair, alphabet.length + merges.length);
    }
    words = words.filter(({ tokens }) => tokens.length > 1);
    merges.push(pair);
  }
  return merges;
}

export class Tokeniser {
  /** The text of each token. */
  readonly texts: string[];
  readonly #known = new Map<string, number[]>();

  constructor(
    readonly alphabet: string,
    readonly merges: Merges,
  ) {
    this.texts = [...alphabet];
    for (const [left, right] of merges) this.texts.push(this.texts[left] + this.texts[right]);
  }

  /** Replays the merges in order. */
  encode(word: string): readonly number[] {
    let tokens = this.#known.get(word);
    if (tokens) return tokens;
    tokens = spell(word, this.alphabet);
    for (const [i, pair] of this.merges.entries()) {
      if (tokens.includes(pair[0])) tokens = join(tokens, pair, this.alphabet.length + i);
    }
    this.#known.set(word, tokens);
    return tokens;
  }
}
