// Factorisations, linear systems, eigenvalues and norms.
#include <pthread.h>

#include <thread>

#include "support/residuals.h"

namespace {

constexpr af_mat_prop none = AF_MAT_NONE;

// The routines are the host's on every OpenCL device, so where kernels are dear a little of each will do.
Shapes squares() {
    return thorough() ? Shapes{{1, 1},   {2, 2, 5},      {7, 7, 2, 3}, {8, 8, 3},
                               {12, 12}, {10, 10, 2, 2}, {33, 33},     {35, 35, 2}}
                      : Shapes{{9, 9, 2}};
}

Shapes rectangles() {
    Shapes shapes = {{9, 5, 2}, {5, 9, 2}};
    if (thorough()) shapes.insert(shapes.end(), {{1, 1}, {6, 1}, {1, 6}, {3, 3, 2, 2}, {35, 12}, {20, 27}});
    return shapes;
}

// The body gets a random matrix, and an array of it that must stay as it is.
void each_matrix(const Shapes &shapes, const std::function<void(const Tensor &, const Array &, Form)> &body) {
    sweep(thorough() ? blas_types() : Types{c32}, shapes, [&](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims);
        Array in(x, form);
        body(x, in, form);
        EXPECT_SAME(in, x);
    });
}

Tensor matrix(dim_t rows, const std::vector<Value> &values, af_dtype type = f32) {
    return {type, {rows, static_cast<dim_t>(values.size()) / rows}, values};
}

// Hermitian, with `shift` times its order added to the diagonal.
Tensor hermitian(const Tensor &x, Real shift) {
    Tensor other = adjoint(x);
    return tabulate(x.type, x.dims, [&](Dims at) {
        return x.at(at) + other.at(at) + (at[0] == at[1] ? shift * x.dims[0] : 0);
    });
}

void expect_lu(const Tensor &x, const Array &in, Form form) {
    Array lower, upper, pivot, packed(x, form), earlier;
    earlier = packed;
    ASSERT_OK(af_lu(lower.out(), upper.out(), pivot.out(), in));
    Tensor l = download(lower), u = download(upper), rows = download(pivot);
    ASSERT_EQ(l.dims[1], std::min(x.dims[0], x.dims[1]));
    EXPECT_TRUE(rebuilds(l * u, tabulate(x.type, x.dims, [&](Dims at) {
                             return x.at(at.with(0, static_cast<dim_t>(rows.at(at.with(1, 0)).real())));
                         })));
    ASSERT_OK(af_lu_inplace(pivot.out(), packed, false));
    EXPECT_SAME(pivot, rows);
    EXPECT_TRUE(rebuilds(download(packed),
                         tabulate(x.type, x.dims, [&](Dims at) { return (at[0] > at[1] ? l : u).at(at); })));
    EXPECT_SAME(earlier, x);
}

TEST(Lu, RebuildsThePermutedRows) { each_matrix(rectangles(), expect_lu); }

TEST(Lu, GoesOnPastAZeroPivot) {
    each_matrix(squares(), [](Tensor x, const Array &, Form form) {
        for (dim_t i = 0; i < x.size(); i++)
            if (x.dims.coordinates(i)[1] == x.dims[1] / 2 && x.dims[1] > 1) x[i] = 0;
        expect_lu(x, Array(x, form), form);
    });
}

TEST(Lu, FactorsSingularAndRegularMatricesOfOneBatch) {
    Tensor x = random_tensor(f32, {12, 12, 2, 3});
    for (dim_t i = 0; i < 12; i++) x.at({i, 0, 1, 0}) = x.at({i, 5, 0, 2}) = 0;
    expect_lu(x, Array(x), Form{});
}

TEST(Lu, OverwritesTheMemoryThatItsUserHolds) {
    Array a(matrix(2, {1, 2, 3, 4})), pivot;
    void *before = nullptr, *after = nullptr;
    ASSERT_OK(af_get_device_ptr(&before, a));
    ASSERT_OK(af_lu_inplace(pivot.out(), a, true));
    ASSERT_OK(af_get_raw_ptr(&after, a));
    ASSERT_OK(af_unlock_array(a));
    EXPECT_EQ(before, after);
    EXPECT_SAME(a, matrix(2, {2, 0.5, 4, 1}));
    EXPECT_SAME(pivot, column(s32, {2, 2}));
}

TEST(Lapack, FactorsInTheMemoryOfAMatrixThatNothingElseHolds) {
    for (dim_t n : {4, 200}) {
        Tensor x = tabulate(f32, {n, n}, [&](Dims at) { return Real(at[0] == at[1] ? 2 * n : 1); });
        Array pivot;
        int info = -1;
        const std::function<af_err(af_array)> factorisations[] = {
            [&](af_array a) { return af_lu_inplace(pivot.out(), a, false); },
            [&](af_array a) { return af_qr_inplace(pivot.out(), a); },
            [&](af_array a) { return af_cholesky_inplace(&info, a, false); }};
        for (const auto &factor : factorisations) {
            Array a(x);
            void *before = nullptr, *after = nullptr;
            ASSERT_OK(af_get_device_ptr(&before, a));
            ASSERT_OK(af_unlock_array(a));
            ASSERT_OK(factor(a));
            ASSERT_OK(af_get_device_ptr(&after, a));
            ASSERT_OK(af_unlock_array(a));
            EXPECT_EQ(before, after) << "order " << n << ", factorisation " << &factor - factorisations;
        }
    }
}

TEST(Qr, GivesAUnitaryAndATriangularFactor) {
    each_matrix(rectangles(), [](const Tensor &x, const Array &in, Form form) {
        Array q, r, tau, again, packed(x, form);
        ASSERT_OK(af_qr(q.out(), r.out(), tau.out(), in));
        EXPECT_TRUE(is_unitary(download(q)));
        EXPECT_TRUE(rebuilds(download(q) * download(r), x));
        EXPECT_SAME(r, triangle_of(download(r), true));
        ASSERT_OK(af_qr_inplace(again.out(), packed));
        EXPECT_TRUE(rebuilds(triangle_of(download(packed), true), download(r)));
        EXPECT_SAME(again, download(tau), {64, 1});
    });
}

testing::AssertionResult has_orthonormal_columns(const Tensor &q) {
    return agrees(adjoint(q) * q, identity_like(q, q.dims[1]), q.type, q.dims[0], 1);
}

TEST(Qr, GivesThinFactors) {
    each_matrix(rectangles(), [](const Tensor &x, const Array &in, Form) {
        Array q, r, alone;
        ASSERT_OK(afx_qr_thin(q.out(), r.out(), in));
        ASSERT_EQ(q.dims(), each_of(x, x.dims[0], std::min(x.dims[0], x.dims[1])));
        EXPECT_TRUE(has_orthonormal_columns(download(q)));
        EXPECT_TRUE(rebuilds(download(q) * download(r), x));
        EXPECT_SAME(r, triangle_of(download(r), true));
        ASSERT_OK(afx_qr_thin(nullptr, alone.out(), in));
        EXPECT_TRUE(rebuilds(download(alone), download(r)));
    });
}

TEST(Cholesky, ReadsAndWritesOneTriangle) {
    each_matrix(squares(), [](const Tensor &x, const Array &, Form form) {
        for (bool upper : {true, false}) {
            Tensor whole = hermitian(x, 30), half = triangle_of(whole, upper, NAN);
            Array a(half, form), factor;
            int info = -1;
            ASSERT_OK(af_cholesky(factor.out(), &info, a, upper));
            EXPECT_EQ(std::exchange(info, -1), 0);
            Tensor f = download(factor);
            EXPECT_TRUE(rebuilds(upper ? adjoint(f) * f : f * adjoint(f), whole));
            ASSERT_OK(af_cholesky_inplace(&info, a, upper));
            EXPECT_EQ(info, 0);
            EXPECT_SAME(a, triangle_of(f, upper, NAN), {64, norm_of(f)});
        }
    });
}

TEST(Cholesky, NamesTheMinorThatIsNotPositiveAndFinite) {
    Array a(Tensor(f32, {2, 2, 5}, {4, 2, 2, 2, 1, 2, 2, 1, -1, 0, 0, 1, 1, NAN, 0, 1, INFINITY, 0, 0, 1})),
        out, infos;
    ASSERT_OK(afx_cholesky_batched(out.out(), infos.out(), a, false));
    EXPECT_SAME(infos, Tensor(s32, {1, 1, 5}, {0, 2, 1, 2, 1}));
    std::vector<Value> factors = download(out).values;
    factors.resize(4);
    EXPECT_SAME(matrix(2, factors), matrix(2, {2, 1, 0, 1}));
    int info = 0;
    ASSERT_OK(af_cholesky(out.out(), &info, a, false));
    EXPECT_EQ(info, 2);
}

TEST(Solve, LeavesASmallResidual) {
    each_matrix(squares(), [](const Tensor &a, const Array &in, Form form) {
        Array factors(a, form), swaps, x;
        ASSERT_OK(af_lu_inplace(swaps.out(), factors, true));
        for (dim_t columns : {1, 3}) {
            Tensor b = random_tensor(a.type, a.dims.with(1, columns), 2);
            ASSERT_OK(af_solve(x.out(), in, Array(b, form), none));
            EXPECT_TRUE(solves(a, download(x), b));
            ASSERT_OK(af_solve_lu(x.out(), factors, swaps, Array(b, form), none));
            EXPECT_TRUE(solves(a, download(x), b));
        }
        ASSERT_OK(af_inverse(x.out(), in, none));
        EXPECT_TRUE(solves(a, download(x), identity_like(a, a.dims[0])));
    });
}

TEST(Solve, ReadsOneTriangle) {
    each_matrix(squares(), [](const Tensor &a, const Array &, Form form) {
        for (int kind = 0; kind < 4; kind++) {
            bool upper = kind & 1, unit = kind & 2;
            auto with_diagonal = [&](Value value) {
                return tabulate(a.type, a.dims,
                                [&](Dims at) { return unit && at[0] == at[1] ? value : a.at(at) / 9.L; });
            };
            Tensor b = random_tensor(a.type, a.dims.with(1, kind == 1 || kind == 2 ? 1 : 3), 2);
            auto options = af_mat_prop((upper ? AF_MAT_UPPER : AF_MAT_LOWER) | (unit ? AF_MAT_DIAG_UNIT : 0));
            Array x;
            ASSERT_OK(
                af_solve(x.out(), Array(triangle_of(with_diagonal(0), upper, NAN), form), Array(b), options));
            EXPECT_TRUE(solves(triangle_of(with_diagonal(1), upper), download(x), b));
        }
    });
}

TEST(Solve, TakesATriangleUnderAPendingTranspose) {
    each_matrix(squares(), [](const Tensor &a, const Array &in, Form) {
        Tensor b = random_tensor(a.type, a.dims.with(1, a.dims[0] % 2 + 1), 2);
        for (af_mat_prop op : {AF_MAT_TRANS, AF_MAT_CTRANS}) {
            bool upper = op == AF_MAT_CTRANS;
            Array transposed, x;
            ASSERT_OK(af_transpose(transposed.out(), in, op == AF_MAT_CTRANS));
            ASSERT_OK(af_solve(x.out(), transposed, Array(b), upper ? AF_MAT_UPPER : AF_MAT_LOWER));
            EXPECT_TRUE(solves(triangle_of(under(op, a), upper), download(x), b));
        }
    });
}

TEST(Solve, GivesTheLeastResidualOrTheLeastNorm) {
    each_matrix(rectangles(), [](const Tensor &a, const Array &in, Form form) {
        Tensor b = random_tensor(a.type, a.dims.with(1, a.dims[0] % 4 + 1), 2);
        Array x, y;
        ASSERT_OK(af_solve(x.out(), in, Array(b, form), none));
        Tensor found = download(x);
        EXPECT_TRUE(agrees(adjoint(a) * (a * found), adjoint(a) * b, a.type, a.dims[0] + a.dims[1],
                           norm_of(adjoint(a)) * (norm_of(a) * norm_of(found) + norm_of(b))));
        if (a.dims[0] >= a.dims[1]) return;
        // The shortest solution is a combination of the rows.
        ASSERT_OK(af_solve(y.out(), Array(adjoint(a)), x, none));
        EXPECT_TRUE(solves(adjoint(a), download(y), found));
    });
}

// CUDA has other routines for a batch of matrices this large.
TEST(Solve, TakesABatchOfLargeMatrices) {
    Tensor a = hermitian(random_tensor(f32, {260, 260, 2}), 2), b = random_tensor(f32, {260, 1, 2});
    Array in(a), right(b), factor, adjoint_factor, x, y;
    ASSERT_OK(af_solve(x.out(), in, right, none));
    EXPECT_TRUE(solves(a, download(x), b));
    int info = -1;
    ASSERT_OK(af_cholesky(factor.out(), &info, in, false));
    EXPECT_EQ(info, 0);
    ASSERT_OK(af_transpose(adjoint_factor.out(), factor, true));
    ASSERT_OK(af_solve(y.out(), factor, right, AF_MAT_LOWER));
    ASSERT_OK(af_solve(x.out(), adjoint_factor, y, AF_MAT_UPPER));
    EXPECT_TRUE(solves(a, download(x), b));
}

TEST(Solve, NamesABadPivot) {
    Array b(column(f32, {1, 1})), singular(matrix(2, {1, 2, 2, 4}));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "pivot 1 of matrix 0", af_solve(out, singular, b, none));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "singular", af_inverse(out, singular, none));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "pivot 0",
                        af_solve(out, Array(matrix(2, {0, 0, 1, 1})), b, AF_MAT_UPPER));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "pivot 0", af_solve(out, Array(column(f32, {0, 0})), b, none));
}

TEST(Solve, ReportsEachMatrixOfABatch) {
    Array a(Tensor(f32, {2, 2, 3}, {2, 0, 0, 4, 1, 2, 2, 4, NAN, 0, 0, 1})), x, infos;
    ASSERT_OK(
        afx_solve_batched(x.out(), infos.out(), a, Array(Tensor(f32, {2, 1, 3}, {1, 1, 1, 1, 1, 1})), none));
    EXPECT_SAME(infos, Tensor(s32, {1, 1, 3}, {0, 2, 1}));
    Tensor found = download(x);
    EXPECT_SAME(column(f32, {found[0], found[1]}), column(f32, {0.5, 0.25}));
}

// More matrices than one job takes.
TEST(Inverse, KeepsNoFactorsForItsInfo) {
    Array a(random_tensor(f32, {4, 4, 100})), x, info;
    size_t before = locked_buffers();
    ASSERT_OK(afx_inverse_batched(x.out(), info.out(), a));
    EXPECT_EQ(locked_buffers(), before + 2);
}

TEST(Inverse, ReportsEachMatrixOfALongBatch) {
    Tensor a = tabulate(f32, {2, 2, 4100}, [](Dims at) { return at[0] == at[1] ? 0 : at[2] - 4098; });
    Array in(a), inverse, infos;
    ASSERT_OK(afx_inverse_batched(inverse.out(), infos.out(), in));
    EXPECT_SAME(infos, generate(s32, {1, 1, 4100}, [](dim_t i) { return i == 4098; }));
    Tensor found = download(inverse);
    EXPECT_SAME(found,
                tabulate(f32, a.dims,
                         [&](Dims at) {
                             return at[2] == 4098 ? found.at(at) : at[0] == at[1] ? 0 : 1.L / a.at(at);
                         }),
                {2});
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "matrix 4098", af_inverse(out, in, none));
}

// By cofactors along the first of the columns that are left.
Value determinant(const Tensor &x, Dims at, unsigned used_rows = 0) {
    if (at[1] == x.dims[1]) return 1;
    Value sum = 0, sign = 1;
    for (int row = 0; row < x.dims[0]; row++) {
        if (used_rows >> row & 1) continue;
        sum += sign * x.at(at.with(0, row)) * determinant(x, at.with(1, at[1] + 1), used_rows | 1U << row);
        sign = -sign;
    }
    return sum;
}

TEST(Det, MatchesCofactors) {
    each_matrix({{5, 5, 2, 2}, {1, 1}, {4, 4}}, [](const Tensor &x, const Array &in, Form) {
        Tensor expected = tabulate(x.type, each_of(x, 1, 1), [&](Dims at) { return determinant(x, at); });
        Tolerance tolerance = {30, std::pow(9.L, x.dims[0])};
        Array all;
        ASSERT_OK(afx_det_batched(all.out(), in));
        EXPECT_SAME(all, expected, tolerance);
        if (expected.size() > 1) return;
        double real = 0, imag = 1;
        ASSERT_OK(af_det(&real, &imag, in));
        EXPECT_SAME(column(x.type, {{real, imag}}), expected, tolerance);
    });
}

TEST(Det, SurvivesAProductThatLeavesTheRange) {
    if (sample({f64}).empty()) GTEST_SKIP() << "the device has no doubles";
    auto det = [](const std::vector<Value> &values) {
        Tensor x = diagonal_of(column(f64, values), 4, 4);
        double real = -1;
        EXPECT_OK(af_det(&real, nullptr, Array(Tensor(f64, x.dims, x.values))));
        return real;
    };
    EXPECT_NEAR(det({1e200, -1e200, 1e-200, 3e-200}), -3, 1e-12);
    EXPECT_NEAR(det({1e-200, 1e-200, 1e200, 1e200}), 1, 1e-12);
    EXPECT_NEAR(det({1e-160, 1.2345e-160, 1e160, 1e160}), 1.2345, 1e-14); // by way of a subnormal
    EXPECT_EQ(det({1e200, 1e200, 0, 1}), 0);
    EXPECT_EQ(det({1e200, -1e200, 1, 1}), -INFINITY);
    EXPECT_TRUE(std::isnan(det({1, 1, 1, NAN})));
    EXPECT_TRUE(std::isnan(det({0, 1, 1, INFINITY})));
}

testing::AssertionResult is_sorted(const Tensor &values, int sign) {
    for (dim_t i = 1; i < values.size(); i++)
        if (i % values.dims[0] && sign * (values[i] - values[i - 1]).real() < 0)
            return testing::AssertionFailure() << "at " << i;
    return testing::AssertionSuccess();
}

TEST(Svd, GivesUnitaryFactorsAndDescendingValues) {
    each_matrix(rectangles(), [](const Tensor &x, const Array &in, Form form) {
        for (bool in_place : {false, true}) {
            if (in_place && x.dims[0] < x.dims[1]) continue;
            Array u, s, vt, spare(x, form);
            ASSERT_OK(in_place ? af_svd_inplace(u.out(), s.out(), vt.out(), spare)
                               : af_svd(u.out(), s.out(), vt.out(), in));
            EXPECT_EQ(s.type(), part_of(x.type));
            EXPECT_TRUE(is_sorted(download(s), -1));
            EXPECT_TRUE(is_unitary(download(u)));
            EXPECT_TRUE(is_unitary(download(vt)));
            EXPECT_TRUE(
                rebuilds(download(u) * diagonal_of(download(s), x.dims[0], x.dims[1]) * download(vt), x));
        }
    });
}

TEST(Svd, GivesThinFactorsOrTheValuesAlone) {
    each_matrix(rectangles(), [](const Tensor &x, const Array &in, Form) {
        dim_t k = std::min(x.dims[0], x.dims[1]);
        Array u, s, vt, alone;
        ASSERT_OK(afx_svd_thin(u.out(), s.out(), vt.out(), in));
        ASSERT_EQ(u.dims(), each_of(x, x.dims[0], k));
        ASSERT_EQ(vt.dims(), each_of(x, k, x.dims[1]));
        EXPECT_TRUE(is_sorted(download(s), -1));
        EXPECT_TRUE(has_orthonormal_columns(download(u)));
        EXPECT_TRUE(has_orthonormal_columns(adjoint(download(vt))));
        EXPECT_TRUE(rebuilds(download(u) * diagonal_of(download(s), k, k) * download(vt), x));
        ASSERT_OK(afx_singular_values(alone.out(), in));
        EXPECT_EQ(alone.type(), part_of(x.type));
        EXPECT_TRUE(rebuilds(download(alone), download(s)));
    });
}

// The square factor of this matrix would have over 2^31 elements.
TEST(Lapack, DecomposesATallTable) {
    Tensor x = random_tensor(f32, {50000, 3});
    Array in(x), q, r, u, s, vt;
    ASSERT_OK(afx_qr_thin(q.out(), r.out(), in));
    EXPECT_TRUE(agrees(download(q) * download(r), x, f32, 3, norm_of(x)));
    ASSERT_OK(afx_svd_thin(u.out(), s.out(), vt.out(), in));
    Tensor rebuilt = download(u) * diagonal_of(download(s), 3, 3) * download(vt);
    EXPECT_TRUE(agrees(rebuilt, x, f32, 3, norm_of(x)));
}

TEST(Pinverse, MeetsPenrosesConditionsAtLowRank) {
    each_matrix(rectangles(), [](const Tensor &x, const Array &, Form form) {
        Tensor a = product(random_integers(x.type, x.dims.with(1, 2), 3, 1, 9),
                           random_integers(x.type, x.dims.with(0, 2), 4, 1, 9));
        Array in(a, form), inverse;
        ASSERT_OK(af_pinverse(inverse.out(), in, 1e-6, none));
        Tensor p = download(inverse), left = p * a, right = a * p;
        Real condition = norm_of(a) * norm_of(p);
        auto near = [&](const Tensor &actual, const Tensor &expected) {
            return agrees(actual, expected, a.type, a.dims[0] + a.dims[1], condition * norm_of(expected));
        };
        EXPECT_LT(condition, 1e4);
        EXPECT_TRUE(near(a * left, a) && near(p * right, p));
        EXPECT_TRUE(near(adjoint(left), left) && near(adjoint(right), right));
    });
    Array zeros(Tensor(f32, {2, 2})), inverse;
    ASSERT_OK(af_pinverse(inverse.out(), zeros, 0, none));
    EXPECT_SAME(inverse, Tensor(f32, {2, 2}));
}

TEST(Rank, CountsSingularValuesAboveTheTolerance) {
    auto rank = [](const Tensor &x, double tolerance) {
        unsigned count = 99;
        EXPECT_OK(af_rank(&count, Array(x), tolerance));
        return count;
    };
    // A QR factorisation without pivots would leave two rows here.
    EXPECT_EQ(rank(matrix(2, {0, 0, 1, 1}), 1e-5), 1);
    EXPECT_EQ(rank(matrix(2, {3, 0, 0, 0.5}), 0.4), 2);
    EXPECT_EQ(rank(matrix(2, {3, 0, 0, 0.5}), 0.6), 1);
    EXPECT_EQ(rank(Tensor(f32, {2, 2}), 0), 0);
    EXPECT_EQ(rank(product(random_integers(c32, {6, 3}), random_integers(c32, {3, 8}, 2)), 1e-2), 3);
}

testing::AssertionResult are_eigenpairs(const Tensor &a, const Tensor &values, const Tensor &vectors) {
    dim_t n = a.dims[0];
    return agrees(a * vectors, vectors * diagonal_of(values, n, n), a.type, n, norm_of(a) * norm_of(vectors));
}

TEST(Eigh, ReadsOneTriangleAndGivesAscendingValues) {
    each_matrix(squares(), [](const Tensor &x, const Array &, Form form) {
        for (bool upper : {true, false}) {
            Tensor a = hermitian(x, 0);
            Array in(triangle_of(a, upper, NAN), form), values, vectors, alone;
            ASSERT_OK(afx_eigh(values.out(), vectors.out(), in, upper));
            EXPECT_EQ(values.type(), part_of(x.type));
            EXPECT_TRUE(is_sorted(download(values), 1));
            EXPECT_TRUE(is_unitary(download(vectors)));
            EXPECT_TRUE(are_eigenpairs(a, download(values), download(vectors)));
            ASSERT_OK(afx_eigh(alone.out(), nullptr, in, upper));
            EXPECT_SAME(alone, download(values), {30, norm_of(a)});
        }
    });
}

void expect_eigh(const Tensor &a) {
    Array values, vectors;
    ASSERT_OK(afx_eigh(values.out(), vectors.out(), Array(a), true));
    EXPECT_TRUE(is_sorted(download(values), 1));
    EXPECT_TRUE(is_unitary(download(vectors)));
    EXPECT_TRUE(are_eigenpairs(a, download(values), download(vectors)));
}

// Enough for threads to share, each with a workspace of its own.
TEST(Eigh, TakesALongBatch) {
    for (dim_t n : {3, 9}) expect_eigh(hermitian(random_tensor(c32, {n, n, 700}), 0));
}

TEST(Eigh, TakesSmallMatricesOfAnyScaleAndWithEqualValues) {
    for (Real scale : {1e-36L, 1.0L, 1e36L}) {
        Tensor a = hermitian(random_tensor(c32, {8, 8, 3}), 0);
        for (dim_t i = 0; i < a.size(); i++) a[i] = (i < 64 ? Value(1) : a[i]) * scale;
        expect_eigh(download(Array(a)));
    }
    Array values;
    ASSERT_OK(afx_eigh(values.out(), nullptr, Array(matrix(3, {3, 0, 0, 0, -7, 0, 0, 0, 3})), true));
    EXPECT_SAME(values, column(f32, {-7, 3, 3}));
    Array zeros, vectors;
    ASSERT_OK(afx_eigh(zeros.out(), vectors.out(), Array(matrix(2, {0, 0, 0, 0})), true));
    EXPECT_SAME(zeros, column(f32, {0, 0}));
    EXPECT_SAME(vectors, matrix(2, {1, 0, 0, 1}));
}

TEST(Eig, GivesComplexPairsOfUnitLength) {
    sweep(thorough() ? blas_types() : Types{f32}, squares(), [](af_dtype type, Dims dims, Form form) {
        Tensor a = random_tensor(type, dims);
        Array values, vectors;
        ASSERT_OK(afx_eig(values.out(), vectors.out(), Array(a, form)));
        Tensor v = download(vectors), products = adjoint(v) * v;
        EXPECT_TRUE(values.type() == complex_of(type) && v.type == complex_of(type));
        EXPECT_TRUE(are_eigenpairs(a, download(values), v));
        EXPECT_TRUE(rebuilds(triangle_of(triangle_of(products, true), false), identity_like(a, dims[0])));
    });
    Array turn;
    ASSERT_OK(afx_eig(turn.out(), nullptr, Array(matrix(2, {0, 1, -1, 0}))));
    EXPECT_SAME(turn, column(c32, {{0, 1}, {0, -1}}), {4});
}

double norm(af_array x, af_norm_type type, double p = 0, double q = 0) {
    double value = -1;
    EXPECT_OK(af_norm(&value, x, type, p, q));
    return value;
}

Real mixed_norm(const Tensor &x, Real p, Real q) {
    Real total = 0;
    for (dim_t j = 0; j < x.dims[1]; j++) {
        Real sum = 0;
        for (dim_t i = 0; i < x.dims[0]; i++) sum += std::pow(std::abs(x.at({i, j})), p);
        total += std::pow(sum, q / p);
    }
    return std::pow(total, 1 / q);
}

TEST(Norm, MatchesItsDefinitions) {
    Shapes shapes = thorough() ? Shapes{{1, 1}, {70, 1}, {1, 9}, {37, 50}} : Shapes{{37, 50}};
    sweep(thorough() ? floating_types() : Types{f32}, shapes, [](af_dtype type, Dims dims, Form form) {
        Tensor x = random_tensor(type, dims);
        Array in(x, form);
        const std::array<std::pair<double, Real>, 7> cases = {{
            {norm(in, AF_NORM_VECTOR_1), mixed_norm(x, 1, 1)},
            {norm(in, AF_NORM_VECTOR_2), mixed_norm(x, 2, 2)},
            {norm(in, AF_NORM_VECTOR_P, 3.5), mixed_norm(x, 3.5, 3.5)},
            {norm(in, AF_NORM_VECTOR_INF), norm_of(Tensor(type, {1, x.size()}, x.values))},
            {norm(in, AF_NORM_MATRIX_1), norm_of(x)},
            {norm(in, AF_NORM_MATRIX_INF), norm_of(adjoint(x))},
            {norm(in, AF_NORM_MATRIX_L_PQ, 2, 3), mixed_norm(x, 2, 3)},
        }};
        for (auto [actual, expected] : cases) EXPECT_NEAR(actual, expected, 16 * epsilon_of(type) * expected);
    });
}

TEST(Norm, NeitherOverflowsNorHidesNan) {
    for (Real scale : {1e30L, 1e-30L, 0.L})
        EXPECT_NEAR(norm(Array(column(f32, {3 * scale, -4 * scale})), AF_NORM_VECTOR_2), 5 * scale,
                    1e-6 * scale);
    EXPECT_EQ(norm(Array(column(f32, {1, -INFINITY})), AF_NORM_VECTOR_2), INFINITY);
    for (af_norm_type type : {AF_NORM_VECTOR_2, AF_NORM_VECTOR_INF, AF_NORM_MATRIX_1})
        EXPECT_TRUE(std::isnan(norm(Array(matrix(2, {1, NAN, 5, 2})), type)));
}

TEST(Norm, OfAMatrixIsItsLargestSingularValue) {
    // The columns are orthogonal, and 5 and 10 long.
    auto of = [](af_dtype type, Real scale) {
        return norm(Array(matrix(3, {3 * scale, 4 * scale, 0, 8 * scale, -6 * scale, 0}, type)),
                    AF_NORM_MATRIX_2);
    };
    for (af_dtype type : sample(floating_types())) EXPECT_NEAR(of(type, 1), 10, 160 * epsilon_of(type));
    for (Real scale : {0x1.cp124L, 0x1p-140L, 0.L}) EXPECT_NEAR(of(f32, scale), 10 * scale, 1e-5 * scale);
    EXPECT_NEAR(norm(Array(column(f32, {3, -4})), AF_NORM_MATRIX_2), 5, 1e-6);
    EXPECT_EQ(norm(Array(matrix(2, {1, -INFINITY, 5, 2})), AF_NORM_MATRIX_2), INFINITY);
    EXPECT_TRUE(std::isnan(norm(Array(matrix(2, {1, NAN, 5, 2})), AF_NORM_MATRIX_2)));
}

TEST(Norm, KeepsItsDigitsUnderAnyPower) {
    Array tiny(column(f32, {1e-30L, 1e-30L})), uneven(matrix(1, {1, 0.1L}));
    EXPECT_NEAR(norm(tiny, AF_NORM_VECTOR_P, -2), 1e-30 / std::sqrt(2), 1e-36);
    EXPECT_NEAR(norm(uneven, AF_NORM_MATRIX_L_PQ, 60, 1), 1.1, 1e-6);
    EXPECT_TRUE(std::isnan(norm(Array(column(c32, {{INFINITY, NAN}})), AF_NORM_VECTOR_INF)));
    if (sample({f64}).empty()) return;
    EXPECT_NEAR(norm(Array(column(c32, {{3e38L, 3e38L}})), AF_NORM_VECTOR_1), 3e38 * std::sqrt(2), 1e32);
}

TEST(Lapack, MeetsWhatIsNotFiniteInSilence) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    for (Real bad : {NAN, INFINITY})
        each_matrix(thorough() ? Shapes{{3, 3}, {40, 40}} : Shapes{{9, 9}},
                    [&](Tensor x, const Array &, Form) {
                        x.at({1, 2}) = bad;
                        Array in(x), first, second, third;
                        unsigned rank = 0;
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "NaN", af_svd(out, out + 1, out + 2, in));
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "NaN", afx_svd_thin(out, out + 1, out + 2, in));
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "NaN", afx_singular_values(out, in));
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "NaN", af_pinverse(out, in, 0, none));
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "NaN", af_rank(&rank, in, 0));
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "NaN", afx_eigh(out, out + 1, in, true));
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "NaN", afx_eig(out, out + 1, in));
                        EXPECT_ERROR_SAYING(AF_ERR_ARG, "not finite", af_inverse(out, in, none));
                        for (auto factor : {af_lu, af_qr}) {
                            EXPECT_OK(factor(first.out(), second.out(), third.out(), in));
                            EXPECT_FALSE(std::isfinite(norm_of(download(first)) + norm_of(download(second))));
                        }
                    });
    EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
}

// Elimination has nothing to do on a triangle, so it would carry no NaN to a pivot.
TEST(Lapack, SpoilsOnlyTheMatrixThatIsNotFinite) {
    Array square(Tensor(f32, {2, 2, 3}, {0, 0, NAN, 1, 2, 0, 1, 4, 1, 0, INFINITY, 1})), x, infos;
    ASSERT_OK(afx_det_batched(x.out(), square));
    EXPECT_SAME(x, Tensor(f32, {1, 1, 3}, {NAN, 8, NAN}));
    ASSERT_OK(af_lu_inplace(x.out(), square, true));
    EXPECT_SAME(square, Tensor(f32, {2, 2, 3}, {NAN, NAN, NAN, NAN, 2, 0, 1, 4, NAN, NAN, NAN, NAN}));
    EXPECT_SAME(x, Tensor(s32, {2, 1, 3}, {1, 2, 1, 2, 1, 2}));
    Array tall(Tensor(f32, {3, 2, 2}, {1, 0, 0, 1, 1, 0, 1, 0, 0, NAN, 1, 0})), b(Tensor(f32, {3, 1, 2}));
    ASSERT_OK(afx_solve_batched(x.out(), infos.out(), tall, b, none));
    EXPECT_SAME(infos, Tensor(s32, {1, 1, 2}, {0, 1}));
}

TEST(Lapack, GivesEmptyOutputsForEmptyInput) {
    for (Dims dims : {Dims(0), Dims(3, 0)}) {
        Array in(Tensor(c32, dims)), a, b, c;
        auto gave = [&](af_err error, std::initializer_list<const Array *> outputs) {
            bool empty = !error;
            for (const Array *output : outputs) empty = empty && output->dims().count() == 0;
            return empty;
        };
        int info = -1;
        unsigned rank = 1;
        double det = 0;
        for (auto factor : {af_lu, af_qr, af_svd, af_svd_inplace, afx_svd_thin})
            EXPECT_TRUE(gave(factor(a.out(), b.out(), c.out(), in), {&a, &b, &c}));
        EXPECT_TRUE(gave(afx_qr_thin(a.out(), b.out(), in), {&a, &b}) && a.dims() == Dims(dims[0], 0) &&
                    b.dims() == Dims(0, dims[1]));
        EXPECT_TRUE(gave(afx_singular_values(a.out(), in), {&a}) && a.type() == f32);
        EXPECT_TRUE(gave(af_lu_inplace(a.out(), in, true), {&a}) && gave(af_qr_inplace(a.out(), in), {&a}));
        EXPECT_TRUE(gave(af_cholesky(a.out(), &info, in, true), {&a}) && info == 0);
        EXPECT_TRUE(gave(af_solve(a.out(), in, in, none), {&a}) && gave(af_inverse(a.out(), in, none), {&a}));
        EXPECT_TRUE(gave(af_pinverse(a.out(), in, 0, none), {&a}) && a.dims() == Dims(dims[1], dims[0]));
        EXPECT_TRUE(gave(afx_eigh(a.out(), b.out(), in, true), {&a, &b}));
        EXPECT_TRUE(gave(afx_eig(a.out(), b.out(), in), {&a, &b}));
        EXPECT_TRUE(!af_rank(&rank, in, 0) && rank == 0 && !af_det(&det, nullptr, in) && det == 1);
        EXPECT_EQ(norm(in, AF_NORM_MATRIX_1), 0);
    }
}

TEST(Lapack, GivesTheValuesThatNothingImplies) {
    Array x;
    ASSERT_OK(af_solve(x.out(), Array(Tensor(f32, {0, 3})), Array(Tensor(f32, {0, 2})), none));
    EXPECT_SAME(x, Tensor(f32, {3, 2}));
    ASSERT_OK(afx_det_batched(x.out(), Array(Tensor(f32, {0, 0, 2}))));
    EXPECT_SAME(x, Tensor(f32, {1, 1, 2}, {1, 1}));
}

TEST(Lapack, RefusesBadArguments) {
    auto ones = [](Dims dims, af_dtype type = f32) {
        Array x;
        EXPECT_OK(af_constant(x.out(), 1, 4, dims.data(), type));
        return x;
    };
    Tensor values = matrix(2, {1, 2, 3, 4});
    Array a(values), wide = ones({2, 3}), batch = ones({2, 2, 2}), whole = ones({2, 2}, s32);
    double number = 0;
    int info = 0;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "s32", af_inverse(out, whole, none));
    EXPECT_ERROR(AF_ERR_TYPE, af_svd(out, out + 1, out + 2, whole));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "f16", af_qr(out, out + 1, out + 2, ones({2, 2}, f16)));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "square", af_cholesky(out, &info, wide, true));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "square", af_solve(out, wide, a, AF_MAT_LOWER));
    EXPECT_ERROR(AF_ERR_SIZE, af_svd_inplace(out, out + 1, out + 2, wide));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "batches", af_solve(out, a, batch, none));
    EXPECT_ERROR(AF_ERR_DIFF_TYPE, af_solve(out, a, ones({2, 2}, c32), none));
    EXPECT_ERROR(AF_ERR_NOT_SUPPORTED, af_solve(out, a, a, af_mat_prop(AF_MAT_UPPER | AF_MAT_TRANS)));
    EXPECT_ERROR(AF_ERR_BATCH, af_det(&number, nullptr, batch));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "tol", af_pinverse(out, a, NAN, none));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "p is 0", af_norm(&number, a, AF_NORM_VECTOR_P, 0, 1));
    EXPECT_ERROR(AF_ERR_BATCH, af_norm(&number, batch, AF_NORM_MATRIX_2, 1, 1));
    for (Real bad : {0, 3})
        EXPECT_ERROR_SAYING(AF_ERR_ARG, "piv", af_solve_lu(out, a, Array(column(s32, {2, bad})), a, none));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "piv", af_solve_lu(out, a, ones(1, s32), a, none));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "2^31", af_inverse(out, ones({50000, 50000}), none));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "2^31", af_qr(out, out + 1, out + 2, ones({50000, 1})));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "2^31", af_svd(out, out + 1, out + 2, ones({1, 50000})));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "order", afx_eigh(out, out + 1, ones({40000, 40000}), true));
    EXPECT_ERROR(AF_ERR_ARG, af_lu_inplace(nullptr, a, true));
    EXPECT_ERROR(AF_ERR_ARG, af_cholesky_inplace(nullptr, a, true));
    EXPECT_ERROR(AF_ERR_ARG, af_svd_inplace(out, nullptr, out + 1, a));
    EXPECT_ERROR(AF_ERR_ARG, afx_svd_thin(out, out + 1, nullptr, a));
    EXPECT_ERROR(AF_ERR_ARG, afx_qr_thin(out, nullptr, a));
    EXPECT_ERROR(AF_ERR_TYPE, afx_singular_values(out, whole));
    EXPECT_SAME(a, values);
}

// More threads than are let into OpenBLAS, on a matrix that it shares out among its own.
TEST(Lapack, ServesManyThreadsWithOneInput) {
    Tensor a = hermitian(random_tensor(f32, {210, 210}), 30), b = random_tensor(f32, 210);
    Array left(a), right(b), first;
    ASSERT_OK(af_solve(first.out(), left, right, none));
    Tensor expected = download(first);
    EXPECT_TRUE(solves(a, expected, b));
    af_backend backend = active_backend();
    std::vector<std::thread> threads(thorough() ? 70 : 8);
    for (std::thread &thread : threads)
        thread = std::thread([&] {
            ASSERT_OK(af_set_backend(backend));
            Array x;
            ASSERT_OK(af_solve(x.out(), left, right, none));
            EXPECT_SAME(x, expected, {30, norm_of(expected)});
        });
    for (std::thread &thread : threads) thread.join();
}

// Java's threads have this much, and OpenBLAS's LU factorisation takes several times more.
TEST(Lapack, FitsInAStackOfOneMebibyte) {
    static af_backend backend = active_backend();
    auto body = [](void *unused) {
        Array a, swaps;
        EXPECT_OK(af_set_backend(backend));
        EXPECT_OK(af_identity(a.out(), 2, Dims(600, 600).data(), f32));
        EXPECT_OK(af_lu_inplace(swaps.out(), a, true));
        EXPECT_SAME(swaps, generate(s32, 600, [](dim_t i) { return i + 1; }));
        return unused;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

} // namespace
