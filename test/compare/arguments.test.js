import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { regroupArguments } from "../../dist/api/expanded-globs.js";
import { convert } from "../../dist/index.js";
import { market } from "../support/books.js";
import { lobscore, scratch } from "../support/harness.js";

test("both files of a pair, as a shell's glob gives them, are one argument", async () => {
  const files = [];
  for (const seed of [1, 2]) {
    const out = scratch();
    await convert(market(seed, { sequences: 1 }), { out });
    files.push(...readdirSync(out).map((name) => join(out, name)));
  }
  assert.equal(files.length, 4);
  const { models } = JSON.parse(lobscore(["compare", ...files, "--only", "scores", "--json", "-"]).stdout);
  assert.deepEqual(
    models.map(({ copied, rank }) => [copied, rank]),
    [[false, 1]],
  );
});

test("a folder of sequences that a shell has expanded is refused, but a prompt's real and generated files are not", () => {
  const file = (id, suffix = "") => `data/X_2023-01-03_message_real_id_${id}${suffix}.csv`;
  assert.throws(() => regroupArguments([file(1), file(2)]), /put the glob in quotes/);
  assert.equal(regroupArguments([file(1), file(1, "_gen_id_0"), file(1, "_gen_id_1")]).length, 3);
});

test("control characters in an argument reach the terminal as text", () => {
  const { stderr } = lobscore(["compare", "a\u001b[31m", "b"]);
  assert.match(stderr, /a\\u001b\[31m/);
});

test("on many threads, where the calling one only hands out tasks, the output is the same and nothing else is printed", () => {
  const run = (threads) =>
    lobscore(["demo", "--only", "scores", "--threads", threads, "--json", "-"], { cwd: scratch() });
  const [one, many] = [run("1"), run("6")];
  assert.equal(many.stdout, one.stdout);
  assert.doesNotMatch(many.stderr, /Warning/);
});
