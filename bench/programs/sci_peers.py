"""sci_peers.py {cupy|compile|jax|numpy|torch} [small|medium|full] [workload ...]

The work of sci.c on the same inputs. Inner loops use fori_loop in JAX, and under torch.compile a Python loop
over a compiled body of a few iterations.
"""

import math
import sys
from typing import Any

from harness import ALL, DN, HI, LO, MID, UP, F, Workload, main, noise, np, peer, size

xp, jax, dev, put, cast, zeros = peer.xp, peer.jax, peer.dev, peer.put, peer.cast, peer.zeros


def lbm() -> Workload:
    n = size(96, 1024, 4096)
    CX, CY = (0, 1, 0, -1, 0, 1, -1, -1, 1), (0, 0, 1, 0, -1, 1, 1, -1, -1)
    cx, cy, w = (dev(np.array(a, F).reshape(9, 1, 1)) for a in (CX, CY, [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4))
    opposite = dev(np.array([0, 3, 4, 1, 2, 7, 8, 5, 6]))
    y, x = np.ogrid[:n, :n]
    solid = dev((x - n // 4) ** 2 + (y - n // 2) ** 2 < (n // 8) ** 2)

    def equilibrium(rho: Any, ux: Any, uy: Any) -> Any:
        cu = 3 * (cx * ux + cy * uy)
        return rho * w * (1 + cu + 0.5 * cu**2 - 1.5 * (ux**2 + uy**2))

    def step(f: Any, solid: Any) -> Any:
        rho = f.sum(0)
        post = f - 1.2 * (f - equilibrium(rho, (f * cx).sum(0) / rho, (f * cy).sum(0) / rho))
        post = xp.where(solid, f[opposite], post)
        return xp.stack([xp.roll(post[q], (CY[q], CX[q]), (0, 1)) for q in range(9)])

    step = peer.jit(step)
    f = equilibrium(
        dev(1 + F(0.01) * noise(1, n, n)), dev(np.full((n, n), 0.05, F)), dev(np.zeros((n, n), F))
    )
    return (f,), lambda s, t: (step(s[0], solid),)


def sweep(to: Any, a: Any) -> Any:
    c = a[MID, MID, MID]
    around = (
        (a[MID, MID, HI] + a[MID, MID, LO])
        + (a[MID, HI, MID] + a[MID, LO, MID])
        + (a[HI, MID, MID] + a[LO, MID, MID])
    )
    return put(to, (MID, MID, MID), c + 0.125 * (around - 6 * c))


def heat3d() -> Workload:
    n = size(40, 204, 512)
    a = noise(1, n, n, n)

    def step(a: Any, b: Any) -> Any:
        b = sweep(b, a)
        return sweep(a, b), b

    step = peer.jit(step, (0, 1))
    return (dev(a), dev(a)), lambda s, t: step(*s)


def heat3d_self() -> Workload:
    n = size(40, 204, 512)
    step = peer.jit(lambda a: sweep(a, a), (0,))
    return (dev(noise(1, n, n, n)),), lambda s, t: (step(*s),)


def fdtd2d() -> Workload:
    n = size(128, 2048, 8192)

    def minus(a: Any, key: Any, value: Any) -> Any:
        if jax:
            return a.at[key].set(a[key] - value)
        a[key] -= value
        return a

    def step(hz: Any, ex: Any, ey: Any, source: Any) -> Any:
        ey = put(ey, (0, ALL), source)
        ey = minus(ey, (UP, ALL), 0.5 * (hz[UP, ALL] - hz[DN, ALL]))
        ex = minus(ex, (ALL, UP), 0.5 * (hz[ALL, UP] - hz[ALL, DN]))
        hz = minus(hz, (DN, DN), 0.7 * ((ex[DN, UP] - ex[DN, DN]) + (ey[UP, DN] - ey[DN, DN])))
        return hz, ex, ey

    compiled = peer.jit(step, (0, 1, 2))
    fields = tuple(dev(noise(i + 1, n, n)) for i in range(3))
    return fields, lambda s, t: compiled(*s, peer.scalar(math.sin(0.1 * t)))


def cavity() -> Workload:
    n = size(41, 64, 256)
    h, nu = 2 / (n - 1), 0.1
    dt = h * h
    C, E, W, N, S = (MID, MID), (MID, HI), (MID, LO), (HI, MID), (LO, MID)

    def source(u: Any, v: Any) -> Any:
        ux, uy = (u[E] - u[W]) / (2 * h), (u[N] - u[S]) / (2 * h)
        vx, vy = (v[E] - v[W]) / (2 * h), (v[N] - v[S]) / (2 * h)
        return (ux + vy) / dt - ux**2 - 2 * (uy * vx) - vy**2

    def jacobi(p: Any, b: Any) -> Any:
        p = put(p, C, 0.25 * ((p[E] + p[W]) + (p[N] + p[S]) - h * h * b))
        p = put(p, (ALL, -1), p[:, -2])
        p = put(p, (0, ALL), p[1, :])
        p = put(p, (ALL, 0), p[:, 1])
        return put(p, (-1, ALL), 0.0)

    def momentum(q: Any, u: Any, v: Any, dp: Any) -> Any:
        carried = u[C] * (q[C] - q[W]) + v[C] * (q[C] - q[S])
        lap = (q[E] + q[W]) + (q[N] + q[S]) - 4 * q[C]
        return q[C] - dt / h * carried - dt / (2 * h) * dp + nu * dt / (h * h) * lap

    def walls(q: Any, inner: Any, lid: Any) -> Any:
        q = put(put(put(put(q, C, inner), (0, ALL), 0.0), (ALL, 0), 0.0), (ALL, -1), 0.0)
        return put(q, (-1, ALL), lid)

    def advance(u: Any, v: Any, p: Any) -> Any:
        un, vn = momentum(u, u, v, p[E] - p[W]), momentum(v, u, v, p[N] - p[S])
        return walls(u, un, 1.0), walls(v, vn, 0.0)

    source, advance, pressure = peer.piece(source), peer.piece(advance), peer.looper(jacobi, 50, 1)

    def step(u: Any, v: Any, p: Any) -> Any:
        p = pressure(p, source(u, v))
        return *advance(u, v, p), p

    step = peer.outer(step, (0, 1, 2))
    return tuple(dev(np.zeros((n, n), F)) for _ in range(3)), lambda s, t: step(*s)


def hdiff() -> Workload:
    n, levels = size((32, 20), (192, 160), (768, 160))
    field, coeff = dev(noise(1, n + 4, n + 4, levels)), dev(noise(2, n, n, levels))

    def limited(flux: Any, slope: Any) -> Any:
        return xp.where(flux * slope > 0, 0.0, flux)

    def step(a: Any, coeff: Any) -> Any:
        lap = 4 * a[MID, MID] - ((a[HI, MID] + a[LO, MID]) + (a[MID, HI] + a[MID, LO]))
        fx = limited(lap[UP, MID] - lap[DN, MID], a[2:-1, 2:-2] - a[1:-2, 2:-2])
        fy = limited(lap[MID, UP] - lap[MID, DN], a[2:-2, 2:-1] - a[2:-2, 1:-2])
        return a[2:-2, 2:-2] - coeff * ((fx[UP] - fx[DN]) + (fy[:, UP] - fy[:, DN]))

    step = peer.jit(step)
    return (), lambda s, t: (step(field, coeff),)


def spectral() -> Workload:
    n, half = size(64, 1024, 4096), 0.5 * 1e-2 * 1e-4
    kx, ky = np.arange(n // 2 + 1, dtype=F)[None], np.fft.fftfreq(n, 1 / n).astype(F)[:, None]
    k2 = kx**2 + ky**2
    keep = ((kx < n // 3) & (abs(ky) < n // 3)).astype(F)
    k = [
        dev(a)
        for a in (
            (1j * kx).astype(np.complex64),
            (1j * ky).astype(np.complex64),
            np.where(k2 > 0, 1 / np.maximum(k2, 1), 0).astype(F),
            (1 - half * k2) / (1 + half * k2),
            1e-2 * keep / (1 + half * k2),
        )
    ]

    def step(w: Any, ikx: Any, iky: Any, inverse: Any, decay: Any, gain: Any) -> Any:
        psi, grid = w * inverse, xp.fft.irfft2
        return decay * w - gain * xp.fft.rfft2(
            grid(iky * psi) * grid(ikx * w) - grid(ikx * psi) * grid(iky * w)
        )

    step = peer.jit(step)
    w = dev((keep * np.fft.rfft2(20 * (noise(1, n, n) - F(0.5)))).astype(np.complex64))
    return (w,), lambda s, t: (step(s[0], *k),)


def mandelbrot() -> Workload:
    n = size(128, 1024, 4096)
    cr = dev(np.arange(n, dtype=F)[None] * F(3 / n) - F(2.25))
    ci = dev(np.arange(n, dtype=F)[:, None] * F(2.5 / n) - F(1.25))

    def body(s: Any, cr: Any, ci: Any) -> Any:
        x, y, count = s
        xx, yy = x * x, y * y
        inside = xx + yy < 4
        return xp.where(inside, xx - yy + cr, x), xp.where(inside, 2 * (x * y) + ci, y), count + inside

    loop = peer.looper(body, 200, 10)

    def start() -> Any:
        return (zeros((n, n), xp.float32), zeros((n, n), xp.float32), zeros((n, n), xp.int32))

    step = peer.outer(lambda cr, ci: loop(start(), cr, ci)[2])
    return (), lambda s, t: (step(cr, ci),)


def deposit() -> Workload:
    n, count = size((32, 20000), (128, 1 << 20), (512, 1 << 24))
    vx, vy, q = dev(noise(3, count) - F(0.5)), dev(noise(4, count) - F(0.5)), dev(noise(5, count))

    def step(x: Any, y: Any, vx: Any, vy: Any, q: Any) -> Any:
        x, y = x + vx, y + vy
        x, y = x - n * xp.floor(x / n), y - n * xp.floor(y / n)
        i, j = cast(xp.floor(x), xp.int32), cast(xp.floor(y), xp.int32)
        a, b = x - xp.floor(x), y - xp.floor(y)
        rho = zeros((n * n,), xp.float32)
        for di, dj in ((0, 0), (1, 0), (0, 1), (1, 1)):
            cell = ((i + di) & (n - 1)) + ((j + dj) & (n - 1)) * n
            rho = peer.scatter_add(rho, cell, q * (a if di else 1 - a) * (b if dj else 1 - b))
        return rho.reshape(n, n), x, y

    step = peer.jit(step)
    return (None, dev(n * noise(1, count)), dev(n * noise(2, count))), lambda s, t: step(
        s[1], s[2], vx, vy, q
    )


def kmeans_full() -> Workload:
    n = size(4096, 1 << 17, 1 << 21)
    data = noise(1, n, 16)
    points, ids = dev(data), dev(np.arange(64, dtype=np.int32))

    def step(centres: Any, points: Any) -> Any:  # the one-hot product, as in C
        label = ((points[:, None, :] - centres) ** 2).sum(2).argmin(1)
        member = cast(label[:, None] == ids, xp.float32)
        sums = xp.matmul(member.T, points, precision="highest") if jax else member.T @ points
        return sums / peer.floor_at(member.sum(0), 1.0)[:, None]

    step = peer.jit(step)
    return (dev(data[:64]),), lambda s, t: (step(s[0], points),)


def kmeans_scatter() -> Workload:  # the update as these libraries' users would write it
    n = size(4096, 1 << 17, 1 << 21)
    data = noise(1, n, 16)
    points = dev(data)

    def step(centres: Any, points: Any) -> Any:
        label = ((points[:, None, :] - centres) ** 2).sum(2).argmin(1)
        sums = peer.scatter_add(zeros((64, 16), xp.float32), label, points)
        sizes = peer.scatter_add(zeros((64,), xp.float32), label, xp.ones_like(points[:, 0]))
        return sums / peer.floor_at(sizes, 1.0)[:, None]

    step = peer.jit(step)
    return (dev(data[:64]),), lambda s, t: (step(s[0], points),)


def heston() -> Workload:
    n = size(1 << 15, 1 << 18, 1 << 22)
    kappa, theta, sigma, rho, r, dt = 6.21, 0.019, 0.61, -0.7, 0.0319, 0.01

    def body(s: Any) -> Any:
        x, v, key = s
        if jax:
            key, k1, k2 = jax.random.split(key, 3)
            z1, z2 = peer.randn(k1, n), peer.randn(k2, n)
        else:
            z1, z2 = peer.randn(n), peer.randn(n)
        vp = peer.floor_at(v, 0.0)
        root = xp.sqrt(vp * dt)
        return (
            x + (r - 0.5 * vp) * dt + root * z1,
            v + kappa * dt * (theta - vp) + sigma * root * (rho * z1 + math.sqrt(1 - rho * rho) * z2),
            key,
        )

    loop = peer.looper(body, 100, 5)

    def step(t: Any) -> Any:
        x = loop(
            (zeros((n,), xp.float32), zeros((n,), xp.float32) + 0.010201, jax.random.key(t) if jax else None)
        )[0]
        return math.exp(-r) * peer.floor_at(100 * xp.exp(x) - 100, 0.0).mean()

    step = peer.outer(step)
    return (), lambda s, t: (step(t),)


if __name__ == "__main__":
    sys.exit(
        main(
            [
                lbm,
                heat3d,
                fdtd2d,
                cavity,
                hdiff,
                spectral,
                mandelbrot,
                deposit,
                kmeans_full,
                heston,
                heat3d_self,
                kmeans_scatter,
            ]
        )
    )
