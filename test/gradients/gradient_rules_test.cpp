// Every rule, and every algorithm that is composed of them, against finite differences.
#include <random>
#include <set>

#include "support/gradients.h"

namespace {

unsigned next_seed = 10;

Tensor real(Dims dims, Real low = -1, Real high = 1) {
    return random_tensor(f64, dims, next_seed++, low, high);
}
Tensor cplx(Dims dims, Real low = -1, Real high = 1) {
    return random_tensor(c64, dims, next_seed++, low, high);
}
af_array integers(const std::vector<Value> &values) { return scoped(column(s32, values)); }

// Each case takes the next form of input. Where kernels are dear, a line's first case has its slope checked.
void check_at(int line, const Formula &f, const Tensors &point, int order = 2) {
    static std::set<int> lines;
    if (!lines.insert(line).second && !thorough()) return;
    const testing::ScopedTrace trace(__FILE__, line, "in this case");
    expect_derivatives(f, point, forms()[line % forms().size()], thorough() ? order : 1);
}
#define CASE(expression, ...) check_at(__LINE__, [&](const af_array *x) { return expression; }, {__VA_ARGS__})
// For a point where the second derivative is not to be had.
#define SLOPE(expression, ...)                                                                               \
    check_at(                                                                                                \
        __LINE__, [&](const af_array *x) { return expression; }, {__VA_ARGS__}, 1)

class Rules : public testing::Test {
    void SetUp() override {
        next_seed = 10;
        if (sample({f64}).empty()) GTEST_SKIP() << "finite differences need f64";
    }
};

using Unary = af_array (*)(af_array);

TEST_F(Rules, OfOneRealOperand) {
    for (Unary f : {afx_abs,   afx_sin,   afx_cos,  afx_tan,   afx_asin,    afx_acos, afx_atan,
                    afx_sinh,  afx_cosh,  afx_tanh, afx_asinh, afx_atanh,   afx_exp,  afx_expm1,
                    afx_log1p, afx_cbrt,  afx_erf,  afx_erfc,  afx_sigmoid, afx_pow2, afx_factorial,
                    afx_floor, afx_round, afx_sign, afx_arg,   afx_cplx})
        CASE(f(x[0]), real({7}, -0.9, 0.9));
    for (Unary f : {afx_sqrt, afx_rsqrt, afx_log, afx_log2, afx_log10, afx_acosh})
        CASE(f(x[0]), real({7}, 1.1, 9));
    for (Unary f : {afx_tgamma, afx_lgamma}) CASE(f(x[0]), column(f64, {-3.4, -0.6, 0.3, 0.5, 1, 2.5, 6}));
    CASE(afx_lgamma(x[0]), column(f64, {40, 1000.5, -20.25}));
}

TEST_F(Rules, OfOneComplexOperand) {
    for (Unary f : {afx_abs,  afx_arg,  afx_real, afx_imag,  afx_conjg, afx_sqrt, afx_exp,
                    afx_log,  afx_sin,  afx_cos,  afx_tan,   afx_asin,  afx_acos, afx_atan,
                    afx_sinh, afx_cosh, afx_tanh, afx_asinh, afx_acosh, afx_atanh})
        CASE(f(x[0]), cplx({9}, -1.3, 1.3));
}

TEST_F(Rules, OfSeveralOperands) {
    const Dims a(4, 1, 2), b(1, 3, 2);
    for (auto other : {real, cplx}) {
        CASE(afx_add(x[0], x[1]), real(a), other(b, -1, 1));
        CASE(afx_sub(x[0], x[1]), other(a, -1, 1), real(b));
        CASE(afx_mul(x[0], x[1]), other(a, -1, 1), other(b, -1, 1));
        CASE(afx_div(x[0], x[1]), other(a, -1, 1), other(b, 0.5, 2));
        CASE(afx_pow(x[0], x[1]), other(a, 0.5, 2), other(a, -1, 1));
        CASE(afx_root(x[0], x[1]), other(a, 1, 3), other(a, 0.5, 2));
        CASE(afx_minof(x[0], x[1]), other(a, -1, 1), other(b, -1, 1));
        CASE(afx_maxof(x[0], x[1]), other(a, -1, 1), other(b, -1, 1));
        CASE(afx_select(afx_gt(afx_real(x[0]), 0), x[0], x[1]), other(a, -1, 1), other(a, -1, 1));
        for (double power : {-1., 0., 0.5, 1., 2., 3., 2.5}) CASE(afx_pow(x[0], power), other(a, 0.5, 2));
    }
    CASE(afx_pow(x[0], 3), column(f64, {-2, 0, 1}));
    CASE(afx_root(3, x[0]), column(f64, {-8, 2}));
    CASE(afx_mod(x[0], x[1]), real(a, -9, 9), real(a, 1, 2));
    CASE(afx_rem(x[0], x[1]), real(a, -9, 9), real(a, 1, 2));
    CASE(afx_floor_mod(x[0], x[1]), real(a, -9, 9), real(a, -2, -1));
    CASE(afx_atan2(x[0], x[1]), real(a), real(a));
    CASE(afx_hypot(x[0], x[1]), real(a), real(a));
    CASE(afx_cplx2(x[0], x[1]), real(a), real(a));
    CASE(afx_clamp(x[0], x[1], x[2]), real(a), real(a, -0.5, 0), real(a, 0, 0.5));
}

TEST_F(Rules, OfReductions) {
    const Dims dims(4, 3, 2);
    for (int d = 0; d < 3; d++) {
        for (auto f : {afx_sum, afx_product, afx_min, afx_max}) CASE(f(x[0], d), d ? real(dims) : cplx(dims));
        CASE(afx_mean(x[0], d), d ? real(dims) : cplx(dims));
        CASE(afx_var_v2(x[0], AF_VARIANCE_SAMPLE, d), d ? real(dims) : cplx(dims));
        CASE(afx_stdev_v2(x[0], AF_VARIANCE_POPULATION, d), real(dims));
        CASE(afx_median(x[0], d), real(dims));
        CASE(afx_imax(x[0], d).first, real(dims));
    }
    CASE(afx_product(x[0], 0), Tensor(f64, {3, 3}, {1, 2, 3, 0, 2, 3, 0, 0, 3}));
    CASE(afx_reduce(x[0], AFX_REDUCE_PRODUCT, afx_axes(0, 2)), real(dims, 0.5, 1.5));
    CASE(afx_max_all_array(x[0]), real(dims));
    CASE(afx_mean_weighted(x[0], x[1], 1), real(dims), real(dims, 0.5, 2));
    CASE(afx_var_weighted(x[0], x[1], 0), real(dims), real(dims, 0.5, 2));
    CASE(afx_var_v2(x[0], AF_VARIANCE_POPULATION, 0), Tensor(f64, {5}));
    CASE(afx_cov_v2(x[0], x[1], AF_VARIANCE_SAMPLE), real({5, 2}), real({5, 2}));
    CASE(afx_cov_matrix(x[0], 1), real({5, 3}));
    CASE(afx_nanmean(x[0], 0), real(dims));
    CASE(afx_quantile(x[0], afx_numbers(0, 0.3, 0.9), 0), real({7, 2}));
    CASE(afx_dot(x[0], x[1], AF_MAT_CONJ, AF_MAT_NONE), cplx({5}), cplx({5}));
    CASE(afx_diff2(afx_diff1(x[0], 1), 0), real(dims));
    for (auto f : {afx_sum_by_key, afx_product_by_key, afx_max_by_key})
        CASE(f(integers({1, 1, 2, 3, 3, 3}), x[0], 0).second, real({6, 2}));
    CASE(afx_bincount(integers({0, 2, 2, 1}), x[0], 0), real({4}));
}

TEST_F(Rules, OfScansAndSorts) {
    for (af_binary_op op : {AF_BINARY_ADD, AF_BINARY_MUL, AF_BINARY_MIN, AF_BINARY_MAX})
        for (bool inclusive : {true, false}) {
            // An exclusive extreme starts at an infinity.
            auto finite = [](af_array y) { return afx_select(afx_isinf(y), 0, y); };
            CASE(finite(afx_scan(x[0], inclusive, op, inclusive)), real({6, 5}, -1.5, 1.5));
            CASE(finite(afx_scan_by_key(integers({1, 1, 1, 2, 3, 3, 3}), x[0], 0, op, inclusive)), real({7}));
        }
    CASE(afx_scan(x[0], 0, AF_BINARY_MUL, true), cplx({5}));
    CASE(afx_scan(x[0], 0, AF_BINARY_MUL, true), column(f64, {2, 0, 3, 0, 1.5}));
    CASE(afx_sort(x[0], 1, false), real({3, 6}));
    CASE(afx_add(afx_sort_by_key(x[0], x[1], 0, true).first, afx_sort_by_key(x[0], x[1], 0, true).second),
         real({6, 2}), real({6, 2}));
    CASE(afx_topk(x[0], 2, 0, AF_TOPK_MAX).first, real({9, 2}));
    CASE(afx_set_unique(x[0], false), real({6}));
}

TEST_F(Rules, OfMoves) {
    const Dims dims(4, 3, 2);
    CASE(afx_reorder(x[0], 2, 0, 3, 1), real(dims));
    CASE(afx_transpose(x[0], true), cplx(dims));
    CASE(afx_moddims(x[0], afx_dims(2, 12)), real(dims));
    CASE(afx_moddims(afx_sin(x[0]), afx_dims(6, 4)), real(dims));
    CASE(afx_flip(x[0], 1), real(dims));
    CASE(afx_shift(x[0], 1, -2, 0, 0), real(dims));
    CASE(afx_tile(x[0], 2, 5, 1, 2), real(dims));
    CASE(afx_repeat(x[0], 3, 1), real(dims));
    CASE(afx_repeat_each(x[0], integers({2, 0, 1}), 1), real(dims));
    for (af_border_type border : {AF_PAD_ZERO, AF_PAD_SYM, AF_PAD_CLAMP_TO_EDGE, AF_PAD_PERIODIC}) {
        CASE(afx_pad(x[0], afx_dims(1, 2), afx_dims(2, 0), border), real(dims));
        CASE(afx_pad(x[0], afx_dims(13, 0), afx_dims(20, 1), border), real({3, 1}));
    }
    CASE(afx_diag_extract(x[0], -1), real(dims));
    CASE(afx_diag_create(x[0], -2), real({3, 2}));
    CASE(afx_lower(x[0], true), real(dims));
    CASE(afx_join_many(1, afx_arrays(x[0], afx_floor(x[0]), x[1], x[0])), real(dims), real({4, 1, 2}));
    CASE(afx_join(0, afx_join(0, x[0], x[1]), x[1]), real({2}), real({3}));
}

TEST_F(Rules, OfIndexing) {
    const Dims dims(9, 6);
    CASE(afx_get(x[0], afx_slice(1, 8), afx_slice(2, AFX_END)), real(dims));
    CASE(afx_get(afx_exp(x[0]), afx_slice(7, 0, -1), AFX_ALL), real(dims));
    CASE(afx_add(afx_get(x[0], afx_slice(8, 0, -3), 2), afx_get(x[0], afx_slice(0, 9, 3), 2)), real(dims));
    CASE(afx_index(x[0], afx_seqs(af_make_seq(3, 40, 2))), real(dims));
    CASE(afx_get(x[0], integers({1, -1, 1}), integers({0, 5, 0})), cplx(dims));
    CASE(afx_lookup(afx_get(x[0], afx_slice(1, 8)), integers({3, 0, 3}), 1), real(dims));
    CASE(afx_get(x[0], afx_gt(x[0], 0)), real(dims));
    CASE(afx_take_along_axis(x[0], scoped(random_integers(s32, {4, 6}, 1, 0, 8)), 0), real(dims));
    auto sliced = [](af_array x) {
        af_array y = nullptr;
        return afx_take(afx_slice_at(&y, x, integers({2}), 3, 1), &y);
    };
    CASE(sliced(x[0]), real(dims));
}

// The input is assigned to in place, and read before and after.
af_array assigned(af_array x, const std::function<void(af_array)> &assign) {
    const af_array y = afx_retain_array(x), before = afx_sin(y);
    assign(y);
    return afx_mul(before, y);
}

TEST_F(Rules, OfUpdates) {
    const Dims dims(6, 5);
    CASE(assigned(x[0], [&](af_array y) { afx_set(y, x[1], afx_slice(1, 5), afx_slice(0, 5, 2)); }),
         real(dims), real({4, 3}));
    CASE(assigned(x[0], [&](af_array y) { afx_set(y, x[1], afx_slice(4, 1, -1), AFX_ALL); }), real(dims),
         real({1, 5}));
    CASE(assigned(x[0], [&](af_array y) { afx_set(y, afx_get(y, 1, AFX_ALL), 0, AFX_ALL); }), real(dims));
    CASE(assigned(x[0], [&](af_array y) { afx_set(y, x[1], AFX_ALL); }), real(dims), real(dims));
    CASE(assigned(x[0], [&](af_array y) { afx_assign_seq(y, afx_seqs(af_make_seq(2, 20, 6)), x[1]); }),
         real(dims), real({4}));
    CASE(assigned(x[0],
                  [&](af_array y) {
                      afx_set(y, x[1], integers({4, 1, 0}));
                  }),
         cplx(dims), cplx({3, 5}));
    CASE(assigned(x[0], [&](af_array y) { afx_set(y, x[1], integers({4, 1, 0})); }), real(dims), real({1}));
    CASE(assigned(x[0], [&](af_array y) { afx_set(y, 2, afx_gt(y, 0)); }), real(dims));
    CASE(assigned(x[0], [&](af_array y) { afx_replace(y, afx_gt(y, 0), x[1]); }), real(dims), real(dims));
    CASE(assigned(x[0], [&](af_array y) { afx_check(afx_assign_at(&y, y, integers({1}), x[1], 1)); }),
         real(dims), real({6, 2}));
    CASE(assigned(x[0], [&](af_array y) { afx_fft_inplace(y, 0.5); }), cplx(dims));
    auto scattered = [](af_array base, af_array values, afx_scatter_op op, int axis) {
        af_array y = nullptr;
        return afx_take(afx_scatter(&y, afx_retain_array(base), integers({3, 0, 3, -1}), values, op, axis),
                        &y);
    };
    for (afx_scatter_op op :
         {AFX_SCATTER_SET, AFX_SCATTER_ADD, AFX_SCATTER_MIN, AFX_SCATTER_MAX, AFX_SCATTER_ADD_ANY_ORDER}) {
        SCOPED_TRACE(op);
        CASE(scattered(x[0], x[1], op, 0), real(dims), real({4, 5}));
        CASE(scattered(x[0], x[1], op, AFX_FLAT), real(dims), real({1}));
    }
}

TEST_F(Rules, OfProducts) {
    for (af_mat_prop left : {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS})
        for (af_mat_prop right : {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS}) {
            const Dims a = left ? Dims(4, 3) : Dims(3, 4), b = right ? Dims(5, 4) : Dims(4, 5);
            CASE(afx_matmul(x[0], x[1], left, right), cplx(a.with(2, left ? 2 : 1)),
                 cplx(b.with(2, right ? 1 : 2)));
        }
    CASE(afx_matmul(afx_transpose(x[0], false), x[1], AF_MAT_NONE, AF_MAT_NONE), real({12, 11}),
         real({12, 13}));
    CASE(afx_matmul(x[0], x[1], AF_MAT_NONE, AF_MAT_TRANS), real({2, 3, 2, 3}), real({2, 3, 1, 3}));
    CASE(afx_matmul(x[0], x[0], AF_MAT_NONE, AF_MAT_NONE), real({3, 3}));
    auto scaled = [](af_array a, af_array b) {
        const af_dtype type = afx_get_type(a);
        const std::vector<unsigned char> alpha = column(type, {Value(2, -1)}).bytes(),
                                         beta = column(type, {0}).bytes();
        af_array c = nullptr;
        return afx_take(af_gemm(&c, AF_MAT_NONE, AF_MAT_NONE, alpha.data(), a, b, beta.data()), &c);
    };
    CASE(scaled(x[0], x[1]), cplx({3, 4}), cplx({4, 2}));
    CASE(afx_einsum("ijb,jk,kb->ib", afx_arrays(x[0], x[1], x[2])), real({3, 4, 2}), real({4, 5}),
         real({5, 2}));
    CASE(afx_einsum("iij,j->i", afx_arrays(x[0], x[1])), real({3, 3, 2}), real({2}));
}

TEST_F(Rules, OfSparseProducts) {
    auto matrix = [](af_array values, af_storage storage) {
        const af_array across = integers({0, 2, 1, 3, 0}), starts = integers({0, 2, 2, 4, 5});
        return afx_create_sparse_array(4, 4, values, storage == AF_STORAGE_CSR ? starts : across,
                                       storage == AF_STORAGE_CSC   ? starts
                                       : storage == AF_STORAGE_CSR ? across
                                                                   : integers({1, 1, 3, 2, 1}),
                                       storage);
    };
    for (af_storage storage : {AF_STORAGE_CSR, AF_STORAGE_CSC, AF_STORAGE_COO}) {
        for (af_mat_prop op : {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS})
            CASE(afx_matmul(matrix(x[0], storage), x[1], op, AF_MAT_NONE), cplx({5}), cplx({4, op ? 2 : 1}));
        CASE(afx_sparse_to_dense(afx_mul(afx_transpose(matrix(x[0], storage), false), x[1])), real({5}),
             real({4, 4}));
    }
}

// Far from singular.
af_array regular(af_array a) {
    const Dims dims = download(a).dims;
    return afx_add(a, afx_mul(dims[0] + dims[1], afx_identity(AF_MAX_DIMS, dims.data(), afx_get_type(a))));
}

TEST_F(Rules, OfSolutions) {
    // The library's own kernels take the small matrices, and LAPACK the others.
    for (dim_t n : {3, 40}) {
        CASE(afx_solve(regular(x[0]), x[1], AF_MAT_NONE), cplx({n, n, 2}), cplx({n, 2, 2}));
        CASE(afx_inverse(regular(x[0]), AF_MAT_NONE), cplx({n, n}));
        for (bool upper : {false, true}) {
            int info = 0;
            CASE(afx_cholesky(&info, regular(x[0]), upper), cplx({n, n}));
        }
    }
    CASE(afx_solve(regular(x[0]), x[1], AF_MAT_NONE), cplx({5, 3}), cplx({5, 2}));
    CASE(afx_solve(regular(x[0]), x[1], AF_MAT_NONE), cplx({3, 5}), cplx({3, 2}));
    for (int options : {+AF_MAT_UPPER, +AF_MAT_LOWER, AF_MAT_UPPER | AF_MAT_DIAG_UNIT})
        CASE(afx_solve(regular(x[0]), x[1], af_mat_prop(options)), cplx({4, 4}), cplx({4, 2}));
    CASE(afx_solve_lu(regular(x[0]), integers({3, 2, 3}), x[1], AF_MAT_NONE), real({3, 3}), real({3, 2}));
    auto factored = [](af_array a) {
        int info = 0;
        afx_check(af_cholesky_inplace(&info, a, false));
        return a;
    };
    CASE(factored(regular(x[0])), real({3, 3}));
    CASE(factored(regular(x[0])), real({3, 3, 2}));
    auto determinant = [](af_array a) {
        af_array y = nullptr;
        return afx_take(afx_det_batched(&y, a), &y);
    };
    CASE(determinant(x[0]), cplx({3, 3, 2}));
    CASE(determinant(afx_div(regular(x[0]), 80)), real({40, 40}));
}

af_array side_by_side(af_array a, af_array b) {
    return afx_join(0, afx_flat(afx_cast(a, afx_get_type(b))), afx_flat(b));
}

TEST_F(Rules, OfTriangularFactors) {
    auto lu = [](af_array a) {
        const Handles f = results_of([&](af_array *out) { return af_lu(out, out + 1, out + 2, a); });
        return side_by_side(f[0], f[1]);
    };
    for (dim_t n : {4, 11}) CASE(lu(afx_flip(regular(x[0]), 0)), cplx({n, n, 2}));
    auto solved = [](af_array a, af_array b) {
        return afx_solve_lu(a, afx_lu_inplace(a, true), b, AF_MAT_NONE);
    };
    CASE(solved(afx_shift(regular(x[0]), 1, 0, 0, 0), x[1]), real({3, 3}), real({3, 2}));

    auto qr = [](af_array a, bool thin) {
        const Handles f = results_of([&](af_array *out) {
            return thin ? afx_qr_thin(out, out + 1, a) : af_qr(out, out + 1, out + 2, a);
        });
        return side_by_side(f[0], f[1]);
    };
    for (Dims dims : {Dims(5, 3, 2), Dims(3, 3), Dims(3, 5)}) CASE(qr(regular(x[0]), true), cplx(dims));
    CASE(qr(regular(x[0]), false), real({3, 4}));
    CASE(results_of([&](af_array *out) { return afx_qr_thin(nullptr, out, regular(x[0])); })[0],
         real({4, 2}));
}

// Vectors are known only up to their phases, so each meets its partner's conjugate.
TEST_F(Rules, OfSpectra) {
    auto weighted = [](af_array left, af_array right, af_mat_prop op) {
        const af_array weights = afx_range(afx_dims(1, download(left).dims[1]), 1, f32);
        return afx_matmul(afx_mul(left, afx_add(weights, 1)), right, AF_MAT_NONE, op);
    };
    auto eigh = [&](af_array a, bool upper) {
        const Handles f = results_of([&](af_array *out) { return afx_eigh(out, out + 1, a, upper); });
        return side_by_side(f[0], weighted(f[1], f[1], AF_MAT_CTRANS));
    };
    auto graded = [](af_array a) {
        const dim_t m = download(a).dims[0], n = download(a).dims[1];
        return afx_add(a, afx_mul(afx_identity(afx_dims(m, n), f32),
                                  afx_mul(3, afx_add(afx_range(afx_dims(m), 0, f32), 1))));
    };
    for (dim_t n : {3, 10}) CASE(eigh(graded(x[0]), n == 3), cplx({n, n, 2}));
    CASE(results_of([&](af_array *out) { return afx_eigh(out, nullptr, graded(x[0]), false); })[0],
         real({4, 4}));

    auto svd = [&](af_array a) {
        const Handles f = results_of([&](af_array *out) { return afx_svd_thin(out, out + 1, out + 2, a); });
        return side_by_side(f[1], weighted(f[0], f[2], AF_MAT_NONE));
    };
    for (Dims dims : {Dims(5, 3, 2), Dims(3, 3), Dims(3, 5)}) CASE(svd(graded(x[0])), cplx(dims));
    CASE(svd(graded(x[0])), real({4, 3}));
    CASE(results_of([&](af_array *out) { return afx_singular_values(out, graded(x[0])); })[0], cplx({3, 4}));
    CASE(results_of([&](af_array *out) { return af_svd(out, out + 1, out + 2, graded(x[0])); })[1],
         real({4, 2}));

    auto pseudoinverse = [](af_array a) { return afx_pinverse(a, 1e-5, AF_MAT_NONE); };
    for (Dims dims : {Dims(5, 3, 2), Dims(3, 5)}) CASE(pseudoinverse(graded(x[0])), cplx(dims));
    // The values are near 9, 6 and 3, and the last is left out.
    for (Dims dims : {Dims(5, 3), Dims(3, 5)})
        CASE(afx_pinverse(graded(x[0]), 0.1, AF_MAT_NONE), cplx(dims, -0.3, 0.3));
    // Equal singular values, and then a rank of 2.
    CASE(pseudoinverse(x[0]), generate(f64, {4, 3}, [](dim_t i) { return i % 5 == 0; }));
    CASE(pseudoinverse(afx_matmul(graded(x[0]), graded(x[1]), AF_MAT_NONE, AF_MAT_NONE)), real({4, 2}),
         real({2, 3}));
}

TEST_F(Rules, OfFourierTransforms) {
    CASE(afx_fft(x[0], 0.5, 8), real({6, 2}));
    CASE(afx_ifft2(x[0], 0.3, 3, 5), cplx({4, 3, 2}));
    CASE(afx_fft3(x[0], 0.2, 3, 2, 4), cplx({3, 2, 4}));
    for (dim_t rows : {1, 2, 5, 6}) {
        CASE(afx_fft2_r2c(x[0], 0.3, rows, 3), real({rows, 3}));
        CASE(afx_irfft(x[0], rows, 1), cplx({2, 4}));
    }
    CASE(afx_fft2_c2r(afx_mul(afx_fft2_r2c(x[0], 1, 6, 4), 2), 0.05, false), real({6, 4}));
    CASE(afx_fft2_c2r(x[0], 0.2, true), cplx({3, 4}));
    CASE(afx_stft(x[0], x[1], 2, 8), real({20}), real({6}, 0.5, 1));
    CASE(afx_istft(x[0], x[1], 3, 6, true), cplx({4, 5}), real({6}, 0.5, 1));
}

TEST_F(Rules, OfConvolutions) {
    for (af_conv_mode mode : {AF_CONV_DEFAULT, AF_CONV_EXPAND}) {
        for (af_conv_domain domain : {AF_CONV_SPATIAL, AF_CONV_FREQ}) {
            CASE(afx_convolve1(x[0], x[1], mode, domain), cplx({9, 2}), cplx({4}));
            CASE(afx_convolve2(x[0], x[1], mode, domain), real({6, 5}), real({3, 2, 2}));
        }
        CASE(afx_convolve1(x[0], x[1], mode, AF_CONV_AUTO), cplx({3}), real({10}));
        CASE(afx_convolve1(x[0], x[1], mode, AF_CONV_AUTO), real({100}), real({70}));
        CASE(afx_convolve1(x[0], x[1], mode, AF_CONV_AUTO), real({70}), real({200}));
        CASE(afx_convolve3(x[0], x[1], mode, AF_CONV_AUTO), real({4, 3, 4, 2}), real({2, 3, 2}));
        CASE(afx_convolve2_sep(x[1], x[2], x[0], mode), real({6, 5}), real({3}), real({2}));
    }
    CASE(afx_fir(x[1], x[0]), real({9, 2}), real({3}));
    CASE(afx_iir(x[1], afx_add(x[2], integers({4, 0, 0})), x[0]), cplx({9, 2}), cplx({3}), cplx({3}));
    CASE(afx_lfilter(x[1], afx_add(x[2], 1), x[0], 0, x[3]).second, real({9}), real({3}), real({2}, 0, 1),
         real({2}));
}

TEST_F(Rules, OfLayers) {
    CASE(afx_unwrap(x[0], 3, 2, 2, 1, 1, 0, true), real({6, 4, 2}));
    CASE(afx_wrap(x[0], 5, 4, 3, 2, 2, 1, 0, 0, false), real({6, 6}));
    CASE(afx_convolve2_nn(x[0], x[1], afx_dims(2, 1), afx_dims(1, 0), afx_dims(1, 2)), real({7, 6, 2, 2}),
         real({3, 2, 2, 3}));
}

TEST_F(Rules, OfAttention) {
    const af_array none = nullptr;
    for (bool causal : {false, true}) {
        CASE(afx_attention(x[0], x[1], x[2], none, causal, 0), real({4, 5, 4, 2}), real({4, 7, 2}),
             real({3, 7, 2}));
        // The first queries see no key.
        CASE(afx_attention(x[0], x[1], x[1], afx_gt(scoped(random_tensor(f32, {3, 5})), 0), causal, 0.7),
             real({2, 5}), real({2, 3}));
        CASE(afx_attention(x[0], x[1], x[1], x[2], causal, 0), real({2, 4, 2}), real({2, 4, 2}),
             real({4, 1, 2}));
    }
}

TEST_F(Rules, OfInterpolation) {
    for (af_interp_type method :
         {AF_INTERP_NEAREST, AF_INTERP_LINEAR, AF_INTERP_LINEAR_COSINE, AF_INTERP_CUBIC}) {
        CASE(afx_approx1(x[0], x[1], method, 0), cplx({6, 2}), real({9}, -0.5, 5.5));
        CASE(afx_approx2(x[0], x[1], x[2], method, 0), real({5, 4}), real({3, 2}, 0, 4), real({3, 2}, 0, 3));
        // Equal elements and whole positions have shortcuts.
        CASE(afx_approx1(x[0], scoped(column(f64, {0, 0.25, 2, 3.5, 4})), method, 0), Tensor(f64, {5}));
    }
    const Tensor line = column(f64, {1, 3, 5, 7, 9});
    SLOPE(afx_approx1(scoped(line), x[0], AF_INTERP_LINEAR, 0), column(f64, {1, 2, 3}));
    SLOPE(afx_approx1_uniform(scoped(line), x[0], 0, 1, 0.5, AF_INTERP_CUBIC, 0), column(f64, {1.5, 2.2}));
    CASE(afx_interp(x[0], afx_accum(x[1], 0), x[2]), real({9}, 0, 4), real({4}, 0.5, 1), real({4}));
    CASE(afx_interp(x[0], scoped(line), x[1]), real({9}, 0, 10), Tensor(f64, {5}));
}

TEST_F(Rules, OfImages) {
    const Dims dims(20, 6);
    CASE(afx_resize(x[0], 7, 9, AF_INTERP_BILINEAR), Tensor(f64, dims));
    CASE(afx_rotate(x[0], 0.3F, true, AF_INTERP_BICUBIC), real(dims));
    CASE(afx_gradient(x[0]).first, real(dims));
    CASE(afx_gradient(x[0]).second, Tensor(f64, dims));
    CASE(afx_sobel_operator(x[0], 3).second, real(dims));
    CASE(afx_sat(x[0]), real(dims));
    CASE(afx_maxfilt(x[0], 3, 3, AF_PAD_SYM), real(dims));
    CASE(afx_erode(x[0], afx_identity(afx_dims(3, 3), f64)), real(dims));
    CASE(afx_bilateral(x[0], 1, 0.5F, false), real({5, 4}));
    CASE(afx_anisotropic_diffusion(x[0], 0.1F, 1, 2, AF_FLUX_QUADRATIC, AF_DIFFUSION_GRAD), real({5, 4}));
    CASE(afx_rgb2gray(x[0], 0.2F, 0.7F, 0.1F), real({3, 2, 3}));
    CASE(afx_hsv2rgb(afx_rgb2hsv(x[0])), real({3, 2, 3}, 0.1, 0.9));
    CASE(afx_match_template(x[0], x[1], AF_SSD), real({6, 5}), real({2, 3}));
}

// Large inputs take other ways through some algorithms.
TEST_F(Rules, OfLargeInputs) {
    const dim_t n = 1 << 16;
    const Scope scope;
    const af_array few = integers({5, 60000, 5}), keys = afx_div(afx_range(afx_dims(n), 0, s32), 300);
    CASE(afx_get(afx_add(afx_sin(x[0]), x[0]), few), real({n}));
    CASE(afx_lookup(afx_flat(afx_get(x[0], afx_slice(1, 255))), integers({7, 999}), 0), real({256, 4}));
    CASE(afx_sum_by_key(keys, x[0], 0).second, real({n}));
    CASE(afx_topk(x[0], 3, 0, AF_TOPK_MIN).first, real({n / 4}));
    CASE(afx_join(0, x[0], afx_sin(x[0])), real({2, n}));
    CASE(afx_convolve2(x[0], x[1], AF_CONV_DEFAULT, AF_CONV_AUTO), real({90, 70}), real({21, 19}, -0.1, 0.1));
    CASE(afx_iir(x[1], afx_add(x[1], afx_cast(integers({4, 0}), afx_get_type(x[0]))), x[0]), real({n}),
         real({2}));
}

TEST_F(Rules, WorkInHalves) {
    const Scope scope;
    const Formula f = [](const af_array *x) {
        const af_array y = afx_tanh(afx_matmul(x[1], afx_pad(x[0], afx_dims(1), afx_dims(0), AF_PAD_PERIODIC),
                                               AF_MAT_NONE, AF_MAT_NONE));
        const af_array z =
            afx_lookup(afx_attention(y, y, afx_maxof(y, 0.1), nullptr, true, 0), integers({0, 3, 3}), 0);
        return afx_sum_all_array(afx_add(afx_accum(z, 1), afx_mul(afx_max(z, 0), afx_mean(z, 1))));
    };
    for (af_dtype type : {f16, afx_bf16}) {
        const Handles narrow = {afx_cast(scoped(real({15, 20})), type),
                                afx_cast(scoped(real({16, 16}, -0.3, 0.3)), type)};
        const Handles found = gradients(f, narrow),
                      expected = gradients(f, {afx_cast(narrow[0], f64), afx_cast(narrow[1], f64)});
        for (size_t k = 0; k < narrow.size() && !afx_error(); k++) {
            EXPECT_EQ(afx_get_type(found[k]), type);
            const double error = afx_mean_all(afx_abs(afx_sub(afx_cast(found[k], f64), expected[k])));
            EXPECT_LT(error, (type == f16 ? 0x1p-10 : 0x1p-7) * 4 * afx_mean_all(afx_abs(expected[k])));
        }
    }
}

// A seeded program on matrices of one shape, of which each step reads earlier ones.
af_array random_program(unsigned seed, const af_array *x, dim_t n) {
    std::mt19937 random(seed);
    Handles made = {afx_retain_array(x[0]), afx_retain_array(x[1])};
    auto any = [&] { return made[made.size() - 1 - random() % std::min<size_t>(made.size(), 4)]; };
    for (int step = 0; step < 12; step++) {
        const af_array a = any(), b = any();
        const int axis = int(random() % 2), at = int(random() % (n - 1));
        const std::function<af_array()> steps[] = {
            [&] { return afx_mul(a, b); },
            [&] { return afx_sub(afx_sin(a), b); },
            [&] { return afx_div(a, afx_add(afx_mul(b, b), 1)); },
            [&] { return afx_add(a, afx_mean(b, axis)); },
            [&] { return afx_tanh(afx_matmul(a, b, AF_MAT_NONE, axis ? AF_MAT_TRANS : AF_MAT_NONE)); },
            [&] { return afx_add(afx_shift(a, at, axis, 0, 0), afx_transpose(b, false)); },
            [&] { return afx_sin(afx_accum(a, axis)); },
            [&] { return afx_set(a, afx_get(b, afx_slice(1, n)), afx_slice(0, n - 1)); },
            [&] { return afx_set(a, afx_cos(afx_get(a, AFX_ALL, at + 1)), AFX_ALL, at); },
            [&] { return afx_join(0, afx_get(a, afx_slice(at + 1, n)), afx_get(b, afx_slice(0, at + 1))); },
            [&] { return afx_lookup(a, scoped(random_integers(s32, {n}, random(), 0, Real(n - 1))), axis); },
            [&] { return afx_real(afx_ifft_axis(afx_mul(afx_fft_axis(a, n, axis), b), n, axis)); },
            [&] { return afx_eval(a), afx_copy_array(b); },
        };
        made.push_back(steps[random() % std::size(steps)]());
    }
    return afx_add(made.back(), made[made.size() - 2]);
}

TEST_F(Rules, Compose) {
    const dim_t n = 4;
    const unsigned programs = active_backend() == AF_BACKEND_CPU ? 150 : thorough() ? 20 : 4;
    for (unsigned seed = 0; seed < programs && !HasFailure(); seed++) {
        SCOPED_TRACE(seed);
        expect_derivatives([&](const af_array *x) { return random_program(seed, x, n); },
                           {real({n, n}), real({n, n})}, forms()[seed % forms().size()]);
    }
}

} // namespace
