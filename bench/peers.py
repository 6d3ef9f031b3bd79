#!/usr/bin/env python3
"""The workloads of bench.c and loops.c for other array libraries.

Each line gives a name, microseconds a step and the first call's milliseconds; a program's adds its steps and
its result. These libraries are row-major, so every shape and axis here is the reverse of bench.c's.
"""

import argparse
import importlib
import itertools
import math
import os
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

Step = Callable[..., Any]
Shape = tuple[int, ...]
Maker = Callable[[], list[Any]]


@dataclass
class Peer:
    """A library: its NumPy-like module, and what that spells differently."""

    xp: Any
    rand: Callable[[Shape], Any]
    erf: Step
    fft: Step
    transpose: Step
    sync: Callable[[Any], object] = lambda result: None
    compile: Callable[[Step], Step] = lambda step: step
    seed: Callable[[], Any] = lambda: None
    draw: Step | None = None
    empty_pool: Callable[[], object] = lambda: None
    csr: Step | None = None  # takes a SciPy matrix; the peers that have it run the whole programs


def numpy_peer(_gpu: bool) -> Peer:
    np, special, fft = map(importlib.import_module, ("numpy", "scipy.special", "scipy.fft"))
    rng = np.random.default_rng(0)
    return Peer(
        np,
        lambda shape: rng.random(shape, dtype=np.float32),
        special.erf,
        lambda x: fft.fft(x, workers=-1),
        lambda x: np.ascontiguousarray(x.T),
        csr=lambda matrix: matrix,
    )


def cupy_peer(_gpu: bool) -> Peer:
    cp, special, sparse = map(importlib.import_module, ("cupy", "cupyx.scipy.special", "cupyx.scipy.sparse"))
    return Peer(
        cp,
        lambda shape: cp.random.random(shape, dtype=cp.float32),
        special.erf,
        cp.fft.fft,
        lambda x: cp.ascontiguousarray(x.T),
        sync=lambda result: cp.cuda.Device().synchronize(),
        empty_pool=lambda: cp.get_default_memory_pool().free_all_blocks(),
        csr=sparse.csr_matrix,
    )


def torch_peer(gpu: bool) -> Peer:
    torch = importlib.import_module("torch")
    torch.set_float32_matmul_precision("highest")
    return Peer(
        torch,
        lambda shape: torch.rand(shape, device="cuda" if gpu else "cpu"),
        torch.erf,
        torch.fft.fft,
        lambda x: x.T.contiguous(),
        sync=lambda result: torch.cuda.synchronize() if gpu else None,
        empty_pool=torch.cuda.empty_cache,
    )


def compiled_torch_peer(gpu: bool) -> Peer:
    peer = torch_peer(gpu)
    # Without fullgraph, a part that cannot be compiled would quietly run uncompiled.
    peer.compile = lambda step: peer.xp.compile(step, dynamic=False, fullgraph=True)
    return peer


def jax_peer(gpu: bool) -> Peer:
    os.environ["JAX_PLATFORMS"] = "cuda" if gpu else "cpu"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax, jnp, special = map(importlib.import_module, ("jax", "jax.numpy", "jax.scipy.special"))
    jax.config.update("jax_default_matmul_precision", "highest")
    keys = map(jax.random.PRNGKey, itertools.count())
    return Peer(
        jnp,
        lambda shape: jax.random.uniform(next(keys), shape),
        special.erf,
        jnp.fft.fft,
        jnp.transpose,
        sync=jax.block_until_ready,
        compile=jax.jit,
        # The keys are arguments, or the compiler would be free to fold the draws into constants.
        seed=lambda: next(keys),
        draw=jax.random.uniform,
    )


PEERS = {
    "numpy": numpy_peer,
    "numexpr": numpy_peer,
    "cupy": cupy_peer,
    "torch": torch_peer,
    "torch.compile": compiled_torch_peer,
    "jax": jax_peer,
}


def heat(xp: Any, u: Any) -> Any:
    vertical, horizontal = xp.roll(u, 1, 1) + xp.roll(u, -1, 1), xp.roll(u, 1, 0) + xp.roll(u, -1, 0)
    return u + 0.2 * (vertical + horizontal - 4 * u)


def workloads(peer: Peer, gpu: bool) -> dict[str, tuple[Step, Maker]]:
    """Each workload's step, and a function that makes its inputs."""
    xp = peer.xp
    side = 1 if gpu else 4
    n, rows = 2**27 // side**2, 32768 // side**2

    def random(*shapes: Shape) -> Maker:
        return lambda: [peer.rand(shape) for shape in shapes]

    def chain(a: Any, b: Any, c: Any) -> Any:
        return (a * b + c) / (b + 1) - 2 * a

    def black_scholes(spot: Any, strike: Any, rate: Any, volatility: Any, years: Any) -> Any:
        spread = volatility * xp.sqrt(years)
        d1 = (xp.log(spot / strike) + (rate + 0.5 * (volatility * volatility)) * years) / spread
        n1 = 0.5 * (1 + peer.erf(d1 * math.sqrt(0.5)))
        n2 = 0.5 * (1 + peer.erf((d1 - spread) * math.sqrt(0.5)))
        discounted = strike * xp.exp(-rate * years)
        return spot * n1 - discounted * n2, discounted * (1 - n2) - spot * (1 - n1)

    def pi(*seeds: Any) -> Any:
        x, y = [peer.draw(seed, (n,)) if peer.draw else peer.rand((n,)) for seed in seeds]
        return xp.count_nonzero(x * x + y * y < 1)

    def softmax(x: Any) -> Any:
        e = xp.exp(x - xp.amax(x, 1)[:, None])
        return e / e.sum(1)[:, None]

    square, signals = (8192 // side, 8192 // side), (rows // 2, 4096)
    return {
        "chain": (chain, random((n,), (n,), (n,))),
        "black_scholes": (black_scholes, random(*[(n // 2,)] * 5)),
        "distance": (lambda a, b: ((a - b) ** 2).sum(), random((n,), (n,))),
        "pi": (pi, lambda: [peer.seed(), peer.seed()]),
        "softmax": (softmax, random((rows, 4096))),
        "column_sum": (lambda x: x.sum(0), random((rows, 4096))),
        "kmeans": (lambda p, c: ((p - c) ** 2).sum(2).argmin(1), random((n // 128, 1, 16), (64, 16))),
        "heat": (lambda u: heat(xp, u), random(square)),
        "transpose": (peer.transpose, random((8192 // side, 16384 // side))),
        "scan": (lambda x: xp.cumsum(x, 0), random((n,))),
        "sort": (lambda x: xp.sort(x), random((n // 2,))),
        "fft": (lambda x: peer.fft(x), lambda: [peer.rand(signals) + 1j * peer.rand(signals)]),
        "gemm": (lambda a, b: a @ b, random(square, square)),
        "small": (chain, random((1024,), (1024,), (1024,))),
    }


def numexpr_steps() -> dict[str, Step]:
    """numexpr can express these workloads only."""
    evaluate = importlib.import_module("numexpr").evaluate

    def chain(a: Any, b: Any, c: Any) -> Any:
        return evaluate("(a*b + c)/(b + 1) - 2*a", {"a": a, "b": b, "c": c})

    def distance(a: Any, b: Any) -> Any:
        return evaluate("(a - b)**2", {"a": a, "b": b}).sum()

    return {"chain": chain, "small": chain, "distance": distance}


def programs(peer: Peer, gpu: bool, path: str | None) -> dict[str, tuple[Step, Maker]]:
    """Each program and its inputs. It takes a limit on its steps, and returns their number and a result."""
    xp, csr = peer.xp, peer.csr
    if not csr:
        return {}
    io, sparse = map(importlib.import_module, ("scipy.io", "scipy.sparse"))

    # The numbers stay on the device, but for the test that ends the loop.
    def solve(limit: int, matrix: Any, diagonal: Any, b: Any) -> tuple[int, float]:
        x, r, p = xp.zeros_like(b), b, b / diagonal
        rz, scale, steps = r.dot(p), math.sqrt(float(b.dot(b))), 0
        while steps < limit and math.sqrt(float(r.dot(r))) > 1e-10 * scale:
            product = matrix @ p
            alpha = rz / p.dot(product)
            x = x + alpha * p
            r = r - alpha * product
            z = r / diagonal
            previous, rz = rz, r.dot(z)
            p = z + rz / previous * p
            steps += 1
        r = b - matrix @ x
        return steps, math.sqrt(float(r.dot(r))) / scale

    def cool(limit: int, u: Any) -> tuple[int, float]:
        for _ in range(limit):
            u = heat(xp, u)
        return limit, float(u.max())

    def system(limit: int, entries: Any) -> list[Any]:
        matrix = sparse.csr_matrix(entries, dtype=float)
        matrix.sum_duplicates()
        on_device = csr(matrix)
        return [limit, on_device, xp.asarray(matrix.diagonal()), on_device @ xp.ones(matrix.shape[0])]

    def poisson() -> list[Any]:
        line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(2000, 2000))
        return system(50, sparse.kronsum(line, line, format="csr"))

    def hot_disc() -> list[Any]:
        side = 4096 if gpu else 1024
        squares = (xp.arange(side) - side // 2) ** 2
        return [1000, xp.where(squares[:, None] + squares < 400, 100, 1).astype(xp.float32)]

    table: dict[str, tuple[Step, Maker]] = {"cg_poisson": (solve, poisson), "heat_loop": (cool, hot_disc)}
    if path:
        table["cg_file"] = table["cg_recorded"] = (solve, lambda: system(1000, io.mmread(path)))
    return table


def ready_inputs(peer: Peer, make: Maker) -> list[Any]:
    inputs = make()
    peer.sync(inputs)
    return inputs


def seconds(peer: Peer, step: Step, inputs: list[Any], steps: int) -> float:
    """Of one step, in a round that ends in a sync."""
    start = time.perf_counter()
    for _ in range(steps - 1):
        step(*inputs)
    peer.sync(step(*inputs))
    return (time.perf_counter() - start) / steps


def prepare_workload(peer: Peer, step: Step, make: Maker, most_steps: int) -> Callable[[], str]:
    """Compiles a workload, and returns the function that times it."""
    step = peer.compile(step)
    first = seconds(peer, step, ready_inputs(peer, make), 1)

    def measure() -> str:
        inputs = ready_inputs(peer, make)
        seconds(peer, step, inputs, 1)
        # A slow step needs no repeats to outweigh the sync.
        steps = max(1, min(most_steps, int(0.3 / seconds(peer, step, inputs, 1))))
        times = [seconds(peer, step, inputs, steps) for _ in range(8)]
        return f"{statistics.median(times[1:]) * 1e6:12.2f} {first * 1e3:9.1f}"

    return measure


def prepare_program(program: Step, make: Maker) -> Callable[[], str]:
    """Runs two steps of a program, and returns the function that times all of it."""
    limit, *inputs = make()
    program(2, *inputs)

    def measure() -> str:
        times: list[float] = []
        while len(times) < 3 and sum(times) < 1:
            start = time.perf_counter()
            steps, result = program(limit, *inputs)
            times.append(time.perf_counter() - start)
        return f"{statistics.median(times) / steps * 1e6:12.2f} {'-':>9} {steps:6} {result:12.6g}"

    return measure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("device", choices=("gpu", "cpu"))
    parser.add_argument("names", nargs="+", help="those that the peer does not have are passed over")
    parser.add_argument("--mtx", help="the matrix of cg_file")
    parser.add_argument("--wait", action="store_true", help="after compiling, wait for a line of input")
    args = parser.parse_args()

    gpu = args.device == "gpu"
    peer = PEERS[args.peer](gpu)
    table = workloads(peer, gpu)
    whole = programs(peer, gpu, args.mtx)
    if args.peer == "numexpr":
        table, whole = {name: (step, table[name][1]) for name, step in numexpr_steps().items()}, {}
    failed = []

    def attempt(name: str, action: Callable[[], Any]) -> Any:
        try:
            result = action()
            peer.empty_pool()
            return result
        except Exception:
            print(f"{args.peer}: {name} failed\n{traceback.format_exc()[-1500:]}", file=sys.stderr)
            failed.append(name)
            return None

    measures = {}
    for name in args.names:
        if name in table:
            steps = 2000 if name == "small" else 10
            measures[name] = attempt(name, partial(prepare_workload, peer, *table[name], steps))
        elif name in whole:
            measures[name] = attempt(name, partial(prepare_program, *whole[name]))

    library = importlib.import_module(args.peer.partition(".")[0])
    print("ready", library.__version__, flush=True)
    if args.wait and not sys.stdin.readline():
        return 1
    for name, measure in measures.items():
        if measure and (row := attempt(name, measure)):
            print(f"{name:14} {row}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
