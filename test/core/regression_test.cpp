// Inputs of the kinds that have gone wrong in other array libraries.
#include <climits>
#include <cmath>

#include "support/harness.h"

namespace {

Array constant(double value, Dims dims, af_dtype type = f32) {
    Array x;
    EXPECT_OK(af_constant(x.out(), value, 4, dims.data(), type));
    return x;
}

// Calls a function that gives one array.
template <class Function, class... Arguments> Array call(Function function, const Arguments &...arguments) {
    Array result;
    EXPECT_OK(function(result.out(), arguments...));
    return result;
}

Array add(af_array a, af_array b) { return call(af_add, a, b, false); }
Array sub(af_array a, af_array b) { return call(af_sub, a, b, false); }
Array mul(af_array a, af_array b) { return call(af_mul, a, b, false); }

Array part(af_array x, double begin, double end, double step = 1) {
    const af_seq seq = {begin, end, step};
    return call(af_index, x, 1, &seq);
}

double total(af_err (*reduce)(double *, double *, af_array), af_array x) {
    double value = NAN;
    EXPECT_OK(reduce(&value, nullptr, x));
    return value;
}

} // namespace

TEST(Regression, ALongUnevaluatedLoop) {
    Array m = constant(1, {10, 10}), u = constant(0, 10), v = constant(0, 10);
    for (int i = 0; i < 1000; i++) {
        u = add(u, call(af_sum, m, 1));
        v = add(v, u);
    }
    EXPECT_SAME(v, generate(f32, 10, [](dim_t) { return 5005000; }));
}

TEST(Regression, ALongLoopOfRearrangements) {
    Array x(column(s32, {0, 1, 2, 3, 4, 5, 6})), backwards(column(s32, {6, 5, 4, 3, 2, 1, 0}));
    for (int i = 0; i < 1002; i++)
        x = call(af_lookup, call(af_flip, call(af_shift, x, 1, 0, 0, 0), 0), backwards, 0);
    EXPECT_SAME(x, column(s32, {6, 0, 1, 2, 3, 4, 5}));
}

TEST(Regression, GraphsThatDifferOnlyInSharing) {
    auto one = [](Real value) { return Array(column(f32, {value})); };
    for (bool first : {true, false}) {
        Array d = add(one(7), one(1)), e = add(one(4), one(1));
        EXPECT_SAME(sub(mul(d, e), first ? e : d), column(f32, {first ? 35.0 : 32.0}));
    }
    Array a = one(3), b = one(5);
    EXPECT_SAME(mul(a, a), column(f32, {9}));
    EXPECT_SAME(mul(a, b), column(f32, {15}));
}

TEST(Regression, LongReductionsStayAccurate) {
    const dim_t n = 1 << 25;
    Array ones = constant(1, n);
    EXPECT_EQ(total(af_sum_all, ones), n);
    ASSERT_OK(af_eval(ones));
    EXPECT_EQ(total(af_sum_all, ones), n);
    EXPECT_EQ(total(af_mean_all, ones), 1);
    EXPECT_SAME(call(af_sum, constant(1, {2, n}), 1), column(f32, {n, n}));
    EXPECT_SAME(call(af_sum, constant(0.1, n), 0), column(f32, {0.1F * n}), {32});
    EXPECT_SAME(call(af_sum, constant(0.1, {2, n / 8}), 1), column(f32, {0.1F * n / 8, 0.1F * n / 8}), {32});
    EXPECT_SAME(call(af_sum, constant(1, 70001, f16), 0), column(f32, {70001}));
}

TEST(Regression, NaNInASearch) {
    for (af_dtype type : sample({f32, f16, f64, c32}))
        for (int nan = 0; nan < 3; nan++) {
            Tensor x = column(type, {1, 2, 5, 0.125});
            x[nan] = NAN;
            Array value, index;
            ASSERT_OK(af_imin(value.out(), index.out(), Array(x), 0));
            EXPECT_SAME(value, column(type, {0.125}));
            EXPECT_SAME(index, column(u32, {3}));
            ASSERT_OK(af_imax(value.out(), index.out(), Array(x), 0));
            EXPECT_SAME(index, column(u32, {nan == 2 ? 1.0 : 2.0}));
        }
    Array value, index;
    ASSERT_OK(af_imax(value.out(), index.out(), Array(column(f32, {NAN, -INFINITY, NAN})), 0));
    EXPECT_SAME(index, column(u32, {1}));
}

TEST(Regression, ACastUnderFusion) {
    auto through = [](const Tensor &x, af_dtype type) {
        return call(af_cast, call(af_cast, Array(x), type), x.type);
    };
    EXPECT_SAME(through(column(f32, {2049, 1e5}), f16), column(f32, {2048, INFINITY}));
    EXPECT_SAME(through(column(f32, {2.75, -2.75}), s32), column(f32, {2, -2}));
    EXPECT_SAME(through(column(s32, {300, -1}), u8), column(s32, {44, 255}));
    EXPECT_SAME(through(column(f32, {0.5, 256, 0}), b8), column(f32, {1, 1, 0}));
    EXPECT_SAME(through(column(s64, {16777217}), f32), column(s64, {16777216}));
    Array big = constant(2048, 1, f16);
    EXPECT_SAME(sub(add(big, constant(1, 1, f16)), big), column(f16, {0}));
}

TEST(Regression, IntegersDoNotPassThroughFloatingPoint) {
    EXPECT_SAME(call(af_pow, Array(column(s64, {-5, 3})), Array(column(s64, {2, 39})), false),
                column(s64, {25, 4052555153018976267L}));
    const Real big = 0x1p62L;
    Array x(column(s64, {big + 1, big + 3, big + 2})), two(column(s64, {2})), value, index;
    ASSERT_OK(af_imax(value.out(), index.out(), x, 0));
    EXPECT_SAME(value, column(s64, {big + 3}));
    EXPECT_SAME(index, column(u32, {1}));
    EXPECT_SAME(call(af_sum, part(x, 0, 0), 0), column(s64, {big + 1}));
    EXPECT_SAME(call(af_mod, x, two, true), column(s64, {1, 1, 0}));
    EXPECT_SAME(call(af_minof, x, part(x, 2, 2), true), column(s64, {big + 1, big + 2, big + 2}));
}

TEST(Regression, AReductionAlongAUnitAxis) {
    for (Dims dims : {Dims(3), Dims(1, 1, 3)}) {
        Array x(Tensor(f32, dims, {0, 7, 9})), holed(Tensor(f32, dims, {1, NAN, 2})), value, index;
        EXPECT_SAME(call(af_count, x, 1), Tensor(u32, dims, {0, 1, 1}));
        EXPECT_SAME(call(af_all_true, x, 1), Tensor(b8, dims, {0, 1, 1}));
        EXPECT_SAME(call(af_any_true, x, 3), Tensor(b8, dims, {0, 1, 1}));
        EXPECT_SAME(call(af_sum, x, 1), download(x));
        EXPECT_SAME(call(af_sum_nan, holed, 1, 5.0), Tensor(f32, dims, {1, 5, 2}));
        EXPECT_SAME(call(af_product_nan, holed, 1, 5.0), Tensor(f32, dims, {1, 5, 2}));
        ASSERT_OK(af_imin(value.out(), index.out(), x, 1));
        EXPECT_SAME(value, download(x));
        EXPECT_SAME(index, Tensor(u32, dims));
    }
}

TEST(Regression, BroadcastWithPromotion) {
    Array integers(column(s32, {1, 2})), row(Tensor(f32, {1, 2}, {0.5, 1.5}));
    EXPECT_SAME(add(integers, row), Tensor(f32, {2, 2}, {1.5, 2.5, 2.5, 3.5}));
    EXPECT_SAME(call(af_maxof, row, integers, false), Tensor(f32, {2, 2}, {1, 2, 1.5, 2}));
    EXPECT_SAME(call(af_lt, integers, row, true), Tensor(b8, {2, 2}, {0, 0, 1, 0}));
}

TEST(Regression, MixedIndexKeys) {
    Array row(generate(f32, {1, 10}, [](dim_t i) { return i; })), zero(column(s32, {0}));
    std::array<af_index_t, 2> keys{};
    ASSERT_OK(af_set_array_indexer(keys.data(), zero, 0));
    ASSERT_OK(af_set_seq_param_indexer(keys.data(), 0, 9, 2, 1, false));
    EXPECT_SAME(call(af_index_gen, row, 2, keys.data()), Tensor(f32, {1, 5}, {0, 2, 4, 6, 8}));
    ASSERT_OK(af_assign_gen(row.address(), row, 2, keys.data(), constant(-1, {1, 5})));
    EXPECT_SAME(row, Tensor(f32, {1, 10}, {-1, 1, -1, 3, -1, 5, -1, 7, -1, 9}));
}

TEST(Regression, ASizeTakenOnTrust) {
    Array x(column(f32, {1, 2}));
    std::vector<char> bytes(16384);
    for (size_t size : {bytes.size(), size_t{9}, SIZE_MAX})
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "bytes", af_write_array(x, bytes.data(), size, afHost));
    EXPECT_ERROR(AF_ERR_SIZE, af_write_array(part(x, 0, 0), bytes.data(), 8, afHost));
    // The product of these lengths wraps round to 2.
    EXPECT_ERROR(AF_ERR_SIZE, af_moddims(out, x, 2, Dims(3, 6148914691236517206).data()));
    EXPECT_SAME(x, column(f32, {1, 2}));
}

TEST(Regression, IntegerTraps) {
    for (af_dtype type : sample(integer_types())) {
        SCOPED_TRACE(name_of(type));
        Array seven(column(type, {7})), zero(column(type, {0}));
        EXPECT_SAME(call(af_div, seven, zero, false), column(type, {0}));
        EXPECT_SAME(call(af_mod, seven, zero, false), column(type, {0}));
        EXPECT_SAME(call(af_rem, seven, constant(0, 1, type), false), column(type, {0}));
        if (!is_signed(type)) continue;
        Array least(column(type, {-std::exp2l(8.0L * size_of(type) - 1)})), minus_one(column(type, {-1}));
        EXPECT_SAME(call(af_div, least, minus_one, false), download(least));
        EXPECT_SAME(call(af_mod, least, minus_one, false), column(type, {0}));
        EXPECT_SAME(call(af_pow, zero, minus_one, false), column(type, {0}));
    }
}

TEST(Regression, ADimensionPast65535) {
    const dim_t n = 65539;
    for (int axis = thorough() ? 1 : 3; axis < 4; axis++) {
        Dims dims = Dims(2).with(axis, n);
        Tensor x = generate(s32, dims, [](dim_t i) { return i; });
        Array in(x);
        EXPECT_SAME(call(af_sum, in, 0), generate(s32, dims.with(0, 1), [](dim_t i) { return 4 * i + 1; }));
        EXPECT_SAME(call(af_max, in, axis), column(s32, {2 * n - 2, 2 * n - 1}));
        EXPECT_SAME(call(af_flip, in, 0), generate(s32, dims, [](dim_t i) { return i ^ 1; }));
        EXPECT_SAME(call(af_join, 0, in, in),
                    generate(s32, dims.with(0, 4), [](dim_t i) { return i / 4 * 2 + i % 2; }));
    }
}

TEST(Regression, IndicesThatU32CannotHoldAreRefused) {
    Array vast = constant(1, (1LL << 32) + 1, u8);
    double value = 0;
    unsigned index = 0;
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_count(out, vast, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_count_all_array(out, vast));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_imin(out, out + 1, vast, 0));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "u32", af_imax_all(&value, nullptr, &index, vast));
}

TEST(Regression, MoreThan2To31Elements) {
    if (!thorough()) GTEST_SKIP() << "Too slow on an emulated device or under a sanitizer.";
    const dim_t n = (1LL << 31) + 1000;
    Array x = constant(1, n, u8);
    af_err error = af_eval(x);
    if (error == AF_ERR_NO_MEM) GTEST_SKIP() << last_error();
    ASSERT_OK(error);

    const af_seq tail = {n - 3, n - 2, 1};
    ASSERT_OK(af_assign_seq(x.address(), x, 1, &tail, Array(column(u8, {9, 0}))));
    Array far(column(s64, {n - 4}));
    af_index_t key{};
    key.idx.arr = far;
    ASSERT_OK(af_assign_gen(x.address(), x, 1, &key, constant(5, 1, u8)));
    EXPECT_SAME(part(x, -5, -1), column(u8, {1, 5, 9, 0, 1}));
    EXPECT_SAME(part(x, -3, 0, -(1LL << 31)), column(u8, {9, 1}));
    EXPECT_SAME(call(af_lookup, x, far, 0), column(u8, {5}));
    EXPECT_EQ(total(af_count_all, x), n - 1);
    double value = 0;
    unsigned index = 0;
    ASSERT_OK(af_imax_all(&value, nullptr, &index, x));
    EXPECT_EQ(index, n - 3);
    x.reset();
    EXPECT_OK(af_device_gc());

    EXPECT_EQ(total(af_max_all, call(af_range, 1, Dims(n).data(), 0, s64)), n - 1);
    EXPECT_EQ(total(af_count_all, constant(1, 2 * n, u8)), 2 * n);
}
