import { ASK_PRICE, BID_PRICE, LEVEL_WIDTH } from "../../market/sequence.js";
import type { Parameter } from "../../nn/parameters.js";
import type { Tensor, Values } from "../../nn/tensor.js";
import { sum } from "../../stats/describe.js";
import type { Random } from "../../stats/random.js";
import type { Events } from "../events.js";
import type { FitSettings } from "../generator.js";
import type { Plan } from "../learned/learned.js";
import type { Split } from "../learned/split.js";
import { shardsOf } from "../learned/stages.js";
import { HELD_OUT_MESSAGES, heldOutLoss, PSEUDO_COUNT, splitEvents, stageOf } from "../tokens/learning.js";
import { History, messagesOf } from "../tokens/messages.js";
import { learnMerges, Tokeniser } from "./byte-pairs.js";
import type { Codec, RwkvConfig } from "./config.js";
import { ALPHABET, GRAMMAR, wordsOf } from "./lines.js";
import { loss } from "./network.js";

/** Tokens in a shard, where the batch allows. A small one stays in the processor's cache. */
const SHARD_TOKENS = 1024;
/** Fewer messages out of view than this share are taken for errors in the data. */
const STRAY_SHARE = 0.001;

function goesBeyondView(sequences: readonly Events[]): boolean {
  const beyond = sequences.map(({ flow: { book, levels, messages }, row }) =>
    row.filter((at) => {
      // The last level of the row before.
      const [edge, price] = [(at * levels - 1) * LEVEL_WIDTH, messages.price[at]];
      return price > book[edge + ASK_PRICE] || price < book[edge + BID_PRICE];
    }),
  );
  return sum(beyond.map(({ length }) => length)) > STRAY_SHARE * sum(sequences.map(({ row }) => row.length));
}

/** −log of a word's share of its field, which its first letter names. All unseen words count as one. */
function frequencyModel(counts: ReadonlyMap<string, number>): (word: string) => number {
  const totals = new Map<string, number>();
  for (const [word, count] of counts) totals.set(word[0], (totals.get(word[0]) ?? PSEUDO_COUNT) + count + PSEUDO_COUNT);
  return (word) => -Math.log(((counts.get(word) ?? 0) + PSEUDO_COUNT) / (totals.get(word[0]) as number));
}

/** The `context` + 1 tokens from each start, going round at the end of the text. */
function batchOf(text: Uint16Array, starts: readonly number[], context: number, weight: number): Values {
  const shifted = (by: number): Float32Array =>
    new Float32Array(starts.length * context).map(
      (_, i) => text[(starts[Math.floor(i / context)] + (i % context) + by) % text.length],
    );
  return { tokens: shifted(0), targets: shifted(1), weights: new Float32Array(starts.length * context).fill(weight) };
}

/** Batches of windows spread over held-out text, and the words that end in them, on which both models are scored. */
function heldOutWindows(
  words: readonly string[],
  tokeniser: Tokeniser,
  context: number,
  size: number,
): { batches: Values[]; checked: string[] } {
  const text = Uint16Array.from(words.flatMap((word) => tokeniser.encode(word)));
  const ending = words.flatMap((word) => tokeniser.encode(word).map((_, i, all) => (i === all.length - 1 ? word : "")));
  const length = size * Math.ceil(Math.min(text.length, HELD_OUT_MESSAGES * GRAMMAR.length) / context / size);
  const starts = Array.from({ length }, (_, i) => Math.floor((i * text.length) / length));
  return {
    batches: Array.from({ length: length / size }, (_, i) =>
      batchOf(text, starts.slice(i * size, (i + 1) * size), context, 1),
    ),
    checked: starts
      .flatMap((start) => Array.from({ length: context }, (_, i) => ending[(start + i + 1) % text.length]))
      .filter((word) => word !== ""),
  };
}

export async function plan(split: Split, config: RwkvConfig, settings: FitSettings): Promise<Plan<Codec>> {
  const { context } = config;
  const { sizes, ...events } = splitEvents(split, settings);
  const [words, heldOutWords] = [events.training, events.heldOut].map((sequences) =>
    sequences.flatMap((each) => wordsOf(messagesOf(each), sizes.lot, new History())),
  );
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  const merges = learnMerges(counts, ALPHABET, config.vocabulary);
  const tokeniser = new Tokeniser(ALPHABET, merges);
  const { shards, size } = shardsOf(config.batch, Math.ceil(SHARD_TOKENS / context));
  const shardLoss = (parameter: Parameter): Tensor => loss({ parameter, config, codec: { merges } }, size);

  const { batches, checked } = heldOutWindows(heldOutWords, tokeniser, context, size);
  const messages = checked.length / GRAMMAR.length;
  const { measure, release } = await heldOutLoss(shardLoss, batches, messages);

  const text = Uint16Array.from(words.flatMap((word) => tokeniser.encode(word)));
  const tokensPerMessage = text.length / (words.length / GRAMMAR.length);
  const batch = (random: Random): Values => {
    const starts = Array.from({ length: size }, () => random.integer(Math.max(1, text.length - context)));
    return batchOf(text, starts, context, tokensPerMessage / (size * context));
  };
  const lots = [...counts.keys()].filter((word) => word[0] === "s").map((word) => Number(word.slice(1, -1)));
  const codec: Codec = {
    sizes,
    frequencyLoss: sum(checked.map(frequencyModel(counts))) / messages,
    merges,
    mostLots: Math.max(...lots),
    beyondView: goesBeyondView(events.training),
  };
  return { codec, stages: [stageOf(config, { loss: shardLoss, batch, shards, heldOut: measure })], release };
}
