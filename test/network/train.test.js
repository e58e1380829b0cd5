import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { train } from "../../dist/api/train.js";
import { loadNetwork } from "../../dist/measures/lob-id/network/network-file.js";
import { BIN, lobscore, scratch } from "../support/harness.js";
import { trendingBooks } from "./books.js";

const books = trendingBooks(3000);
const QUICK = { steps: 4, batch: 16, threads: 1 };
const newOut = () => join(scratch(), "mine.safetensors");
const refusal = (message) => ({ name: "InputError", message });

function writeBooks({ book, rows }, file = join(scratch(), "books.csv")) {
  writeFileSync(file, Array.from({ length: rows }, (_, row) => `${book.subarray(40 * row, 40 * row + 40)}\n`).join(""));
  return file;
}

/** Leaves a checkpoint at step 2. */
async function interrupt(out, options = QUICK) {
  const controller = new AbortController();
  const onProgress = ({ stage, done }) => stage === "Training" && done === 2 && controller.abort();
  await assert.rejects(train(books, { ...options, out, onProgress, signal: controller.signal }), {
    name: "AbortError",
  });
}

for (const [protocol, steps] of Object.entries({ robust: 200, published: 100 })) {
  test(`${protocol}: it learns a trend that the book gives away, and keeps networks along the way`, async () => {
    const out = newOut();
    const result = await train(trendingBooks(15_000), { out, protocol, steps, batch: 8, keepEvery: 100 });
    assert.ok(result.test.accuracy > 0.7 && result.test.majority.accuracy < 0.4, JSON.stringify(result.test));
    const best = result.kept[result.bestStep / 100 - 1];
    const [network, kept] = [await loadNetwork({ file: out }), await loadNetwork({ file: best })];
    assert.deepEqual([network.name, network.hash, kept.name], ["mine", result.hash, `mine.step-${result.bestStep}`]);
    assert.deepEqual(kept.weights, network.weights);
  });
}

test("a run that is interrupted and resumed on other threads writes the same file", async () => {
  const out = newOut();
  await interrupt(out);
  assert.deepEqual(readdirSync(join(out, "..")), ["mine.safetensors.checkpoint"]);
  await assert.rejects(train(books, { ...QUICK, out, seed: 5 }), refusal(/another run: seed was 0 and is now 5/));
  await assert.rejects(train(trendingBooks(3000, { seed: 2 }), { ...QUICK, out }), refusal(/another run: data was/));

  const resumed = await train(books, { ...QUICK, out, threads: 2 });
  assert.equal(resumed.resumedFrom, 2);
  assert.equal(resumed.hash, (await train(books, { ...QUICK, out: newOut() })).hash);
  assert.deepEqual(readdirSync(join(out, "..")), ["mine.safetensors"]);
});

test("so does a run on the trend", async () => {
  const [out, options] = [newOut(), { ...QUICK, protocol: "published", batch: 8 }];
  await interrupt(out, options);
  const resumed = await train(books, { ...options, out });
  assert.equal(resumed.resumedFrom, 2);
  assert.equal(resumed.hash, (await train(books, { ...options, out: newOut() })).hash);
});

test("two arguments that name no instrument are split apart, even under one file name", async () => {
  const { instruments } = await train([writeBooks(books), writeBooks(books)], { ...QUICK, steps: 1, out: newOut() });
  assert.deepEqual(
    instruments.map(({ rows }) => rows),
    [3000, 3000],
  );
});

test("an existing file is replaced only with force", async () => {
  const out = newOut();
  writeFileSync(out, "precious");
  await assert.rejects(train(books, { ...QUICK, out }), refusal(/--force/));
  assert.equal(readFileSync(out, "utf8"), "precious");
  await train(books, { ...QUICK, out, force: true, protocol: "Published" });
  assert.equal((await loadNetwork({ file: out })).protocol, "published");
});

test("unusable data and options are refused with the reason", async () => {
  const out = newOut();
  const still = { ...books, book: books.book.map((_, i) => books.book[i % 40]) };
  await assert.rejects(train(trendingBooks(2000), { out }), refusal(/Too little data.*2000 rows/));
  await assert.rejects(train(new Array(50).fill(trendingBooks(150)), { out }), refusal(/Too little data/));
  await assert.rejects(train(still, { out }), refusal(/same label/));
  await assert.rejects(train(books, { out, batch: 12 }), refusal(/multiple of 8/));
  await assert.rejects(train(books, { out, protocol: "robst" }), refusal(/Did you mean "robust"/));
  await assert.rejects(train(books, { out: join(out, "deeper") }), refusal(/no folder/));
});

test("one step on the portable runtime, with a tick for each instrument and a file named twice read once", () => {
  const out = newOut();
  const inDollars = { ...books, book: books.book.map((value, i) => (i % 2 ? value : value / 100)) };
  const files = [writeBooks(books), writeBooks(inDollars)];
  const args = ["train", ...files, files[0], "--out", out, "--steps", "1", "--batch", "8"];
  const { status, stdout, stderr } = lobscore(args, { env: { ...process.env, LOBSCORE_RUNTIME: "wasm" } });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /3,000 rows, depth 10, tick 1\n.*3,000 rows, depth 10, tick 0.01\nStopped.*majority class/s);
  assert.match(stderr, /portable runtime/);
});

test("Ctrl-C leaves a checkpoint and no network", { skip: process.platform === "win32" && "no signals" }, async () => {
  const out = newOut();
  const child = spawn(process.execPath, [BIN, "train", writeBooks(books), "--out", out, "--batch", "16"]);
  const closed = once(child, "close");
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  while (!stderr.includes("Training") && child.exitCode === null) await setTimeout(20);
  child.kill("SIGINT");
  assert.equal((await closed)[0], 130, stderr);
  assert.match(stderr, /The same command resumes/);
  assert.deepEqual([existsSync(out), existsSync(`${out}.checkpoint`)], [false, true]);
});
