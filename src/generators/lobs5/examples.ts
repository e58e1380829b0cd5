// Real messages as the inputs and targets of the network.
import { Replay } from "../../market/replay.js";
import { sliceRows } from "../../market/sequence.js";
import type { Values } from "../../nn/tensor.js";
import { concatenate } from "../../stats/arrays.js";
import type { Events } from "../events.js";
import { History, messagesOf } from "../tokens/messages.js";
import type { Codec, Lobs5Config } from "./config.js";
import { DISTANCE, FIELDS, fieldsOf, SIGN } from "./fields.js";
import { bookRow, drawImage, SUMMARY } from "./image.js";
import { markPrices, markSizes, PRICE_FAMILIES, type Scene, SIZE_FAMILIES, sceneOf } from "./marks.js";
import { embeddingRows, HIDDEN, MASK, MOST_TOKENS, tokenOf, type Vocabulary } from "./vocabulary.js";

const SIZE_MARKS_EACH = SIZE_FAMILIES * MOST_TOKENS;

/** The messages of all sequences end to end. */
export interface Examples {
  /** FIELDS for each message. */
  tokens: Uint16Array;
  /** The book before each message. */
  books: Float64Array[];
  scenes: Scene[];
  sizeMarks: Uint8Array;
}

/** The FIELDS values of each message in turn. `history` ends up knowing them all. */
export function readFields(events: Events, lot: number, history: History = new History()): Float64Array {
  const fields = new Float64Array(events.row.length * FIELDS);
  for (const [n, message] of messagesOf(events).entries()) {
    fields.set(fieldsOf(message, history.placement(message.id), lot), n * FIELDS);
    history.add(message);
  }
  return fields;
}

export function tokensOf(fields: Float64Array, vocabulary: Vocabulary): Uint16Array {
  return new Uint16Array(fields.length).map((_, i) => tokenOf(vocabulary[i % FIELDS], fields[i]));
}

export function booksBefore({ flow, row }: Events): Float64Array[] {
  return Array.from(row, (at) => bookRow(flow, at - 1));
}

export function examplesOf(sequences: readonly Events[], codec: Codec): Examples {
  const fields = concatenate(sequences.map((events) => readFields(events, codec.sizes.lot)));
  const books = sequences.flatMap(booksBefore);
  const scenes: Scene[] = [];
  const sizeMarks = new Uint8Array(books.length * SIZE_MARKS_EACH);
  for (const events of sequences) {
    const { flow, row } = events;
    const [replay, history] = [new Replay(), new History()];
    for (const [n, message] of messagesOf(events).entries()) {
      const { direction, price } = message;
      replay.follow(sliceRows(flow, row[n - 1] ?? 0, row[n]));
      const marks = sizeMarks.subarray(scenes.length * SIZE_MARKS_EACH, (scenes.length + 1) * SIZE_MARKS_EACH);
      markSizes(marks, replay.book.levelAt(direction, price), direction, history, codec);
      scenes.push(sceneOf(replay.book, history, direction, flow.levels, codec.sizes.typical));
      history.add(message);
    }
  }
  return { tokens: tokensOf(fields, codec.vocabulary), books, scenes, sizeMarks };
}

/** `context` messages from `start`, going round at the end of the data. */
export interface Window {
  start: number;
  /** In the masked form, the position in the last message to predict. */
  masked: number;
}

/** The messages of a window whose tokens are predicted. */
export function predictedMessages({ start }: Window, { form, context }: Lobs5Config, count: number): number[] {
  const all = Array.from({ length: context }, (_, i) => (start + i) % count);
  return form === "masked" ? all.slice(-1) : all;
}

function inputsOf(examples: Examples, windows: readonly Window[], config: Lobs5Config, codec: Codec): Values {
  const { books } = examples;
  const rows = embeddingRows(codec.vocabulary);
  const [length, cells] = [config.context * FIELDS, SUMMARY + config.image];
  const tokens = new Float32Array(windows.length * length).fill(HIDDEN);
  const images = new Float32Array(windows.length * config.context * cells);
  for (const [w, { start, masked }] of windows.entries()) {
    // The causal form reads each token one step after it is predicted.
    const [first, shown] =
      config.form === "masked" ? [w * length, length - FIELDS + masked] : [w * length + 1, length - 1];
    for (let i = 0; i < shown; i++) {
      tokens[first + i] = rows[i % FIELDS] + examples.tokens[(start * FIELDS + i) % examples.tokens.length];
    }
    if (config.form === "masked") tokens[first + shown] = MASK;
    for (let i = 0, at = w * config.context * cells; i < config.context; i++, at += cells) {
      const n = (start + i) % books.length;
      drawImage(images.subarray(at, at + cells), books[n], books[n - 1] ?? books[n], codec);
    }
  }
  return { tokens, images };
}

/** All the inputs of the loss. `weights` has the weight of each position. */
export function batchOf(
  examples: Examples,
  windows: readonly Window[],
  { config, codec, weights: byPosition }: { config: Lobs5Config; codec: Codec; weights: readonly number[] },
): Values {
  const messages = windows.flatMap((window) => predictedMessages(window, config, examples.books.length));
  const each = PRICE_FAMILIES * codec.vocabulary[DISTANCE].length;
  const [targets, weights, priceMarks, sizeMarks] = [FIELDS, FIELDS, each, SIZE_MARKS_EACH].map(
    (width) => new Float32Array(messages.length * width),
  );
  for (const [i, n] of messages.entries()) {
    for (let position = 0; position < FIELDS; position++) {
      const counts = config.form === "causal" || position === windows[i].masked;
      targets[position * messages.length + i] = examples.tokens[n * FIELDS + position];
      weights[position * messages.length + i] = counts ? byPosition[position] : 0;
    }
    markPrices(priceMarks.subarray(i * each, (i + 1) * each), examples.scenes[n], examples.tokens[n * FIELDS + SIGN]);
    sizeMarks.set(examples.sizeMarks.subarray(n * SIZE_MARKS_EACH, (n + 1) * SIZE_MARKS_EACH), i * SIZE_MARKS_EACH);
  }
  return { ...inputsOf(examples, windows, config, codec), targets, weights, priceMarks, sizeMarks };
}
