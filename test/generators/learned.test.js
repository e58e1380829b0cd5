import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { z } from "zod";
import { fit } from "../../dist/api/fit.js";
import { generate } from "../../dist/api/generate.js";
import { readFitted } from "../../dist/api/generators/fitted-file.js";
import { writeLobster } from "../../dist/formats/lobster-writer.js";
import { SCHEDULE } from "../../dist/generators/learned/config.js";
import { learnedGenerator } from "../../dist/generators/learned/learned.js";
import { quantilesOf, Scale } from "../../dist/generators/learned/scale.js";
import { splitInTime } from "../../dist/generators/learned/split.js";
import { sliceRows } from "../../dist/market/sequence.js";
import * as op from "../../dist/nn/ops/index.js";
import { zeros } from "../../dist/nn/parameters.js";
import { input } from "../../dist/nn/tensor.js";
import { deviation, mean } from "../../dist/stats/describe.js";
import { Random } from "../../dist/stats/random.js";
import { assertClose, BIN, lobscore, scratch } from "../support/harness.js";
import { REAL } from "./token-support.js";

const refuses = (promise, message) => assert.rejects(promise, { name: "InputError", message });

/** Two stages: `a` learns the mean of noisy ones, and then `a + b` that of noisy threes. */
const toy = learnedGenerator({
  name: "toy",
  makes: "books",
  config: z.object(SCHEDULE),
  codec: z.null(),
  presets: { small: { steps: 120, batch: 1, learningRate: 0.2 } },
  plan(_, { steps, learningRate }) {
    const stage = (names, target) => ({
      ...{ name: names.join(""), steps, learningRate, heldOut: [{ x: Float32Array.of(target) }] },
      loss: (parameter) =>
        op.mean(op.square(names.reduce((rest, name) => op.sub(rest, parameter(name, [1], zeros)), input("x", [1])))),
      batch: (random) => ({ x: Float32Array.of(target + 0.1 * random.normal()) }),
      trains: (name) => name === names.at(-1),
    });
    return { codec: null, stages: [stage(["a"], 1), stage(["a", "b"], 3)] };
  },
});

test("the last eighth of the rows is held out, across sequences", () => {
  const { training, heldOut } = splitInTime(
    [0, 750, 1550].map((from, i) => sliceRows(REAL, from, from + [750, 800, 50][i])),
  );
  assert.deepEqual(
    [training, heldOut].map((part) => part.map(({ rows }) => rows)),
    [
      [750, 650],
      [150, 50],
    ],
  );
  assert.equal(heldOut[0].timeNs[0], REAL.timeNs[1400]);
});

test("a run that is interrupted in either stage resumes to the same weights", async () => {
  const { weights, training } = await toy.fit([REAL], { seed: 1 });
  assertClose(weights.a[0], 1, 0.03);
  assertClose(weights.b[0], 2, 0.05);
  assert.deepEqual(
    training.stages.map(({ steps }) => steps),
    [120, 120],
  );
  for (const [name, step] of [
    ["a", 37],
    ["a", 120],
    ["ab", 55],
  ]) {
    const [controller, notes] = [new AbortController(), []];
    const settings = { seed: 1, checkpoint: join(scratch(), "state"), onNote: (note) => notes.push(note) };
    const onProgress = ({ stage, done }) => stage === name && done === step && controller.abort();
    await assert.rejects(toy.fit([REAL], { ...settings, signal: controller.signal, onProgress }), {
      name: "AbortError",
    });
    await refuses(toy.fit([sliceRows(REAL, 1)], settings), /from another run: data was/);
    await refuses(toy.fit([REAL], { ...settings, steps: 9 }), /steps was 120 and is now 9/);
    assert.deepEqual((await toy.fit([REAL], settings)).weights, weights);
    assert.match(notes[0], new RegExp(`Resumed from step ${step % 120} of 120`));
  }
});

test("a time budget ends every stage, with its held-out loss", async () => {
  const details = [];
  const { training } = await toy.fit([REAL], {
    seed: 1,
    steps: 1e9,
    minutes: 0.001,
    onProgress: ({ detail }) => details.push(detail),
  });
  assert.deepEqual(
    training.stages.map(({ stopped }) => stopped),
    ["time", "time"],
  );
  assert.match(details.at(-1), /best held-out \d/);
});

test("options that cannot be used are refused before any data is read", async () => {
  await refuses(fit("difflob", "missing", { set: { widht: 8 } }), /Did you mean "width"/);
  await refuses(fit("difflob", "missing", { set: { width: 1e6 } }), /width=1000000/);
  await refuses(fit("difflob", "missing", { set: { width: 9 } }), /multiple of the groups/);
  await refuses(fit("lobgan", "missing", { preset: "large" }), /small, published/);
  await refuses(fit("lobgan", "missing", { minutes: 0 }), /minutes is 0/);
  await refuses(fit("zi", "missing", { minutes: 1 }), /zi takes no --minutes/);
  await refuses(generate(await fit("zi", REAL), { prompt: "missing", regime: "null" }), /zi takes no --regime/);
});

test("an interrupt leaves a checkpoint, from which the same command goes on", async () => {
  const cwd = scratch();
  const [messageFile, bookFile] = ["message", "orderbook"].map((role) => join(cwd, `SIM_2024-03-01_${role}_10.csv`));
  await writeLobster([REAL], { messageFile, bookFile });
  const args = ["fit", "lobgan", bookFile, ..."--out g --steps 360 --set width=2,context=1,batch=2".split(" ")];
  const child = spawn(process.execPath, [BIN, ...args], { cwd });
  const closed = once(child, "close");
  while (!existsSync(join(cwd, "g.checkpoint")) && child.exitCode === null) await setTimeout(2);
  child.kill("SIGINT");
  assert.equal((await closed)[0], 130);
  assert.ok(!existsSync(join(cwd, "g")));
  const { stdout, stderr } = lobscore(args, { cwd });
  assert.match(stderr, /Resumed from step \d+ of 360/);
  assert.match(stdout, /first 2,625 rows, and held out the last 375\.\nTraining: 360 steps; kept step/);
  assert.ok(!existsSync(join(cwd, "g.checkpoint")));
});

test("weight files of version 1 open, and damaged ones are refused with the reason", async () => {
  const file = join(scratch(), "fitted");
  for (const model of ["lobgan", "difflob"]) {
    const bytes = gunzipSync(readFileSync(new URL(`fixtures/${model}.v1.safetensors.gz`, import.meta.url)));
    writeFileSync(file, bytes);
    assert.equal((await generate(file, { prompt: REAL, prompts: 1, rows: 9 })).generated[0].rows, 9);
    const fitted = await readFitted(file);
    const parameters = { ...fitted.parameters, config: { ...fitted.parameters.config, width: 6 } };
    await refuses(generate({ ...fitted, parameters }, { prompt: REAL }), /damaged at parameters\.weights\./);
    writeFileSync(file, bytes.subarray(0, -4));
    await refuses(generate(file, { prompt: REAL }), /damaged/);
  }
});

test("normal scores decode to the value, and drawn ones are standard normal", () => {
  const random = new Random(1);
  const sizes = Array.from({ length: 20_000 }, () => (random.uniform() < 0.6 ? 100 : 1 + random.integer(30) * 7));
  const scale = new Scale(quantilesOf(sizes));
  const scores = sizes.map((size) => scale.drawScore(size, random));
  assert.deepEqual(
    scores.map((score) => scale.value(score)),
    sizes,
  );
  assert.deepEqual(
    sizes.map((size) => scale.value(scale.score(size))),
    sizes,
  );
  assertClose(mean(scores), 0, 0.02);
  assertClose(deviation(scores), 1, 0.02);
  assert.deepEqual([scale.value(-99), scale.value(99)], [1, 204]);
});
