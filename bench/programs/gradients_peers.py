"""gradients_peers.py {jax|rolled} [small|medium|full] [workload ...]

The work of gradients.c under jax.jit(jax.grad(...)). Each also prints the memory that XLA plans for it.
"""

import sys
from typing import Any

from harness import HI, LO, MID, Step, Workload, main, noise, peer, size

xp, jax = peer.xp, peer.jax
STEPS, BLOCK = 200, 10
INSIDE = (MID, MID)


def fixed_edges(state: Any, courant2: Any) -> Any:
    u, last = state
    around = (u[MID, HI] + u[MID, LO]) + (u[HI, MID] + u[LO, MID])
    return u.at[INSIDE].set(2 * u[INSIDE] - last[INSIDE] + courant2[INSIDE] * (around - 4 * u[INSIDE])), u


def periodic(state: Any, courant2: Any) -> Any:
    u, last = state
    around = (xp.roll(u, 1, 1) + xp.roll(u, -1, 1)) + (xp.roll(u, 1, 0) + xp.roll(u, -1, 0))
    return 2 * u - last + courant2 * (around - 4 * u), u


def gradient_of(name: str, advance: Step) -> Workload:
    n = size(48, 512, 2048)
    arrays = [peer.dev(a) for a in (0.1 + 0.3 * noise(3, n, n), noise(1, n, n) - 0.5, noise(2, n, n) - 0.5)]

    def misfit(courant2: Any, start: Any, seen: Any) -> Any:
        return xp.sum((advance((start, start), courant2)[0] - seen) ** 2)

    compiled = jax.jit(jax.grad(misfit)).lower(*arrays).compile()
    plan = compiled.memory_analysis()
    planned = plan.temp_size_in_bytes + plan.argument_size_in_bytes + plan.output_size_in_bytes
    print(f"{name} takes {planned / 1e6:.1f} MB")
    return (arrays[0],), lambda s, t: (compiled(*arrays),)


def wave_gradient() -> Workload:
    return gradient_of("wave_gradient", peer.looper(fixed_edges, STEPS, 4))


def torus_gradient() -> Workload:
    return gradient_of("torus_gradient", peer.looper(periodic, STEPS, 4))


def wave_recomputed() -> Workload:
    block = jax.checkpoint(peer.looper(fixed_edges, BLOCK, 2))
    return gradient_of("wave_recomputed", peer.looper(block, STEPS // BLOCK, 1))


if __name__ == "__main__":
    sys.exit(main([wave_gradient, torus_gradient, wave_recomputed]))
