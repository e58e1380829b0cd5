// One rollout: lines drawn within the grammar, and drawn again where they cannot happen.
import type { Sequence } from "../../market/sequence.js";
import type { Random } from "../../stats/random.js";
import { History, messagesOf, promptEvents } from "../tokens/messages.js";
import { drawToken, type Writing } from "../tokens/sampler.js";
import type { Venue } from "../venue.js";
import type { Tokeniser } from "./byte-pairs.js";
import type { Codec } from "./config.js";
import { type Action, actionOf, carryOut, lastResort } from "./correction.js";
import { ALPHABET, GRAMMAR, parseLine, WORD_END, wordsOf } from "./lines.js";
import type { Cue } from "./predictor.js";

/** Draws of a line before the last resort. */
const MOST_TRIES = 8;

export interface Language {
  tokeniser: Tokeniser;
  /** Tokens of the prompt that the network reads. */
  context: number;
  codec: Codec;
}

interface Drawn {
  words: string[];
  /** The line's last token. */
  last: number;
  /** Whether a token broke the grammar as first drawn. */
  redrew: boolean;
}

function* drawLine(first: Cue, texts: readonly string[], random: Random): Writing<Cue, Drawn> {
  let [cue, redrew] = [first, false];
  const words: string[] = [];
  for (const beginning of GRAMMAR) {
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

export function* write(venue: Venue, prompt: Sequence, { tokeniser, context, codec }: Language): Writing<Cue, never> {
  const market = { venue, codec, history: new History() };
  const words = wordsOf(messagesOf(promptEvents(prompt)), codec.sizes.lot, market.history);
  const tokens = words.flatMap((word) => tokeniser.encode(word)).slice(-context);
  let last = tokens.pop() ?? ALPHABET.indexOf("\n");
  for (const token of tokens) yield { token };
  for (;;) {
    let action: Action | undefined;
    for (let tries = 1; !action; tries++) {
      const drawn = yield* drawLine(
        { token: last, line: tries === 1 ? "new" : "again" },
        tokeniser.texts,
        venue.random,
      );
      const line = parseLine(drawn.words, venue.random);
      action = actionOf(line, market) ?? (tries === MOST_TRIES ? lastResort(line, market) : undefined);
      if (!action) continue;
      if (tries > 1 || drawn.redrew) venue.repairs.redrawn++;
      last = drawn.last;
    }
    carryOut(action, market);
  }
}
