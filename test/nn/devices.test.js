import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { fromBinary } from "@bufbuild/protobuf";
import { ModelProtoSchema } from "onnx-buf";
import { loadModel, MODEL_NAMES } from "../../dist/generators/models.js";
import { simulateMarket } from "../../dist/generators/simulated-market.js";
import { compare, fit, generate, train } from "../../dist/index.js";
import { toTicks } from "../../dist/market/ticks.js";
import { createEmbedder } from "../../dist/measures/lob-id/network/embedder.js";
import { loadNetwork } from "../../dist/measures/lob-id/network/network-file.js";
import { fitNormalisation } from "../../dist/measures/lob-id/network/normalisation.js";
import { currentDevice, onDevice } from "../../dist/nn/device.js";
import { runtimeName } from "../../dist/nn/runtime.js";
import { assertClose, lobscore, scratch } from "../support/harness.js";
import { assertSameValues } from "./values.js";

/** WebGPU's limit on common cards. */
const MOST_BUFFERS = 16;

const [real] = simulateMarket({ variant: "real", sequences: 1, rows: 3000, seed: 1 });
const refusalOf = (device) => onDevice(device, async () => undefined).catch((error) => error);
const refusals = { webgpu: await refusalOf("webgpu"), cuda: await refusalOf("cuda") };
const needsNative = { skip: runtimeName() !== "native" && "needs onnxruntime-node" };

const TOKENS = { width: 16, layers: 1, vocabulary: 128, context: 32, batch: 2 };
const TINY = {
  lobs5: { width: 16, state: 4, stateBlocks: 1, fusedLayers: 1, image: 8, context: 4, batch: 2 },
  rwkv4: TOKENS,
  rwkv6: { ...TOKENS, headSize: 8, mixRank: 2, decayRank: 2 },
  lobgan: { width: 4, context: 2, batch: 4, unroll: 2 },
  difflob: { width: 8, embedding: 8, blocks: 1, context: 8, samplingSteps: 3, batch: 2 },
};
const learned = [];
for (const name of MODEL_NAMES) if ((await loadModel(name)).configOf) learned.push(name);

const fitOn = (device, model) => fit(model, real, { set: TINY[model], steps: 2, threads: 1, device });
const sampleOn = (device, fitted) => generate(fitted, { prompt: real, prompts: 2, promptRows: 40, rows: 2, device });
const trainOn = (device) => train(real, { out: join(scratch(), "a"), steps: 2, batch: 16, threads: 1, device });

function embedOn(device) {
  return onDevice(device, async () => {
    const sequence = toTicks(real, 100);
    const network = await loadNetwork({ protocol: "robust" });
    const embedder = await createEmbedder(network, fitNormalisation([sequence], 10), 10, 1);
    const overlapping = Array.from({ length: 40 }, (_, i) => 3 * i);
    const embed = (starts) => embedder.embed([{ sequence, starts }]);
    const embeddings = { disjoint: await embed([0, 100, 200]), overlapping: await embed(overlapping) };
    await embedder.release();
    return embeddings;
  });
}

/** The result of `work`, and the model and runs of every session that it opened. */
async function watch(context, work) {
  const { InferenceSession } = createRequire(import.meta.url)("onnxruntime-node");
  const { create } = InferenceSession;
  const sessions = [];
  const spy = context.mock.method(InferenceSession, "create", async (bytes, options) => {
    // An operator that WebGPU lacks is then an error, where the runtime would leave it to the CPU.
    const strict = options.executionProviders?.[0] === "webgpu" && {
      extra: { session: { disable_cpu_ep_fallback: "1" } },
    };
    const session = await create(bytes, { ...options, ...strict });
    const run = session.run.bind(session);
    const runs = [];
    session.run = async (feeds) => {
      const results = await run(feeds);
      const onHost = (tensors) => Object.entries(tensors).filter(([, { location }]) => location === "cpu");
      const outputs = Object.fromEntries(onHost(results).map(([name, { data }]) => [name, data.slice()]));
      runs.push({ sent: onHost(feeds).map(([name]) => name), outputs });
      return results;
    };
    sessions.push({ bytes, options, runs });
    return session;
  });
  return { result: await work().finally(() => spy.mock.restore()), sessions };
}

test("a device that is missing or unknown is an error, and nothing runs", async () => {
  for (const [device, refusal] of Object.entries(refusals)) {
    if (!refusal) continue;
    const message = new RegExp(`The device ${device} is not available\\. It needs `);
    await assert.rejects(trainOn(device), { name: "InputError", message });
    const { status, stdout, stderr } = lobscore(["demo", "--device", device]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, message);
  }
  await assert.rejects(compare(real, real, { device: "tpu" }), /Unknown device "tpu"/);
  await assert.rejects(fitOn("GPU", "rwkv4"), /webgpu or cuda/);
  const env = { ...process.env, LOBSCORE_RUNTIME: "wasm" };
  assert.match(lobscore(["demo", "--device", "webgpu"], { env }).stderr, /portable runtime is in use/);
});

test("no network has an operation with more buffers than WebGPU allows", needsNative, async (context) => {
  assert.deepEqual(Object.keys(TINY).sort(), learned.toSorted());
  const { sessions } = await watch(context, async () => {
    await embedOn("cpu");
    await trainOn("cpu");
    for (const model of learned) await sampleOn("cpu", await fitOn("cpu", model));
  });
  assert.ok(sessions.length > 3 * learned.length);
  for (const { bytes } of sessions) {
    for (const { opType, input, output } of fromBinary(ModelProtoSchema, bytes).graph.node) {
      assert.ok(input.length + output.length <= MOST_BUFFERS, opType);
    }
  }
});

for (const [device, refusal] of Object.entries(refusals)) {
  const needsDevice = { skip: refusal !== undefined && `needs the device ${device}` };

  /** Watches the same work on both sides, and makes sure that all of it ran on the device. */
  const onBoth = async (context, work) => {
    const [cpu, gpu] = [await watch(context, () => work("cpu")), await watch(context, () => work(device))];
    assert.ok(gpu.sessions.length > 0);
    for (const { options } of gpu.sessions) assert.deepEqual(options.executionProviders, [device]);
    return { cpu, gpu };
  };

  test(`${device}: calls at the same time keep their own device`, needsDevice, async () => {
    const later = async () => new Promise((resolve) => setImmediate(() => resolve(currentDevice())));
    assert.deepEqual(await Promise.all([onDevice(device, later), onDevice(undefined, later)]), [device, "cpu"]);
    await assert.rejects(fit("zi", real, { device }), /zi has no network/);
  });

  test(`${device}: embeddings equal the CPU's`, needsDevice, async (context) => {
    const { cpu, gpu } = await onBoth(context, embedOn);
    assertSameValues(gpu.result, cpu.result, 1e-5);
  });

  test(`${device}: a comparison on three threads equals the CPU's, and records the device`, needsDevice, async () => {
    const [a, b] = ["real", "real"].map((variant, seed) => simulateMarket({ variant, sequences: 4, rows: 500, seed }));
    const run = (name) => compare(a, b, { only: ["lob-id"], threads: 3, resamples: 99, device: name });
    const [cpu, gpu] = [await run("cpu"), await run(device)];
    assert.deepEqual([cpu.settings.device, gpu.settings.device], ["cpu", device]);
    const [expected, actual] = [cpu, gpu].map(({ models }) => models[0].lobId.mind.value);
    assertClose(actual, expected, 1e-4 * expected);
  });

  test(`${device}: training steps equal the CPU's`, needsDevice, async (context) => {
    const { cpu, gpu } = await onBoth(context, trainOn);
    assert.equal(gpu.result.device, device);
    assertClose(gpu.result.validationLoss, cpu.result.validationLoss, 1e-4);
    if (device !== "webgpu") return;
    const { weights } = await loadNetwork({ file: gpu.result.file });
    const steps = gpu.sessions.flatMap(({ runs }) => runs).filter(({ outputs }) => "%loss" in outputs);
    assert.ok(steps.length > 0);
    for (const { sent, outputs } of steps) {
      assert.ok(sent.every((name) => !(name in weights)));
      assert.deepEqual(Object.keys(outputs), ["%loss"]);
    }
  });

  for (const model of learned) {
    test(`${device}: ${model} learns and samples as on the CPU`, needsDevice, async (context) => {
      const fits = await onBoth(context, (name) => fitOn(name, model));
      assert.equal(fits.gpu.result.device, device);
      const [expected, actual] = [fits.cpu, fits.gpu].map(({ result }) => result.parameters.training.stages);
      for (const [i, { heldOutLoss }] of expected.entries()) {
        assertClose(actual[i].heldOutLoss, heldOutLoss, 1e-3 * Math.abs(heldOutLoss));
      }
      const { cpu, gpu } = await onBoth(context, (name) => sampleOn(name, fits.cpu.result));
      assert.equal(gpu.result.device, device);
      // Later steps may rightly differ, once a draw falls the other way.
      for (const [i, { runs }] of cpu.sessions.entries()) {
        for (const [step, { outputs }] of runs.slice(0, 3).entries()) {
          assertSameValues(gpu.sessions[i].runs[step].outputs, outputs, 1e-4, model);
        }
      }
    });
  }
}
