import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadNetwork, saveNetwork } from "../../dist/measures/lob-id/network/network-file.js";
import { writeWeightFile } from "../../dist/nn/weight-file.js";
import { scratch } from "../support/harness.js";
import { untrainedNetwork } from "./books.js";

const file = join(scratch(), "network");
const network = untrainedNetwork("published");
const refuses = (message) => assert.rejects(loadNetwork({ file }), { name: "InputError", message });

test("a network comes back from its file as it was, with the file's hash", async () => {
  await saveNetwork(file, network, {});
  const hash = createHash("sha256").update(readFileSync(file)).digest("hex");
  assert.deepEqual(await loadNetwork({ file }), { ...network, hash });
});

test("a file that is missing, cut short or something else is refused", async () => {
  await assert.rejects(loadNetwork({ file: `${file}-missing` }), { name: "InputError", message: /Cannot read/ });
  await saveNetwork(file, network, {});
  const whole = readFileSync(file);
  for (const content of ["", "1,2,3,4\n5,6,7,8\n", whole.subarray(0, 100), whole.subarray(0, -4)]) {
    writeFileSync(file, content);
    await refuses(/not a lobscore network, or it is damaged/);
  }
});

test("a checkpoint, a later format, and weights that are missing or not numbers are refused", async () => {
  await writeWeightFile(file, { kind: "checkpoint", version: 1 }, {}, {});
  await refuses(/is a lobscore checkpoint, not a network/);
  await writeWeightFile(file, { kind: "network", version: 3 }, {}, {});
  await refuses(/Update lobscore/);
  const withBias = (bias) => ({ ...network, weights: { ...network.weights, "classes.bias": bias } });
  await saveNetwork(file, withBias(new Float32Array(2)), {});
  await refuses(/2 values for classes.bias, not 3/);
  await saveNetwork(file, withBias(Float32Array.of(0, 0, Number.NaN)), {});
  await refuses(/damaged/);
});

test("a shipped network's name always means the same file", async () => {
  const shipped = {
    robust: ["deeplob-robust-2", "65af6936801540f305d084fcc70268c6eecf099a607a7a914af68bf4756eb6b0"],
    published: ["deeplob-published-1", "6c4f28fe41db54d6a1d2c7b68e4c2f58709cef79a57853e8d275f185a596bc25"],
  };
  for (const [protocol, expected] of Object.entries(shipped)) {
    const found = await loadNetwork({ protocol });
    assert.deepEqual([found.protocol, found.name, found.hash], [protocol, ...expected]);
  }
});

test("a shipped network opens by its name, and one from before the scaling has the identity", async () => {
  const { hash, weights } = await loadNetwork({ file: "DeepLOB-robust-1" });
  assert.equal(hash, "06943c47d8a9200eac7f3b0ed13d353c622284a7021daaa7c88870e7ecf38bc0");
  assert.ok(weights["scaling.weight"].every((value, i) => value === Number(i % 96 === Math.floor(i / 96))));
  await assert.rejects(loadNetwork({ file: "deeplob-robust-0" }), { message: /shipped networks are deeplob-robust-2/ });
});
