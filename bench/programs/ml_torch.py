"""ml.c's workloads in PyTorch: ml_torch.py eager|compile|reduce-overhead [small|full] [NAME...] [--wait]

attention is the plain formula and attention_sdpa the fused call. mlp_train is autograd with fused Adam (the
compiled peers compile forward and backward); mlp_train_manual is ml.c's formulas as one graph.
"check" is the RMS of the first step's result, and should agree with ml.c's.
"""

import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from turns import take_turns

torch: Any = importlib.import_module("torch")
F = torch.nn.functional
Step = Callable[..., Any]

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True
DEV = "cuda" if torch.cuda.is_available() else "cpu"
PEER = sys.argv[1] if len(sys.argv) > 1 else "eager"
SMALL = "small" in sys.argv[2:]
seed = 0


def sync() -> None:
    if DEV == "cuda":
        torch.cuda.synchronize()


def static(t: Any) -> Any:
    if PEER == "reduce-overhead":  # or CUDA graphs copy it each step, or refuse to let it be written
        torch._dynamo.mark_static_address(t)
    return t


def rnd(mean: float, sd: float, *dims: int) -> Any:
    """ml.c's numbers; dims are column-major, so the shape is their reverse."""
    global seed
    seed += 1
    x = (torch.arange(math.prod(dims), device=DEV) + seed * 0x9E3779B9) & 0xFFFFFFFF
    for _ in range(2):
        x = ((x ^ (x >> 16)) * 0x45D9F3B) & 0xFFFFFFFF
    x = x ^ (x >> 16)
    return static(((x.double() / 2**32 - 0.5) * (math.sqrt(12) * sd) + mean).float().reshape(dims[::-1]))


def without_gradients(f: Step) -> Step:
    wrapped: Step = torch.no_grad()(f)
    return wrapped


def build(f: Step) -> Any:
    if PEER == "eager":
        return f
    return torch.compile(f, mode=None if PEER == "compile" else PEER, fullgraph=True, dynamic=False)


def gpt2(ctx: int, T: int) -> Step:
    D, H, V = (64, 4, 1000) if SMALL else (768, 12, 50257)
    wte, wpe, gf, bf = rnd(0, 0.02, D, V), rnd(0, 0.02, D, 1024), rnd(1, 0.02, D), rnd(0, 0.02, D)
    layers = [
        (
            rnd(1, 0.02, D),
            rnd(0, 0.02, D),
            rnd(0, 0.02, 3 * D, D),
            rnd(0, 0.02, 3 * D),
            rnd(0, 0.02, D, D),
            rnd(0, 0.02, D),
            rnd(1, 0.02, D),
            rnd(0, 0.02, D),
            rnd(0, 0.02, 4 * D, D),
            rnd(0, 0.02, 4 * D),
            rnd(0, 0.02, D, 4 * D),
            rnd(0, 0.02, D),
            rnd(0, 0.5, D // H, ctx, H),
            rnd(0, 0.5, D // H, ctx, H),
        )
        for _ in range(12)
    ]
    pos = ctx - T

    def forward(tokens: Any) -> Any:
        x = F.embedding(tokens, wte) + wpe[pos:ctx]
        for g1, b1, wqkv, bqkv, wo, bo, g2, b2, wfc, bfc, wpr, bpr, K, Vc in layers:
            q, k, v = (
                torch.addmm(bqkv, F.layer_norm(x, (D,), g1, b1), wqkv)
                .view(T, 3, H, D // H)
                .permute(1, 2, 0, 3)
            )
            K[:, pos:ctx] = k
            Vc[:, pos:ctx] = v
            if T > 1:
                y = F.scaled_dot_product_attention(q[None], K[None], Vc[None], is_causal=True)[0]
            else:
                y = torch.softmax(q @ K.transpose(1, 2) / math.sqrt(D // H), -1) @ Vc
            x = x + torch.addmm(bo, y.transpose(0, 1).reshape(T, D), wo)
            h = F.gelu(torch.addmm(bfc, F.layer_norm(x, (D,), g2, b2), wfc), approximate="tanh")
            x = x + torch.addmm(bpr, h, wpr)
        logits = F.layer_norm(x[-1:], (D,), gf, bf) @ wte.T
        return logits, logits.argmax()

    f, token = build(forward), [7]
    prompt = static(torch.arange(ctx, device=DEV) * 37 % V)

    def step() -> Any:
        logits, best = f(prompt if T > 1 else torch.tensor(token, device=DEV))
        token[0] = best.item()
        return logits

    return without_gradients(step)


def attention(sdpa: bool) -> Step:
    H, n = (4, 128) if SMALL else (16, 4096)
    q, k, v = (static(rnd(0, 1, 64, n, H)[None].half()) for _ in range(3))

    def plain(q: Any, k: Any, v: Any) -> Any:
        i = torch.arange(n, device=DEV)
        s = (q @ k.transpose(-1, -2) * 0.125).masked_fill(i[None, :] > i[:, None], -math.inf)
        return torch.softmax(s, -1) @ v

    def fused(q: Any, k: Any, v: Any) -> Any:
        return F.scaled_dot_product_attention(q, k, v, is_causal=True)

    f = build(fused if sdpa else plain)
    return lambda: f(q, k, v)


def mlp(manual: bool) -> Step:
    n, B = ([784, 64, 64, 10], 32) if SMALL else ([784, 1024, 1024, 10], 256)
    P = [t for i in range(3) for t in (rnd(0, 1 / math.sqrt(n[i]), n[i + 1], n[i]), rnd(0, 0.02, n[i + 1]))]
    x, y = rnd(0, 1, 784, B), static(torch.arange(B, device=DEV) % 10)

    def forward() -> Any:
        h1 = torch.addmm(P[1], x, P[0]).relu()
        h2 = torch.addmm(P[3], h1, P[2]).relu()
        return h1, h2, torch.addmm(P[5], h2, P[4])

    if not manual:
        P = [torch.nn.Parameter(p) for p in P]
        opt = torch.optim.Adam(P, lr=1e-3, fused=True)
        f = build(lambda: F.cross_entropy(forward()[2], y))

        def step() -> Any:
            opt.zero_grad(set_to_none=True)
            loss = f()
            loss.backward()
            opt.step()
            return loss

        return step

    M, S = ([static(torch.zeros_like(p)) for p in P] for _ in range(2))
    t = static(torch.zeros((), device=DEV))

    def whole() -> Any:
        h1, h2, z = forward()
        logp, hot = z.log_softmax(1), (torch.arange(10, device=DEV) == y[:, None]).float()
        d3 = (logp.exp() - hot) / B
        d2 = (d3 @ P[4].T) * (h2 > 0)
        d1 = (d2 @ P[2].T) * (h1 > 0)
        t.add_(1)
        c1, c2 = 1 - 0.9**t, 1 - 0.999**t
        for p, m, s, g in zip(
            P, M, S, [x.T @ d1, d1.sum(0), h1.T @ d2, d2.sum(0), h2.T @ d3, d3.sum(0)], strict=True
        ):
            m.mul_(0.9).add_(g, alpha=0.1)
            s.mul_(0.999).addcmul_(g, g, value=0.001)
            p.sub_(1e-3 * (m / c1) / ((s / c2).sqrt() + 1e-8))
        return (logp * hot).sum() / -B

    return without_gradients(build(whole))


def conv() -> Step:
    C, n, B = (8, 14, 4) if SMALL else (64, 56, 64)
    x, w = rnd(0, 1, n, n, C, B), static(rnd(0, 0.05, 3, 3, C, C).flip(2, 3))  # gpuarray flips its filter
    f = build(lambda x, w: F.conv2d(x, w, padding=1))
    return lambda: f(x, w)


WORK: dict[str, Step] = {
    "gpt2_decode": lambda: gpt2(32 if SMALL else 256, 1),
    "gpt2_prefill": lambda: gpt2(*[64 if SMALL else 1024] * 2),
    "attention": lambda: attention(False),
    "attention_sdpa": lambda: attention(True),
    "mlp_train": lambda: mlp(False),
    "mlp_train_manual": lambda: mlp(True),
    "conv_layer": conv,
}


def timed(step: Any) -> Any:
    t = time.perf_counter()
    if PEER == "reduce-overhead":
        torch.compiler.cudagraph_mark_step_begin()
    out = step()
    sync()
    return time.perf_counter() - t, out


def prepare(name: str) -> Callable[[], None]:
    global seed
    seed = 0
    step = WORK[name]()
    sync()
    first, out = timed(step)
    check = out.detach().float().square().mean().sqrt().item()
    del out
    for _ in range(4):
        timed(step)

    def measure() -> None:
        times: list[float] = []
        began = time.perf_counter()
        while len(times) < 200 and (len(times) < 3 or time.perf_counter() - began < 0.2):
            times.append(timed(step)[0])
        each = statistics.median(times)
        print(f"{name:16} {1e6 * each:10.1f} us/step  first {1e3 * first:8.1f} ms  check {check:.5g}")

    return measure


def main() -> int:
    names = [word for word in sys.argv[2:] if word not in ("small", "full", "--wait")]
    if PEER not in ("eager", "compile", "reduce-overhead") or set(names) - set(WORK):
        sys.exit(f"{__doc__}Workloads: {' '.join(WORK)}")
    return take_turns(names or list(WORK), prepare, lambda: None)


if __name__ == "__main__":
    sys.exit(main())
