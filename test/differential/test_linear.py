"""Products, norms, factorisations, solvers and sparse matrices."""

import ctypes

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from inputs import COMPLEXES, KINDS, REALS, assert_same, exact, values
from library import Array, Error, af, resident

FLOATING = REALS + COMPLEXES
FACTORED = [t for t in FLOATING if t != np.float16]
# LAPACK's own tests allow a backward error of this many epsilons, times the order.
UNITS = 30
each_floating = pytest.mark.parametrize("dtype", FLOATING, ids=str)
each_factored = pytest.mark.parametrize("dtype", FACTORED, ids=str)


def sizes(dtype):
    """1, and powers of two whose squares leave the type's range."""
    power = np.finfo(dtype).maxexp * 3 // 4
    return [1, 2.0**power, 2.0**-power]


def matrices(dtype, shapes):
    for shape in shapes:
        for size in sizes(dtype):
            yield (values(dtype, shape) * size).astype(dtype)


def wide(x):
    return x.astype(np.promote_types(x.dtype, np.float64))


def assert_near(actual, expected, dtype, condition=1):
    """Within LAPACK's bound, measured by the largest element."""
    actual, expected = exact(actual).reshape(np.shape(expected)), exact(expected)
    bound = UNITS * max(expected.shape) * condition * float(np.finfo(dtype).eps) * abs(expected).max()
    assert abs(actual - expected).max() <= bound


def product(*factors):
    result = exact(factors[0])
    for factor in factors[1:]:
        result = result.reshape(len(result), -1)
        result = result @ exact(factor).reshape(result.shape[1], -1)
    return result


@pytest.mark.parametrize("dtype", [*FLOATING, np.dtype(np.int8)], ids=str)
def test_matmul(dtype):
    options = {
        af.AF_MAT_NONE: lambda x: x,
        af.AF_MAT_TRANS: np.transpose,
        af.AF_MAT_CTRANS: lambda x: x.T.conj(),
    }
    for m, k, n in [(1, 1, 1), (6, 70, 1), (1, 70, 6), (5, 9, 4), (3, 0, 2)]:
        for kind in {"i": ["huge"], "f": ["plain", "nan"], "c": ["plain", "nan"]}[dtype.kind]:
            a, b = values(dtype, (m, k), kind), values(dtype, (k, n), seed=1)
            result = np.float32 if dtype.kind == "i" else dtype
            expected, scale = exact(a) @ exact(b), abs(exact(a)) @ abs(exact(b))
            for option, under in options.items():
                actual = af.matmul(under(a), under(b), option, option)
                assert_same(actual, expected, result, k + 2, scale, (m, k, n, kind, option))


@each_floating
def test_gemm(dtype):
    a, b, alpha = values(dtype, (4, 5)), values(dtype, (5, 3)), values(dtype, (1,))
    pointer = ctypes.c_void_p(alpha.ctypes.data)
    expected, scale = exact(alpha) * product(a, b), abs(exact(alpha)) * product(abs(a), abs(b))
    assert_same(af.gemm(af.AF_MAT_NONE, af.AF_MAT_NONE, pointer, a, b, pointer), expected, dtype, 8, scale)


@each_floating
def test_dot(dtype):
    epsilon = float(np.finfo(np.promote_types(dtype, np.float32)).eps)
    for length in (0, 1, 37):
        for kind in KINDS:
            a, b = values(dtype, (length,), kind), values(dtype, (length,), kind, 1)
            terms = exact(a).conj() * exact(b)
            if kind in ("plain", "nan"):
                actual = af.dot(a, b, af.AF_MAT_CONJ, af.AF_MAT_NONE)
                assert_same(actual, [terms.sum()], dtype, length + 2, abs(terms).sum(), (length, kind))
            # A sum whose terms pass the doubles, or complex infinities, has no one right value.
            if (
                np.isfinite(np.float64(abs(terms).sum()))
                or kind == "nan"
                or (kind, dtype.kind) == ("infinite", "f")
            ):
                units = (length + 2) * epsilon / np.finfo(float).eps
                actual = complex(*af.dot_all(a, b, af.AF_MAT_CONJ, af.AF_MAT_NONE))
                assert_same(actual, terms.sum(), complex, units, abs(terms).sum(), (length, kind))


@each_floating
def test_norm(dtype):
    def mixed(x, p, q):
        largest = x.max() if 0 < x.max() < np.inf else 1
        return np.linalg.norm(np.linalg.norm(x / largest, p, axis=0), q) * largest

    epsilon = float(np.finfo(np.promote_types(dtype, np.float32)).eps) / np.finfo(float).eps
    for shape in [(1, 1), (1, 9), (9, 7)]:
        for kind in KINDS:
            x = values(dtype, shape, kind)
            a, magnitudes = Array(x), np.where(np.isnan(x), np.nan, abs(exact(x)))
            cases = [
                (af.AF_NORM_VECTOR_1, 1, 1),
                (af.AF_NORM_VECTOR_2, 2, 2),
                (af.AF_NORM_VECTOR_INF, np.inf, np.inf),
                (af.AF_NORM_MATRIX_1, 1, np.inf),
                *[(af.AF_NORM_VECTOR_P, p, p) for p in (3.5, 60, -2, -np.inf)],
                *[(af.AF_NORM_MATRIX_L_PQ, p, q) for p, q in ((2, 3), (60, 1), (0.5, -1))],
            ]
            for name, p, q in cases:
                # A rounding for each element, and a few for the powers and roots.
                units = (x.size + 16) * epsilon
                assert_same(af.norm(a, name, p, q), mixed(magnitudes, p, q), float, units, about=(kind, p, q))
            rows = af.norm(a, af.AF_NORM_MATRIX_INF, 1, 1)
            assert_same(rows, mixed(magnitudes.T, 1, np.inf), float, x.size * epsilon + epsilon, about=kind)


@each_factored
def test_factorisations(dtype):
    for a in matrices(dtype, [(1, 1), (1, 6), (6, 1), (5, 5), (12, 12), (14, 9), (9, 14)]):
        lower, upper, order = af.lu(a)
        assert_near(product(lower, upper), a[order], dtype)
        q, r, _ = af.qr(a)
        assert_near(product(q, r), a, dtype)
        u, s, vt = af.svd(a)
        assert_near(s, scipy.linalg.svdvals(wide(a)), dtype)
        assert_near(product(u, scipy.linalg.diagsvd(s, *a.shape), vt), a, dtype)
        assert_near(af.afx_singular_values(a), s, dtype)
        assert af.norm(a, af.AF_NORM_MATRIX_2, 1, 1) == pytest.approx(s[0], UNITS * np.finfo(dtype).eps, 0)
        thin_u, thin_s, thin_vt = af.afx_svd_thin(a)
        assert_near(product(product(thin_u, np.diag(thin_s)), thin_vt), a, dtype)
        assert_near(product(*af.afx_qr_thin(a)), a, dtype)
        assert af.rank(a, 1e-5) == min(a.shape)
        condition = s[0] / s[-1]
        assert_near(af.pinverse(a, 1e-6, af.AF_MAT_NONE), np.linalg.pinv(wide(a)), dtype, condition)


@each_factored
def test_hermitian_and_eigenvalues(dtype):
    for a in matrices(dtype, [(1, 1), (5, 5), (12, 12)]):
        size = abs(a).max()
        definite = (a + a.T.conj() + 3 * len(a) * size * np.eye(len(a))).astype(dtype)
        factor, info = af.cholesky(definite, False)
        assert info == 0
        assert_near(factor, np.linalg.cholesky(wide(definite)), dtype)
        assert_near(af.afx_eigh(a, False)[0], np.linalg.eigvalsh(np.tril(wide(a))), dtype)
        eigenvalues, vectors = af.afx_eig(a)
        assert_near(product(a, vectors), exact(vectors).reshape(a.shape) * eigenvalues, dtype)


@each_factored
def test_solvers(dtype):
    for a in matrices(dtype, [(1, 1), (5, 5), (12, 12), (14, 9), (9, 14), (6, 1), (1, 6)]):
        size = 2.0 ** np.floor(np.log2(abs(a).max()))
        unit, b = wide(a) / size, values(dtype, (len(a), 2))
        condition, square = np.linalg.cond(unit), a.shape[0] == a.shape[1]
        expected = np.linalg.lstsq(unit, wide(b), rcond=None)[0] / size
        # A residual brings in the square of the condition number.
        assert_near(af.solve(a, b, af.AF_MAT_NONE), expected, dtype, condition if square else condition**2)
        if not square:
            continue
        assert_near(af.inverse(a, af.AF_MAT_NONE), np.linalg.inv(unit) / size, dtype, condition)
        factors = Array(a)
        swaps = af.lu_inplace(factors, True)
        assert_near(af.solve_lu(factors, swaps, b, af.AF_MAT_NONE), expected, dtype, condition)
        expected = scipy.linalg.solve_triangular(unit, wide(b)) / size
        assert_near(af.solve(a, b, af.AF_MAT_UPPER), expected, dtype, np.linalg.cond(np.triu(unit)))
        determinant = exact(np.linalg.det(unit)) * exact(size) ** len(a)
        if 1e-300 < abs(determinant) < 1e300:
            assert_near(complex(*af.det(a)), [determinant], dtype, len(a) * condition)


@each_factored
@pytest.mark.parametrize("shape", [(5, 3), (20, 10)], ids=str)
def test_least_squares_with_weights(dtype, shape):
    """Each system is consistent, so its weights do not change its solution."""
    random, (m, n), count = np.random.RandomState(2), shape, 100
    # Any n rows are regular with this many zeros, but for a few draws, which are left out.
    a = values(dtype, (count, m, n)) * (random.rand(count, m, n) > 1 / n)
    powers = np.argsort(random.rand(count, m), axis=1)
    heaviest = np.take_along_axis(wide(a), np.argsort(-powers, axis=1)[:, :n, None], axis=1)
    conditions = np.linalg.cond(heaviest)
    z = values(dtype, (count, n, 1), seed=1)
    weights = 2.0 ** np.round((powers[:, :, None] / (m - 1) - 0.5) * np.finfo(dtype).maxexp * 0.8)
    a, b = (np.moveaxis((x * weights).astype(dtype), 0, 2) for x in (a, wide(a) @ wide(z)))
    x, info = af.afx_solve_batched(a, b, af.AF_MAT_NONE)
    kept = np.flatnonzero(conditions < 1000)
    assert len(kept) > count / 2
    for i in kept:
        assert info.ravel()[i] == 0
        assert_near(x[:, 0, i], z[i, :, 0], dtype, conditions[i])


@each_factored
def test_singular_and_scaled_matrices(dtype):
    random, count = np.random.RandomState(1), 50
    for m, n in [(3, 3), (8, 8), (12, 12), (20, 5), (5, 20)]:
        rank = min(m, n) - 1
        deficient = random.randint(-5, 6, (count, m, rank)) @ random.randint(-5, 6, (count, rank, n))
        regular = values(dtype, (count, m, n)) + 20 * max(m, n) * np.eye(m, n)
        reach = np.finfo(dtype).maxexp // 10
        rows, columns = (10.0 ** random.uniform(-reach, reach, (count, *s)) for s in [(m, 1), (1, n)])
        for batch, singular in [(deficient, True), (regular, False)]:
            for a in (batch, batch * rows * columns):
                a = np.moveaxis(a.astype(dtype), 0, 2)
                _, info = af.afx_solve_batched(a, values(dtype, (m, 1, count)), af.AF_MAT_NONE)
                assert np.all((info != 0) == singular), (m, n)
        for size in sizes(dtype):
            assert af.rank((deficient[0] * size).astype(dtype), 1e-5) == np.linalg.matrix_rank(deficient[0])


@each_factored
def test_what_is_not_finite(dtype):
    for order in (3, 12):
        for kind in ("nan", "infinite"):
            a = values(dtype, (order, order), kind)
            a[1, 0] = np.nan if kind == "nan" else np.inf
            assert np.isnan(af.det(a)[0])
            for name, *arguments in [("inverse", 0), ("solve", a, 0), ("svd",), ("rank", 0), ("afx_eig",)]:
                with pytest.raises(Error) as error:
                    getattr(af, name)(a, *arguments)
                assert error.value.code == af.AF_ERR_ARG


@each_factored
def test_sparse(dtype):
    random = np.random.RandomState(1)
    storages = [af.AF_STORAGE_CSR, af.AF_STORAGE_CSC, af.AF_STORAGE_COO]
    for shape, count in [((1, 1), 3), ((9, 1), 4), ((9, 7), 30), ((9, 7), 0)]:
        for kind in ("plain", "nan", "infinite" if dtype.kind == "f" else "tiny"):
            # Places repeat, and some entries are zeros.
            entries = values(dtype, (count,), kind)
            entries[1::4] = 0
            rows, columns = (random.randint(0, length, count).astype(np.int32) for length in shape)
            reference = scipy.sparse.coo_matrix((wide(entries), (rows, columns)), shape)
            scale = scipy.sparse.coo_matrix((abs(wide(entries)), (rows, columns)), shape).toarray()
            triplets = resident.create_sparse_array(*shape, entries, rows, columns, af.AF_STORAGE_COO)
            dense, b = values(dtype, shape), values(dtype, (shape[0], 3))
            for storage in storages:
                a = resident.sparse_convert_to(triplets, storage)
                doubled, weighted = resident.add(a, triplets, False), resident.mul(a, dense, False)
                again = resident.create_sparse_array_from_dense(af.sparse_to_dense(a), storage)
                for actual, expected, size in [
                    (af.sparse_to_dense(again), reference.toarray(), scale),
                    (af.sparse_to_dense(doubled), (reference + reference).toarray(), 2 * scale),
                    (af.sparse_to_dense(weighted), reference.multiply(dense).toarray(), scale * abs(dense)),
                    (af.sub(dense, a, False), dense - reference.toarray(), scale + abs(dense)),
                    (af.matmul(a, b, af.AF_MAT_CTRANS, 0), reference.T.conj() @ b, scale.T @ abs(b)),
                ]:
                    assert_same(actual, expected, dtype, 2 * count + 2, size, (shape, kind, storage))
