import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { convert } from "../../dist/index.js";
import { market } from "../support/books.js";
import { BIN, ROOT, scratch } from "../support/harness.js";

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

function examples(page, language) {
  const blocks = [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(
    ([, code]) => code,
  );
  assert.ok(blocks.length > 0, `${page} has no ${language} example`);
  return blocks;
}

/** A user's project, with lobscore installed and the data that the examples name. */
const project = scratch();
mkdirSync(join(project, "node_modules/.bin"), { recursive: true });
symlinkSync(ROOT, join(project, "node_modules/lobscore"));
symlinkSync(BIN, join(project, "node_modules/.bin/lobscore"));
cpSync(join(ROOT, "python/lobscore.py"), join(project, "lobscore.py"));
const shape = { sequences: 20, rows: 200 };
for (const [folder, variant] of Object.entries({ real: "real", "model-a": "better", "model-b": "worse" })) {
  await convert(market(1, { ...shape, variant }), { out: join(project, folder) });
}

function run(command, args) {
  const env = { ...process.env, PATH: `${join(project, "node_modules/.bin")}${delimiter}${process.env.PATH}` };
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: project, env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stdout;
}

test("the README's commands run", () => {
  // Those that install are run by CI itself.
  const commands = examples("README.md", "sh").filter((code) => !code.includes("npm install"));
  assert.match(run("sh", ["-ec", commands.join("\n")]), /Ranking/);
  assert.ok(existsSync(join(project, "report.html")));
});

test("the JavaScript of the README and of the library page runs", () => {
  for (const code of ["README.md", "docs/library.md"].flatMap((page) => examples(page, "js"))) {
    writeFileSync(join(project, "example.mjs"), code);
    assert.match(run(process.execPath, ["example.mjs"]), /\d/);
  }
});

const python = ["python3", "/usr/bin/python3"].find((name) => spawnSync(name, ["-c", "import numpy"]).status === 0);

test("the README's Python runs", { skip: !python && "needs Python with NumPy" }, () => {
  const books = "numpy.stack([numpy.loadtxt(f, delimiter=',') for f in glob.glob('model-a/*orderbook*')])";
  const [code] = examples("README.md", "python");
  assert.match(run(python, ["-c", `import glob, numpy\nsamples = ${books}\n${code}`]), /'floor'/);
});

test("every link between pages leads to a file and a heading, and the README lists every page", () => {
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const page of PAGES) {
    for (const [, target, fragment] of read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const path = target ? join(dirname(page), target) : page;
      assert.ok(existsSync(join(ROOT, path)), `${page} links to ${target}`);
      const headings = fragment ? [...read(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchor(heading)) : [""];
      assert.ok(headings.includes(fragment), `${page} links to ${target}#${fragment}`);
    }
    assert.ok(page === "README.md" || read("README.md").includes(`(${page})`), `the README lacks ${page}`);
  }
});
