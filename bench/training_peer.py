"""PyTorch's side of training-peer.js: the weights and the batch in the file given, and the timed steps."""
import json
import statistics
import struct
import sys
import time

import numpy as np
import torch

raw = open(sys.argv[1], "rb").read()
start = 8 + struct.unpack("<Q", raw[:8])[0]
header = json.loads(raw[8:start])
about = json.loads(header.pop("__metadata__")["about"])
config = about["config"]
torch.set_num_threads(about["threads"])
torch.set_flush_denormal(True)


def read(name, shape):
    first, last = header[name]["data_offsets"]
    return torch.tensor(np.frombuffer(raw[start + first : start + last], "<f4")).view(shape)


def given(name, axis=0):
    """An input, with all shards as one batch."""
    return torch.cat([read(f"{shard} {name}", about["inputs"][name]) for shard in range(about["shards"])], axis)


def weights():
    return {name: read(name, shape).requires_grad_(name in about["trained"]) for name, shape in about["parameters"].items()}


def measure(loss_of, parameters):
    """The first loss and its gradient's norm, and the median seconds a step."""
    optimiser = torch.optim.Adam(parameters, 1e-4, fused=True)
    steps = []
    for _ in range(about["steps"]):
        begun = time.perf_counter()
        optimiser.zero_grad()
        loss = loss_of()
        loss.backward()
        norm = None if steps else torch.nn.utils.get_total_norm([each.grad for each in parameters]).item()
        optimiser.step()
        steps.append((loss.item(), norm, time.perf_counter() - begun))
    return {"loss": steps[0][0], "gradientNorm": steps[0][1], "seconds": statistics.median(step[2] for step in steps)}
