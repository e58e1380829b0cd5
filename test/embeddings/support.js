import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BIN, ROOT } from "../support/harness.js";

const PYTHON = "/usr/bin/python3";

export const needsPandas = {
  skip: spawnSync(PYTHON, ["-c", "import numpy, pandas"]).status !== 0 && `needs ${PYTHON} with NumPy and pandas`,
};

/** The fenced blocks of one language on a page of the docs. */
export function blocksOf(page, language) {
  const text = readFileSync(join(ROOT, "docs", page), "utf8");
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(([, code]) => code);
}

function run(program, args) {
  const env = { ...process.env, PYTHONPATH: join(ROOT, "python"), PYTHONDONTWRITEBYTECODE: "1", LOBSCORE: BIN };
  const { status, stdout, stderr } = spawnSync(program, args, { env, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stdout;
}

export const python = (code) => run(PYTHON, ["-c", code]);
export const shell = (code) => run("bash", ["-ec", `lobscore() { node "$LOBSCORE" "$@"; }\n${code}`]);

export function saveNpy(path, shape, values) {
  const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${shape.join(", ")},), }`.padEnd(117);
  const opening = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1");
  writeFileSync(path, Buffer.concat([opening, new Uint8Array(Float64Array.from(values).buffer)]));
  return path;
}

export function saveBooks(path, sequences) {
  const [{ rows, levels }] = sequences;
  return saveNpy(
    path,
    [sequences.length, rows, 4 * levels],
    sequences.flatMap(({ book }) => [...book]),
  );
}

export function readFloats(path, start = 0) {
  return new Float32Array(Uint8Array.from(readFileSync(path).subarray(start)).buffer);
}
