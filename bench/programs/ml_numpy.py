"""ml.c's workloads in NumPy: ml_numpy.py [small|full] [NAME...]

Shapes are the reverse of ml.c's. "check" is the RMS of the first step's result.
"""

import importlib
import itertools
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

np: Any = importlib.import_module("numpy")
Step = Callable[..., Any]
SMALL = "small" in sys.argv[1:]


def generator() -> Step:
    """Gives ml.c's rnd."""
    seeds = itertools.count(1)

    def rnd(mean: float, sd: float, *dims: int) -> Any:
        x = np.arange(math.prod(dims), dtype=np.uint32) + np.uint32(next(seeds) * 0x9E3779B9 & 0xFFFFFFFF)
        for _ in range(2):
            x = (x ^ x >> 16) * np.uint32(0x45D9F3B)
        x ^= x >> 16
        return ((x / 2.0**32 - 0.5) * math.sqrt(12) * sd + mean).astype(np.float32).reshape(dims[::-1])

    return rnd


def softmax(x: Any) -> Any:
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def attend(q: Any, k: Any, v: Any) -> Any:
    queries, keys = q.shape[1], k.shape[1]
    s = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[2])
    return softmax(np.where(np.tri(queries, keys, keys - queries, dtype=bool), s, -np.inf)) @ v


def layer_norm(x: Any, gain: Any, bias: Any) -> Any:
    c = x - x.mean(-1, keepdims=True)
    return c / np.sqrt((c * c).mean(-1, keepdims=True) + 1e-5) * gain + bias


def gpt2(rnd: Step, ctx: int, T: int) -> Step:
    D, H, V = (64, 4, 1000) if SMALL else (768, 12, 50257)
    wte, wpe, gf, bf = rnd(0, 0.02, D, V), rnd(0, 0.02, D, 1024), rnd(1, 0.02, D), rnd(0, 0.02, D)

    def norm() -> list[Any]:
        return [rnd(1, 0.02, D), rnd(0, 0.02, D)]

    def dense(outputs: int, inputs: int) -> list[Any]:
        return [rnd(0, 0.02, outputs, inputs), rnd(0, 0.02, outputs)]

    def layer() -> list[Any]:
        weights = norm() + dense(3 * D, D) + dense(D, D) + norm() + dense(4 * D, D) + dense(D, 4 * D)
        return weights + [rnd(0, 0.5, D // H, ctx, H) for _ in range(2)]

    layers = [layer() for _ in range(12)]
    prompt, token = np.arange(ctx) * 37 % V, [7]

    def step() -> Any:
        x = wte[prompt if T > 1 else token] + wpe[ctx - T : ctx]
        for g1, b1, wqkv, bqkv, wo, bo, g2, b2, wfc, bfc, wpr, bpr, keys, values in layers:
            q, k, v = (layer_norm(x, g1, b1) @ wqkv + bqkv).reshape(T, 3, H, D // H).transpose(1, 2, 0, 3)
            keys[:, -T:], values[:, -T:] = k, v
            x = x + attend(q, keys, values).swapaxes(0, 1).reshape(T, D) @ wo + bo
            h = layer_norm(x, g2, b2) @ wfc + bfc
            x = x + 0.5 * h * (1 + np.tanh(0.7978845608028654 * (h + 0.044715 * h * h * h))) @ wpr + bpr
        logits = layer_norm(x[-1:], gf, bf) @ wte.T
        token[0] = int(logits.argmax())
        return logits

    return step


def attention(rnd: Step) -> Step:
    H, n = (4, 128) if SMALL else (16, 4096)
    # NumPy has no fast product in f16.
    q, k, v = (rnd(0, 1, 64, n, H).astype(np.float16).astype(np.float32) for _ in range(3))
    return lambda: attend(q, k, v)


def mlp(rnd: Step) -> Step:
    n, B = ([784, 64, 64, 10], 32) if SMALL else ([784, 1024, 1024, 10], 256)
    P = [p for i in range(3) for p in (rnd(0, 1 / math.sqrt(n[i]), n[i + 1], n[i]), rnd(0, 0.02, n[i + 1]))]
    M, S = ([np.zeros_like(p) for p in P] for _ in range(2))
    x, hot, steps = rnd(0, 1, 784, B), np.arange(10) == np.arange(B)[:, None] % 10, itertools.count(1)

    def step() -> Any:
        h1 = np.maximum(x @ P[0] + P[1], 0)
        h2 = np.maximum(h1 @ P[2] + P[3], 0)
        chances = softmax(h2 @ P[4] + P[5])
        d3 = (chances - hot) / B
        d2 = d3 @ P[4].T * (h2 > 0)
        d1 = d2 @ P[2].T * (h1 > 0)
        gradients, t = [x.T @ d1, d1.sum(0), h1.T @ d2, d2.sum(0), h2.T @ d3, d3.sum(0)], next(steps)
        for p, m, s, g in zip(P, M, S, gradients, strict=True):
            m[:], s[:] = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g * g
            p -= 1e-3 * (m / (1 - 0.9**t)) / (np.sqrt(s / (1 - 0.999**t)) + 1e-8)
        return -np.log(chances[hot]).mean()

    return step


def conv(rnd: Step) -> Step:
    C, n, B = (8, 14, 4) if SMALL else (64, 56, 64)
    x, w = rnd(0, 1, n, n, C, B), rnd(0, 0.05, 3, 3, C, C)[:, :, ::-1, ::-1]  # gpuarray flips its filter

    def step() -> Any:
        padded = np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
        return np.tensordot(windows, w, ((1, 4, 5), (1, 2, 3)))

    return step


WORK: dict[str, Step] = {
    "gpt2_decode": lambda rnd: gpt2(rnd, 32 if SMALL else 256, 1),
    "gpt2_prefill": lambda rnd: gpt2(rnd, *[64 if SMALL else 1024] * 2),
    "attention": attention,
    "mlp_train": mlp,
    "conv_layer": conv,
}


def run(name: str) -> None:
    step = WORK[name](generator())
    check = math.sqrt(np.mean(np.square(step()), dtype=np.float64))
    times = []
    for _ in range(5):
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    print(f"{name:16} {1e6 * statistics.median(times):10.1f} us/step  check {check:.5g}", flush=True)


if __name__ == "__main__":
    names = [word for word in sys.argv[1:] if word not in ("small", "full")]
    if set(names) - set(WORK):
        sys.exit(__doc__)
    for name in names or WORK:
        run(name)
