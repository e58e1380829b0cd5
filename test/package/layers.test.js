import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/harness.js";

const SOURCE = join(ROOT, "src");

/** From the table in docs/architecture.md. Any folder may import `common` and the types of `result`. */
function allowedImports() {
  const rows = readFileSync(join(ROOT, "docs/architecture.md"), "utf8").matchAll(/^\| `(\w+)\/` +\|.*\| (.*?) +\|$/gm);
  return new Map([...rows].map(([, folder, names]) => [folder, [folder, "common", "result", ...names.split(", ")]]));
}

test("imports flow in the direction that the architecture page gives", () => {
  const allowed = allowedImports();
  const folderOf = (path) => relative(SOURCE, path).split(sep)[0];
  const wrong = readdirSync(SOURCE, { recursive: true })
    .filter((name) => name.endsWith(".ts") && name !== "index.ts")
    .flatMap((name) => {
      const path = join(SOURCE, name);
      const may = allowed.get(folderOf(path)) ?? [];
      const imports = [...readFileSync(path, "utf8").matchAll(/(?:from |import\()["`](\.[^"`]+)/g)];
      const targets = imports.map(([, target]) => folderOf(join(dirname(path), target)));
      return targets.filter((target) => !may.includes(target)).map((target) => `${name} imports ${target}`);
    });
  assert.deepEqual(wrong, []);
});
