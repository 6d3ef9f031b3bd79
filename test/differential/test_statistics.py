"""Reductions, scans, sorts, sets and statistics. References work in long double or in Python's integers."""

import math

import numpy as np
import pytest
from inputs import EMPTY_SHAPES, ORDERED, SHAPES, assert_same, exact, kinds, values
from library import TYPES, af, dims_of, resident

# NumPy warns of statistics of nothing, which are wanted here.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
every_type = pytest.mark.parametrize("dtype", TYPES, ids=str)
ordered_type = pytest.mark.parametrize("dtype", ORDERED, ids=str)
# The other backends compile a kernel for each type and shape, so they take every type in few shapes.
THOROUGH = af.get_active_backend() == af.AF_BACKEND_CPU
ALL = (0, 1, 2, 3)


def cases(dtype, empty=True):
    """Inputs in four dimensions, each with an axis and a description."""
    for shape in SHAPES + (EMPTY_SHAPES if empty else []) if THOROUGH else [(9, 7)]:
        for kind in kinds(dtype) if math.prod(shape) else ["plain"]:
            x = values(dtype, shape, kind)
            for axis in range(min(len(shape) + 1, 4) if THOROUGH else 1):
                yield x.reshape(dims_of(x)), axis, f"{kind} {shape} along {axis}"


def widened(dtype):
    return dtype if dtype.itemsize >= 4 else np.dtype({"f": "f4", "i": "i4"}.get(dtype.kind, "u4"))


def statistic_type(dtype):
    return dtype if dtype.kind in "fc" else np.dtype("f8" if dtype.itemsize == 8 else "f4")


def wide(x):
    """x as sums and products along a dimension see it: integers wrap, and floats are left unrounded."""
    return exact(x) if x.dtype.kind in "fc" else x.astype(widened(x.dtype))


def sizes(x):
    """The magnitudes of x, without the parts that are infinite or NaN."""
    return abs(np.nan_to_num(exact(x), posinf=0, neginf=0))


def assert_parts(actual, expected, dtype, epsilons, scale=0, about=""):
    """As assert_same(), but one part of a complex number counts even if the other is infinite or NaN."""
    assert actual.dtype == dtype, about
    for part in np.real, np.imag:
        assert_same(part(actual), part(expected), part(actual).dtype, epsilons, scale, about)


def assert_on_host(actual, expected, precision, epsilons, scale=0, about=""):
    """Compares a result that is a double, but need only be as precise as the type `precision`."""
    ratio = np.finfo(precision).eps / np.finfo("f8").eps
    expected = np.asarray(expected).reshape(1)
    actual = np.array([complex(*actual) if np.iscomplexobj(expected) else actual[0]])
    assert_parts(actual, expected, actual.dtype, epsilons * float(ratio), np.ravel(scale), about)


def may_overflow(x, axis):
    """Sums along a dimension are plain arithmetic in their type."""
    return x.dtype.kind in "fc" and np.any(sizes(x).sum(axis) > np.finfo(widened(x.dtype)).max)


def has_complex_infinity(x):
    """Whether a product of x is infinite or NaN depends on the order of its factors."""
    return x.dtype.kind == "c" and np.isinf(x).any()


# A sum or product of n terms rounds n - 1 times, and a complex product costs up to 3 roundings each time.
@every_type
def test_sums(dtype):
    for x, axis, about in cases(dtype):
        n, filled = x.shape[axis], np.where(np.isnan(x), dtype.type(2), x)
        for y, nanval, suffix in (x, (), ""), (filled, (2,), "_nan"):
            size = sizes(y)
            if not may_overflow(y, axis):
                actual = getattr(af, "sum" + suffix)(x, axis, *nanval)
                expected = wide(y).sum(axis, keepdims=True)
                assert_parts(actual, expected, widened(dtype), n, size.sum(axis, keepdims=True), about)
            total = getattr(af, f"sum{suffix}_all")(x, *nanval)
            if dtype.kind in "fc":
                assert_on_host(total, exact(y).sum(), widened(dtype), x.size, size.sum(), about)
            else:
                assert_on_host(total, float(sum(map(int, x.flat))), "f8", 1, about=about)
        if not may_overflow(x, axis):
            scale = sizes(x).cumsum(axis)
            assert_parts(af.accum(x, axis), wide(x).cumsum(axis), widened(dtype), n, scale, about)


def ratios(dtype, n):
    """Factors of any size that the type has, each followed by one that nearly undoes it."""
    reach = np.finfo(dtype).maxexp - 6
    first = 2.0 ** np.round(values("f8", (n // 2,)) / 9 * reach) * (
        abs(values("f8", (n // 2,), seed=1)) / 9 + 1
    )
    directions = values(dtype, (n,))
    return (np.stack([first, 1 / first], 1).ravel() * (directions / abs(exact(directions)))).astype(dtype)


def assert_product(actual, expected, dtype, n, about):
    if dtype.kind == "c":  # The parts of one that overflows may be infinite or NaN.
        fits = ~(abs(expected) > np.finfo(dtype).max)
        assert not np.isfinite(
            actual.reshape(fits.shape)[abs(expected) > 2 * exact(np.finfo(dtype).max)]
        ).any()
        actual, expected = np.where(fits, actual.reshape(fits.shape), 0), np.where(fits, expected, 0)
    assert_same(actual, expected, dtype, 3 * n, about=about)


@every_type
def test_products(dtype):
    for x, axis, about in cases(dtype):
        n = x.shape[axis]
        # Beyond that, long double itself overflows.
        if has_complex_infinity(x) or (dtype.kind in "fc" and n > 9 and about.startswith(("huge", "tiny"))):
            continue
        result = dtype if dtype.kind == "b" else widened(dtype)
        assert_product(af.product(x, axis), wide(x).prod(axis, keepdims=True), result, n, about)
        filled = wide(np.where(np.isnan(x), dtype.type(2), x))
        assert_product(af.product_nan(x, axis, 2), filled.prod(axis, keepdims=True), result, n, about)
        running = af.scan(x, axis, af.AF_BINARY_MUL, True)
        assert_product(running, wide(x).cumprod(axis), widened(dtype), n, about)
        if about.startswith("plain") or (x.size <= 9 and not np.isnan(x).any()):
            precision = widened(dtype) if dtype.kind in "fc" else "f8"
            assert_on_host(af.product_all(x), exact(x).prod(), precision, 3 * x.size, about=about)
    if dtype.kind in "iu":
        x = values(dtype, (8,), "huge")
        assert_on_host(af.product_all(x), exact(x).prod(), "f8", 16)


@pytest.mark.parametrize("dtype", [t for t in TYPES if t.kind in "fc"], ids=str)
def test_products_that_leave_the_range_on_the_way(dtype):
    for n in [4, 6, 800, 30000] if THOROUGH else [30000]:
        x, keys = ratios(dtype, n), np.arange(n, dtype="i4") // (n // 4 * 2)
        running = exact(x).cumprod()
        assert_same(af.product(x, 0), running[-1:], widened(dtype), 3 * n, about=n)
        assert_same(af.product_all_array(x), running[-1:], widened(dtype), 3 * n, about=n)
        assert_on_host(af.product_all(x), running[-1], widened(dtype), 3 * n, about=n)
        assert_same(af.scan(x, 0, af.AF_BINARY_MUL, True), running, widened(dtype), 3 * n, about=n)
        expected = [exact(x[keys == key]).prod() for key in np.unique(keys)]
        assert_same(af.product_by_key(keys, x, 0)[1], expected, widened(dtype), 3 * n, about=n)


def places_of_extremes(x, axis, least):
    """The last least or first greatest element that is not NaN, or else the first."""
    rank = np.where(np.isnan(x), np.nan, abs(exact(x)) if np.iscomplexobj(x) else exact(x))
    best = rank == (np.fmin if least else np.fmax).reduce(rank, axis, keepdims=True)
    last = np.where(best.any(axis), x.shape[axis] - 1 - np.flip(best, axis).argmax(axis), 0)
    return np.expand_dims(last if least else best.argmax(axis), axis)


@every_type
def test_extremes(dtype):
    for x, axis, about in cases(dtype, empty=False):
        # Complex numbers tie when their magnitudes are infinite.
        if dtype.kind == "c" and np.isinf(abs(x)).any():
            continue
        for name in "min", "max":
            places = places_of_extremes(x, axis, name == "min")
            expected = np.take_along_axis(x, places, axis)
            assert_same(getattr(af, name)(x, axis), expected, about=about)
            value, index = getattr(af, "i" + name)(x, axis)
            assert_same(value, expected, about=about)
            assert_same(index, places, "u4", about=about)
            flat = x.ravel("F")
            place = places_of_extremes(flat, 0, name == "min")
            *parts, index = getattr(af, f"i{name}_all")(x)
            assert index == place[0], about
            assert_on_host(parts, exact(flat[place]), "f8", 0, about=about)
            assert_on_host(getattr(af, name + "_all")(x), exact(flat[place]), "f8", 0, about=about)
            if dtype.kind != "c":
                running = af.scan(x, axis, getattr(af, "AF_BINARY_" + name.upper()), True)
                assert_same(running, getattr(np, "f" + name).accumulate(x, axis), widened(dtype), about=about)
        half = max(x.shape[axis] // 2, 1)
        places = places_of_extremes(x.take(range(half), axis), axis, False)
        value, index = af.max_ragged(x, np.full(places.shape, half, "u4"), axis)
        assert_same(value, np.take_along_axis(x, places, axis), about=about)
        assert_same(index, places, "u4", about=about)


@every_type
def test_counts_and_differences(dtype):
    for x, axis, about in cases(dtype):
        truth = x != 0
        for name, reference, result in (
            ("count", np.sum, "u4"),
            ("all_true", np.all, "?"),
            ("any_true", np.any, "?"),
        ):
            assert_same(
                getattr(af, name)(x, axis), reference(truth, axis, keepdims=True), result, about=about
            )
            assert getattr(af, name + "_all")(x) == (reference(truth), 0), about
        assert_same(af.where(x), np.flatnonzero(truth.ravel("F")), "u4", about=about)
        assert_same(af.diff1(x, axis), np.diff(x, 1, axis), about=about)
        assert_same(
            af.diff2(x, axis), np.diff(x.astype("f4") if dtype == "f2" else x, 2, axis), dtype, about=about
        )


@every_type
def test_by_key(dtype):
    keys = np.array([4, 4, 4, 1, 4, 4, 0, 0, 0]).astype(dtype if dtype.kind in "iu" else "i4")
    starts = [0, 3, 4, 6]
    for kind in kinds(dtype):
        x = values(dtype, (9, 7), kind)
        checks = [("count", np.add, (x != 0).astype("u4"), "u4")]
        checks += [("all_true", np.logical_and, x != 0, "?"), ("any_true", np.logical_or, x != 0, "?")]
        if dtype.kind != "c":
            checks += [("min", np.fmin, x, dtype), ("max", np.fmax, x, dtype)]
            checks += [("product", np.multiply, wide(x), dtype if dtype.kind == "b" else widened(dtype))]
        if not may_overflow(x, 0):
            checks += [("sum", np.add, wide(x), widened(dtype))]
        for name, function, y, result in checks:
            run_keys, actual = getattr(af, name + "_by_key")(keys, x, 0)
            assert_same(run_keys, keys[starts])
            scale = np.add.reduceat(sizes(x), starts) if name == "sum" else 0
            assert_parts(actual, function.reduceat(y, starts), result, 3, scale, f"{name} {kind}")
        if not may_overflow(x, 0):
            actual = af.scan_by_key(np.tile(keys[:, None], 7), x, 0, af.AF_BINARY_ADD, True)
            expected = np.concatenate([run.cumsum(0) for run in np.split(wide(x), starts[1:])])
            assert_parts(actual, expected, widened(dtype), 3, sizes(x).cumsum(0), kind)


@ordered_type
def test_sorts_and_medians(dtype):
    for x, axis, about in cases(dtype):
        n, order = x.shape[axis], np.argsort(x, axis, kind="stable")
        assert_same(af.sort(x, axis, True), np.sort(x, axis), about=about)
        assert_same(af.sort_index(x, axis, True)[1], order, "u4", about=about)
        moved = values("c8", x.shape)
        assert_same(
            af.sort_by_key(x, moved, axis, True)[1], np.take_along_axis(moved, order, axis), about=about
        )
        if axis == 0 and n:
            least, places = af.topk(x, (n + 1) // 2, 0, af.AF_TOPK_MIN)
            assert_same(least, np.sort(x, 0)[: (n + 1) // 2], about=about)
            assert_same(places, order[: (n + 1) // 2], "u4", about=about)
            assert_same(af.topk(x, n, 0, af.AF_TOPK_MAX)[0], np.sort(x, 0)[::-1], about=about)
        expected = np.median(exact(x), axis, keepdims=True) if x.size else exact(x).mean(axis, keepdims=True)
        assert_same(af.median(x, axis), expected, dtype if n == 1 else statistic_type(dtype), 1, about=about)
        assert_on_host(af.median_all(x), np.median(exact(x)) if x.size else np.nan, "f8", 0, about=about)


@ordered_type
def test_sets(dtype):
    for kind in kinds(dtype):
        pool = np.concatenate([values(dtype, (30,), kind), np.array([0.0, -0.0]).astype(dtype)])
        a, b = np.concatenate([pool[5:], pool[10:]]), pool[::2]
        assert_same(af.set_unique(a, False), np.unique(a), about=kind)
        assert_same(af.set_unique(np.sort(a), True), np.unique(a), about=kind)
        assert_same(af.set_union(a, b, False), np.union1d(a, b), about=kind)
        assert_same(af.set_intersect(a, b, False), np.intersect1d(a, b), about=kind)


def moments(x, weights, axis):
    """The mean, the sum of squared distances from it, and the total weight."""
    x, weights = exact(x), np.broadcast_to(exact(weights), x.shape)
    total = weights.sum(axis, keepdims=True)
    mean = np.zeros(total.shape, x.dtype)
    for part in ["real", "imag"] if np.iscomplexobj(x) else ["real"]:
        setattr(mean, part, (weights * getattr(x, part)).sum(axis, keepdims=True) / total)
    squares = (weights * (x.real - mean.real) ** 2 + weights * (x.imag - mean.imag) ** 2).sum(
        axis, keepdims=True
    )
    return mean, np.where(total, squares, np.nan), total


# Besides the n roundings of a sum, each term has up to 4 and the last steps as many.
@every_type
def test_means_and_variances(dtype):
    result = statistic_type(dtype)
    precision = "f4" if dtype == "f2" else result if dtype.kind in "fc" else "f8"
    for x, axis, about in cases(dtype):
        near, size = x.shape[axis] + 8, sizes(x).mean(axis, keepdims=True)
        mean, squares, n = moments(x, 1, axis)
        assert_parts(af.mean(x, axis), mean, result, near, size, about)
        assert_same(af.var(x, False, axis), squares / n, result, near, about=about)
        pending = resident.select(np.ones(x.shape, "?"), x, x)
        both = af.meanvar(pending, None, af.AF_VARIANCE_SAMPLE, axis)
        assert_parts(both[0], mean, result, near, size, about)
        assert_same(both[1], squares / (n - 1), result, near, about=about)
        if dtype.kind != "c":
            assert_same(af.stdev(x, axis), np.sqrt(squares / n), result, near, about=about)
        if axis:
            continue
        mean, squares, n = moments(x, 1, ALL)
        near = x.size + 8
        assert_on_host(af.mean_all(x), mean, precision, near, sizes(x).mean(), about)
        assert_on_host(af.var_all(x, True), squares / (n - 1), precision, near, about=about)
        if dtype.kind != "c":
            assert_on_host(af.stdev_all(x), np.sqrt(squares / n), precision, near, about=about)


@every_type
def test_weights(dtype):
    result = statistic_type(dtype)
    weightings = [("f4", "plain"), ("f4", "huge"), ("f8", "huge"), ("f8", "tiny")]
    for kind in kinds(dtype):
        for weight_type, weight_kind in weightings if THOROUGH else weightings[2:3]:
            x, about = values(dtype, (9, 7), kind), f"{kind} under {weight_kind} {weight_type}"
            w = abs(values(weight_type, (9, 1), weight_kind))
            w[3] = 0
            near, size = x.size + 8, sizes(x).max(initial=0)
            mean, squares, total = moments(x, w, 0)
            assert_parts(af.mean_weighted(x, w, 0), mean, result, near, size, about)
            assert_same(af.var_weighted(x, w, 0), squares / total, result, near, about=about)
            if weight_kind != "tiny":
                sample = af.meanvar(x, w, af.AF_VARIANCE_SAMPLE, 0)[1]
                assert_same(sample, squares / (total - 1), result, near, about=about)
            mean, squares, total = moments(x, w, (0, 1))
            assert_on_host(af.mean_all_weighted(x, w), mean, result, near, size, about)
            assert_on_host(af.var_all_weighted(x, w), squares / total, result, near, about=about)


# The error of a sum of products is relative to the product of the two deviations.
@ordered_type
def test_covariance_and_correlation(dtype):
    result = np.dtype("f4") if dtype == "f2" else statistic_type(dtype)
    for shape in SHAPES + EMPTY_SHAPES if THOROUGH else [(9, 7)]:
        for kind, other in [(k, k) for k in kinds(dtype)] + [(k, "plain") for k in kinds(dtype)[1:]]:
            x, y, about = (
                values(dtype, shape, kind),
                values(dtype, shape, other, 1),
                f"{kind} {other} {shape}",
            )
            for whole in False, True:
                axis = None if whole or shape == (1, 37) else 0
                a, b = (exact(z) - exact(z).mean(axis, keepdims=True) for z in (x, y))
                ab, aa, bb = ((z).mean(axis, keepdims=True) for z in (a * b, a * a, b * b))
                if whole:
                    r = af.corrcoef(x, y)
                    assert_on_host(r, ab / np.sqrt(aa * bb), result, x.size + 8, 1, about)
                    assert not abs(r[0]) > 1
                else:
                    assert_same(af.cov(x, y, False), ab, result, x.size + 8, np.sqrt(aa * bb), about)
