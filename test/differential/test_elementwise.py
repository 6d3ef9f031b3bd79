"""Element-wise functions, casts and constants, against NumPy and SciPy in long double.

Tolerances of real functions are those that OpenCL promises. A complex function composes several of them, and
its error is measured against the magnitude of the result.
"""

import itertools
import math
import operator

import numpy as np
import pytest
from inputs import COMPLEXES, INTEGERS, ORDERED, REALS, assert_same, exact, kinds, values
from library import TYPES, af
from scipy import special

BOOL, SINGLE, DOUBLE = (np.dtype(code) for code in ["?", "f4", "f8"])
PROMOTION = [
    np.dtype(code)
    for code in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
]


def promoted(*dtypes):
    result = max(dtypes, key=PROMOTION.index)
    return PROMOTION[-1] if result.kind == "c" and DOUBLE in dtypes else result


def floating(dtype):
    return dtype if dtype.kind in "fc" else DOUBLE if dtype.itemsize == 8 else SINGLE


def pairs(numbers, dtype):
    """A complex number for each two of them."""
    z = np.empty(len(numbers) ** 2, dtype)
    z.real, z.imag = np.repeat(numbers, len(numbers)), np.tile(numbers, len(numbers))
    return z


def edges(dtype):
    """The ends of the type's range, and where other types and the functions have theirs."""
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        near = {
            s * 2**k + d
            for k in (1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64)
            for s in (1, -1)
            for d in (-2, -1, 0, 1)
        }
        return np.array(sorted(n for n in near if limits.min <= n <= limits.max), dtype)
    limits = np.finfo(dtype)
    most, least, eps = float(limits.max), float(limits.tiny), float(limits.eps)
    sizes = [
        0,
        least * eps,
        least / 3,
        least,
        math.sqrt(least) / 9,
        eps / 3,
        1e-3,
        0.5,
        1 - eps,
        1,
        1 + eps,
        1.5,
        3,
    ]
    sizes += [
        21,
        math.log(most) + 0.3,
        math.log(most) + 9,
        3 / eps,
        math.sqrt(most) * 9,
        most * 0.8,
        most,
        np.inf,
    ]
    if dtype.kind == "f":
        sizes += [2.0**k for k in (7, 8, 15, 16, 24, 31, 32, 53, 63, 64)] + [2.5, 127.5, 255.5, 40000]
    numbers = np.array(sizes + [-size for size in sizes] + [-0.0, np.nan]).astype(limits.dtype)
    return pairs(numbers, dtype) if dtype.kind == "c" else numbers


def samples(dtype, count=40):
    return np.concatenate([edges(dtype)] + [values(dtype, (count,), kind) for kind in kinds(dtype)])


def every_pair(a, b):
    return np.repeat(a, len(b)), np.tile(b, len(a))


def in_doubles(function):
    return lambda x: function(x.astype(DOUBLE))


def gamma(x):
    """SciPy's, with the poles as C has them: an infinity at either zero, and NaN at the others."""
    x = x.astype(DOUBLE)
    return np.where((x < 0) & (x == np.floor(x)), np.nan, np.where(abs(x) < 1e-300, 1 / x, special.gamma(x)))


REAL_FUNCTIONS = {
    "abs": (np.abs, 0),
    "sign": (np.signbit, 0),
    "arg": (np.angle, 0),
    "round": (lambda x: np.where(abs(x) < 2.0**63, np.trunc(x + np.copysign(0.5, x)), x), 0),
    "trunc": (np.trunc, 0),
    "floor": (np.floor, 0),
    "ceil": (np.ceil, 0),
    "sqrt": (np.sqrt, 1),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 2),
    "cbrt": (np.cbrt, 4),
    "exp": (np.exp, 4),
    "expm1": (np.expm1, 4),
    "sigmoid": (special.expit, 6),
    "log": (np.log, 4),
    "log1p": (np.log1p, 4),
    "log2": (np.log2, 4),
    "log10": (np.log10, 4),
    "erf": (in_doubles(special.erf), 16),
    "sin": (np.sin, 4),
    "cos": (np.cos, 4),
    "tan": (np.tan, 5),
    "asin": (np.arcsin, 4),
    "acos": (np.arccos, 4),
    "atan": (np.arctan, 5),
    "sinh": (np.sinh, 4),
    "cosh": (np.cosh, 4),
    "tanh": (np.tanh, 5),
    "asinh": (np.arcsinh, 4),
    "acosh": (np.arccosh, 4),
    "atanh": (np.arctanh, 5),
    # SciPy's own error is about as large as ours may be.
    "erfc": (in_doubles(special.erfc), 32),
    "tgamma": (gamma, 32),
}
COMPLEX_FUNCTIONS = [
    "sqrt",
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
]
COMPLEX_EPSILONS = 16


@pytest.mark.parametrize("dtype", ORDERED, ids=str)
def test_real_functions(dtype):
    x, result = samples(dtype), floating(dtype)
    operand = exact(x.astype(result))
    for name, (reference, epsilons) in REAL_FUNCTIONS.items():
        assert_same(getattr(af, name)(x), reference(operand), result, epsilons, about=name)
    # Near its zeros, the error of lgamma is absolute.
    x = x[(x > 1e-30) & (x < 1e30)]
    assert_same(af.lgamma(x), special.gammaln(x.astype(result).astype(DOUBLE)), result, 32, 1)


@pytest.mark.parametrize("dtype", ORDERED, ids=str)
def test_factorials_are_exact(dtype):
    n = np.arange(2 if dtype == BOOL else 23)
    expected = exact([np.longdouble(str(math.factorial(k))) for k in n])
    assert_same(af.factorial(n.astype(dtype)), expected, floating(dtype))
    assert_same(af.tgamma(n.astype(dtype)[1:]), expected[:-1], floating(dtype))


def assert_complex(actual, expected, operands, epsilons, about):
    """Where the right value has a NaN, so must the result. Where a part overflows, the other need only be
    right beside the greatest number."""
    rounded, limits = expected.astype(actual.dtype), np.finfo(actual.dtype)
    undefined = np.isnan(rounded)
    finite = (
        np.nan_to_num(exact(rounded.real), posinf=0, neginf=0),
        np.nan_to_num(exact(rounded.imag), posinf=0, neginf=0),
    )
    bound = np.maximum(np.hypot(*finite), limits.tiny) * exact(limits.eps) * epsilons
    right = np.ones(actual.shape, bool)
    for part in (np.real, np.imag):
        right &= (part(actual) == part(rounded)) | (abs(exact(part(actual)) - part(expected)) <= bound)
    right |= undefined & np.isnan(actual)
    wrong = [(*(x[i] for x in operands), actual[i], rounded[i]) for i in np.flatnonzero(~right)]
    assert not wrong, f"{about}: {len(wrong)} wrong; operands, actual and expected: {wrong[:8]}"


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
@pytest.mark.parametrize("name", COMPLEX_FUNCTIONS)
def test_complex_functions(name, dtype):
    z = samples(dtype)
    assert_complex(getattr(af, name)(z), REAL_FUNCTIONS[name][0](exact(z)), [z], COMPLEX_EPSILONS, name)


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_parts_and_tests(dtype):
    x = samples(dtype)
    for name, reference in [("real", np.real), ("imag", np.imag), ("isnan", np.isnan), ("isinf", np.isinf)]:
        assert_same(getattr(af, name)(x), reference(x), about=name)
    assert_same(af.conjg(x), np.conj(x), dtype)
    assert_same(af.iszero(x), x == 0)
    assert_same(getattr(af, "not")(x), x == 0)
    if dtype.kind == "c":
        assert_same(af.abs(x), np.hypot(exact(x.real), x.imag), x.real.dtype, 4)
        assert_same(af.arg(x), np.angle(exact(x)), x.real.dtype, 6)
    else:
        z = np.empty(x.shape, promoted(floating(dtype), np.dtype("c8")))
        z.real, z.imag = x, x[::-1]
        actual = af.cplx2(x, x[::-1], False)
        assert_same(actual.real, z.real)
        assert_same(actual.imag, z.imag)


def finite_pairs(dtype):
    z = samples(dtype)
    z = z[np.isfinite(z) & (z != 0)]
    random = np.random.RandomState(1)
    return random.choice(z, 20000), random.choice(z, 20000)


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
def test_complex_arithmetic(dtype):
    a, b = finite_pairs(dtype)
    assert_same(af.add(a, b, False), a + b)
    assert_same(af.sub(a, b, False), a - b)
    for name, expected in [("mul", exact(a) * exact(b)), ("div", exact(a) / exact(b))]:
        fits = abs(expected) < np.finfo(dtype).max * 0.99
        assert_complex(getattr(af, name)(a, b, False)[fits], expected[fits], [a[fits], b[fits]], 4, name)
    infinite = pairs([np.inf, -np.inf, 1], dtype)[:-1]
    assert_same(af.div(np.array([3 + 4j], dtype), infinite, True), np.zeros_like(infinite))

    first, second = abs(exact(a)), abs(exact(b))
    apart = (abs(first - second) > first * 8 * exact(np.finfo(dtype).eps)) | (a == b)
    for name in ["lt", "le", "gt", "ge"]:
        assert_same(
            getattr(af, name)(a, b, False)[apart], getattr(operator, name)(first, second)[apart], about=name
        )
    assert_same(af.minof(a, b, False)[apart], np.where(second < first, b, a)[apart])
    assert_same(af.maxof(a, b, False)[apart], np.where(second > first, b, a)[apart])


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
@pytest.mark.parametrize("exponent", [0, 1, 2, 3, -1, -2, 0.5, 0.25, -0.75, 1.5, 70, 0.5 + 0.25j])
def test_complex_powers(dtype, exponent):
    z = finite_pairs(dtype)[0]
    logarithm = np.log(exact(z)) * exponent
    expected = np.exp(logarithm)
    fits = abs(expected) < np.finfo(dtype).max * 0.99
    # An error in the logarithm is one of that size, relative to the result.
    epsilons = (COMPLEX_EPSILONS + 4 * abs(exponent) + 4 * abs(logarithm))[fits]
    exponents = np.full(z.shape, exponent, dtype)
    assert_complex(af.pow(z, exponents, False)[fits], expected[fits], [z[fits]], epsilons, "pow")
    if exponent in (0.5, 0.25):
        assert_complex(af.root(1 / exponents, z, False)[fits], expected[fits], [z[fits]], epsilons, "root")


def power(a, b):
    """In doubles where the base is infinite: glibc's long double gives infinity for -inf ** -(2 ** 63)."""
    return np.where(np.isinf(a), np.power(a.astype(DOUBLE), b.astype(DOUBLE)), np.power(a, b))


def remainder(a, b):
    """C's. The remainder by 2 b is exact, and tells whether the quotient is even."""
    rest, size = np.fmod(a, 2 * b), abs(b)
    steps = (abs(rest) > size / 2).astype(int) + (abs(rest) >= size * 1.5)
    return np.where(steps > 0, rest - np.copysign(size, rest) * steps, rest)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_real_arithmetic(dtype):
    a, b = every_pair(samples(dtype, 5), samples(dtype, 5))
    for name, reference in [("add", np.add), ("sub", np.subtract), ("mul", np.multiply), ("div", np.divide)]:
        assert_same(getattr(af, name)(a, b, False), reference(a, b), about=name)
    for name, reference, epsilons in [
        ("minof", np.fmin, 0),
        ("maxof", np.fmax, 0),
        ("mod", np.fmod, 0),
        ("rem", remainder, 0),
        ("atan2", np.arctan2, 6),
        ("hypot", np.hypot, 4),
        ("pow", power, 16),
    ]:
        assert_same(
            getattr(af, name)(a, b, False), reference(exact(a), exact(b)), dtype, epsilons, about=name
        )
    assert_same(af.pow2(a), np.exp2(exact(a)), dtype, 16)
    assert_same(af.clamp(a, b, np.array([3], dtype), True), np.minimum(np.maximum(a, b), 3), dtype)
    assert_same(af.clamp(a, np.array([-3], dtype), b, True), np.minimum(np.maximum(a, -3), b), dtype)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_real_roots(dtype):
    x = samples(dtype)
    for n in [3, 4, 5, -3, 7, 100]:
        root = (abs(exact(x)) if n % 2 else exact(x)) ** (1 / np.longdouble(n))
        expected = np.copysign(root, x) if n % 2 else root
        assert_same(af.root(np.array([n], dtype), x, True), expected, dtype, 16, about=n)
    for n in [2, 3, 4, 5]:
        roots = np.arange(min(int(2 ** ((np.finfo(dtype).nmant + 1) / n)), 3000)) * (-1) ** n
        assert_same(af.root(np.array([n], dtype), (roots**n).astype(dtype), True), roots, dtype, about=n)
        if n == 3:
            assert_same(af.cbrt((roots**n).astype(dtype)), roots, dtype)


def wrapped(numbers, dtype):
    if dtype == BOOL:
        return np.array([n != 0 for n in numbers])
    return np.array([int(n) % 2**64 for n in numbers], "u8").astype(dtype)


def quotient(a, b):
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


@pytest.mark.parametrize("dtype", [BOOL, *INTEGERS], ids=str)
def test_integer_arithmetic(dtype):
    a, b = every_pair(samples(dtype, 5), samples(dtype, 5))
    for name, reference in {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "div": quotient,
        "mod": lambda x, y: x - quotient(x, y) * y if y else 0,
        "rem": lambda x, y: x - quotient(x, y) * y if y else 0,
        "pow": lambda x, y: pow(x, y, 2**64) if y >= 0 else x ** (y % 2) if abs(x) == 1 else 0,
        "bitand": operator.and_,
        "bitor": operator.or_,
        "bitxor": operator.xor,
        "bitshiftl": lambda x, y: x << (y if 0 <= y < 64 else 64),
        "bitshiftr": lambda x, y: x >> (y if 0 <= y < 64 else 64),
    }.items():
        expected = wrapped([reference(int(x), int(y)) for x, y in zip(a, b, strict=True)], dtype)
        assert_same(getattr(af, name)(a, b, False).view("u1"), expected.view("u1"), about=name)
    assert_same(af.bitnot(a).view("u1"), (~a).view("u1"))
    if dtype != BOOL:
        x = samples(dtype)
        assert_same(af.root(np.array([2], dtype), x, True), [math.isqrt(max(int(n), 0)) for n in x], dtype)


def converted(x, dtype):
    if x.dtype.kind == "f" and dtype.kind in "iu":
        limits = exact(np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype))
        return np.clip(np.nan_to_num(np.trunc(exact(x))), *limits).astype(dtype)
    return x.astype(dtype)


@pytest.mark.parametrize("dtype", TYPES, ids=str)
def test_casts_and_constants(dtype):
    for source in TYPES if dtype.kind in "cb" else ORDERED:
        x = samples(source)
        assert_same(af.cast(x, dtype), converted(x, dtype), about=source)
    for number in edges(DOUBLE):
        wraps = dtype.kind == "u" and -(2.0 ** (8 * dtype.itemsize - 1)) <= number < 0 and number % 1 == 0
        expected = wrapped([number], dtype) if wraps else converted(np.array([number]), dtype)
        assert_same(af.constant(number, 1, [1], dtype), expected, about=number)


@pytest.mark.parametrize("first", ORDERED, ids=str)
def test_mixed_types(first):
    # On a device each pair is a dozen kernels to compile, so there a third of them do.
    step = 1 if af.get_active_backend() == af.AF_BACKEND_CPU else 3
    for second in ORDERED[(ORDERED.index(first) + 1) % step :: step]:
        a, b = every_pair(edges(first), edges(second))
        x, y, result = exact(a), exact(b), promoted(first, second)
        for name in ["lt", "le", "gt", "ge", "eq", "ne"]:
            actual = getattr(af, "neq" if name == "ne" else name)(a, b, False)
            assert_same(actual, getattr(operator, name)(x, y), about=f"{name} {second}")
        assert_same(getattr(af, "and")(a, b, False), (x != 0) & (y != 0), about=second)
        assert_same(getattr(af, "or")(a, b, False), (x != 0) | (y != 0), about=second)
        assert_same(af.minof(a, b, False), converted(np.fmin(x, y), result), about=second)
        assert_same(af.maxof(a, b, False), converted(np.fmax(x, y), result), about=second)
        if result.kind == "f":
            # Each operand rounds to f32 or the result's type, and so does the product.
            assert_same(af.mul(a, b, False), x * y, result, 2, about=second)


def test_sequences():
    for dtype, axis in itertools.product(set(ORDERED) - {BOOL}, (0, 1)):
        assert_same(af.range(2, [3000, 3], axis, dtype), np.indices((3000, 3))[axis], dtype)
        assert_same(
            af.iota(2, [700, 3], 1, [2], dtype), np.tile(np.arange(2100).reshape(3, 700).T, (2, 1)), dtype
        )
