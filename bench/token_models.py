"""LOBS5, RWKV-4 and RWKV-6 in PyTorch, as the peer of learned-models.js.

Reads weights and one batch from the file given, and prints the loss, the gradient's norm and seconds a step as JSON.
"""
import json
import math
import sys

import torch
import torch.nn.functional as F

sys.dont_write_bytecode = True
from training_peer import about, config, given, measure, weights

CHUNK, FIELDS, DISTANCE, SIZE = 16, 22, 3, 4
W = weights()


def dense(name, x):
    return F.linear(x, W[f"{name}.weight"].T, W.get(f"{name}.bias"))


def norm(name, x):
    return F.layer_norm(x, x.shape[-1:], W[f"{name}.gain"], W[f"{name}.bias"])


def shift(x):
    return F.pad(x, (0, 0, 1, -1))


def surprise(logits, targets, weights):
    return F.cross_entropy(logits.flatten(0, -2), targets.flatten().long(), reduction="none") @ weights.flatten()


def scan(rate, x):
    """y[t] = exp(rate) y[t - 1] + x[t] on x [P, B, T], in chunks."""
    modes, batch, length = x.shape
    steps = min(CHUNK, length)
    lag = torch.arange(steps) - torch.arange(steps)[:, None]
    toeplitz = torch.exp(rate[:, None] * torch.arange(steps))[:, lag.clamp(min=0)] * (lag >= 0)
    y = (F.pad(x, (0, -length % steps)).reshape(modes, -1, steps) @ toeplitz).view(modes, batch, -1, steps)
    if length > steps:
        starts = F.pad(scan(rate * steps, y[..., -1]), (1, -1))
        y = y + starts[..., None] * torch.exp(rate[:, None] * torch.arange(1, steps + 1))[:, None, None]
    return y.flatten(2)[..., :length]


def s5_stack(stack, x, layers, span):
    for name in (f"{stack}.{layer}" for layer in range(layers)):
        u = norm(f"{name}.norm", x).flatten(0, 1)
        step = W[f"{name}.logStep"].exp()
        eigenvalue = torch.complex(-W[f"{name}.logDamping"].exp() - 2 / span / step, W[f"{name}.frequency"])
        rate = eigenvalue * step
        into = (rate.exp() - 1) / eigenvalue * torch.complex(W[f"{name}.in.real"], W[f"{name}.in.imaginary"])
        driven = torch.complex(into.real.T @ u.T, into.imag.T @ u.T)
        states = torch.view_as_real(scan(rate, driven.view(-1, *x.shape[:2]))).permute(3, 0, 1, 2).reshape(-1, len(u))
        out = torch.cat([W[f"{name}.out.{part}.weight"] for part in (0, 1)])
        g = F.silu(1.702 * torch.addmm(u * W[f"{name}.direct"], states.T, out)) / 1.702
        x = x + (g * dense(f"{name}.gate", g).sigmoid()).view(x.shape)
    return x


def marked(name, features, marks):
    return (2 * dense(name, features)).gather(1, marks)


def lobs5(tokens, images, price_marks, size_marks, targets, weights):
    context, width = config["context"], config["width"]
    x = s5_stack("messages", F.embedding(tokens, W["embedding"]), config["messageLayers"], context * FIELDS)
    books = s5_stack("book", dense("book.in", s5_stack("image", images, 1, context)), 1, context)
    joined = dense("join.tokens", x).view(-1, context, FIELDS, width) + dense("join.book", books)[:, :, None]
    fused = s5_stack("fused", joined.view(x.shape), config["fusedLayers"], context * FIELDS)
    features = norm("norm", fused).view(-1, FIELDS, width).transpose(0, 1)
    at_distance, at_size = features[DISTANCE : SIZE + 1].unbind()
    distances = dense("distance", at_distance)
    distances = distances + marked("priceMarks", at_distance, price_marks).view(len(distances), 5, -1).sum(1)
    logits = torch.baddbmm(W["fields.bias"], features, W["fields.weight"])
    logits[SIZE] += marked("sizeMarks", at_size, size_marks).view(len(distances), 2, -1).sum(1)
    others = (torch.arange(FIELDS) != DISTANCE)[:, None]
    return surprise(logits, targets * others, weights * others) + surprise(distances, targets[DISTANCE], weights[DISTANCE])


def time_mix_4(name, x):
    change = shift(x) - x
    r, k, v = (dense(f"{name}.{s}", torch.addcmul(x, change, W[f"{name}.{s}.blend"])) for s in ("receptance", "key", "value"))
    weight = (20 * (k / 20).tanh()).exp()
    terms = torch.cat([weight * v, weight])
    earlier = shift(scan(-W[f"{name}.decay"].exp(), terms.permute(2, 0, 1)).permute(1, 2, 0))
    above, below = torch.addcmul(earlier, terms, W[f"{name}.bonus"].exp()).chunk(2)
    return dense(f"{name}.output", r.sigmoid() * above / below)


def time_mix_6(name, x):
    def low_rank(part, y):
        return dense(f"{name}.{part}.up", dense(f"{name}.{part}.down", y).tanh())

    def source(part):
        return torch.addcmul(x, change, low_rank(part, query) + W[f"{name}.{part}.blend"])

    def by_head(y):
        return y.view(len(x), -1, CHUNK, heads, size).permute(1, 0, 3, 2, 4).contiguous()

    size = config["headSize"]
    heads = x.shape[2] // size
    change = shift(x) - x
    query = torch.addcmul(x, change, W[f"{name}.query.blend"])
    r, k, v, gate = (dense(f"{name}.{part}", source(part)) for part in ("receptance", "key", "value", "gate"))
    log_w = by_head(-4 * (low_rank("speed", source("decay")) + (W[f"{name}.decay"] - math.log(4))).sigmoid())
    r, k, v = by_head(r), by_head(k), by_head(v)
    fallen = log_w.cumsum(3)
    queries, keys = r * (fallen - log_w).exp(), (k * (-fallen).exp()).mT
    states = [torch.zeros(len(x), heads, size, size)]
    for added, decay in zip((keys @ v).unbind()[:-1], fallen[..., -1, :, None].exp().unbind()):
        states.append((states[-1] + added) * decay)
    bonus = (r * k * W[f"{name}.bonus"].view(heads, 1, size)).sum(-1, keepdim=True)
    y = (queries @ keys).tril(-1) @ v + queries @ torch.stack(states) + bonus * v
    y = F.layer_norm(y.permute(1, 0, 3, 2, 4), [size], eps=6.4e-4).reshape(x.shape)
    return dense(f"{name}.output", torch.addcmul(W[f"{name}.norm.bias"], y, W[f"{name}.norm.gain"]) * F.silu(gate))


def channel_mix(name, x):
    change = shift(x) - x
    k, r = (dense(f"{name}.{s}", torch.addcmul(x, change, W[f"{name}.{s}.blend"])) for s in ("key", "receptance"))
    return r.sigmoid() * dense(f"{name}.value", k.relu().square())


def rwkv(tokens, targets, weights):
    x = norm("first", F.embedding(tokens, W["embedding"]))
    time_mix = time_mix_6 if "headSize" in config else time_mix_4
    for layer in range(config["layers"]):
        x = x + time_mix(f"{layer}.time", norm(f"{layer}.time.in", x))
        x = x + channel_mix(f"{layer}.channel", norm(f"{layer}.channel.in", x))
    return surprise(dense("head", norm("last", x)), targets, weights)


if "form" in config:
    marks = given("priceMarks").long(), given("sizeMarks").long()
    network, inputs = lobs5, (given("images"), *marks, given("targets", 1), given("weights", 1))
else:
    network, inputs = rwkv, (given("targets"), given("weights"))
tokens = given("tokens").long()
print(json.dumps(measure(lambda: network(tokens, *inputs) / about["shards"], list(W.values()))))
