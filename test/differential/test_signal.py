"""Fourier transforms, convolutions, filters, interpolation and sliding windows."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
import scipy.fft
import scipy.interpolate
import scipy.signal
from inputs import COMPLEXES, INTEGERS, ORDERED, REALS, assert_same, exact, kinds, values
from library import TYPES, af, dims_of
from numpy.lib.stride_tricks import sliding_window_view

F32, F64 = np.dtype("f4"), np.dtype("f8")
TRANSFORMED = [F32, F64, *COMPLEXES]
DOMAINS = [af.AF_CONV_SPATIAL, af.AF_CONV_FREQ]
CONVOLVE = {1: af.convolve1, 2: af.convolve2, 3: af.convolve3}


def four(x):
    return np.reshape(x, dims_of(x))


def part_of(dtype):
    return np.dtype(np.finfo(dtype).dtype)


# Fourier transforms. Their error is a few epsilons of the root mean square of the results.


def assert_transform(actual, expected, dtype, about):
    assert_same(actual, expected, dtype, 8, np.sqrt(np.mean(abs(expected) ** 2)), about)


@pytest.mark.parametrize("dtype", TRANSFORMED, ids=str)
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_fft(dtype, rank):
    suffix, axes, pairs = "" if rank == 1 else str(rank), range(rank), np.result_type(dtype, "c8")
    for shape, sizes in itertools.product(
        [(6, 5, 4, 2), (1, 7, 3)], [(0, 0, 0), (9, 0, 2), (0, 3, 0), (1, 8, 1)]
    ):
        x, sizes = values(dtype, shape), sizes[:rank]
        lengths = [size or length for size, length in zip(sizes, shape, strict=False)]
        forward = scipy.fft.fftn(exact(x), lengths, axes) / 4
        back = scipy.fft.ifftn(exact(x), lengths, axes, norm="forward") / 4
        assert_transform(getattr(af, "fft" + suffix)(x, 0.25, *sizes), forward, pairs, sizes)
        assert_transform(getattr(af, "ifft" + suffix)(x, 0.25, *sizes), back, pairs, sizes)
        if dtype.kind == "f":
            half = forward[: lengths[0] // 2 + 1]
            assert_transform(getattr(af, f"fft{suffix}_r2c")(x, 0.25, *sizes), half, pairs, sizes)


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_fft_to_real_of_any_spectrum(dtype, rank):
    x, axes = values(dtype, (4, 5, 6, 2)), range(rank)[::-1]
    for odd in (False, True):
        lengths = [x.shape[d] if d else 6 + odd for d in axes]
        expected = scipy.fft.irfftn(exact(x), lengths, axes, norm="forward")
        actual = getattr(af, f"fft{rank if rank > 1 else ''}_c2r")(x, 1, odd)
        assert_transform(actual, expected, part_of(dtype), odd)


# Convolutions.


def convolved(x, f, rank, first, lengths):
    """The defining sums, in the operands' own arithmetic. Terms outside x are left out."""
    x, f = four(x), four(f)
    if np.prod(f.shape[:rank]) > np.prod(x.shape[:rank]):
        x, f = f, x
    whole = [x.shape[d] + f.shape[d] - 1 if d < rank else max(x.shape[d], f.shape[d]) for d in range(4)]
    y = np.zeros(whole, np.result_type(x, f))
    for tap in np.ndindex(f.shape[:rank]):
        y[tuple(slice(k, k + n) for k, n in zip(tap, x.shape, strict=False))] += (
            x * f[tuple(slice(k, k + 1) for k in tap)]
        )
    return y[tuple(slice(a, a + n) for a, n in zip(first[:rank], lengths, strict=False))]


def region(x, f, mode):
    n, taps = np.array(dims_of(x)), np.array(dims_of(f))
    return (0 * n, n + taps - 1) if mode == af.AF_CONV_EXPAND else (taps // 2, n)


def assert_sums(actual, x, f, rank, where, by_fft, about=""):
    """Errors go with each result's own products: an epsilon for each, or what the manual allows FFTs."""
    sizes = convolved(np.nan_to_num(abs(exact(x))), np.nan_to_num(abs(exact(f))), rank, *where)
    epsilons = np.prod(dims_of(f)[:rank]) + 2
    if by_fft and x.dtype != "f2":
        epsilons = 2**11 if part_of(x.dtype) == F32 else 2**16
    assert_same(actual, convolved(exact(x), exact(f), rank, *where), x.dtype, epsilons, sizes, about)


CASES = [
    (1, (70,), (9,)),
    (1, (1,), (1,)),
    (1, (1, 70), (4,)),
    (1, (5, 3), (12, 1, 2)),
    (2, (9,), (3, 3)),
    (2, (1, 70), (3, 4)),
    (2, (1,), (3, 3)),
    (2, (3, 70, 2), (2, 5, 2, 3)),
    (2, (9, 7), (4,)),
    (3, (6, 5), (3, 2, 3)),
    (3, (4, 3, 5, 2), (5, 4, 2)),
]


@pytest.mark.parametrize("dtype", REALS + COMPLEXES, ids=str)
def test_convolve_floats(dtype):
    for (rank, shape, taps), kind in itertools.product(CASES, kinds(dtype)):
        # Sums of huge values must fit, and products of tiny ones stay normal.
        gain = {"huge": 2.0**-10, "tiny": 2.0**10}.get(kind, 1)
        pair = values(dtype, shape, kind), (values(dtype, taps, seed=1) * gain).astype(dtype)
        swapped = (values(dtype, shape) * gain).astype(dtype), values(dtype, taps, kind, 1)
        for (x, f), mode in zip([pair, swapped], [af.AF_CONV_DEFAULT, af.AF_CONV_EXPAND], strict=True):
            for domain in DOMAINS:
                y = CONVOLVE[rank](x, f, mode, domain)
                assert_sums(
                    y, x, f, rank, region(x, f, mode), domain == af.AF_CONV_FREQ, (shape, kind, domain)
                )


def spoilt(x, how):
    """Ordinary values, changed in a way that a transform would spread."""
    x = x.copy()
    flat, n = x.T.reshape(-1), x.size
    if how in ("nan", "both"):
        flat[[0, n // 2]] = np.nan
    if how in ("infinite", "both"):
        flat[[n // 3, n // 3 + 5]] = np.inf, -np.inf
    if how in ("spike", "great spike"):
        flat[-1] = flat[n // 4] = 1e7 if how == "spike" else 1e30
    if how == "silence":
        flat[n // 5 : -n // 5] = 0
    if how == "sparse":
        flat[np.arange(n) % 67 != 3] = 0
    if how == "fading":
        flat *= np.logspace(0, -14, n)
    if how == "tiny":
        flat *= 1e-15
    return flat.reshape(x.shape[::-1]).T


FAULTS = ["nan", "infinite", "both", "spike", "great spike", "silence", "sparse", "fading", "tiny"]


@pytest.mark.parametrize(
    ("dtype", "rank", "shape", "taps"),
    [
        ("f4", 1, (1500, 2), (300,)),
        ("f8", 1, (700,), (200, 2)),
        ("c8", 1, (700,), (200,)),
        ("f4", 2, (60, 40), (14, 13)),
        ("f4", 2, (3, 90), (3, 70)),
        ("f4", 3, (17, 9, 10), (6, 6, 5)),
    ],
)
def test_convolve_keeps_each_value_to_its_own_results(dtype, rank, shape, taps):
    plain = values(dtype, shape), values(dtype, taps, seed=1)
    pairs = [(how, "") for how in FAULTS] + [("", how) for how in FAULTS]
    for of_x, of_f in [*pairs, ("sparse", "sparse"), ("silence", "fading"), ("sparse", "great spike")]:
        x, f = spoilt(plain[0], of_x), spoilt(plain[1], of_f)
        y = CONVOLVE[rank](x, f, af.AF_CONV_EXPAND, af.AF_CONV_FREQ)
        assert_sums(y, x, f, rank, region(x, f, af.AF_CONV_EXPAND), True, (of_x, of_f))


@pytest.mark.parametrize(
    ("rank", "shape", "taps"),
    [(1, (16500, 2), (10, 1, 2)), (2, (17, 1100, 2), (3, 4)), (3, (16, 2, 1030, 2), (2, 1, 3))],
)
def test_convolve_in_blocks(rank, shape, taps):
    for how, mode in [("", af.AF_CONV_DEFAULT), ("both", af.AF_CONV_EXPAND), ("spike", af.AF_CONV_DEFAULT)]:
        x, f = spoilt(values(F32, shape), how), values(F32, taps)
        assert_sums(CONVOLVE[rank](x, f, mode, af.AF_CONV_FREQ), x, f, rank, region(x, f, mode), True, how)


def test_convolve_where_a_loud_smooth_signal_cancels():
    x = (1 + 1e7 * np.exp(-(np.linspace(-12, 12, 3000) ** 2)) * (-1) ** np.arange(3000)).astype(F32)
    f = (np.hanning(200) ** 2).astype(F32)
    y = af.convolve1(x, f, af.AF_CONV_DEFAULT, af.AF_CONV_FREQ)
    assert_sums(y, x, f, 1, region(x, f, af.AF_CONV_DEFAULT), True)


def rational(x):
    return np.frompyfunc(Fraction if x.dtype.kind == "f" else int, 1, 1)(x.astype(object))


def rounded(sums, dtype):
    """To the nearest integer, with halves away from zero, and into the type's range."""
    whole = np.frompyfunc(lambda s: int(s + Fraction(1 if s > 0 else -1, 2)), 1, 1)(sums)
    if dtype.kind == "b":
        return whole != 0
    return np.clip(whole, int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)).astype(dtype)


def integer_filters(dtype, taps):
    """Whole taps of any size, and fractions whose sums are never near a half unless they are one."""
    cancelling = np.resize(np.array([2**62, 1 - 2**62], "i8"), taps)
    eighths = values("i4", taps) / 8
    return [
        values(dtype, taps, "huge"),
        values("i1", taps),
        cancelling,
        cancelling.astype(F32),
        eighths,
        eighths.astype("f2"),
    ]


def integer_signals(dtype, shape):
    huge = values(dtype, shape, "huge")
    return [values(dtype, shape), huge, np.full(shape, huge.flat[0]), (huge // 50).astype(dtype)]


@pytest.mark.parametrize("dtype", [*INTEGERS, np.dtype(bool)], ids=str)
def test_convolve_integers(dtype):
    for rank, shape, taps in [(1, (20, 2), (4,)), (2, (5, 4), (2, 3))]:
        for x, f in itertools.product(integer_signals(dtype, shape), integer_filters(dtype, taps)):
            expected = rounded(
                convolved(rational(x), rational(f), rank, *region(x, f, af.AF_CONV_EXPAND)), dtype
            )
            for domain in DOMAINS if f.dtype.kind != "f" or abs(f).max() > 9 else DOMAINS[:1]:
                assert_same(
                    CONVOLVE[rank](x, f, af.AF_CONV_EXPAND, domain), expected, about=(f.dtype, domain)
                )


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_convolve_integers_with_any_fractions(dtype):
    x, f = values(dtype, (300,), "huge"), values(F64, (20,)) / 99
    sums = convolved(rational(x), rational(f), 1, (0,), x.shape)
    slack = Fraction(1, 256)  # twelve bits after the point, less a few roundings
    for y in af.fir(f, x), af.fft_convolve1(x, f, af.AF_CONV_EXPAND)[: x.size]:
        assert np.all((rounded(sums - slack, dtype) <= four(y)) & (four(y) <= rounded(sums + slack, dtype)))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_separable(dtype):
    for mode in af.AF_CONV_DEFAULT, af.AF_CONV_EXPAND:
        if dtype.kind in "fc":
            x, down, across = values(dtype, (9, 7, 2), "nan"), values(dtype, (4,)), values(dtype, (1, 3))
            f = exact(down)[:, None] * exact(across)
            assert_sums(af.convolve2_sep(down, across, x, mode), x, f, 2, region(x, f, mode), False)
            continue
        filters = zip(integer_filters(dtype, (2,)), integer_filters(dtype, (3,))[::-1], strict=True)
        for x, (down, across) in itertools.product(integer_signals(dtype, (4, 3))[:3], filters):
            f = np.outer(rational(down), rational(across))
            expected = rounded(convolved(rational(x), f, 2, *region(x, f, mode)), dtype)
            assert_same(af.convolve2_sep(down, across, x, mode), expected, about=(down.dtype, across.dtype))


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_fir(dtype):
    for shape, taps in [((130, 2), 100), ((1, 5), 3), ((9,), 400)]:
        for kind in {"plain", "nan", "infinite"} if dtype.kind in "fc" else kinds(dtype):
            x, b = values(dtype, shape, kind), values(dtype, (taps,), seed=1)
            if dtype.kind in "fc":
                assert_sums(af.fir(b, x), x, b, 1, ((0,), shape), True, kind)
            else:
                assert_same(af.fir(b, x), rounded(convolved(rational(x), rational(b), 1, (0,), shape), dtype))


@pytest.mark.parametrize("dtype", TRANSFORMED, ids=str)
def test_iir(dtype):
    for forward, back, shape in itertools.product([1, 4, 120], [1, 2, 5, 8], [(1,), (1, 3), (300, 3)]):
        x, b = values(dtype, shape), values(dtype, (forward,), seed=1)
        # The feedback's magnitudes add up to under a half, so errors grow less than twofold.
        a = np.append(2, values(dtype, (back - 1,)) / 13 / back).astype(dtype)
        if shape[0] > 1:
            x[200, 1] = np.nan
        expected = scipy.signal.lfilter(exact(b), exact(a), exact(x), axis=0)
        assert_same(af.iir(b, a, x), expected, dtype, 8, 9 * abs(b).sum(), (forward, back))


def layer_sums(x, f, g):
    """The result and its three gradients, for strides (2, 1), paddings (1, 0) and dilations (1, 2)."""
    padded = np.zeros((x.shape[0] + 2, *x.shape[1:]), x.dtype)
    padded[1:-1] = x
    y, by_x, by_f = 0 * g, 0 * padded, 0 * f
    for i, j in np.ndindex(f.shape[:2]):
        under = slice(i, i + 2 * g.shape[0], 2), slice(2 * j, 2 * j + g.shape[1])
        y = y + np.tensordot(padded[under], f[-1 - i, -1 - j], (2, 0)).swapaxes(2, 3)
        by_x[under] += np.tensordot(g, f[-1 - i, -1 - j], (2, 1)).swapaxes(2, 3)
        by_f[-1 - i, -1 - j] = np.tensordot(padded[under], g, ([0, 1, 3], [0, 1, 3]))
    return y, by_x[1:-1], by_f, g.sum((0, 1, 3)).reshape(1, 1, -1)


@pytest.mark.parametrize("dtype", ORDERED, ids=str)
def test_layer(dtype):
    geometry = 2, [2, 1], 2, [1, 0], 2, [1, 2]
    for kind in ["plain"] if dtype.kind == "f" else kinds(dtype):
        x, f, g = (
            values(dtype, (5, 6, 3, 2), kind),
            values(dtype, (3, 2, 3, 2)),
            values(dtype, (3, 4, 2, 2), kind),
        )
        actual = [af.convolve2_nn(x, f, *geometry)]
        for by in af.AF_CONV_GRADIENT_DATA, af.AF_CONV_GRADIENT_FILTER, af.AF_CONV_GRADIENT_BIAS:
            actual.append(af.convolve2_gradient_nn(g, x, f, actual[0], *geometry, by))
        if dtype.kind == "f":
            sums, sizes = layer_sums(*map(exact, (x, f, g))), layer_sums(*(abs(exact(a)) for a in (x, f, g)))
            for y, expected, size in zip(actual, sums, sizes, strict=True):
                assert_same(y, expected, dtype, 4, size)
        else:
            for y, expected in zip(actual, layer_sums(*map(rational, (x, f, g))), strict=True):
                assert_same(y, rounded(expected, dtype), about=kind)


# Medians.

BORDERS = {af.AF_PAD_ZERO: "constant", af.AF_PAD_SYM: "reflect", af.AF_PAD_CLAMP_TO_EDGE: "edge"}


def medians(x, window, border):
    padded = np.pad(four(x), [(n // 2, (n - 1) // 2) for n in (*window, 1, 1)], BORDERS[border])
    ordered = np.sort(sliding_window_view(padded, window, (0, 1)).reshape(*dims_of(x), -1))
    low, high = ordered[..., (ordered.shape[-1] - 1) // 2], ordered[..., ordered.shape[-1] // 2]
    if x.dtype.kind != "f":
        return (rational(low) + rational(high)) // 2
    return np.where(np.isnan(ordered[..., -1]), np.nan, (exact(low) + exact(high)) / 2)


@pytest.mark.parametrize("dtype", ORDERED, ids=str)
def test_median_filters(dtype):
    borders = itertools.cycle(BORDERS)
    for shape, side, kind in itertools.product([(1, 70), (21, 9), (2, 3, 2)], [2, 3, 5, 7], kinds(dtype)):
        x, border = values(dtype, shape, kind), next(borders)
        if kind == "nan":
            x = np.where(values(F32, shape) > 6, x, values(dtype, shape))
        # A mean of doubles is rounded twice here.
        assert_same(
            af.medfilt1(x, side, border), medians(x, (side, 1), border), dtype, 1 - side % 2, about=kind
        )
        assert_same(
            af.medfilt2(x, side, side, border),
            medians(x, (side, side), border),
            dtype,
            1 - side % 2,
            about=kind,
        )


# Interpolation.


def weights(length, positions, method):
    """A row for each position, with the weight of each element."""
    grid, identity = np.arange(length), np.eye(length)
    if length == 1:
        return np.ones((positions.size, 1))
    if method in (af.AF_INTERP_CUBIC, af.AF_INTERP_CUBIC_SPLINE) and length > 2:
        slopes = np.gradient(identity, axis=0, edge_order=2)
        return scipy.interpolate.CubicHermiteSpline(grid, identity, slopes)(positions)
    whole, t = np.divmod(positions.astype(F64), 1)
    eased = {
        af.AF_INTERP_LOWER: 0 * t,
        af.AF_INTERP_NEAREST: t >= 0.5,
        af.AF_INTERP_LINEAR_COSINE: (1 - np.cos(np.pi * t)) / 2,
    }
    return scipy.interpolate.make_interp_spline(grid, identity, 1)(whole + eased.get(method, t))


METHODS = ["NEAREST", "LOWER", "LINEAR", "LINEAR_COSINE", "CUBIC", "CUBIC_SPLINE"]


@pytest.mark.parametrize("dtype", TRANSFORMED, ids=str)
@pytest.mark.parametrize("name", METHODS)
def test_approx(dtype, name):
    method = getattr(af, "AF_INTERP_" + name)
    for shape, kind in itertools.product([(9, 7), (1, 3), (2, 1)], ["plain", "huge", "tiny"]):
        # A cubic overshoots by up to a quarter along each axis.
        x = values(dtype, shape, kind) / dtype.type(2 if "CUBIC" in name else 1)
        p, q = (((values(F64, (40,), seed=n) + 9) / 18 * (n - 1)).astype(part_of(dtype)) for n in shape)
        down, across, size = weights(shape[0], p, method), weights(shape[1], q, method), abs(exact(x)).max()
        assert_same(af.approx1(x, p, method, 0), down @ exact(x), dtype, 8, size, kind)
        assert_same(af.approx2(x, p, q, method, 0), (down @ exact(x) * across).sum(1), dtype, 16, size, kind)


@pytest.mark.parametrize("dtype", TRANSFORMED, ids=str)
@pytest.mark.parametrize("name", METHODS)
def test_approx_on_the_grid_gives_the_elements(dtype, name):
    method = getattr(af, "AF_INTERP_" + name)
    for kind, (start, step) in itertools.product(["nan", "infinite"], [(0, 1), (0, 1 / 49), (7.3, -0.1)]):
        x = values(dtype, (50, 6), kind)
        p, q = (start + step * np.indices(x.shape)).astype(part_of(dtype))
        assert_same(af.approx1_uniform(x, q, 1, start, step, method, 0), x)
        assert_same(af.approx2_uniform(x, p, 0, start, step, q, 1, start, step, method, 0), x)


# Sliding windows.


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_unwrap_and_wrap(dtype):
    for shape, window, strides, padding in [
        ((7, 6), (3, 2), (2, 1), (1, 0)),
        ((1, 9), (1, 4), (1, 2), (2, 5)),
    ]:
        x = values(dtype, shape, "plain" if dtype.kind in "fc" else kinds(dtype)[-1])
        places = np.pad(np.arange(x.size).reshape(shape), [(n, n) for n in padding], constant_values=x.size)
        places = sliding_window_view(places, window)[:: strides[0], :: strides[1]].T.reshape(
            np.prod(window), -1
        )
        columns = np.append(x, np.zeros(1, dtype))[places]
        assert_same(af.unwrap(x, *window, *strides, *padding, True), columns)
        assert_same(af.unwrap(x, *window, *strides, *padding, False), columns.T)
        sums = np.zeros(x.size + 1, dtype)
        np.add.at(sums, places, columns)
        assert_same(
            af.wrap(columns, *shape, *window, *strides, *padding, True), sums[:-1].reshape(shape), epsilons=4
        )
