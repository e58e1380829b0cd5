// LOBS5 (Nagy et al., arXiv 2309.00638). B is the batch, M the messages of a sequence, H the width, and N the messages
// whose tokens are predicted.
import { dense } from "../../nn/layers.js";
import * as op from "../../nn/ops/index.js";
import { type Parameter, zeros } from "../../nn/parameters.js";
import { constant, input, type Tensor } from "../../nn/tensor.js";
import { embedding, norm, surprise } from "../tokens/layers.js";
import type { Memory } from "../tokens/stepper.js";
import type { Codec, Lobs5Config } from "./config.js";
import { DISTANCE, FIELDS, SIZE } from "./fields.js";
import { SUMMARY } from "./image.js";
import { PRICE_FAMILIES, PRICE_MARKS, SIZE_FAMILIES, SIZE_MARKS } from "./marks.js";
import { s5Block } from "./s5.js";
import { embeddingRows, logFrequencies, MOST_TOKENS } from "./vocabulary.js";

export interface Network {
  parameter: Parameter;
  config: Lobs5Config;
  codec: Codec;
  /** With it the causal form is recurrent, and a sequence is one step. */
  memory?: Memory;
}

/** The starting logit of the tokens that a field does not have. */
const UNUSED = -20;
/** Mark scores are this multiple of a layer's output, so that training reaches large scores early. */
const MARK_GAIN = 2;

function stack({ parameter, config, memory }: Network, name: string, x: Tensor, layers: number, span: number): Tensor {
  const options = { ...config, span, bidirectional: config.form === "masked", memory };
  let y = x;
  for (let layer = 0; layer < layers; layer++) y = s5Block(parameter, `${name}.${layer}`, y, options);
  return y;
}

/** Tokens [B, T] → [B, T, H] */
function readTokens(network: Network, tokens: Tensor): Tensor {
  const { parameter, config, codec } = network;
  const embedded = embedding(parameter, tokens, embeddingRows(codec.vocabulary)[FIELDS], config.width, 0.5);
  return stack(network, "messages", embedded, config.messageLayers, config.context * FIELDS);
}

/** The input "images" [B, M, SUMMARY + image] → [B, M, H] */
export function readBooks(network: Network, batch: number, messages: number): Tensor {
  const { parameter, config } = network;
  const wide = stack(network, "image", input("images", [batch, messages, SUMMARY + config.image]), 1, config.context);
  return stack(network, "book", dense(parameter, "book.in", wide, config.width), 1, config.context);
}

/** Joins each token [B, T] with the book [B, M, H] before the message that comes next, and gives [B, T, H]. */
export function causalFeatures(network: Network, tokens: Tensor, books: Tensor): Tensor {
  const { parameter, config } = network;
  const [batch, messages, width] = books.shape;
  // One dense layer over both, computed in two parts so that the book's is not repeated for each token.
  const fromTokens = dense(parameter, "join.tokens", readTokens(network, tokens), width);
  const fromBooks = op.reshape(dense(parameter, "join.book", books, width), [batch, messages, 1, width]);
  const joined = op.reshape(op.add(op.reshape(fromTokens, [batch, messages, -1, width]), fromBooks), fromTokens.shape);
  return norm(parameter, "norm", stack(network, "fused", joined, config.fusedLayers, config.context * FIELDS));
}

/** The papers' form: each branch is projected along time to H steps, and the fused steps are averaged. Gives [B, H]. */
export function maskedFeatures(network: Network, batch: number): Tensor {
  const { parameter, config } = network;
  const { width, context } = config;
  const branches = [
    readTokens(network, input("tokens", [batch, context * FIELDS])),
    readBooks(network, batch, context),
  ];
  const projected = branches.map((x, i) => op.transpose(dense(parameter, `time.${i}`, op.transpose(x), width)));
  const joined = dense(parameter, "join", op.concat(projected, 2), width);
  return norm(parameter, "norm", op.mean(stack(network, "fused", joined, config.fusedLayers, width), [1]));
}

/** Features [FIELDS, N, H], or [1, N, H] at the one `position` → logits [FIELDS or 1, N, MOST_TOKENS]. */
function fieldHead({ parameter, config, codec }: Network, features: Tensor, position?: Tensor): Tensor {
  const start = codec.vocabulary.map(logFrequencies);
  const [weight, bias] = [
    parameter("fields.weight", [FIELDS, config.width, MOST_TOKENS], zeros),
    parameter(
      "fields.bias",
      [FIELDS, 1, MOST_TOKENS],
      (_, i) => start[Math.floor(i / MOST_TOKENS)][i % MOST_TOKENS] ?? UNUSED,
    ),
  ].map((all) => (position ? op.take(all, 0, position) : all));
  return op.add(op.matmul(features, weight), bias);
}

function head({ parameter }: Network, name: string, features: Tensor, start: readonly number[]): Tensor {
  const weight = parameter(`${name}.weight`, [features.shape[1], start.length], zeros);
  return op.linear(
    features,
    weight,
    parameter(`${name}.bias`, [start.length], (_, i) => start[i]),
  );
}

function distanceHead(network: Network, features: Tensor): Tensor {
  return head(network, "distance", features, logFrequencies(network.codec.vocabulary[DISTANCE]));
}

function markScores(network: Network, name: string, features: Tensor, marks: number): Tensor {
  return op.mul(head(network, name, features, new Array(marks).fill(0)), MARK_GAIN);
}

/** Where each part of `headOutputs` starts. */
export const SIZE_SCORES = MOST_TOKENS;
export const PRICE_SCORES = SIZE_SCORES + SIZE_MARKS;
export const DISTANCE_LOGITS = PRICE_SCORES + PRICE_MARKS;

/** For sampling, from features [B, H]: the logits at the input "position", both sets of scores, and the distances' logits. */
export function headOutputs(network: Network, features: Tensor): Tensor {
  const fields = fieldHead(network, op.reshape(features, [1, ...features.shape]), input("position", [1]));
  const sizes = markScores(network, "sizeMarks", features, SIZE_MARKS);
  const prices = markScores(network, "priceMarks", features, PRICE_MARKS);
  return op.concat([op.pick(fields, 0, 0), sizes, prices, distanceHead(network, features)], 1);
}

/** Scores [N, marks] summed over the input `name` [N, families, tokens], which holds marks → [N, tokens]. */
function marked(scores: Tensor, name: string, families: number, tokens: number): Tensor {
  const [count] = scores.shape;
  const each = op.takeAlong(scores, input(name, [count, families * tokens]));
  return op.sum(op.reshape(each, [count, families, tokens]), [1]);
}

/** Each position's features, [FIELDS, N, H]. */
function trainingFeatures(network: Network, batch: number): Tensor {
  const { form, context, width } = network.config;
  if (form === "masked") return op.broadcast(maskedFeatures(network, batch), [FIELDS, batch, width]);
  const features = causalFeatures(
    network,
    input("tokens", [batch, context * FIELDS]),
    readBooks(network, batch, context),
  );
  return op.transpose(op.reshape(features, [-1, FIELDS, width]), [1, 0, 2]);
}

/** The cross-entropy of the inputs "targets" [FIELDS, N], summed with "weights" of the same shape. */
export function loss(network: Network, batch: number): Tensor {
  const features = trainingFeatures(network, batch);
  const [targets, weights] = ["targets", "weights"].map((name) => input(name, features.shape.slice(0, 2)));
  const both = op.slice(features, 0, DISTANCE, SIZE + 1);
  const [atDistance, atSize] = [op.pick(both, 0, 0), op.pick(both, 0, 1)];

  const plain = distanceHead(network, atDistance);
  const priceScores = markScores(network, "priceMarks", atDistance, PRICE_MARKS);
  const distances = op.add(plain, marked(priceScores, "priceMarks", PRICE_FAMILIES, plain.shape[1]));
  const sizes = marked(markScores(network, "sizeMarks", atSize, SIZE_MARKS), "sizeMarks", SIZE_FAMILIES, MOST_TOKENS);
  const atSizes = op.pad(op.reshape(sizes, [1, ...sizes.shape]), 0, SIZE, FIELDS - SIZE - 1);
  const others = constant(
    Array.from({ length: FIELDS }, (_, position) => (position === DISTANCE ? 0 : 1)),
    [FIELDS, 1],
  );
  return op.add(
    surprise(op.add(fieldHead(network, features), atSizes), op.mul(targets, others), op.mul(weights, others)),
    surprise(distances, op.pick(targets, 0, DISTANCE), op.pick(weights, 0, DISTANCE)),
  );
}
