"""The peers' twin of harness.h: NAME_peers.py PEER [small|medium|full] [NAME...] [--wait]

PEER is numpy, cupy, torch, compile (torch.compile), jax, or rolled (JAX with no loop unrolled).

Shapes are the reverse of C's, so memory is laid out alike, and "check" should agree. A workload returns its
state, and a function from the state and the step's number to the next state.
"""

import importlib
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from turns import take_turns

np: Any = importlib.import_module("numpy")
F = np.float32
Step = Callable[..., Any]
Workload = tuple[Any, Step]

SIZES = ("small", "medium", "full")
SIZE = next((word for word in sys.argv[2:] if word in SIZES), "full")
PICKED = [word for word in sys.argv[2:] if word not in (*SIZES, "--wait")]

ALL, MID = slice(None), slice(1, -1)
HI, LO, UP, DN = slice(2, None), slice(0, -2), slice(1, None), slice(0, -1)


def size(small: Any, medium: Any, full: Any) -> Any:
    return (small, medium, full)[SIZES.index(SIZE)]


def assign(a: Any, key: Any, value: Any) -> Any:
    a[key] = value
    return a


def unchanged(f: Step, donate: tuple[int, ...] = ()) -> Step:
    return f


@dataclass
class Peer:
    """A library: its NumPy-like module, and what that spells differently."""

    xp: Any
    dev: Step
    host: Step
    scatter_add: Step
    randn: Step
    zeros: Step
    floor_at: Step
    sync: Step = lambda state: None
    free: Step = lambda: None
    put: Step = assign
    cast: Step = lambda a, dtype: a.astype(dtype)
    scalar: Step = lambda x: x
    jit: Step = unchanged  # compiles a step with no long inner loop
    outer: Step = unchanged  # compiles a step around an inner loop
    piece: Step = unchanged  # compiles a part of such a step
    jax: Any = None
    rolled: bool = False  # whether JAX's loops ignore `unroll`

    @property
    def compiles(self) -> bool:
        return self.jit is not unchanged

    def looper(self, body: Step, count: int, unroll: int) -> Step:
        if self.jax:
            return lambda state, *args: self.jax.lax.fori_loop(
                0, count, lambda _, s: body(s, *args), state, unroll=1 if self.rolled else unroll
            )

        def many(state: Any, *args: Any) -> Any:
            for _ in range(unroll):
                state = body(state, *args)
            return state

        compiled = self.piece(many)

        def loop(state: Any, *args: Any) -> Any:
            for _ in range(count // unroll):
                state = compiled(state, *args)
            return state

        return loop

    def scanner(self, body: Step, unroll: int, reverse: bool = False) -> Step:
        """As lax.scan: body(state, *rows) gives the next state, and a tuple of rows to stack."""
        if self.jax:
            return lambda state, arrays: self.jax.lax.scan(
                lambda s, rows: body(s, *rows),
                state,
                arrays,
                reverse=reverse,
                unroll=1 if self.rolled else unroll,
            )
        order = -1 if reverse else 1

        def many(state: Any, arrays: Any) -> Any:
            outputs = []
            for i in range(len(arrays[0]))[::order]:
                state, rows = body(state, *[a[i] for a in arrays])
                outputs.append(rows)
            return state, tuple(self.xp.stack(rows) for rows in zip(*outputs[::order], strict=True))

        compiled = self.piece(many)

        def scan(state: Any, arrays: Any) -> Any:
            outputs = []
            for i in range(0, len(arrays[0]), unroll)[::order]:
                state, blocks = compiled(state, [a[i : i + unroll] for a in arrays])
                outputs.append(blocks)
            return state, tuple(self.xp.concatenate(blocks) for blocks in zip(*outputs[::order], strict=True))

        return scan if self.compiles else many


def numpy_like(xp: Any, host: Step, randn: Step) -> Peer:
    def scatter_add(a: Any, i: Any, v: Any) -> Any:
        xp.add.at(a, i, v)
        return a

    return Peer(xp, xp.array, host, scatter_add, randn, xp.zeros, xp.maximum)


def numpy_peer() -> Peer:
    rng = np.random.default_rng(0)
    return numpy_like(np, np.asarray, lambda n: rng.standard_normal(n, dtype=F))


def cupy_peer() -> Peer:
    cp = importlib.import_module("cupy")
    made = numpy_like(cp, cp.asnumpy, lambda n: cp.random.standard_normal(n, dtype=F))
    made.sync = lambda state: cp.cuda.Device().synchronize()
    made.free = cp.get_default_memory_pool().free_all_blocks
    return made


def torch_peer() -> Peer:
    torch = importlib.import_module("torch")
    gpu = torch.cuda.is_available()
    device = "cuda" if gpu else "cpu"
    return Peer(
        torch,
        dev=lambda a: torch.from_numpy(np.array(a)).to(device),
        host=lambda a: a.cpu().numpy(),
        scatter_add=lambda a, i, v: a.index_add_(0, i.long(), v),
        randn=lambda n: torch.randn(n, device=device),
        zeros=lambda shape, dtype: torch.zeros(shape, dtype=dtype, device=device),
        floor_at=lambda a, low: torch.clamp(a, min=low),
        sync=lambda state: torch.cuda.synchronize() if gpu else None,
        free=torch.cuda.empty_cache,
        cast=lambda a, dtype: a.to(dtype),
        scalar=lambda x: torch.full((), x, device=device),
    )


def compile_peer() -> Peer:
    made = torch_peer()
    torch = made.xp
    # Workloads share the code of the loops above, each of which is compiled once for every workload.
    torch._dynamo.config.recompile_limit = 64
    made.jit = made.piece = lambda f, donate=(): torch.compile(f, dynamic=False)
    return made


def jax_peer() -> Peer:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax, jnp = map(importlib.import_module, ("jax", "jax.numpy"))
    made = numpy_like(jnp, np.asarray, lambda key, n: jax.random.normal(key, (n,)))
    made.jax, made.sync = jax, jax.block_until_ready
    made.put = lambda a, key, value: a.at[key].set(value)
    made.scatter_add = lambda a, i, v: a.at[i].add(v)
    made.jit = made.outer = lambda f, donate=(): jax.jit(f, donate_argnums=donate)
    return made


def rolled_peer() -> Peer:
    """JAX with no loop unrolled, which is its default, and several times as fast for some loops on a CPU."""
    made = jax_peer()
    made.rolled = True
    return made


PEERS = {
    "numpy": numpy_peer,
    "cupy": cupy_peer,
    "torch": torch_peer,
    "compile": compile_peer,
    "jax": jax_peer,
    "rolled": rolled_peer,
}
if len(sys.argv) < 2 or sys.argv[1] not in PEERS:
    sys.exit(__doc__)
peer = PEERS[sys.argv[1]]()


def noise(seed: int, *shape: int) -> Any:
    h = np.arange(math.prod(shape), dtype=np.uint32)
    h += np.uint32(seed * 0x9E3779B9 & 0xFFFFFFFF)
    h ^= h >> 16
    h *= np.uint32(0x7FEB352D)
    h ^= h >> 15
    h *= np.uint32(0x846CA68B)
    h ^= h >> 16
    h >>= 8
    return (h.astype(F) / F(16777216)).reshape(shape)


def prepare(work: Step) -> Callable[[], None]:
    state, step = work()
    tick = 0
    peer.sync(state)

    def run(steps: int) -> float:
        nonlocal state, tick
        start = time.perf_counter()
        for _ in range(steps):
            state, tick = step(state, tick), tick + 1
        peer.sync(state)
        return (time.perf_counter() - start) / steps

    first, _, _ = run(1), run(1), run(1)
    lead = peer.host(state[0])
    check = lead.item() if lead.size == 1 else float(np.mean(np.square(np.abs(lead)), dtype=np.float64))

    def measure() -> None:
        warm = run(1)
        steps = 1 if warm > 0.1 else 3 if warm > 0.01 else 10
        each = statistics.median(run(steps) for _ in range(5))
        print(
            f"{work.__name__:12} {1e6 * each:11.1f} us/step  first {1e3 * first:8.1f} ms  check {check:.6g}"
        )

    return measure


def main(works: list[Step]) -> int:
    return take_turns([work for work in works if work.__name__ in PICKED or not PICKED], prepare, peer.free)
