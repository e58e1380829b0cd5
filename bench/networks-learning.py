"""PyTorch's side of networks-learning.js: one run, read as JSON, in the layout that networks.py finds fastest."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

sys.path.append(str(Path(__file__).parent.parent / "test" / "network"))
from deeplob import DeepLob

folder, run = Path(sys.argv[1]), json.load(sys.stdin)
torch.set_num_threads(run["threads"])
torch.set_flush_denormal(True)
torch.manual_seed(run["seed"])


def read(name, kind):
    return torch.from_numpy(np.fromfile(folder / name, kind))


def laid_out(windows):
    return windows[:, None].contiguous(memory_format=torch.channels_last)


training = read("training", np.float32).reshape(10, -1, 40).unfold(1, 100, 1)  # [depth, window, 40, 100]
validation = laid_out(read("validation", np.float32).reshape(-1, 100, 40).transpose(1, 2))
labels, held_labels = (read(f"{part}-labels", np.uint8).long() for part in ["training", "validation"])

network = DeepLob(3).load(lambda name, _: torch.tensor(run["weights"][name])).to(memory_format=torch.channels_last)
optimiser = torch.optim.Adam(network.parameters(), run["rate"], fused=True)


def step(size):
    chosen = torch.randint(len(labels), (size,))
    depths = torch.where(torch.rand(size) < run["cutShare"], torch.randint(9, (size,)), 9)
    optimiser.zero_grad()
    F.cross_entropy(network(laid_out(training[depths, chosen])), labels[chosen]).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), run["clipNorm"], foreach=True)
    optimiser.step()


checks, seconds = [], 0
for _ in range(run["windows"] // run["checkWindows"]):
    start = time.perf_counter()
    for _ in range(run["checkWindows"] // run["batch"]):
        step(run["batch"])
    seconds += time.perf_counter() - start
    with torch.no_grad():
        logits = torch.cat([network(batch) for batch in validation.split(32)])
    checks.append({"loss": F.cross_entropy(logits, held_labels).item(), "seconds": seconds})
print(json.dumps(checks))
