"""kinds_peers.py {cupy|compile|jax|rolled|numpy|torch} [small|medium|full] [workload ...]

The work of kinds.c on the same inputs. Inner loops use fori_loop or scan in JAX, and under torch.compile a
Python loop over a compiled body of a few iterations.
"""

import math
import sys
from typing import Any

from harness import ALL, DN, HI, LO, MID, UP, F, Workload, main, noise, np, peer, size

xp, jax, dev, put, zeros = peer.xp, peer.jax, peer.dev, peer.put, peer.zeros
INSIDE = (MID, MID)


def gray_scott() -> Workload:
    n = size(96, 1024, 4096)
    feed, kill = 0.035, 0.065

    def laplacian(a: Any) -> Any:
        return (xp.roll(a, 1, 1) + xp.roll(a, -1, 1)) + (xp.roll(a, 1, 0) + xp.roll(a, -1, 0)) - 4 * a

    def body(s: Any) -> Any:
        v, u = s
        reaction = u * (v * v)
        return (
            v + (0.08 * laplacian(v) + reaction - (feed + kill) * v),
            u + (0.16 * laplacian(u) - reaction + feed * (1 - u)),
        )

    step = peer.outer(peer.looper(body, 4, 1), (0,))
    return (dev(0.5 * noise(1, n, n)), dev(1 - 0.5 * noise(2, n, n))), lambda s, t: step(s)


def neighbours(a: Any) -> Any:
    return (a[MID, HI] + a[MID, LO]) + (a[HI, MID] + a[LO, MID])


def wave() -> Workload:
    n = size(128, 2048, 8192)
    courant2, start = dev(0.1 + 0.3 * noise(2, n - 2, n - 2)), noise(1, n, n) - 0.5

    def advance(u: Any, last: Any, new: Any, courant2: Any) -> Any:
        new = put(new, INSIDE, 2 * u[INSIDE] - last[INSIDE] + courant2 * (neighbours(u) - 4 * u[INSIDE]))
        new = put(new, (ALL, 0), new[:, 1])
        new = put(new, (ALL, -1), new[:, -2])
        new = put(new, (0, ALL), new[1, :])
        return put(new, (-1, ALL), new[-2, :])

    step = peer.jit(advance, (2,))
    return (dev(start), dev(start), zeros((n, n), xp.float32)), lambda s, t: (step(*s, courant2), s[0], s[1])


def every_other(first: int, count: int) -> slice:
    return slice(first, first + 2 * count - 1, 2)


def sor() -> Workload:
    n, omega = size(66, 1026, 4098), 1.5
    f = dev(noise(2, n, n) - 0.5)

    def sweep(u: Any, f: Any) -> Any:
        for i, j in ((1, 1), (2, 2), (2, 1), (1, 2)):
            west, x, east = (every_other(i + d, n // 2 - 1) for d in (-1, 0, 1))
            south, y, north = (every_other(j + d, n // 2 - 1) for d in (-1, 0, 1))
            around = (u[y, east] + u[y, west]) + (u[north, x] + u[south, x])
            u = put(u, (y, x), (1 - omega) * u[y, x] + omega / 4 * (around + f[y, x]))
        return u

    step = peer.outer(peer.looper(sweep, 4, 1), (0,))
    return (dev(noise(1, n, n)),), lambda s, t: (step(s[0], f),)


def multigrid() -> Workload:
    n = size(33, 1025, 4097)
    source = dev(noise(1, n, n) - 0.5)

    def residual(u: Any, f: Any) -> Any:
        return f[INSIDE] + (neighbours(u) - 4 * u[INSIDE])

    def smooth(u: Any, f: Any) -> Any:
        for _ in range(2):
            u = put(u, INSIDE, u[INSIDE] + 0.2 * residual(u, f))
        return u

    def coarsen(r: Any, coarse: int) -> Any:
        lo, on, hi = (every_other(first, coarse - 2) for first in range(3))
        sides = (r[on, lo] + r[on, hi]) + (r[lo, on] + r[hi, on])
        corners = (r[lo, lo] + r[lo, hi]) + (r[hi, lo] + r[hi, hi])
        return put(zeros((coarse, coarse), xp.float32), INSIDE, r[on, on] + 0.5 * sides + 0.25 * corners)

    def refine(e: Any, coarse: int) -> Any:
        even, odd = every_other(0, coarse), every_other(1, coarse - 1)
        fine = put(zeros((2 * coarse - 1, 2 * coarse - 1), xp.float32), (even, even), e)
        fine = put(fine, (even, odd), 0.5 * (e[:, DN] + e[:, UP]))
        fine = put(fine, (odd, even), 0.5 * (e[DN] + e[UP]))
        return put(fine, (odd, odd), 0.25 * ((e[DN, DN] + e[DN, UP]) + (e[UP, DN] + e[UP, UP])))

    def v_cycle(u: Any, f: Any) -> Any:
        u = smooth(u, f)
        if u.shape[0] > 3:
            coarse = u.shape[0] // 2 + 1
            error = v_cycle(zeros((coarse, coarse), xp.float32), coarsen(residual(u, f), coarse))
            u = u + refine(error, coarse)
        return smooth(u, f)

    step = peer.jit(v_cycle, (0,))
    return (zeros((n, n), xp.float32),), lambda s, t: (step(s[0], source),)


def line(a: Any, p: Any, axis: int) -> Any:
    """The row or column, kept as a matrix, at a position that a compiled loop has as an array."""
    return jax.lax.dynamic_slice_in_dim(a, p, 1, axis) if jax else a.index_select(axis, p[None])


def lu() -> Workload:
    n = size(24, 512, 2048)
    matrix = dev(noise(1, n, n) - 0.5 + 0.5 * math.sqrt(n) * np.eye(n, dtype=F))
    positions = dev(np.arange(n))

    def by_slices(matrix: Any) -> Any:
        a = 1 * matrix
        for p in range(n - 1):
            a[p, p + 1 :] /= a[p, p]
            a[p + 1 :, p + 1 :] -= a[p + 1 :, p, None] * a[p, p + 1 :]
        return a

    def by_masks(a: Any, p: Any) -> Any:  # a compiled loop's shapes cannot change
        i, j, row = positions[:, None], positions, line(a, p, 0)
        factors = row / line(row, p, 1)
        updated = xp.where(i == p, factors, a - line(a, p, 1) * factors)
        return xp.where((i >= p) & (j > p), updated, a), ()

    scan = peer.scanner(by_masks, 4)
    step = peer.outer(lambda a: scan(a, (positions,))[0]) if peer.compiles else by_slices
    return (), lambda s, t: (step(matrix),)


def thomas() -> Workload:
    n, systems = size((16, 256), (128, 1 << 14), (256, 1 << 17))
    below, above = dev(-noise(2, n, systems)), dev(-noise(3, n, systems))
    diagonal = 1 - below - above

    def eliminate(last: Any, below: Any, diagonal: Any, above: Any, d: Any) -> Any:
        pivot = diagonal - below * last[0]
        both = above / pivot, (d - below * last[1]) / pivot
        return both, both

    def substitute(following: Any, c: Any, x: Any) -> Any:
        x = x - c * following
        return x, (x,)

    forward, backward = peer.scanner(eliminate, 16), peer.scanner(substitute, 16, reverse=True)

    def solve(*system: Any) -> Any:
        none = [zeros((systems,), xp.float32) for _ in range(2)]
        return backward(none[0], forward(tuple(none), system)[1])[1]

    step = peer.outer(solve)
    return (dev(noise(1, n, systems)),), lambda s, t: step(below, diagonal, above, s[0])


def lorenz() -> Workload:
    n, h = size(4096, 1 << 18, 1 << 22), 0.005

    def slope(p: Any) -> Any:
        x, y, z = p
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    def moved(p: Any, h: float, d: Any) -> Any:
        return p[0] + h * d[0], p[1] + h * d[1], p[2] + h * d[2]

    def body(p: Any) -> Any:
        k1 = slope(p)
        k2 = slope(moved(p, h / 2, k1))
        k3 = slope(moved(p, h / 2, k2))
        k4 = slope(moved(p, h, k3))
        return moved(moved(moved(moved(p, h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4)

    step = peer.outer(peer.looper(body, 50, 5), (0,))
    return tuple(dev(20 * (noise(1 + i, n) - 0.5)) for i in range(3)), lambda s, t: step(s)


def nbody() -> Workload:
    n, dt, softening = size(256, 4096, 16384), 0.01, 1e-3
    mass = dev(noise(2, n, 1) / n)
    rsqrt = jax.lax.rsqrt if jax else getattr(xp, "rsqrt", lambda a: 1 / xp.sqrt(a))

    def advance(v: Any, x: Any, mass: Any) -> Any:
        apart = x - x[:, None]
        inverse = rsqrt((apart * apart).sum(2) + softening)[:, :, None]
        v = v + dt * (apart * (mass * (inverse * (inverse * inverse)))).sum(1)
        return v, x + dt * v

    step = peer.jit(advance)
    return (zeros((n, 3), xp.float32), dev(noise(1, n, 3))), lambda s, t: step(*s, mass)


def rnn() -> Workload:
    n, hidden, batch = size((20, 16, 4), (200, 64, 16), (200, 128, 64))
    inputs = hidden // 2
    w = dev(2 / math.sqrt(hidden) * (noise(1, hidden, hidden) - 0.5))
    u = dev(4 / math.sqrt(inputs) * (noise(2, inputs, hidden) - 0.5))
    bias, sequences = dev(0.2 * (noise(3, hidden) - 0.5)), dev(noise(4, n, batch, inputs) - 0.5)

    def product(a: Any, b: Any) -> Any:
        return xp.matmul(a, b, precision="highest") if jax else a @ b

    scan = peer.scanner(lambda h, x: (xp.tanh(product(h, w) + product(x, u) + bias), ()), 10)
    step = peer.outer(lambda h, sequences: scan(h, (sequences,))[0])
    return (zeros((batch, hidden), xp.float32),), lambda s, t: (step(s[0], sequences),)


def floyd() -> Workload:
    n = size(48, 512, 2048)
    lengths = dev((0.01 + noise(1, n, n)) * (1 - np.eye(n, dtype=F)))
    positions = dev(np.arange(n))

    def by_slices(d: Any) -> Any:
        for p in range(n):
            d = xp.minimum(d, d[p] + d[:, p, None])
        return d

    scan = peer.scanner(lambda d, p: (xp.minimum(d, line(d, p, 0) + line(d, p, 1)), ()), 4)
    step = peer.outer(lambda d: scan(d, (positions,))[0]) if peer.compiles else by_slices
    return (), lambda s, t: (step(lengths),)


if __name__ == "__main__":
    sys.exit(main([gray_scott, wave, sor, multigrid, lu, thomas, lorenz, nbody, rnn, floyd]))
