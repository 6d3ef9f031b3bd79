// The harness must notice what is wrong, and its forms must be what they claim.
#include "support/harness.h"

TEST(Harness, RoundsAsTheTypesDo) {
    EXPECT_EQ(round_to(f16, 2049), Value(2048));
    EXPECT_EQ(round_to(f16, 65519), Value(65504));
    EXPECT_EQ(round_to(f16, 0x1.8p-24), Value(0x1p-23));
    EXPECT_EQ(round_to(s8, 200), Value(-56));
    EXPECT_EQ(round_to(u64, -1), Value(18446744073709551615.0L));
}

TEST(Harness, TellsTensorsApart) {
    EXPECT_TRUE(same(column(f32, {1, NAN, INFINITY}), column(f32, {1, NAN, INFINITY})));
    EXPECT_FALSE(same(column(f32, {1}), column(f64, {1})));
    EXPECT_FALSE(same(column(f32, {NAN}), column(f32, {1}), {1e9, 1}));
    EXPECT_FALSE(same(column(f32, {1}), column(f32, {INFINITY}), {1, 1}));
    EXPECT_FALSE(same(column(s64, {0x1p62L}), column(s64, {0x1p62L + 1}), {1, 1}));
    EXPECT_TRUE(same(column(f32, {1 + 0x1p-22}), column(f32, {1}), {2}));
    EXPECT_FALSE(same(column(f32, {1 + 0x1p-22}), column(f32, {1}), {1}));
}

TEST(Harness, EveryFormHoldsItsValues) {
    Table table;
    table.inputs = [](af_dtype type, Dims dims) { return Tensors{random_bits(type, dims)}; };
    table.operation = [](af_array *out, const af_array *in) { return af_retain_array(out, in[0]); };
    table.reference = [](const Tensors &in) { return in; };
    run(table);
}

TEST(Harness, FormsDifferInLayout) {
    Tensor tensor = random_tensor(f32, {3, 4});
    dim_t offset = 0;
    bool linear = true;
    int sharers = 0;
    ASSERT_OK(af_get_offset(&offset, Array(tensor, Form::offset)));
    EXPECT_EQ(offset, 1);
    ASSERT_OK(af_is_linear(&linear, Array(tensor, Form::strided)));
    EXPECT_FALSE(linear);
    ASSERT_OK(af_get_data_ref_count(&sharers, Array(tensor, Form::lazy)));
    EXPECT_EQ(sharers, 0);
    ASSERT_OK(af_get_data_ref_count(&sharers, Array(tensor, Form::shared)));
    EXPECT_EQ(sharers, 2);
    EXPECT_ERROR(AF_ERR_ARG, af_flip(out, nullptr, 0));
}
