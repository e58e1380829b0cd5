"""Run by python.test.js, or alone with `python -m unittest discover test/python`."""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "python"))
import lobscore  # noqa: E402

QUICK = {"only": ["scores"], "threads": 1, "resamples": 99}


def books(seed, half_spread, shape=(4, 150)):
    """Two levels a side around a wandering mid, with a tick of 100."""
    random = np.random.default_rng(seed)
    mid = 1_000_000 + 100 * random.integers(-1, 2, shape).cumsum(-1)
    prices = [mid + side * 100 * (half_spread + level) for level in (0, 1) for side in (1, -1)]
    return np.stack([column for price in prices for column in (price, random.integers(1, 500, shape))], -1)


def messages(of):
    rows = of.shape[:-1]
    times = 34200 + np.arange(np.prod(rows)).reshape(rows) / 8
    return np.stack([times, np.ones(rows), times * 8, of[..., 1], of[..., 0], -np.ones(rows)], -1)


class Compare(unittest.TestCase):
    def test_arrays_give_what_the_command_gives_for_files(self):
        real, generated = books(1, 1)[0], books(2, 2)[0]
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, "real.csv"), Path(folder, "generated.npz")]
            np.savetxt(paths[0], real, delimiter=",")
            np.savez_compressed(paths[1], np.asfortranarray(generated))
            flags = ["--only=scores", "--threads=1", "--resamples=99", "--json=-"]
            expected = json.loads(subprocess.check_output(["node", ROOT / "dist/cli/main.js", "compare", *paths, *flags]))
            result = lobscore.compare(paths[0], generated.astype("float32"), **QUICK)
        self.assertEqual(result["models"][0]["scores"], expected["models"][0]["scores"])
        self.assertEqual(result["models"][0]["scores"]["spread"]["generated"], {"n": 150, "mean": 4})

    def test_named_models_with_messages_and_uneven_sequences_are_ranked(self):
        real, near = books(1, 1), books(2, 1)
        models = {
            "far; $(x)": [books(3, 5)[0], books(4, 5)[0, :120].tolist()],
            "lr=0.1/near": {"books": near, "messages": messages(near)},
        }
        result = lobscore.compare({"books": real, "messages": messages(real)}, models, from_="09:00", **QUICK)
        summary = [(model["name"], model["rank"], model["sequences"], model["rows"]) for model in result["models"]]
        self.assertEqual(summary, [("far; $(x)", 2, 2, 270), ("lr=0.1/near", 1, 4, 600)])
        self.assertIn("limit_ask_order_depth", result["models"][1]["scores"])

    def test_a_json_file_is_written_and_training_data_may_be_an_array(self):
        real, seen = books(1, 1), books(2, 1)
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
            path = Path(folder, "result.json")
            result = lobscore.compare(real, seen, training=seen, json=path, **QUICK)
            self.assertEqual(json.loads(path.read_text()), result)
        self.assertTrue(result["models"][0]["copied"])

    def test_embeddings_may_be_arrays_of_half_precision(self):
        real, generated = np.random.default_rng(1).normal(size=(2, 60, 5)).astype("float16")
        options = {"own_embeddings": True, "threads": 1, "resamples": 99}
        minds = [
            lobscore.compare(real.astype(kind), generated.astype(kind), **options)["models"][0]["lobId"]["mind"]
            for kind in ("float16", "float64")
        ]
        self.assertEqual(*minds)

    def test_a_copy_of_the_file_finds_the_command_that_npm_installed(self):
        with tempfile.TemporaryDirectory() as folder:
            command = Path(folder, "node_modules/.bin/lobscore").resolve()
            command.parent.mkdir(parents=True)
            command.touch(0o755)
            work = Path(folder, "experiments")
            work.mkdir()
            (work / "lobscore.py").write_bytes(Path(lobscore.__file__).read_bytes())
            code = "import os, lobscore; os.environ.update(PATH='', LOBSCORE=''); print(*lobscore._command())"
            self.assertEqual(subprocess.check_output([sys.executable, "-c", code], cwd=work, text=True).strip(), str(command))

    def test_errors_carry_the_message_of_the_command(self):
        with contextlib.redirect_stderr(io.StringIO()):
            with self.assertRaisesRegex(lobscore.LobscoreError, r"shape \[5, 10\]"):
                lobscore.compare(books(1, 1), np.ones((5, 10)))
            with self.assertRaisesRegex(lobscore.LobscoreError, "best bid above") as failed:
                lobscore.compare(books(1, 1), books(2, -1), strict=True, **QUICK)
        self.assertEqual(failed.exception.result["models"][0]["rows"], 600)
        with self.assertRaisesRegex(lobscore.LobscoreError, "Unknown arrays"):
            lobscore.compare({"books": books(1, 1), "mesages": []}, "x")
