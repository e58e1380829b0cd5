// One rollout: lines drawn within the grammar, and drawn again where they cannot happen.
import type { Sequence } from "../../market/sequence.js";
import type { Random } from "../../stats/random.js";
import { History, messagesOf, promptEvents } from "../tokens/messages.js";
import { drawToken, type Writing } from "../tokens/sampler.js";
import type { Venue } from "../venue.js";
import type { Tokeniser } from "./byte-pairs.js";
import type { Codec } from "./config.js";
import { actionOf, carryOut, lastResort, type Market } from "./correction.js";
import { ALPHABET, GRAMMAR, parseLine, WORD_END, wordsOf } from "./lines.js";
import type { Cue } from "./predictor.js";

/** Only a line's price and side are drawn again. Drawing all of it would turn new orders into cancels, and thin the book. */
const [WHAT, WHERE] = [GRAMMAR.slice(0, -2), GRAMMAR.slice(-2)];
/** Draws before the last resort. */
const MOST_TRIES = 8;

export interface Language {
  tokeniser: Tokeniser;
  /** Tokens of the prompt that the network reads. */
  context: number;
  codec: Codec;
}

interface Drawn {
  words: string[];
  last: number;
  /** Whether a token broke the grammar as first drawn. */
  redrew: boolean;
}

function* drawWords(
  first: Cue,
  fields: readonly RegExp[],
  texts: readonly string[],
  random: Random,
): Writing<Cue, Drawn> {
  let [cue, redrew] = [first, false];
  const words: string[] = [];
  for (const beginning of fields) {
    let word = "";
    const fits = (token: number): boolean => beginning.test(word + texts[token]);
    while (!WORD_END.test(word)) {
      const logits = yield cue;
      cue = { token: drawToken(logits, random) };
      if (!fits(cue.token)) [cue, redrew] = [{ token: drawToken(logits, random, fits) }, true];
      word += texts[cue.token];
    }
    words.push(word);
  }
  return { words, last: cue.token, redrew };
}

/** Draws a line after the token `previous` and carries it out. Returns its last token. */
function* writeLine(previous: number, texts: readonly string[], market: Market): Writing<Cue, number> {
  const { random, repairs } = market.venue;
  const start = yield* drawWords({ token: previous }, WHAT, texts, random);
  for (let tries = 1; ; tries++) {
    const end = yield* drawWords({ token: start.last, bookmark: tries === 1 ? "set" : "return" }, WHERE, texts, random);
    const line = parseLine([...start.words, ...end.words], random);
    const action = actionOf(line, market);
    if (!action && tries < MOST_TRIES) continue;
    if (tries > 1 || start.redrew || end.redrew) repairs.redrawn++;
    carryOut(action ?? lastResort(line, market), market);
    return end.last;
  }
}

export function* write(venue: Venue, prompt: Sequence, { tokeniser, context, codec }: Language): Writing<Cue, never> {
  const market = { venue, codec, history: new History() };
  const words = wordsOf(messagesOf(promptEvents(prompt)), codec.sizes.lot, market.history);
  const tokens = words.flatMap((word) => tokeniser.encode(word)).slice(-context);
  let last = tokens.pop() ?? ALPHABET.indexOf("\n");
  for (const token of tokens) yield { token };
  for (;;) last = yield* writeLine(last, tokeniser.texts, market);
}
