"""Score generated limit-order-book data against real data, from Python.

This file needs NumPy and the ``lobscore`` command, and computes nothing itself::

    import lobscore
    result = lobscore.compare(real_books, generated_books)
    print(result["models"][0]["summary"]["l1"]["mean"])

The command is the environment variable LOBSCORE if that is set, else the one
in the package that this file came with, else ``lobscore`` on the PATH, else
the one that npm installed in the working folder or above it.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

__all__ = ["compare", "LobscoreError"]

_ARRAY_NAMES = {"books", "messages", "times", "asks", "bids"}
_REPEATED_OPTIONS = {"plugin", "oracle"}
_EXIT_FAILED_CHECK = 1


class LobscoreError(RuntimeError):
    """Unusable input or options. After a failed ``strict`` or ``fail_above``, ``result`` holds the scores."""

    def __init__(self, message, result=None):
        super().__init__(message)
        self.result = result


def compare(real, generated, **options):
    """Run ``lobscore compare`` and return its result as a dict.

    Each side is one of:

    - a path to a file, a folder or a glob;
    - books, as an array or tensor ``[rows, 4 * levels]`` or ``[sequences, rows, 4 * levels]``,
      each level as ask price, ask size, bid price, bid size;
    - a dict with ``books``, and LOBSTER's ``messages`` ``[..., rows, 6]`` or ``times`` in seconds;
    - a list of such arrays or dicts, one for each sequence;
    - a pandas DataFrame with named columns.

    For a ranking, ``generated`` is a dict of those by model name, or a list of paths.
    ``training`` is given as a side is.
    Options are the command's, such as ``seed=1``, ``only=["scores"]`` or ``html="report.html"``.
    Write ``from_`` for ``--from``.
    """
    with tempfile.TemporaryDirectory(prefix="lobscore-") as folder:
        as_path = _as_embeddings if options.get("own_embeddings") else _as_path
        paths = [as_path(real, Path(folder, "real"))]
        for index, (name, data) in enumerate(_models(generated)):
            path = as_path(data, Path(folder, f"model-{index}"))
            paths.append(f"{name}={path}" if name else path)
        if options.get("training") is not None:
            options["training"] = _as_path(options["training"], Path(folder, "training"))
        options["json"] = options.get("json") or "-"
        return _run(["compare", *_flags(options), "--", *paths], options["json"])


def _is_path(data):
    return isinstance(data, (str, os.PathLike))


def _models(generated):
    """Each model's name and data. The name is None where the command takes it from the path."""
    if isinstance(generated, Mapping) and not _ARRAY_NAMES & set(generated):
        models = [(str(name), data) for name, data in generated.items()]
    elif isinstance(generated, (list, tuple)) and all(map(_is_path, generated)):
        models = [(None, path) for path in generated]
    elif isinstance(generated, (list, tuple)) and any(map(_is_path, generated)):
        raise LobscoreError("A list holds either paths or one model's sequences. Give the models as a dict by name.")
    elif generated is None:
        models = []
    else:
        models = [(None if _is_path(generated) else "generated", generated)]
    if not models:
        raise LobscoreError("There is no generated data to compare.")
    return models


def _as_array(values):
    if hasattr(values, "detach"):  # A PyTorch tensor, perhaps on a GPU.
        values = values.detach().cpu()
        if values.is_floating_point() and values.element_size() < 4:  # NumPy has no bfloat16.
            values = values.float()
    array = np.ascontiguousarray(values)
    if array.dtype == np.float16:
        array = array.astype(np.float32)
    if array.dtype.kind not in "fiuMm":
        raise LobscoreError(f"Expected an array of numbers, found values of type {array.dtype}.")
    return array


def _is_sequence(data):
    return isinstance(data, Mapping) or (data.ndim if hasattr(data, "ndim") else np.ndim(data)) >= 2


def _as_path(data, folder):
    """The path of the data, which is first written into ``folder`` if it is in memory."""
    if _is_path(data):
        return os.path.expanduser(os.fspath(data))
    folder.mkdir()
    several = isinstance(data, (list, tuple)) and len(data) > 0 and _is_sequence(data[0])
    for index, sequence in enumerate(data if several else [data]):
        if hasattr(sequence, "to_csv") and all(isinstance(name, str) for name in sequence.columns):
            sequence.to_csv(folder / f"{index}.csv")
            continue
        arrays = sequence if isinstance(sequence, Mapping) else {"books": sequence}
        if unknown := set(arrays) - _ARRAY_NAMES:
            raise LobscoreError(f"Unknown arrays {sorted(unknown)}. The choices are {sorted(_ARRAY_NAMES)}.")
        np.savez(folder / f"{index}.npz", **{name: _as_array(a) for name, a in arrays.items() if a is not None})
    return str(folder)


def _as_embeddings(data, stem):
    if _is_path(data):
        return _as_path(data, stem)
    np.save(stem, _as_array(data))
    return f"{stem}.npy"


def _flags(options):
    for key, value in options.items():
        flag = "--" + key.rstrip("_").replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{name}={entry}" for name, entry in value.items()]
        elif isinstance(value, (set, frozenset)):
            value = sorted(value)
        if value is True:
            yield flag
        elif isinstance(value, (list, tuple)) and key in _REPEATED_OPTIONS:
            yield from (f"{flag}={entry}" for entry in value)
        elif isinstance(value, (list, tuple)):
            yield f"{flag}={','.join(map(str, value))}"
        elif value is not None and value is not False:
            yield f"{flag}={value}"


def _command():
    bundled = Path(__file__).resolve().parent.parent / "dist" / "cli" / "main.js"
    program = os.environ.get("LOBSCORE") or (str(bundled) if bundled.is_file() else "lobscore")
    command = ["node", program] if program.endswith(".js") else [program]
    installs = (str(folder / "node_modules" / ".bin") for folder in (Path.cwd(), *Path.cwd().parents))
    found = shutil.which(command[0]) or shutil.which(command[0], path=os.pathsep.join(installs))
    if found is None:
        raise LobscoreError(f"{command[0]} was not found. Install lobscore, or set LOBSCORE to its path.")
    return [found, *command[1:]]


def _run(arguments, json_path):
    """Progress and notes go to ``sys.stderr`` as they come, so that a notebook shows them."""
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [*_command(), *arguments], stdout=output, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as process:
            try:
                remarks = []
                for line in process.stderr:
                    remarks.append(line)
                    sys.stderr.write(line)
            except BaseException:
                process.terminate()
                raise
        output.seek(0)
        text = output.read()
    finished = text and process.returncode in (0, _EXIT_FAILED_CHECK)
    result = json.loads(text if json_path == "-" else Path(json_path).read_bytes()) if finished else None
    if process.returncode == 0:
        return result
    raise LobscoreError("".join(remarks[-10:]).strip() or f"lobscore ended with status {process.returncode}.", result)
