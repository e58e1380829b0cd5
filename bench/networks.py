"""PyTorch's side of networks.js: its best rate over layouts and batches, as JSON, and its embeddings as a file."""

import itertools
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch

sys.path.append(str(Path(__file__).parent.parent / "test" / "network"))
from deeplob import DeepLob

folder, threads = Path(sys.argv[1]), int(sys.argv[2])
torch.set_num_threads(threads)
weights = json.loads((folder / "weights.json").read_text())
windows = torch.from_numpy(np.fromfile(folder / "features", np.float32)).reshape(-1, 1, 100, 40)


def prepare(axis, memory):
    network = DeepLob(axis).load(lambda name, _: torch.tensor(weights[name])).to(memory_format=memory)
    return network, (windows if axis == 2 else windows.transpose(2, 3)).contiguous(memory_format=memory)


def embedding(network):
    return torch.inference_mode()(network.embed)


def training(network):
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, fused=True)

    def step(batch):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(batch), torch.arange(len(batch)) % 3).backward()
        optimiser.step()

    return step


def rate(work, axis, memory, size, seconds):
    """Windows a second, from the median time of a batch."""
    network, data = prepare(axis, memory)
    run, times = work(network), []
    run(data[:size])
    for batch in itertools.cycle(data.split(size)):
        start = time.perf_counter()
        run(batch)
        times.append(time.perf_counter() - start)
        if sum(times) > seconds and len(times) > 1:
            return size / np.median(times)


def best(work, sizes):
    """The best layout at the first batch size, then the best size in that layout, then that pair for longer."""
    layouts = itertools.product([2, 3], [torch.contiguous_format, torch.channels_last])
    axis, memory = max(layouts, key=lambda layout: rate(work, *layout, sizes[0], 0.15))
    size = max(sizes, key=lambda size: rate(work, axis, memory, size, 0.2))
    setting = f"batch {size}, time on axis {axis}, {str(memory).removeprefix('torch.')}"
    return {"rate": rate(work, axis, memory, size, 1.5), "setting": setting}


network, data = prepare(2, torch.contiguous_format)
torch.cat([embedding(network)(batch) for batch in data.split(32)]).numpy().tofile(folder / "embeddings")
print(json.dumps({"embedding": best(embedding, [32, 8, 16, 64, 128]), "training": best(training, [32, 16, 64, 128])}))
