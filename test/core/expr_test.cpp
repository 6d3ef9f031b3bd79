// The afx_ expression layer, from C++. It has no code of its own for any backend, so the CPU's is enough.

#include <gpuarray.h>

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

namespace {

using Values = std::vector<double>;

unsigned long long live_handles() {
    afx_stats stats = AFX_STATS_INIT;
    EXPECT_EQ(afx_get_stats(&stats), AF_SUCCESS);
    return stats.handles;
}

af_array make(const Values &values, af_dtype type) {
    return afx_cast(afx_create_array(values.data(), afx_dims(values.size()), f64), type);
}

Values read(af_array array) {
    Values values(afx_get_elements(array));
    afx_get_data_ptr(values.data(), afx_cast(array, f64));
    return values;
}

// Each test runs in a scope, and must end with no error kept and no handle left.
class Expr : public testing::Test {
  protected:
    void SetUp() override {
        ASSERT_EQ(af_set_backend(AF_BACKEND_CPU), AF_SUCCESS);
        handles_at_start = live_handles();
        afx_begin();
    }
    void TearDown() override {
        EXPECT_EQ(afx_end(), AF_SUCCESS) << afx_error_message();
        EXPECT_EQ(live_handles(), handles_at_start);
    }
    static af_err take_error() {
        af_err error = afx_error();
        afx_clear_error();
        return error;
    }
    unsigned long long handles_at_start = 0;
};

TEST_F(Expr, AnExpressionIsOneStatement) {
    af_array a = make({1, 2, 3}, f32), b = make({2, 4, 6}, f32);
    EXPECT_EQ(afx_value(afx_sum(afx_pow(afx_sub(a, b), 2), 0)), 14);
}

TEST_F(Expr, NumbersStandOnEitherSide) {
    af_array a = make({1, 2, 4}, f32);
    EXPECT_EQ(read(afx_sub(a, 1)), (Values{0, 1, 3}));
    EXPECT_EQ(read(afx_div(8u, a)), (Values{8, 4, 2}));
    EXPECT_EQ(read(afx_add(1, 0.5)), (Values{1.5}));
    EXPECT_EQ(read(afx_clamp(a, 1.5, 3)), (Values{1.5, 2, 3}));
    EXPECT_EQ(read(afx_select(afx_gt(a, 1), a, -1)), (Values{-1, 2, 4}));
    EXPECT_EQ(read(afx_select(afx_gt(a, 1), 1, 0.5)), (Values{0.5, 1, 1}));
    EXPECT_EQ(read(afx_select(afx_gt(a, 1), afx_cast(a, s32), 0.5)), (Values{0.5, 2, 4}));
    EXPECT_EQ(afx_get_elements(afx_add(afx_create_handle(afx_dims(0), f32), 1)), 0);
}

TEST_F(Expr, ArraysBroadcast) {
    af_array column = make({1, 2}, f32);
    EXPECT_EQ(read(afx_lt(column, afx_transpose(column, false))), (Values{0, 0, 1, 0}));
}

TEST_F(Expr, ANumberTakesTheTypeOfTheArrayBesideIt) {
    const struct {
        af_dtype array;
        afx_operand number;
        af_dtype result;
    } cases[] = {
        {f16, afx_from(2.0), f16},       {f32, afx_from(2.0), f32},        {f64, afx_from(2.0f), f64},
        {c32, afx_from(2.0), c32},       {f32, afx_from(1LL << 40), f32},  {u8, afx_from(255), u8},
        {u8, afx_from(256), s32},        {u8, afx_from(-1), s32},          {s8, afx_from(-128), s8},
        {s16, afx_from(40000u), s32},    {u32, afx_from(-1), s64},         {u32, afx_from(UINT32_MAX), u32},
        {s32, afx_from(1LL << 31), s64}, {s64, afx_from(UINT64_MAX), u64}, {u64, afx_from(-1), u64},
        {b8, afx_from(1), s32},          {s32, afx_from(0.5f), f32},       {s32, afx_from(0.5), f64},
    };
    for (const auto &c : cases) {
        af_array sum = afx_binary("afx_add", af_add, afx_from(make({1}, c.array)), c.number);
        EXPECT_EQ(afx_get_type(sum), c.result) << "case " << &c - cases;
    }
    EXPECT_EQ(afx_get_type(afx_add(1, 2u)), s32);
    EXPECT_EQ(afx_get_type(afx_add(1, 1LL << 40)), s64);
    EXPECT_EQ(afx_get_type(afx_add(1, 2.0f)), f32);
    EXPECT_EQ(afx_get_type(afx_add(1.0f, 2.0)), f64);
}

TEST_F(Expr, NumbersAreExact) {
    EXPECT_EQ(afx_value(afx_mul(make({1}, f64), 0.1)), 0.1);
    EXPECT_EQ(afx_value(afx_gt(make({0}, u32), -1)), 1);
    int64_t integer = 0;
    afx_get_scalar(&integer, afx_add(make({1}, s64), INT64_MAX - 1));
    EXPECT_EQ(integer, INT64_MAX);
    uint64_t natural = 0;
    afx_get_scalar(&natural, afx_add(make({1}, u64), UINT64_MAX - 2));
    EXPECT_EQ(natural, UINT64_MAX - 1);
}

TEST_F(Expr, ANumberOutsideTheArraysTypeKeepsItsValue) {
    EXPECT_EQ(afx_value(afx_lt(make({200}, u8), 300)), 1);
    EXPECT_EQ(afx_value(afx_gt(make({0}, u64), -1)), 1);
    EXPECT_EQ(afx_value(afx_lt(make({-1}, s64), UINT64_MAX)), 1);
    EXPECT_EQ(afx_value(afx_lt(-1, UINT64_MAX)), 1);
    EXPECT_EQ(afx_value(afx_gt(make({16777217}, s32), 16777216.0f)), 1);
    EXPECT_EQ(read(afx_clamp(make({0, 9}, u64), -1, 5)), (Values{0, 5}));
    EXPECT_EQ(afx_value(afx_add(make({5}, u64), -1)), 4);
    af_array quotient = afx_div(make({1024}, f16), 131072.0);
    EXPECT_EQ(afx_get_type(quotient), f16);
    EXPECT_EQ(afx_value(quotient), 1.0 / 128);
}

TEST_F(Expr, IntegersKeepTheirTypeThroughAbsAndRounding) {
    for (af_dtype type : {s8, u8, s16, u16, s32, u32, s64, u64})
        for (auto *function : {afx_abs, afx_round, afx_trunc, afx_floor, afx_ceil}) {
            af_array result = function(make({100}, type));
            EXPECT_EQ(afx_get_type(result), type);
            EXPECT_EQ(afx_value(result), 100);
        }
    EXPECT_EQ(read(afx_abs(make({-123456789, 0, 7}, s32))), (Values{123456789, 0, 7}));
    EXPECT_EQ(afx_value(afx_floor(make({-123456789}, s32))), -123456789);
    int64_t integer = 0;
    afx_get_scalar(&integer, afx_abs(afx_constant_long(-INT64_MAX, afx_dims(1))));
    EXPECT_EQ(integer, INT64_MAX);

    af_array reals = make({-1.5, 2.25}, f32);
    EXPECT_EQ(read(afx_abs(reals)), (Values{1.5, 2.25}));
    EXPECT_EQ(read(afx_round(reals)), (Values{-2, 2}));
    EXPECT_EQ(read(afx_trunc(reals)), (Values{-1, 2}));
    EXPECT_EQ(read(afx_floor(reals)), (Values{-2, 2}));
    EXPECT_EQ(read(afx_ceil(reals)), (Values{-1, 3}));
    EXPECT_EQ(afx_abs(nullptr), nullptr);
    EXPECT_EQ(take_error(), AF_ERR_ARG);
}

TEST_F(Expr, EachKindOfResultIsReturned) {
    af_array a = make({3, 1, 2}, f32);
    afx_pair least = afx_imin(a, 0);
    EXPECT_EQ(afx_value(least.first), 1);
    EXPECT_EQ(afx_value(least.second), 1);
    EXPECT_EQ(afx_sum_all(a), 6);
    EXPECT_TRUE(afx_is_column(a));
    EXPECT_EQ(afx_assign_seq(a, afx_seqs(af_make_seq(1, 2, 1)), make({7, 8}, f32)), a);
    EXPECT_EQ(read(afx_eval(a)), (Values{3, 7, 8}));
}

TEST_F(Expr, ValueReadsEveryRealType) {
    for (af_dtype type : {f16, f32, f64, s8, s16, s32, s64})
        EXPECT_EQ(afx_value(make({-7}, type)), -7) << type;
    for (af_dtype type : {u8, u16, u32, u64}) EXPECT_EQ(afx_value(make({200}, type)), 200) << type;
    EXPECT_EQ(afx_value(make({1}, b8)), 1);
    EXPECT_TRUE(std::isnan(afx_value(make({1, 2}, f32))));
    EXPECT_EQ(take_error(), AF_ERR_SIZE);
}

TEST_F(Expr, AnImaginaryPartIsNotDroppedSilently) {
    af_array z = afx_constant_complex(1, 2, afx_dims(1), c32);
    EXPECT_TRUE(std::isnan(afx_sum_all(z)));
    EXPECT_EQ(take_error(), AF_ERR_TYPE);
    EXPECT_TRUE(std::isnan(afx_value(z)));
    EXPECT_EQ(take_error(), AF_ERR_TYPE);
}

TEST_F(Expr, AnInnerScopeReleasesItsOwnArraysOnly) {
    af_array outer = make({1}, f32);
    unsigned long long before = live_handles();
    afx_begin();
    af_array inner = outer;
    for (int i = 0; i < 200; i++) inner = afx_add(inner, 1);
    af_array kept = afx_keep(inner);
    af_array returned = afx_return(afx_mul(inner, 2));
    EXPECT_EQ(live_handles(), before + 2);
    EXPECT_EQ(afx_value(outer), 1);
    EXPECT_EQ(afx_value(kept), 201);
    EXPECT_EQ(afx_value(returned), 402);
    EXPECT_EQ(af_release_array(kept), AF_SUCCESS);
}

TEST_F(Expr, ALoopCarriesItsStateInBoundedHandles) {
    af_array one = make({1}, f64);
    unsigned long long before = live_handles();
    afx_begin();
    af_array a = one, b = one;
    for (int i = 2; i < 50; i++) {
        af_array next = afx_add(a, afx_mul(b, 1));
        a = b;
        b = next;
        afx_carry(a, b);
        ASSERT_LE(live_handles(), before + 2);
    }
    EXPECT_EQ(afx_value(afx_return(b)), 12586269025.0); // the 50th Fibonacci number
    EXPECT_EQ(afx_value(one), 1);
}

TEST_F(Expr, TheFirstErrorIsKeptAndLaterCallsDoNothing) {
    af_array a = make({1, 2}, f32), b = make({1, 2, 3}, f32), zeros = make({0, 0}, f32);
    afx_begin();
    EXPECT_EQ(afx_sum(afx_mul(afx_add(a, b), 2), 9), nullptr);
    afx_assign_seq(a, afx_seqs(af_span), zeros);
    EXPECT_TRUE(std::isnan(afx_sum_all(a)));
    EXPECT_FALSE(afx_check(AF_ERR_INTERNAL));
    EXPECT_EQ(afx_end(), AF_ERR_SIZE);
    EXPECT_NE(std::string(afx_error_message()).find("afx_add"), std::string::npos) << afx_error_message();
    EXPECT_EQ(take_error(), AF_ERR_SIZE);
    EXPECT_EQ(read(a), (Values{1, 2}));
}

TEST_F(Expr, TheOutermostEndClearsTheErrorAndLeavesItsMessage) {
    afx_sqrt(nullptr);
    EXPECT_EQ(afx_end(), AF_ERR_ARG);
    EXPECT_EQ(afx_error(), AF_SUCCESS);
    EXPECT_NE(std::string(afx_error_message()).find("afx_sqrt"), std::string::npos) << afx_error_message();
    afx_begin();
}

TEST_F(Expr, AnArrayNeedsAScope) {
    EXPECT_EQ(afx_end(), AF_SUCCESS);
    EXPECT_EQ(afx_constant(1, afx_dims(1), f32), nullptr);
    EXPECT_NE(std::string(afx_error_message()).find("afx_begin"), std::string::npos);
    EXPECT_EQ(take_error(), AF_ERR_ARG);
    EXPECT_EQ(afx_end(), AF_ERR_ARG);
    afx_begin();
}

TEST_F(Expr, MixesWithPlainCalls) {
    af_array mine = nullptr, out = nullptr;
    ASSERT_EQ(af_constant(&mine, 3, afx_dims(2, 2), f32), AF_SUCCESS);
    out = afx_take(af_sum(&out, afx_mul(mine, 2), 1), &out);
    EXPECT_EQ(read(out), (Values{12, 12}));
    EXPECT_EQ(af_release_array(mine), AF_SUCCESS);
}

TEST_F(Expr, AThreadHasItsOwnErrorAndItsOpenScopesCloseWithIt) {
    af_array a = make({1, 2}, f32);
    std::thread([a] {
        afx_check(af_set_backend(AF_BACKEND_CPU));
        afx_begin();
        EXPECT_EQ(afx_sum_all(afx_mul(a, 2)), 6);
        afx_sqrt(nullptr);
        EXPECT_EQ(afx_error(), AF_ERR_ARG);
    }).join();
    EXPECT_EQ(afx_error(), AF_SUCCESS);
}

} // namespace
