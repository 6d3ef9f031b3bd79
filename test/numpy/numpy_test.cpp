// What compare.py cannot ask of NumPy: errors, fusion, recording, bf16, and the solvers' reports.
#include <map>

#include "support/harness.h"

namespace {

class Numpy : public testing::Test {
  protected:
    void SetUp() override { afx_begin(); }
    void TearDown() override { EXPECT_EQ(afx_end(), AF_SUCCESS) << afx_error_message(); }
};

testing::AssertionResult kept(af_err code, const std::string &name, const std::string &words) {
    const std::string message = afx_error_message();
    const af_err error = afx_error();
    afx_clear_error();
    if (error == code && message.rfind(name + ": ", 0) == 0 && message.find(words) != std::string::npos)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "error " << error << ", " << message;
}

#define REFUSES(code, words, function, ...)                                                                  \
    do {                                                                                                     \
        function(__VA_ARGS__);                                                                               \
        EXPECT_TRUE(kept(code, #function, words));                                                           \
    } while (false)

af_array of(af_dtype type, const std::vector<Value> &values) {
    return afx_retain_array(Array(column(type, values)));
}
af_array ones(dim_t rows, dim_t columns = 1) { return afx_constant(1, afx_dims(rows, columns), f32); }
double largest_gap(af_array a, af_array b) { return afx_max_all(afx_abs(afx_sub(a, b))); }

TEST_F(Numpy, KeysAreChecked) {
    af_array a = ones(3, 4);
    REFUSES(AF_ERR_SIZE, "position 3 is outside axis 0", afx_get, a, 3);
    REFUSES(AF_ERR_SIZE, "position -5 is outside axis 1", afx_get, a, 0, -5);
    REFUSES(AF_ERR_SIZE, "outside axis 0", afx_get, a, ~0ULL);
    REFUSES(AF_ERR_SIZE, "stops at 5", afx_get, a, AFX_ALL, afx_slice(0, 5));
    REFUSES(AF_ERR_SIZE, "starts at -4", afx_get, a, afx_slice(-4, 1));
    REFUSES(AF_ERR_SIZE, "starts at 3", afx_get, a, afx_slice(3, 0, -1));
    REFUSES(AF_ERR_ARG, "step of 0", afx_get, a, afx_slice(0, 1, 0));
    REFUSES(AF_ERR_TYPE, "f32", afx_get, a, ones(2));
    REFUSES(AF_ERR_SIZE, "mask", afx_get, a, afx_gt(ones(4), 0));
    REFUSES(AF_ERR_SIZE, "array key", afx_get, a, of(s32, {0, 1}), of(s32, {0, 1, 2}));
    REFUSES(AF_ERR_SIZE, "empty", afx_get, afx_get(a, afx_slice(0, 0)), of(s32, {0}));
    REFUSES(AF_ERR_SIZE, "8 dimensions", afx_get, a, AFX_NEW, AFX_NEW, AFX_NEW, AFX_NEW, AFX_NEW, AFX_NEW,
            AFX_NEW);
    REFUSES(AF_ERR_SIZE, "value is", afx_set, a, ones(3), 0);
    REFUSES(AF_ERR_TYPE, "complex", afx_set, a, std::complex<float>(0, 1), 0);
    EXPECT_EQ(afx_get_elements(afx_get(a, afx_slice(1, 2, LLONG_MAX), afx_slice(2, 0, LLONG_MIN))), 1);
    EXPECT_EQ(afx_sum_all(a), 12);
}

TEST_F(Numpy, APositionOutOfRangeIsALateError) {
    af_array a = afx_range(afx_dims(3, 4), 0, f32);
    for (af_array wrong : {of(s32, {0, 3}), of(s64, {-4}), of(u64, {0x1p63L}), of(u8, {255})}) {
        afx_sum_all(afx_gather(a, wrong, 0));
        EXPECT_TRUE(kept(AF_ERR_SIZE, "afx_sum_all", "afx_gather"));
        afx_sum_all(afx_set(afx_copy_array(a), 1, wrong, 0));
        EXPECT_TRUE(kept(AF_ERR_SIZE, "afx_sum_all", "afx_set"));
    }
}

TEST_F(Numpy, ErrorsNameTheCallAndTheFirstStays) {
    af_array a = ones(3), b = ones(4);
    REFUSES(AF_ERR_SIZE, "[4 1 1 1]", afx_add, a, b);
    REFUSES(AF_ERR_ARG, "null", afx_mul, af_array(), 2);
    REFUSES(AF_ERR_ARG, "null", afx_floor_mod, af_array(), 2);
    REFUSES(AF_ERR_ARG, "null", afx_abs, af_array());
    REFUSES(AF_ERR_ARG, "dim is 9", afx_sum, a, 9);
    REFUSES(AF_ERR_ARG, "b8", afx_select, a, 1, 2);
    afx_cg({a, nullptr, nullptr}, afx_abs(afx_get(afx_einsum("i", afx_arrays(afx_add(a, b))), 0)), nullptr);
    EXPECT_TRUE(kept(AF_ERR_SIZE, "afx_add", ""));
}

TEST_F(Numpy, ArgumentsAreChecked) {
    af_array a = ones(3, 4), v = ones(3), k = of(s32, {1, -1, 0}), z = afx_cplx(v), none = nullptr;
    REFUSES(AF_ERR_ARG, "axis is -1", afx_length, a, -1);
    REFUSES(AF_ERR_ARG, "num is -1", afx_linspace, 0, 1, -1, f32);
    REFUSES(AF_ERR_ARG, "each of 0 to 1", afx_permute_dims, a, afx_axes(0, 2));
    REFUSES(AF_ERR_SIZE, "only along axis 0", afx_concatenate, afx_arrays(a, v), 0);
    REFUSES(AF_ERR_SIZE, "2^56", afx_repeat, a, 1LL << 55, 0);
    REFUSES(AF_ERR_ARG, "negative", afx_repeat_each, a, k, 0);
    REFUSES(AF_ERR_SIZE, "axis 0 must match", afx_take_along_axis, a, of(s32, {0, 1}), 1);
    REFUSES(AF_ERR_ARG, "twice", afx_reduce, a, AFX_REDUCE_SUM, afx_axes(1, 1));
    REFUSES(AF_ERR_ARG, "q[1] is 50", afx_quantile, a, afx_numbers(0, 50), 0);
    REFUSES(AF_ERR_TYPE, "c32", afx_nanmedian, z, 0);
    REFUSES(AF_ERR_SIZE, "vector", afx_searchsorted, a, v, false);
    REFUSES(AF_ERR_SIZE, "fp", afx_interp, a, v, ones(4));
    REFUSES(AF_ERR_ARG, "holds -1", afx_bincount, k, none, 0);
    REFUSES(AF_ERR_SIZE, "two elements", afx_histogram2d, v, v, v, ones(1), none);
    REFUSES(AF_ERR_TYPE, "c32", afx_unique_all, z);
    REFUSES(AF_ERR_ARG, "low < high", afx_random_integers, 3, 3, afx_dims(2), s32, nullptr);
    REFUSES(AF_ERR_ARG, "u8 does not hold", afx_random_integers, 0, 257, afx_dims(2), u8, nullptr);
    REFUSES(AF_ERR_ARG, "3 to pick from", afx_random_choice, v, 4, false, none, nullptr);
    REFUSES(AF_ERR_ARG, "negative", afx_random_choice, v, 1, true, k, nullptr);
    REFUSES(AF_ERR_ARG, "above 0", afx_random_choice, v, 3, false, afx_abs(k), nullptr);
    REFUSES(AF_ERR_ARG, "lam is -1", afx_random_poisson, -1, afx_dims(2), nullptr);
    REFUSES(AF_ERR_ARG, "whole", afx_random_binomial, 2.5, 0.5, afx_dims(2), nullptr);
    REFUSES(AF_ERR_SIZE, "shape is", afx_random_gamma, v, afx_dims(2), f32, nullptr);
    REFUSES(AF_ERR_TYPE, "c32", afx_rfft, z, 0, 0);
    REFUSES(AF_ERR_SIZE, "no samples", afx_irfft, z, 0, 1);
    REFUSES(AF_ERR_ARG, "0 to 80", afx_get_window, AFX_WINDOW_KAISER, 81, 8, true, f32);
    REFUSES(AF_ERR_ARG, "noverlap is 3", afx_stft, a, v, 3, 0);
    REFUSES(AF_ERR_SIZE, "3 frequencies", afx_istft, a, v, 1, 0, true);
    REFUSES(AF_ERR_ARG, "up is 0", afx_resample_poly, a, 0, 1, 0);
    REFUSES(AF_ERR_SIZE, "zi is", afx_lfilter, v, v, a, 0, v);
    REFUSES(AF_ERR_SIZE, "rows of 6", afx_sosfilt, a, v, 0, none);
    for (const char *wrong :
         {"ij", "ij,i,i", "i2,i", "ij,i->k", "ij,i->jj", "...j,i", "i...,i->i", "ij,i-j", "ij,i->j,"})
        REFUSES(AF_ERR_ARG, "subscripts", afx_einsum, wrong, afx_arrays(a, v));
    for (const char *wrong : {"ij,j", "i,i", "ii,i", "abcdefghi,a"})
        REFUSES(AF_ERR_SIZE, "", afx_einsum, wrong, afx_arrays(a, v));
    REFUSES(AF_ERR_ARG, "rowIdx[0]", afx_create_sparse_array, 2, 2, ones(1), of(s64, {0x1p32L}), of(u8, {0}),
            AF_STORAGE_COO);
}

TEST_F(Numpy, BadParametersInArraysMarkTheirResults) {
    af_array wrong = of(f32, {-1, NAN, 0});
    EXPECT_SAME(afx_random_gamma(wrong, afx_dims(3), f32, nullptr), column(f32, {NAN, NAN, 0}));
    EXPECT_SAME(afx_random_poisson(wrong, afx_dims(3), nullptr), column(s64, {-1, -1, 0}));
    EXPECT_SAME(afx_random_binomial(5, wrong, afx_dims(3), nullptr), column(s64, {-1, -1, 0}));
}

TEST_F(Numpy, EveryOrderIsAsLikelyAndSeedsRepeat) {
    af_random_engine engine = nullptr;
    ASSERT_OK(af_create_random_engine(&engine, AF_RANDOM_ENGINE_THREEFRY, 7));
    af_array first = afx_random_poisson(50, afx_dims(100), engine);
    ASSERT_OK(af_random_engine_set_seed(&engine, 7));
    EXPECT_EQ(largest_gap(first, afx_random_poisson(50, afx_dims(100), engine)), 0);
    EXPECT_GT(largest_gap(first, afx_random_poisson(50, afx_dims(100), engine)), 0);

    const int each = 100;
    std::map<std::vector<unsigned char>, int> orders;
    for (int i = 0; i < 6 * each; i++) orders[download(afx_random_permutation(3, engine)).bytes()]++;
    double chi_square = 0;
    for (const auto &[order, count] : orders) chi_square += (count - each) * (count - each) / double(each);
    EXPECT_EQ(orders.size(), 6U);
    EXPECT_LT(chi_square, 25.7); // passed once in 10,000 with 5 degrees of freedom
    EXPECT_OK(af_release_random_engine(engine));
}

TEST_F(Numpy, OtherFunctionsRefuseHigherRankAndBfloats) {
    af_array five = afx_constant(1, afx_dims(2, 2, 1, 1, 2), f32), narrow = afx_cast(ones(2, 2), afx_bf16);
    dim_t d = 0;
    EXPECT_EQ(afx_get_numdims(five), 5U);
    REFUSES(AF_ERR_SIZE, "afx_length", afx_get_dims, &d, &d, &d, &d, five);
    REFUSES(AF_ERR_SIZE, "5 dimensions", afx_fft, five, 1, 0);
    REFUSES(AF_ERR_SIZE, "5 dimensions", afx_index, five, afx_seqs(af_span));
    REFUSES(AF_ERR_SIZE, "5 dimensions", afx_save_array, "key", five, "unwritten.af", false);
    REFUSES(AF_ERR_SIZE, "ndims is 9", afx_constant, 1, afx_dims(1, 1, 1, 1, 1, 1, 1, 1, 2), f32);
    REFUSES(AF_ERR_TYPE, "bf16", afx_inverse, narrow, AF_MAT_NONE);
    REFUSES(AF_ERR_TYPE, "bf16", afx_save_array, "key", narrow, "unwritten.af", false);
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "bf16", afx_write_npy(narrow, "unwritten.npy"));
}

TEST_F(Numpy, BfloatsRoundToEvenAndAddUpInFloats) {
    const auto wide = [](af_array x) { return afx_cast(x, f32); };
    af_array x = afx_cast(
        of(f32, {1 + 0x1p-8L, 1 + 0x3p-8L, 1 + 0x1p-8L + 0x1p-23L, 0x1.ffp127L, NAN, -0x1p100L}), afx_bf16);
    const Tensor rounded = column(f32, {1, 1 + 0x1p-6L, 1 + 0x1p-7L, INFINITY, NAN, -0x1p100L});
    EXPECT_SAME(wide(x), rounded);
    EXPECT_SAME(wide(afx_eval(x)), rounded);
    EXPECT_SAME(wide(afx_sort(x, 0, true)),
                column(f32, {-0x1p100L, 1, 1 + 0x1p-7L, 1 + 0x1p-6L, INFINITY, NAN}));
    EXPECT_SAME(wide(afx_cast(of(s32, {(1 << 30) + (1 << 22) + 1}), afx_bf16)), column(f32, {0x1.02p30L}));
    EXPECT_SAME(
        wide(afx_cast(of(s64, {0x1.01p60L + 1, -0x1.01p60L - 1, 0x1.03p60L - 1, 0x1.01p60L, 3}), afx_bf16)),
        column(f32, {0x1.02p60L, -0x1.02p60L, 0x1.02p60L, 0x1p60L, 3}));
    EXPECT_SAME(wide(afx_add(afx_constant(256, afx_dims(1), afx_bf16), 1)), column(f32, {256}));
    EXPECT_EQ(afx_get_type(afx_add(x, afx_cast(x, f16))), f32);

    af_array many = afx_eval(afx_cast(ones(600, 300), afx_bf16));
    EXPECT_SAME(afx_get(afx_sum(many, 0), 0, 0), column(f32, {600}));
    for (af_dtype other : {afx_bf16, f32}) {
        af_array product = afx_matmul(many, afx_cast(many, other), AF_MAT_TRANS, AF_MAT_NONE);
        EXPECT_EQ(afx_get_type(product), other);
        EXPECT_EQ(largest_gap(wide(product), afx_mul(ones(300, 300), 600)), 0);
    }
}

// Small whole numbers are exact in bf16, so each result is that of f32, but for its last rounding.
TEST_F(Numpy, BfloatsOfFiveDimensionsActAsFloats) {
    af_array k = of(s32, {2, 0, 2}), v = of(f32, {1, 2, 4});
    const std::function<af_array(af_array)> functions[] = {
        [](af_array x) { return afx_select(afx_gt(x, 3), afx_sqrt(x), afx_clamp(x, 1, 2)); },
        [](af_array x) { return afx_accum(x, 4); },
        [](af_array x) { return afx_imax(x, 4).first; },
        [](af_array x) { return afx_product(x, 4); },
        [](af_array x) { return afx_topk(x, 2, 4, AF_TOPK_MAX).first; },
        [](af_array x) { return afx_var_v2(x, AF_VARIANCE_SAMPLE, 4); },
        [](af_array x) { return afx_median(x, 1); },
        [](af_array x) { return afx_join(4, afx_flip(x, 4), x); },
        [](af_array x) { return afx_moddims(afx_transpose(x, false), afx_dims(3, 4, 1, 1, 1, 6)); },
        [](af_array x) { return afx_matmul(x, x, AF_MAT_TRANS, AF_MAT_NONE); },
        [](af_array x) { return afx_einsum("ijklm,ijknm->ln", afx_arrays(x, x)); },
        [](af_array x) { return afx_nanquantile(x, afx_numbers(0.25), 4); },
        [](af_array x) { return afx_reduce(x, AFX_REDUCE_NANMEAN, afx_axes(0, 4)); },
        [](af_array x) { return afx_floor_div(afx_floor_mod(x, -3), 2); },
        [](af_array x) { return afx_unique_all(x).values; },
        [](af_array x) { return afx_abs(afx_rfft(x, 0, 4)); },
        [&](af_array x) { return afx_lookup(x, k, 4); },
        [&](af_array x) { return afx_set(afx_retain_array(x), 7, k, 1); },
        [&](af_array x) { return afx_interp(x, v, v); },
        [&](af_array x) { return afx_lfilter(v, v, x, 4, nullptr).first; },
        [&](af_array x) {
            af_array out = nullptr;
            return afx_take(afx_scatter(&out, x, k, x, AFX_SCATTER_ADD, 0), &out);
        },
    };
    af_array x = afx_eval(afx_mod(afx_iota(afx_dims(3, 2, 2, 2, 3), afx_dims(1), f32), 7));
    af_array narrow = afx_eval(afx_cast(x, afx_bf16));
    for (const auto &function : functions) {
        af_array expected = function(x), actual = afx_cast(function(narrow), f32);
        EXPECT_LE(largest_gap(actual, expected), afx_max_all(afx_abs(expected)) / 256)
            << &function - functions;
        ASSERT_EQ(afx_error(), AF_SUCCESS) << afx_error_message();
    }
}

TEST_F(Numpy, DlpackCarriesHigherRankAndBfloats) {
    af_array x = afx_cast(afx_iota(afx_dims(2, 1, 3, 1, 2, 4), afx_dims(1), f32), afx_bf16), back = nullptr;
    struct DLManagedTensorVersioned *tensor = nullptr;
    ASSERT_OK(afx_to_dlpack_versioned(&tensor, afx_copy_array(x), nullptr));
    afx_take(afx_from_dlpack_versioned(&back, tensor, nullptr), &back);
    EXPECT_EQ(afx_get_type(back), afx_bf16);
    EXPECT_EQ(afx_length(back, 5), 4);
    EXPECT_EQ(largest_gap(back, x), 0);
}

TEST_F(Numpy, KeysAndTheirArithmeticFuse) {
    af_array u = afx_eval(afx_randu(afx_dims(40, 50), f32)), k = afx_eval(of(s32, {3, -1, 7}));
    afx_eval(afx_get(u, k, k)); // the first check of positions makes its log
    const KernelCounter kernels;
    afx_eval(afx_add(afx_get(u, 3, afx_slice(1, -1)), afx_get(u, -1, afx_slice(2, AFX_END))));
    afx_eval(afx_floor_mod(afx_get(u, k, k), afx_linspace(1, 2, 3, f32)));
    afx_eval(afx_einsum("ij,ij->j", afx_arrays(afx_exp(u), u)));
    EXPECT_EQ(kernels.launched(), 3);
}

TEST_F(Numpy, EinsumAvoidsALargePartialProduct) {
    // From the left, it would make 2^36 elements.
    af_array tall = afx_eval(ones(1 << 18, 2)), v = ones(1 << 18);
    EXPECT_EQ(afx_max_all(afx_einsum("ik,jk,j->i", afx_arrays(tall, tall, v))), 1 << 19);
}

af_err analyse(af_array *out, const af_array *in, void *) {
    af_array x = afx_set(afx_retain_array(in[0]), 0, afx_lt(in[0], 0.2)), grid = afx_linspace(0, 1, 64, f32);
    af_array taps = afx_get_window(AFX_WINDOW_HAMMING, 0, 8, true, f32);
    x = afx_lfilter(taps, afx_add(afx_get(taps, afx_slice(0, 1)), 1), afx_interp(x, grid, x), 0, nullptr)
            .first;
    x = afx_abs(afx_stft(afx_resample_poly(x, 3, 2, 0), taps, 4, 0));
    out[0] = afx_nanquantile(afx_einsum("ij,kj->ik", afx_arrays(x, x)), afx_numbers(0.3, 0.6), 0);
    out[1] = afx_random_poisson(afx_mul(grid, 100), afx_dims(64), nullptr);
    return afx_error();
}

TEST_F(Numpy, CanBeRecorded) {
    afx_function function = nullptr;
    ASSERT_OK(afx_create_function(&function, analyse, nullptr, 1, 2));
    for (unsigned seed = 1; seed <= 3; seed++) {
        const Array x(random_tensor(f32, 64, seed, 0, 1));
        af_array in = x, plain[2] = {}, replayed[2] = {};
        ASSERT_OK(af_set_seed(seed));
        ASSERT_OK(analyse(plain, &in, nullptr));
        ASSERT_OK(af_set_seed(seed));
        ASSERT_OK(afx_call(function, replayed, 1, &in));
        EXPECT_SAME(Array(replayed[0]), download(plain[0]), {64, 1});
        EXPECT_SAME(Array(replayed[1]), download(plain[1]));
    }
    EXPECT_OK(afx_release_function(function));
}

using Solver = afx_solution (*)(afx_operator, af_array, const afx_solver_options *);
const Solver solvers[] = {afx_cg, afx_bicgstab, afx_gmres};

// Second differences, plus a diagonal that spans four orders of magnitude. `skew` makes it unsymmetric.
af_array banded(af_dtype type, double skew) {
    const dim_t n = 60;
    af_array diagonal = afx_diag_create(afx_add(2, afx_pow(10, afx_linspace(-1, 3, n, type))), 0);
    af_array above = afx_diag_create(afx_constant(1, afx_dims(n - 1), type), 1);
    if (is_complex(type)) above = afx_mul(above, std::complex<double>(0.6, 0.8));
    return afx_sub(diagonal, afx_add(afx_mul(above, 1 + skew), afx_transpose(above, true)));
}

af_array divide(af_array x, void *diagonal) { return afx_div(x, static_cast<af_array>(diagonal)); }
af_array multiply(af_array x, void *matrix) { return afx_matmul(matrix, x, AF_MAT_NONE, AF_MAT_NONE); }

TEST_F(Numpy, SolversConvergeAndSayHowFar) {
    for (Solver solve : solvers)
        for (af_dtype type : sample({f32, c64})) {
            af_array dense = banded(type, solve == afx_cg ? 0 : 0.1),
                     b = afx_linspace(1e-25, 3e-25, 60, type);
            af_array sparse = afx_create_sparse_array_from_dense(dense, AF_STORAGE_CSR);
            afx_solver_options options = {};
            options.rtol = type == f32 ? 1e-4 : 1e-12;
            options.maxiter = 5000;
            const afx_solution plain = solve({sparse, nullptr, nullptr}, b, &options);
            options.M = {nullptr, divide, afx_diag_extract(dense, 0)};
            const afx_solution helped = solve({nullptr, multiply, dense}, b, &options);
            for (const afx_solution &s : {plain, helped}) {
                const double residual = afx_norm(afx_sub(b, multiply(s.x, dense)), AF_NORM_VECTOR_2, 0, 0);
                const double goal = options.rtol * afx_norm(b, AF_NORM_VECTOR_2, 0, 0);
                EXPECT_EQ(s.status, AFX_SOLVER_CONVERGED) << name_of(type) << afx_error_message();
                EXPECT_LE(s.residual, goal);
                EXPECT_NEAR(s.residual, residual, goal / 10);
            }
            EXPECT_LT(2 * helped.iterations, plain.iterations);
            options.x0 = helped.x;
            EXPECT_EQ(solve({nullptr, multiply, dense}, b, &options).iterations, 0);
        }
}

TEST_F(Numpy, SolversReportFailure) {
    for (Solver solve : solvers) {
        const afx_operator A = {banded(f32, 0), nullptr, nullptr};
        afx_solver_options options = {};
        options.maxiter = 3;
        const afx_solution early = solve(A, ones(60), &options);
        EXPECT_EQ(early.status, AFX_SOLVER_MAXITER);
        EXPECT_EQ(early.iterations, 3);
        options.maxiter = 100000, options.rtol = 1e-12;
        EXPECT_EQ(solve(A, ones(60), &options).status, AFX_SOLVER_BROKE_DOWN);
        for (double factor : {0.0, double(NAN)}) {
            const afx_solution none = solve({afx_mul(A.matrix, factor), nullptr, nullptr}, ones(60), nullptr);
            EXPECT_EQ(none.status, AFX_SOLVER_BROKE_DOWN);
            EXPECT_EQ(afx_sum_all(none.x), 0);
        }
        EXPECT_EQ(solve(A, afx_mul(ones(60), 0), nullptr).status, AFX_SOLVER_CONVERGED);
        EXPECT_EQ(solve({afx_identity(afx_dims(9, 9), f32), nullptr, nullptr}, ones(9), nullptr).iterations,
                  1);
    }
    const afx_operator small = {ones(2, 2), nullptr, nullptr}, shortening = {nullptr, multiply, ones(2, 3)};
    REFUSES(AF_ERR_SIZE, "3 rows", afx_cg, small, ones(3), nullptr);
    REFUSES(AF_ERR_SIZE, "result of a function", afx_gmres, shortening, ones(3), nullptr);
    REFUSES(AF_ERR_ARG, "neither", afx_bicgstab, afx_operator(), ones(3), nullptr);
}

} // namespace
