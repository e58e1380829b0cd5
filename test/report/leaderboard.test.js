import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { report } from "../../dist/api/report.js";
import { figure } from "../../dist/common/words.js";
import { scratch } from "../support/harness.js";
import { compared, market, renamed, treeResult } from "./results.js";

const plain = await compared({ worse: market("worse"), better: market("better") }, { only: ["scores"] });
const tree = await treeResult();
const MARKUP = "a|b_c *d* <e> [f](g) $h$ & 5% #i {j} ~^\\input --k";

function records(csv) {
  const [header, ...rows] = csv
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((value, i) => [header[i], value])));
}

test("CSV has every digit, best first, and an empty field for what was not measured", async () => {
  const [first, second] = records(await report(plain, "csv"));
  const { value, low, high, floor, pValue } = plain.models[0].summary.l1.mean;
  assert.deepEqual([first.rank, first.model, second.rank, second.model], ["1", "better", "2", "worse"]);
  assert.deepEqual(
    ["", "_low", "_high", "_floor", "_p"].map((part) => Number(second[`l1${part}`])),
    [value, low, high, floor, pValue],
  );
  assert.equal(second.mind, "");
});

test("a tree has mean and deviation overall and for each stock, in all three formats", async () => {
  const rows = records(await report(tree, "csv"));
  assert.deepEqual(
    rows.map(({ stock }) => stock),
    ["overall", "overall", "AAA", "AAA", "BBB", "BBB"],
  );
  const { mean, deviation } = tree.leaderboard.stocks[1].rows[1].l1;
  assert.deepEqual([rows[5].l1, rows[5].l1_deviation, rows[5].stock_days].map(Number), [mean, deviation, 2]);
  assert.ok(
    (await report(tree, "markdown")).includes(`| 2 | worse | BBB | 2 | ${figure(mean)} ± ${figure(deviation)} |`),
  );
  assert.ok((await report(tree, "latex")).includes(`2 & worse & 2 & $${figure(mean)} \\pm ${figure(deviation)}$`));
});

test("Markdown and LaTeX give intervals and floors, and drop empty columns", async () => {
  const [value, low, high, floor] = ["value", "low", "high", "floor"].map((key) =>
    figure(plain.models[0].summary.l1.mean[key]),
  );
  const [markdown, latex] = [await report(plain, "markdown"), await report(plain, "latex")];
  assert.ok(markdown.includes(`| 2 | worse | ${value} [${low}, ${high}] | ${floor} |`));
  assert.ok(latex.includes(`2 & worse & $${value}_{${low}}^{${high}}$`));
  assert.ok(latex.includes(`floor & \\scriptsize$${floor}$`));
  assert.doesNotMatch(markdown + latex, /MIND/);
});

test("a spreadsheet gets names as text", async () => {
  const fields = {
    "=1+1": "'=1+1",
    "+a": "'+a",
    "-a": "'-a",
    " @a": "' @a",
    "a;=b": `"a;'=b"`,
    'a,"b"': '"a,""b"""',
    "\t=a": "\\u0009=a",
    "a-b": "a-b",
  };
  for (const [name, field] of Object.entries(fields)) {
    assert.ok((await report(renamed(plain, { worse: name }), "csv")).includes(`\n2,${field},`), name);
  }
  assert.ok((await report(renamed(tree, { AAA: "=A1" }), "csv")).includes(",'=A1,"));
});

test("markup in a name is escaped for Markdown and LaTeX", async () => {
  const result = renamed(plain, { worse: MARKUP });
  assert.ok(
    (await report(result, "markdown")).includes(
      String.raw`a\|b\_c \*d\* \<e\> \[f\](g) \$h\$ \& 5% \#i {j} \~^\\input`,
    ),
  );
  assert.ok(
    (await report(result, "latex")).includes(
      String.raw`\$h\$ \& 5\% \#i \{j\} \textasciitilde{}\textasciicircum{}\textbackslash{}input -{}-k`,
    ),
  );
});

const hasLatex = spawnSync("kpsewhich", ["booktabs.sty"]).status === 0;

test("LaTeX compiles the tables", { skip: !hasLatex && "needs pdflatex with booktabs" }, async () => {
  const folder = scratch();
  const tables = await Promise.all(
    [plain, tree].map((result) => report(renamed(result, { worse: MARKUP, AAA: '`é"' }), "latex")),
  );
  writeFileSync(
    join(folder, "paper.tex"),
    `\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n${tables.join("")}\\end{document}`,
  );
  const { status, stdout } = spawnSync("pdflatex", ["-halt-on-error", "-draftmode", "paper.tex"], {
    cwd: folder,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout);
});

test("an unknown format is refused with the nearest one", async () => {
  await assert.rejects(report(plain, "markdwn"), { name: "InputError", message: /"markdown"/ });
});
