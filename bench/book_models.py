"""LOBGAN and DiffLOB in PyTorch, as the peer of learned-models.js. Prints the loss, the gradient's norm and seconds a step."""
import json
import sys

import torch
import torch.nn.functional as F

sys.dont_write_bytecode = True
from training_peer import about, config, given, measure, weights

W = weights()
X = {name: given(name) for name in about["inputs"] if name not in W}
PACE, MARK = 0.1, 3


def weight(name):
    return W[name] * PACE if name.startswith("generator") else W[name]


def dense(name, x):
    return F.linear(x, weight(f"{name}.weight").T, weight(f"{name}.bias"))


def read(name, states):
    # ONNX orders the gates i, o, f, g, and PyTorch i, f, g, o.
    def gates(part):
        i, o, f, g = weight(f"{name}.{part}").chunk(4, -1)
        return torch.cat([i, f, g, o], -1).t().contiguous()

    blank, bias = torch.zeros(1, len(states), config["width"]), gates("bias")
    parts = [gates("weight"), gates("recurrent"), bias, torch.zeros_like(bias)]
    _, last, _ = torch.lstm(states, (blank, blank), parts, True, 1, 0.0, True, False, True)
    return torch.cat([last[0], states[:, -1]], 1)


def stack(name, x):
    """As matrix products, which is faster than conv1d at this size."""
    x = x.view(len(x), 64, -1)
    for layer, size in enumerate([4, 4, 2]):
        x = dense(f"{name}.conv{layer}", F.leaky_relu(x, 0.2).unfold(1, size, 2).mT.flatten(2))
    return x.flatten(1)


def judge(reading, order):
    free = dense("critic.out", stack("critic", dense("critic.in", torch.cat([reading, order], 1))))
    return free + (order * dense("critic.projection", reading)).sum(1, keepdim=True)


def lobgan():
    reading = read("generator.lstm", X["reached"])
    made = stack("generator", dense("generator.in", torch.cat([reading, X["noise"]], 1))).tanh()
    logits = dense("generator.kind", torch.cat([reading, made], 1)) + torch.tensor(config["kinds"]).log()
    chances = logits.softmax(1)
    kind = chances + (((logits + X["gumbel"]) * 1e4).softmax(1) - chances).detach()
    made = torch.cat([3.5 * made[:, :5], kind], 1)
    fixed = made.detach()
    real, fake = read("critic.lstm", torch.cat([X["states"], X["reached"]])).chunk(2)
    gap = (judge(fake, 2 * fixed - made) - judge(real, X["order"])).mean()
    point = real.lerp(fake, X["mix"]), X["order"].lerp(fixed, X["mix"]).requires_grad_()
    slopes = torch.autograd.grad(judge(*point).sum(), point, create_graph=True)
    by_reading, by_order = (slope.norm(dim=1) for slope in slopes)
    penalty = ((by_order - 1).square() + (by_reading - 1).relu().square()).mean()
    return gap + 10 * penalty + F.cross_entropy(logits, X["order"][:, 5:] * X["likelihood"])


def conv(name, x, dilation=1):
    kernel = W[f"{name}.weight"]
    return F.conv2d(x, kernel, W[f"{name}.bias"], 1, [dilation * (size // 2) for size in kernel.shape[2:]], dilation)


def film(name, x):
    layer = conv if x.dim() == 4 else dense
    inner = F.silu(layer(f"{name}.hidden", x))
    gamma, beta = (layer(f"{name}.{part}", inner) for part in ("gamma", "beta"))
    return (1 + gamma, beta) if x.dim() == 4 else (1 + gamma[..., None, None], beta[..., None, None])


def difflob(memory):
    batch, rows, cells = len(X["noisy"]), config["context"], X["noisy"].shape[2] // 4

    def to_map(frames):
        return frames.mT.reshape(batch, -1, cells, rows).contiguous(memory_format=memory)

    past = to_map(X["past"])
    steady = conv("past.steady", torch.cat([past[..., :1], X["usual"].view(batch, -1, cells, 1)], 1))
    seen = conv("past.0", past) + steady * W["past.recency"] + W["past.cells"]
    told = conv("series.0", X["series"][:, :, None])
    for layer in (1, 2):
        seen, told = conv(f"past.{layer}", F.silu(seen)), conv(f"series.{layer}", F.silu(told))
    local = conv("local.out", F.silu(conv("local.past", F.silu(seen)) + conv("local.series", F.silu(told))))
    overall = dense("global.1", F.silu(dense("global.0", X["globals"])))
    step = F.silu(dense("step.1", F.silu(dense("step.0", X["step"][:, 1:]))))

    state, marked = X["noisy"].chunk(2, 2)
    evidence = torch.cat([marked, -marked], 2) * X["step"][:, :1, None]
    likely = MARK * evidence.softmax(2)
    place = torch.arange(cells) - cells // 2
    outward = ((place[:, None] * place > 0) & (place.abs() >= place[:, None].abs())).float()
    shifted = (likely[..., :cells] - likely[..., 2 * cells : 3 * cells]) @ outward
    x, skips = conv("in", to_map(torch.cat([state, likely, shifted], 2))) + W["cells"], 0
    for block in range(config["blocks"]):
        name, control = f"block{block}", f"control{block}"
        if f"{control}.in.weight" in W:
            gain, shift = film(f"{control}.global", overall)
            y = x + conv(f"{control}.in", torch.addcmul(shift, local, gain))
            y = F.silu(conv(f"{control}.1", F.silu(conv(f"{control}.0", y))))
            alike, opposite = (conv(f"{control}.{part}", X["series"][:, :, None]) for part in ("alike", "opposite"))
            lean = dense(f"{control}.lean", overall)[..., None, None] + alike - opposite * place.sign()[:, None]
            x = x + conv(f"{control}.out", y + lean.tanh())
        gain, shift = W[f"{name}.norm.gain"], W[f"{name}.norm.bias"]
        for times, plus in (film(f"{name}.step", step), film(f"{name}.global", overall)):
            gain, shift = gain * times, shift * times + plus
        y = torch.addcmul(shift, F.group_norm(x, config["groups"]), gain)
        gain, shift = film(f"{name}.local", local)
        signal, gate = conv(f"{name}.gated", torch.addcmul(shift, y, gain), 2 ** (block % 5)).chunk(2, 1)
        gated = signal.tanh() * gate.sigmoid()
        skips = skips + conv(f"{name}.skip", gated)
        if block < config["blocks"] - 1:
            x = x + conv(f"{name}.residual", gated)
    out = conv("out.1", conv("out.0", skips.relu()).relu()).reshape(batch, -1, rows).mT
    marks = out[..., 2 * cells :] + 4 * W["out.marks"] + evidence
    surprise = -(X["marks"] * marks.log_softmax(2)).sum(2).mean()
    return F.mse_loss(out[..., : 2 * cells], X["velocity"]) + 0.5 * surprise


trained = [each for each in W.values() if each.requires_grad]
if "blocks" in config:
    runs = [measure(lambda: difflob(memory), trained) for memory in (torch.contiguous_format, torch.channels_last)]
else:
    runs = [measure(lobgan, trained)]
print(json.dumps({**runs[0], "seconds": min(run["seconds"] for run in runs)}))
