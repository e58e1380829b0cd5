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
  await writeWeightFile(file, { kind: "network", version: 2 }, {}, {});
  await refuses(/Update lobscore/);
  const withBias = (bias) => ({ ...network, weights: { ...network.weights, "classes.bias": bias } });
  await saveNetwork(file, withBias(new Float32Array(2)), {});
  await refuses(/2 values for classes.bias, not 3/);
  await saveNetwork(file, withBias(Float32Array.of(0, 0, Number.NaN)), {});
  await refuses(/damaged/);
});
