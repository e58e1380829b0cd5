import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { convert, fit } from "../../dist/index.js";
import { market } from "../support/books.js";
import { BIN, scratch } from "../support/harness.js";

const folder = scratch();
const [real, model] = [join(folder, "real"), join(folder, "zi.json")];
await convert(market(1, { sequences: 200, rows: 1000 }), { out: real });
await fit("zi", market(1), { out: model });

const COMMANDS = {
  convert: ["convert", real],
  generate: ["generate", model, "--prompt", real, "--rollouts", "100"],
  "generate --long": ["generate", model, "--prompt", real, "--long", "--rows", "100000000"],
};

for (const [name, args] of Object.entries(COMMANDS)) {
  test(`Ctrl-C stops ${name} and leaves no partial file`, async () => {
    const out = join(folder, name);
    const child = spawn(process.execPath, [BIN, ...args, "--out", out], { stdio: "ignore" });
    const ended = once(child, "exit");
    while (child.exitCode === null && !(existsSync(out) && readdirSync(out).length > 0)) await setTimeout(2);
    child.kill("SIGINT");
    assert.deepEqual(await ended, [null, "SIGINT"]);
    assert.deepEqual(readdirSync(out), []);
  });
}
