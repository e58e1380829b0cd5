import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/harness.js";

const python = [process.env.LOBSCORE_PYTHON, "python3", "/usr/bin/python3", "python"].find(
  (program) => program && spawnSync(program, ["-c", "import numpy"]).status === 0,
);

test("lobscore.py passes its tests", { skip: !python && "needs a Python with NumPy" }, () => {
  const { status, stderr } = spawnSync(python, ["-B", "-m", "unittest", "discover", join(ROOT, "test/python")], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
  assert.match(stderr, /Ran [1-9]/);
});
