"""Seeded inputs that find faults, and the comparison of a result with NumPy's or SciPy's."""

import zlib

import numpy as np
from library import TYPES, dims_of

INTEGERS = [t for t in TYPES if t.kind in "iu"]
REALS = [t for t in TYPES if t.kind == "f"]
COMPLEXES = [t for t in TYPES if t.kind == "c"]
ORDERED = [t for t in TYPES if t.kind != "c"]
# One element, a column, a row, a matrix and four dimensions.
SHAPES = [(1,), (37,), (1, 37), (9, 7), (3, 4, 2, 5)]
EMPTY_SHAPES = [(0,), (3, 0), (0, 3)]
KINDS = ["plain", "huge", "tiny", "nan", "infinite"]


def kinds(dtype):
    """The kinds of values that a type has. For integers, huge is their whole range."""
    return {"b": KINDS[:1], "i": KINDS[:2], "u": KINDS[:2]}.get(np.dtype(dtype).kind, KINDS)


def values(dtype, shape, kind="plain", seed=0):
    """Plain values lie from -9 to 9. Huge and tiny floats are such that their squares leave the type's range,
    and about a fifth of those of the last two kinds are NaN or infinite."""
    dtype = np.dtype(dtype)
    random = np.random.RandomState(zlib.crc32(f"{dtype} {shape} {kind} {seed}".encode()))
    if dtype.kind == "b":
        return random.randint(0, 2, shape).astype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        low, high = (limits.min, limits.max) if kind == "huge" else (max(limits.min, -9), 9)
        return random.randint(low, high + 1, shape, dtype)

    limits = np.finfo(dtype)
    scale = {"huge": float(limits.max) / 10, "tiny": float(limits.tiny) * 10}.get(kind, 1)

    def part():
        x = random.uniform(-9, 9, shape) * scale
        if kind in ("nan", "infinite"):
            odd = random.uniform(size=shape) < 0.2
            x[odd] *= np.nan if kind == "nan" else np.inf
        return x

    x = part().astype(dtype)
    if dtype.kind == "c":
        x.imag = part()
    return x


def exact(x):
    """x in a type that holds every value, and far larger and smaller ones: long double, or its pair."""
    return np.asarray(x).astype(np.clongdouble if np.iscomplexobj(x) else np.longdouble)


def saturated(x, dtype):
    """Values as elements of a type. For integers they round and saturate, and NaN gives 0."""
    if np.dtype(dtype).kind in "iu":
        x = np.nan_to_num(exact(x))
        x = np.clip(np.trunc(x + np.copysign(0.5, x)), *exact([np.iinfo(dtype).min, np.iinfo(dtype).max]))
    return np.asarray(x).astype(dtype)


def assert_same(actual, expected, dtype=None, epsilons=0, scale=0, about=""):
    """Compares type, shape and values. `expected` is rounded to `dtype`, which is its own unless given.

    Integers must be equal. Floats may differ by `epsilons` of their type times the larger of the expected
    magnitude and `scale`, which may be an array. NaN matches NaN.
    """
    actual = np.asarray(actual)
    expected = np.asarray(expected).astype(dtype or np.asarray(expected).dtype)
    assert (actual.dtype, dims_of(actual)) == (expected.dtype, dims_of(expected)), about
    actual = actual.reshape(expected.shape)
    right = actual == expected
    if actual.dtype.kind in "fc":
        limits = np.finfo(actual.dtype)
        size = np.maximum(np.maximum(abs(exact(expected)), exact(scale)), limits.tiny)
        near = abs(exact(actual) - exact(expected)) <= size * exact(limits.eps) * epsilons
        right = right | (near & np.isfinite(expected)) | (np.isnan(actual) & np.isnan(expected))
    if not np.all(right):
        place = tuple(np.argwhere(~right)[0])
        raise AssertionError(
            f"{about}: {actual[place]!r} for {expected[place]!r} at {place} of {actual.shape}"
        )
