import assert from "node:assert/strict";
import { test } from "node:test";
import { listEvents } from "../../dist/generators/events.js";
import { learnMerges, Tokeniser } from "../../dist/generators/rwkv/byte-pairs.js";
import { presets4 } from "../../dist/generators/rwkv/config.js";
import { ALPHABET, GRAMMAR, parseLine, priceOf, wordsOf } from "../../dist/generators/rwkv/lines.js";
import { logits } from "../../dist/generators/rwkv/network.js";
import { openPredictor } from "../../dist/generators/rwkv/predictor.js";
import { History, messagesOf } from "../../dist/generators/tokens/messages.js";
import { sliceRows } from "../../dist/market/sequence.js";
import { compile } from "../../dist/nn/compile.js";
import { declareParameters, frozen } from "../../dist/nn/parameters.js";
import { sizeOf } from "../../dist/nn/tensor.js";
import { sum } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose } from "../support/harness.js";
import { ladder, sample } from "./support.js";
import { faultsOf, IN_TICKS, noisyWeights, testTokenModel } from "./token-support.js";

const TINY = { width: 16, layers: 1, vocabulary: 128, context: 32, batch: 8, steps: 120, learningRate: 0.03 };
const CONFIGS = { rwkv4: TINY, rwkv6: { ...TINY, headSize: 8, mixRank: 2, decayRank: 2 } };

for (const [model, set] of Object.entries(CONFIGS)) {
  const parameters = await testTokenModel(model, set);

  test(`${model} writes a rollout of several pieces, in fractional lots`, async () => {
    const codec = { ...parameters.codec, sizes: { lot: 0.001, typical: 0.1 } };
    const [rollout] = (await sample(model, { ...parameters, codec }, [ladder({ size: 0.3 })], 1030)).sequences;
    assert.equal(rollout.rows, 1030);
    assert.deepEqual(faultsOf(rollout), []);
    assert.ok(rollout.messages.size.every((size) => size >= 0.001 && size === Number(size.toFixed(3))));
  });

  test(`${model}'s recurrent form equals its training form, also after tokens are taken back`, async () => {
    const [steps, vocabulary] = [48, ALPHABET.length];
    const definition = { config: { ...set, layers: 2 }, codec: { merges: [] } };
    const weights = noisyWeights((parameter) => logits({ ...definition, parameter }, 2, steps));
    // The steepest decay is where a chunk's products are largest.
    weights["0.time.decay"].fill(9, 0, 2);
    const network = { ...definition, parameter: frozen(weights) };
    const random = new Random(2);
    const tokens = Float32Array.from({ length: 2 * steps }, () => random.integer(vocabulary));
    const { all } = await (await compile({ all: logits(network, 2, steps) })).run({ tokens });

    // The second sequence strays for two tokens and goes back, while the first goes on.
    const cues = [0, 1].map((row) =>
      Array.from({ length: steps }, (_, t) => ({ token: tokens[row * steps + t], at: row * steps + t })),
    );
    cues[1].splice(20, 1, { token: 3, bookmark: "set" }, { token: 4 }, { ...cues[1][20], bookmark: "return" });
    const predictor = await openPredictor(network, 2);
    for (let t = 0; t < cues[1].length; t++) {
      const output = await predictor.predict(cues.map((own) => own[t]));
      for (const [row, own] of cues.entries()) {
        if (own[t]?.at === undefined) continue;
        for (let v = 0; v < vocabulary; v++)
          assertClose(output[row * vocabulary + v], all[own[t].at * vocabulary + v], 1e-3);
      }
    }
  });
}

test("the published RWKV-4 has the paper's 2VD + L(13D² + 11D) + 4D parameters", () => {
  const { parameter, tensors } = declareParameters();
  logits({ parameter, config: presets4.published, codec: { merges: new Array(50_277 - ALPHABET.length) } }, 1, 1);
  assert.equal(sum([...tensors.values()].map(({ shape }) => sizeOf(shape))), 169_342_464);
});

test("byte pairs are merged commonest first, and any word can still be spelt", () => {
  const tokeniser = new Tokeniser(
    "abc",
    learnMerges(
      new Map([
        ["abab", 3],
        ["abc", 2],
        ["ca", 1],
      ]),
      "abc",
      99,
    ),
  );
  assert.deepEqual(tokeniser.texts, ["a", "b", "c", "ab", "abab", "abc"]);
  assert.deepEqual(
    tokeniser.encode("cababab").map((token) => tokeniser.texts[token]),
    ["c", "abab", "ab"],
  );
});

test("every message's line follows the grammar, and reads back as the message", () => {
  const messages = messagesOf(listEvents(sliceRows(IN_TICKS, 0, 500)));
  const words = wordsOf(messages, 1, new History());
  const placed = [];
  for (const [n, { type, id, direction, price, size, mid, waitNs }] of messages.entries()) {
    const own = words.slice(n * GRAMMAR.length, (n + 1) * GRAMMAR.length);
    for (const [i, word] of own.entries()) {
      for (let end = 1; end <= word.length; end++) assert.match(word.slice(0, end), GRAMMAR[i]);
    }
    const line = parseLine(own, new Random(n));
    assert.deepEqual([line.type, line.direction, priceOf(line, mid)], [type, direction, price]);
    assertClose(line.lots, size, size / 200);
    assert.deepEqual([`${line.waitNs}`.length, `${line.waitNs}`[0]], [`${waitNs}`.length, `${waitNs}`[0]]);
    if (type === 1) placed.push(id);
    else assert.equal(line.ordersAgo && placed.at(-line.ordersAgo), placed.includes(id) ? id : undefined);
  }
});
