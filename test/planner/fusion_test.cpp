// What the planner fuses and what it stores, told by counting kernels.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/harness.h"

namespace {

class Fusion : public testing::Test {
    void SetUp() override { afx_begin(); }
    void TearDown() override { EXPECT_EQ(afx_end(), AF_SUCCESS) << afx_error_message(); }
};

af_array drawn(dim_t rows, dim_t columns = 1) { return afx_eval(afx_randu(afx_dims(rows, columns), f32)); }

int kernels_for(af_array x) {
    KernelCounter counter;
    afx_eval(x);
    return counter.launched();
}

// Compares each element with a function of its place.
void expect_elements(af_array x, const std::function<Real(dim_t)> &expected, Tolerance tolerance = {}) {
    Tensor actual = download(x);
    EXPECT_SAME(actual, generate(actual.type, actual.dims, expected), tolerance);
}

std::vector<float> floats(af_array x) {
    std::vector<float> values(afx_get_elements(x));
    afx_get_data_ptr(values.data(), x);
    return values;
}

af_array chain(af_array a, af_array b, af_array c, double factor) {
    return afx_sub(afx_div(afx_add(afx_mul(a, b), c), afx_add(b, 1)), afx_mul(factor, a));
}

af_array softmax(af_array x, int axis) {
    af_array e = afx_exp(afx_sub(x, afx_max(x, axis)));
    return afx_div(e, afx_sum(e, axis));
}

af_array distance(af_array a, af_array b) { return afx_sum(afx_pow(afx_sub(a, b), 2), 0); }

size_t pool_buffers() {
    size_t buffers = 0;
    EXPECT_OK(af_device_mem_info(nullptr, &buffers, nullptr, nullptr));
    return buffers;
}

std::string explained(af_array x) {
    char *text = nullptr;
    EXPECT_OK(afx_explain(&text, x));
    std::string copy = text ? text : "";
    af_free_host(text);
    return copy;
}

TEST_F(Fusion, AChainIsOneKernelAndRoundsAsCDoes) {
    af_array a = drawn(5001), b = drawn(5001), c = drawn(5001), result = chain(a, b, c, 2);
    EXPECT_EQ(kernels_for(result), 1);
    std::vector<float> x = floats(a), y = floats(b), z = floats(c);
    expect_elements(result, [&](dim_t i) { return (x[i] * y[i] + z[i]) / (y[i] + 1) - 2 * x[i]; });
}

TEST_F(Fusion, BlackScholesIsOneKernelForBothPrices) {
    af_array spot = afx_add(drawn(999), 1), strike = afx_add(drawn(999), 1), years = afx_add(drawn(999), 1);
    auto cdf = [](af_array x) { return afx_mul(0.5, afx_add(1, afx_erf(afx_mul(x, std::sqrt(0.5))))); };
    af_array spread = afx_mul(0.3, afx_sqrt(years));
    af_array d1 = afx_div(afx_add(afx_log(afx_div(spot, strike)), afx_mul(0.095, years)), spread);
    af_array n1 = cdf(d1), n2 = cdf(afx_sub(d1, spread)),
             owed = afx_mul(strike, afx_exp(afx_mul(-0.05, years)));
    af_array call = afx_sub(afx_mul(spot, n1), afx_mul(owed, n2));
    af_array put = afx_sub(afx_mul(owed, afx_sub(1, n2)), afx_mul(spot, afx_sub(1, n1)));
    KernelCounter counter;
    ASSERT_OK(af_eval_multiple(afx_arrays(call, put)));
    EXPECT_EQ(counter.launched(), 1);
    // Put-call parity.
    EXPECT_SAME(afx_sub(call, put), download(afx_sub(spot, owed)), {8, 1});
}

TEST_F(Fusion, DistanceIsAtMostTwoKernels) {
    af_array a = drawn(300001), b = drawn(300001), result = distance(a, b);
    EXPECT_LE(kernels_for(result), 2);
    std::vector<float> x = floats(a), y = floats(b);
    Real sum = 0;
    for (size_t i = 0; i < x.size(); i++) sum += (x[i] - y[i]) * (x[i] - y[i]);
    expect_elements(result, [&](dim_t) { return sum; }, {8});
}

TEST_F(Fusion, PiIsAtMostTwoKernelsAndSeesTheStoredDraws) {
    KernelCounter counter;
    af_array x = afx_randu(afx_dims(300001), f32), y = afx_randu(afx_dims(300001), f32);
    af_array hits = afx_eval(afx_count(afx_lt(afx_add(afx_mul(x, x), afx_mul(y, y)), 1), 0));
    EXPECT_LE(counter.launched(), 2);
    std::vector<float> u = floats(x), v = floats(y);
    int inside = 0;
    for (size_t i = 0; i < u.size(); i++) inside += u[i] * u[i] + v[i] * v[i] < 1;
    EXPECT_EQ(afx_value(hits), inside);
}

TEST_F(Fusion, SoftmaxIsOneKernelAlongEitherAxis) {
    for (auto [dims, axis] : {std::pair{Dims(4096, 9), 0},
                              {Dims(1001, 3), 0},
                              {Dims(5, 700), 0},
                              {Dims(700, 33), 1},
                              {Dims(4096, 256), 0},
                              {Dims(4097, 256), 0},
                              {Dims(1 << 17, 9), 1},
                              {Dims(15, 70), 0},
                              {Dims(50, 200), 1}}) {
        af_array x = drawn(dims[0], dims[1]), result = softmax(x, axis);
        EXPECT_EQ(kernels_for(result), 1) << dims;
        Tensor in = download(x), sums(f64, dims.with(axis, 1));
        auto sum_of = [&, axis = axis](dim_t i) -> Value & {
            return sums.at(in.dims.coordinates(i).with(axis, 0));
        };
        for (dim_t i = 0; i < in.size(); i++) sum_of(i) += std::exp(in[i]);
        expect_elements(result, [&](dim_t i) { return (std::exp(in[i]) / sum_of(i)).real(); }, {16});
    }
}

TEST_F(Fusion, ALongSoftmaxDoesNotStoreItsExponentials) {
    af_array x = drawn(1 << 19), e = afx_exp(afx_sub(x, afx_max(x, 0))), result = afx_div(e, afx_sum(e, 0));
    std::string plan = explained(result);
    EXPECT_NE(plan.find("kernel 3"), std::string::npos) << plan;
    EXPECT_EQ(plan.find("kernel 4"), std::string::npos) << plan;
    EXPECT_NEAR(afx_sum_all(result), 1, 1e-5);
}

TEST_F(Fusion, NearestCentresNeverStoresAllThePairs) {
    af_array points = afx_eval(afx_randu(afx_dims(16, 1, 500), f32)), centres = drawn(16, 64);
    afx_pair nearest = afx_imin(distance(points, centres), 1);
    size_t before = locked_buffers();
    KernelCounter counter;
    afx_eval(nearest.second);
    afx_eval(nearest.first);
    EXPECT_LE(counter.launched(), 2);
    EXPECT_EQ(locked_buffers(), before + 2);
    std::vector<float> p = floats(points), c = floats(centres);
    auto apart = [&](dim_t i, dim_t k) {
        Real sum = 0;
        for (int d = 0; d < 16; d++) sum += std::pow(Real(p[16 * i + d]) - c[16 * k + d], 2);
        return sum;
    };
    Tensor index = download(nearest.second);
    expect_elements(nearest.first, [&](dim_t i) { return apart(i, static_cast<dim_t>(index[i].real())); },
                    {8});
    expect_elements(nearest.first,
                    [&](dim_t i) {
                        Real least = INFINITY;
                        for (int k = 0; k < 64; k++) least = std::min(least, apart(i, k));
                        return least;
                    },
                    {8});
}

TEST_F(Fusion, AStencilIsOneKernel) {
    af_array u = drawn(37, 21),
             result = afx_sub(afx_shift(u, 1, 0, 0, 0), afx_flip(afx_shift(u, 0, -1, 0, 0), 0));
    EXPECT_EQ(kernels_for(result), 1);
    std::vector<float> x = floats(u);
    expect_elements(result, [&](dim_t i) {
        return x[(i + 36) % 37 + i / 37 * 37] - x[36 - i % 37 + (i / 37 + 1) % 21 * 37];
    });
}

TEST_F(Fusion, ATransposeOfAnyShapeIsOneKernel) {
    for (Dims dims : {Dims(200, 131), Dims(3, 1500), Dims(1500, 3), Dims(2, 2), Dims(9, 600), Dims(600, 17),
                      Dims(64, 128), Dims(8, 8), Dims(301, 70)}) {
        af_array x = drawn(dims[0], dims[1]), result = afx_add(afx_transpose(x, false), 1);
        EXPECT_EQ(kernels_for(result), 1);
        std::vector<float> in = floats(x);
        expect_elements(result, [&](dim_t i) { return in[i / dims[1] + i % dims[1] * dims[0]] + 1; });
    }
}

TEST_F(Fusion, SumsOverTheSameInputShareTheirLoads) {
    af_array x = drawn(100, 50), sum = afx_sum(x, 0), squares = afx_sum(afx_mul(x, x), 0);
    af_array spread = afx_sub(squares, afx_mul(sum, sum));
    // The sums are held, and would round differently in another kernel, so they are stored too.
    EXPECT_EQ(explained(spread),
              "kernel 1 stores f32 [1 50 1 1], f32 [1 50 1 1], f32 [1 50 1 1]: it was asked for\n"
              "  for each of 50:\n"
              "    for each of 100: load mul reduce:add reduce:add\n"
              "    then: mul sub store store store\n");
    // A device with idle threads splits the sums, and launches that kernel a second time.
    EXPECT_LE(kernels_for(spread), 2);
}

TEST_F(Fusion, ANewSizeOrConstantCompilesNothing) {
    auto work = [](dim_t n, double factor) {
        af_array a = drawn(n), b = drawn(n);
        afx_eval(chain(a, b, drawn(n), factor));
        afx_eval(distance(a, b));
        afx_eval(softmax(drawn(100 + n % 3000, 2 + n % 50), 0));
    };
    work(1024, 2);
    KernelCounter counter;
    for (dim_t n : {7, 1000, 4097, 100003, 1 << 20}) work(n, 0.1 * static_cast<double>(n));
    EXPECT_EQ(counter.built(), 0);
}

TEST_F(Fusion, AHeldValueIsStoredOnlyWhenItIsNeededAgain) {
    af_array dear = afx_exp(drawn(100));
    Array kept;
    ASSERT_OK(af_retain_array(kept.out(), dear));
    EXPECT_EQ(kernels_for(afx_add(dear, 1)), 1);
    EXPECT_EQ(afx_get_data_ref_count(dear), 0);
    EXPECT_EQ(kernels_for(afx_add(dear, 2)), 1);
    EXPECT_EQ(afx_get_data_ref_count(dear), 2);
    EXPECT_EQ(kernels_for(afx_add(dear, 3)), 1);
}

TEST_F(Fusion, AStoredValueIsNotReadInAnotherShapeByItsOwnKernel) {
    af_array sums = afx_sum(afx_eval(afx_range(afx_dims(87, 31), 1, s32)), 0);
    af_array pairs = afx_mul(afx_moddims(sums, afx_dims(1, 1, 31)), sums);
    afx_carry(pairs);
    expect_elements(pairs, [](dim_t i) { return dim_t{87} * 87 * (i % 31) * dim_t(i / 31); });
}

// The two have the same steps, but only one may be cut into parts.
TEST_F(Fusion, ASumInOrderHasAKernelOfItsOwn) {
    af_array x = afx_eval(afx_range(afx_dims(40, 5), 1, f32)), in_order = afx_sum(x, 1);
    expect_elements(afx_add(in_order, 1), [](dim_t) { return 11; });
    expect_elements(in_order, [](dim_t) { return 10; });
    expect_elements(afx_sum(x, 1), [](dim_t) { return 10; });
}

TEST_F(Fusion, ExplainingRunsNothingAndNamesEachCut) {
    af_array x = drawn(60000), shares = afx_div(x, afx_max(x, 0));
    KernelCounter counter;
    EXPECT_EQ(
        explained(shares),
        "kernel 1 stores f32 [1 1 1 1]: it holds a reduction that is broadcast, and not along short rows\n"
        "  for each of 1:\n"
        "    for each of 60000: load reduce:max\n"
        "    then: store\n"
        "kernel 2 stores f32 [60000 1 1 1]: it was asked for\n"
        "  for each of 60000: load load div store\n");
    EXPECT_EQ(counter.launched(), 0);
    EXPECT_GE(kernels_for(shares), 2); // a device may take two launches for a long reduction
    EXPECT_EQ(explained(shares), "f32 [60000 1 1 1] needs no kernel\n");

    af_array long_rows = softmax(drawn(70000, 2), 0);
    std::string story = explained(long_rows);
    EXPECT_NE(story.find("kernel 4 stores f32 [70000 2 1 1]: it was asked for"), std::string::npos) << story;
    EXPECT_NE(story.find("needed again"), std::string::npos) << story;
    EXPECT_ERROR(AF_ERR_ARG, afx_explain(nullptr, x));
}

TEST_F(Fusion, AnIteratedStencilTakesAtMostOneKernelAStep) {
    af_array u = afx_eval(afx_identity(afx_dims(20, 20), f64));
    ASSERT_OK(af_device_gc());
    KernelCounter counter;
    for (int step = 0; step < 300; step++) {
        u = afx_mul(0.5, afx_add(afx_shift(u, 1, 0, 0, 0), afx_shift(u, 0, 1, 0, 0)));
        afx_carry(u);
    }
    EXPECT_NEAR(afx_sum_all(u), 20, 1e-9);
    EXPECT_LE(counter.launched(), 302);
    EXPECT_LE(counter.built(), 4); // for the steps that share one, for those left over, and for the sum
    EXPECT_LE(pool_buffers(), 4U);
}

TEST_F(Fusion, MapsThatDoNotCombineHoldFewBuffers) {
    af_array x = afx_eval(afx_range(afx_dims(10), 0, s32));
    ASSERT_OK(af_device_gc());
    for (int step = 0; step < 301; step++) {
        x = afx_flip(afx_shift(x, 3, 0, 0, 0), 0);
        afx_carry(x);
    }
    // A step undoes itself.
    expect_elements(x, [](dim_t i) { return (16 - i) % 10; });
    EXPECT_LE(pool_buffers(), 5U);
}

TEST_F(Fusion, ARunningSumHoldsFewBuffersAndKernels) {
    af_array total = afx_constant(0, afx_dims(4), s32);
    ASSERT_OK(af_device_gc());
    KernelCounter counter;
    for (int step = 0; step < 2000; step++) {
        const int values[] = {step, 1, 0, -1};
        total = afx_add(total, afx_create_array(values, afx_dims(4), s32));
        afx_carry(total);
    }
    EXPECT_SAME(total, column(s32, {1999000, 2000, 0, -2000}));
    EXPECT_LE(counter.built(), 4);
    EXPECT_LE(pool_buffers(), 24U);
}

TEST_F(Fusion, ARecurrenceThatSharesItsTermsStaysLinear) {
    af_array a = afx_constant(0, afx_dims(3), u32), b = afx_constant(1, afx_dims(3), u32);
    uint32_t x = 0, y = 1;
    KernelCounter counter;
    for (int step = 0; step < 3000; step++) {
        a = std::exchange(b, afx_add(a, b));
        x = std::exchange(y, x + y);
        afx_carry(a, b);
    }
    expect_elements(b, [&](dim_t) { return y; });
    EXPECT_LE(counter.launched(), 200);
    EXPECT_LE(counter.built(), 8);
}

TEST_F(Fusion, HeldReductionsDoNotKeepTheirInputsAlive) {
    std::vector<Array> sums(500);
    ASSERT_OK(af_device_gc());
    for (Array &sum : sums) ASSERT_OK(af_sum(sum.out(), Array(column(f32, std::vector<Value>(2000, 1))), 0));
    EXPECT_LE(locked_buffers(), sums.size());
    size_t bytes = 0;
    ASSERT_OK(af_device_mem_info(&bytes, nullptr, nullptr, nullptr));
    EXPECT_LE(bytes, 1024 * (sums.size() + 8 * size_t{40}));
    for (const Array &sum : sums) ASSERT_EQ(afx_value(sum), 2000);
}

TEST_F(Fusion, MoreInputsThanAKernelTakesAreCut) {
    std::vector<af_array> terms;
    terms.reserve(301);
    for (int i = 0; i < 300; i++)
        terms.push_back(afx_create_array(std::vector<int>(6, i).data(), afx_dims(2, 3), s32));
    while (terms.size() > 1) {
        terms.push_back(afx_add(afx_shift(terms[0], 1, 0, 0, 0), terms[1]));
        terms.erase(terms.begin(), terms.begin() + 2);
    }
    expect_elements(terms[0], [](dim_t) { return 299 * 150; });
}

TEST_F(Fusion, TheHeightLimitIsTheThreadsOwn) {
    int usual = 0;
    ASSERT_OK(af_get_max_jit_len(&usual));
    EXPECT_EQ(usual, 100);
    EXPECT_ERROR(AF_ERR_ARG, af_set_max_jit_len(0));
    ASSERT_OK(af_set_max_jit_len(4));
    af_array x = afx_eval(afx_constant(0, afx_dims(3), f32));
    // The rounds differ, since those of a counted loop may go higher, as may the first after an earlier one.
    for (int i = 1; i <= 20; i++) x = afx_add(x, i);
    KernelCounter counter;
    for (int i = 21; i <= 40; i++) x = afx_add(x, i);
    EXPECT_GE(counter.launched(), 4);
    ASSERT_OK(af_set_max_jit_len(usual));
    expect_elements(x, [](dim_t) { return 40 * 41 / 2; });
}

TEST_F(Fusion, ReadsAReshapedRunOfAnExpressionFlat) {
    af_array x = drawn(6, 10);
    std::vector<float> in = floats(x);
    for (int first : {1, 5}) {
        afx_begin();
        af_array sums = afx_index(afx_add(x, 1), afx_seqs(af_span, af_make_seq(first, first + 3, 1)));
        af_array turned = afx_return(afx_transpose(afx_moddims(sums, afx_dims(3, 8)), false));
        EXPECT_EQ(kernels_for(turned), 1);
        expect_elements(turned, [&](dim_t i) { return in[dim_t(6) * first + i / 8 + i % 8 * 3] + 1; });
    }
}

// The part may lie inside the first padding, across either end of the array, or around all of it.
TEST_F(Fusion, PaddingOfAPartOfAPaddedArrayIsOneKernel) {
    constexpr dim_t length = 5, margin = 4, padded = length + 2 * margin, rim = 2;
    af_array x = drawn(length);
    const std::vector<float> in = floats(x);
    auto pad = [](af_array y, dim_t width, af_border_type border) {
        return afx_pad(y, afx_dims(width), afx_dims(width), border);
    };
    for (af_border_type border : {AF_PAD_ZERO, AF_PAD_CLAMP_TO_EDGE})
        for (dim_t first = 0; first < padded; first++)
            for (dim_t last = first + 1; last < padded; last++) {
                afx_begin();
                af_array part = afx_index(pad(x, margin, border), afx_seqs(af_make_seq(first, last, 1)));
                af_array result = afx_return(pad(part, rim, border));
                EXPECT_EQ(kernels_for(result), 1);
                expect_elements(result, [&](dim_t i) {
                    const dim_t in_part = first + i - rim, in_x = std::clamp(in_part, first, last) - margin;
                    const bool outside = in_part < first || in_part > last || in_x < 0 || in_x >= length;
                    return border == AF_PAD_ZERO && outside ? 0 : in[std::clamp<dim_t>(in_x, 0, length - 1)];
                });
            }
}

// On CUDA, a flush that keeps coming back becomes a graph. Each round has new data, and now and then another
// constant or another part of the table.
TEST_F(Fusion, ARepeatedFlushSeesWhatHasChanged) {
    constexpr int length = 8, rounds = 64, modulus = 1009;
    af_array table = afx_eval(afx_range(afx_dims(2 * length), 0, s32));
    std::vector<int> expected(length);
    Array x(Tensor(s32, length));
    for (int round = 0; round < 3 * rounds; round++) {
        int step = round < rounds ? 1 : 2, first = round < 2 * rounds ? 0 : 4;
        afx_begin();
        af_array y = afx_add(afx_add(af_array(x), step),
                             afx_index(table, afx_seqs(af_make_seq(first, first + length - 1, 1))));
        afx_begin();
        // Long sums, each of which needs the last.
        for (int turn = 0; turn < 3; turn++)
            y = afx_mod(afx_add(y, afx_sum(afx_tile(afx_transpose(y, false), 1, 100, 1, 1), 1)), modulus);
        x = Array(afx_keep(afx_return(y)));
        afx_end();
        ASSERT_GE(kernels_for(x), 3);
        for (int i = 0; i < length; i++) expected[i] += step + first + i;
        for (int turn = 0; turn < 3; turn++) {
            int sum = 100 * std::accumulate(expected.begin(), expected.end(), 0);
            for (int &element : expected) element = (element + sum) % modulus;
        }
        ASSERT_SAME(x, generate(s32, length, [&](dim_t i) { return expected[i]; }));
    }
}

} // namespace
