// Installs the package into empty folders as users do. It needs the npm registry, so `npm test` leaves it out.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT, scratch } from "./support/harness.js";

/** Without what `npm run` passes down from this checkout's .npmrc. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(onnx|local_prefix)/i.test(name)),
);

function run(cwd, command, args, more = {}) {
  return execFileSync(command, args, {
    cwd,
    env: { ...env, ...more },
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 26,
  });
}

function install(specifier, more) {
  const folder = scratch();
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run(folder, "npm", ["install", "--prefer-offline", specifier], more);
  return folder;
}

const PROGRAM = `
import { compare, type Result } from "lobscore";
const books = (spread: number) => ({ books: Float64Array.of(100 + spread, 5, 100, 7), levels: 1 });
const result: Result = await compare(books(1), books(2), { only: ["scores"] });
// @ts-expect-error: the types are real ones.
const wrong: string = result.models[0].scores.spread.l1.value;
console.log(wrong);
`;

function checkInstalled(folder) {
  const result = JSON.parse(run(folder, join(folder, "node_modules/.bin/lobscore"), ["demo", "--json", "-"]));
  assert.deepEqual(result.ranking.mind, ["better imitation", "worse imitation"]);
  assert.ok(existsSync(join(folder, "lobscore-demo.html")));
  writeFileSync(join(folder, "program.ts"), PROGRAM);
  run(folder, join(ROOT, "node_modules/.bin/tsc"), [
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "program.ts",
  ]);
  assert.equal(run(folder, process.execPath, ["program.js"]).trim(), "1");
  return result;
}

describe("installed in an empty folder", () => {
  const packed = scratch();
  const [{ filename }] = JSON.parse(run(ROOT, "npm", ["pack", "--json", "--silent", "--pack-destination", packed]));
  const tarball = join(packed, filename);

  test("from a tarball with plain npm install, the demo runs and the typed library imports", () => {
    checkInstalled(install(tarball));
  });

  test("from git with plain npm install, likewise", () => {
    checkInstalled(install(`git+${pathToFileURL(ROOT)}`));
  });

  test("with the README's variable, it has the native runtime", () => {
    assert.match(readFileSync(join(ROOT, "README.md"), "utf8"), /ONNXRUNTIME_NODE_INSTALL=skip npm install/);
    const folder = install(tarball, { ONNXRUNTIME_NODE_INSTALL: "skip" });
    assert.equal(checkInstalled(folder).settings.runtime, "native");
  });
});
