"""DeepLOB in PyTorch, written from the paper (arXiv 1808.03668), as the reference for tests and benchmarks.

Run alone, it writes fixtures/pytorch.json: outputs and gradients for weights and inputs that the test makes too.
"""

import json
import math
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional as F

UNITS = 64


class Layer(nn.Conv2d):
    """A convolution that keeps the length in time, then a leaky rectifier. `axis` is that of time, 2 or 3."""

    def __init__(self, channels, units, axis, time=1, width=1):
        # An even kernel looks one row further ahead than back: pad both ends by the greater, and drop the first row.
        kernel, stride, padding = (pair[:: 1 if axis == 2 else -1] for pair in [(time, width), (1, width), (time // 2, 0)])
        super().__init__(channels, units, kernel, stride, padding)
        self.axis, self.surplus = axis, 1 - time % 2

    def forward(self, x):
        y = F.leaky_relu(super().forward(x), 0.01, inplace=True)
        return y.narrow(self.axis, 1, x.shape[self.axis]) if self.surplus else y


class DeepLob(nn.Module):
    """Reads [batch, 1, 100, 40] if time is on `axis` 2, and [batch, 1, 40, 100] if it is on 3."""

    def __init__(self, axis=2):
        super().__init__()
        self.axis = axis
        self.named = {}
        for block, (channels, width) in enumerate([(1, 2), (16, 2), (16, 10)], 1):
            self.named[f"block{block}.merge"] = Layer(channels, 16, axis, width=width)
            self.named[f"block{block}.time1"] = Layer(16, 16, axis, time=4)
            self.named[f"block{block}.time2"] = Layer(16, 16, axis, time=4)
        self.blocks = nn.Sequential(*self.named.values())
        self.short = nn.Sequential(Layer(16, 32, axis), Layer(32, 32, axis, time=3))
        self.long = nn.Sequential(Layer(16, 32, axis), Layer(32, 32, axis, time=5))
        pool = nn.MaxPool2d((3, 1), 1, (1, 0)) if axis == 2 else nn.MaxPool2d((1, 3), 1, (0, 1))
        self.pool = nn.Sequential(pool, Layer(16, 32, axis))
        self.named |= {"short.widen": self.short[0], "short.time": self.short[1], "pool.widen": self.pool[1]}
        self.named |= {"long.widen": self.long[0], "long.time": self.long[1]}
        self.lstm = nn.LSTM(96, UNITS, batch_first=True)
        self.classes = nn.Linear(UNITS, 3)
        self.register_buffer("scaling", torch.eye(96))

    def inception(self, windows):
        """[batch, 96, 100]"""
        x = self.blocks(windows)
        return torch.cat([self.short(x), self.long(x), self.pool(x)], 1).flatten(2)

    def embed(self, windows):
        return self.inception(windows).mean(2) @ self.scaling

    def forward(self, windows):
        return self.classes(self.lstm(self.inception(windows).transpose(1, 2))[0][:, -1])

    def layouts(self):
        """For each of lobscore's parameters: ours, and the function that rearranges it to lobscore's flat layout."""

        def gates(x):  # input, forget, candidate, output -> input, output, forget, candidate
            return x.reshape(4, UNITS, -1)[[0, 3, 1, 2]].reshape(4 * UNITS, -1).T.flatten()

        found = {}
        for name, layer in self.named.items():
            found[f"{name}.weight"] = (layer.weight, lambda x: x.permute(2, 3, 1, 0).flatten())
            found[f"{name}.bias"] = (layer.bias, torch.flatten)
        return found | {
            "lstm.weight": (self.lstm.weight_ih_l0, gates),
            "lstm.recurrent": (self.lstm.weight_hh_l0, gates),
            "lstm.bias": (self.lstm.bias_ih_l0, gates),
            "classes.weight": (self.classes.weight, lambda x: x.T.flatten()),
            "classes.bias": (self.classes.bias, torch.flatten),
        }

    @torch.no_grad()
    def load(self, values_of):
        """Takes each parameter from `values_of(name, size)`. The paper's LSTM has one bias, so the second is 0."""
        self.lstm.bias_hh_l0.zero_()
        self.scaling.copy_(values_of("scaling.weight", 96 * 96).reshape(96, 96))
        for name, (tensor, flatten) in self.layouts().items():
            places = flatten(torch.arange(tensor.numel()).reshape(tensor.shape))
            tensor.view(-1)[places] = values_of(name, tensor.numel()).to(tensor.dtype)
        return self


def seeded(name, size, scale):
    """Uniform on (-scale, scale) from Park and Miller's generator, rounded to float32."""
    state, values = sum((i + 1) * ord(letter) for i, letter in enumerate(name)), []
    for _ in range(size):
        state = state * 48271 % 2147483647
        values.append((2 * state / 2147483647 - 1) * scale)
    return torch.tensor(values, dtype=torch.float32).double()


def write_fixture():
    network = DeepLob().double().load(lambda name, size: seeded(name, size, min(0.4, 9 / math.sqrt(size))))
    windows = seeded("features", 8000, 2).reshape(2, 1, 100, 40).requires_grad_()
    logits = network(windows)
    loss = F.cross_entropy(logits, torch.tensor([2, 0]))
    loss.backward()
    slopes = {name: flatten(tensor.grad) for name, (tensor, flatten) in network.layouts().items()}
    slopes["features"] = windows.grad.flatten()

    def rounded(x):
        return [float(f"{value:.7g}") for value in x.flatten().tolist()]

    def digest(slope):  # its norm, and its products with three fixed directions
        return rounded(torch.stack([slope.norm(), *(slope @ seeded(f"direction {i}", len(slope), 1) for i in range(3))]))

    fixture = {"embeddings": rounded(network.embed(windows)), "logits": rounded(logits), "loss": rounded(loss)}
    fixture["gradients"] = {name: digest(slope) for name, slope in slopes.items()}
    (Path(__file__).parent / "fixtures" / "pytorch.json").write_text(json.dumps(fixture) + "\n")


if __name__ == "__main__":
    write_fixture()
