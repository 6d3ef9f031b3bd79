// Making, writing and asking about arrays.
#include "support/harness.h"

namespace {

bool ask(af_err (*question)(bool *, af_array), af_array array) {
    bool answer = false;
    EXPECT_OK(question(&answer, array));
    return answer;
}

int sharers(af_array array) {
    int count = -1;
    EXPECT_OK(af_get_data_ref_count(&count, array));
    return count;
}

} // namespace

TEST(Array, CopiesShareNothing) {
    sweep(all_types(), mixed_shapes(), [](af_dtype type, Dims dims, Form form) {
        Tensor tensor = random_bits(type, dims);
        Array source(tensor, form), copy;
        ASSERT_OK(af_copy_array(copy.out(), source));
        EXPECT_SAME(copy, tensor);
        EXPECT_EQ(sharers(copy), dims.count() ? 1 : 0);
    });
}

TEST(Array, ASparseCopyHasItsOwnThreeParts) {
    Array values(column(f32, {7, 8})), rows(column(s32, {0, 1, 2})), columns(column(s32, {1, 0})), sparse,
        copy;
    ASSERT_OK(af_create_sparse_array(sparse.out(), 2, 2, values, rows, columns, AF_STORAGE_CSR));
    size_t before = locked_buffers();
    ASSERT_OK(af_copy_array(copy.out(), sparse));
    EXPECT_EQ(locked_buffers(), before + 3);
    ASSERT_OK(af_sparse_to_dense(values.out(), copy));
    EXPECT_SAME(values, Tensor(f32, {2, 2}, {0, 8, 7, 0}));
    EXPECT_ERROR(AF_ERR_TYPE, af_cast(out, sparse, s32));
}

TEST(Array, GivesItsFirstElement) {
    sweep(all_types(), without_empty(mixed_shapes()), [](af_dtype type, Dims dims, Form form) {
        Tensor tensor = random_tensor(type, dims);
        std::vector<unsigned char> element(size_of(type));
        ASSERT_OK(af_get_scalar(element.data(), Array(tensor, form)));
        EXPECT_EQ(element, column(type, {tensor[0]}).bytes());
    });
    float value = 0;
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "empty", af_get_scalar(&value, Array(Tensor(f32, 0))));
}

TEST(Array, AWriteChangesTheLeadingBytesOfOneHandle) {
    sweep(all_types(), without_empty(mixed_shapes()), [](af_dtype type, Dims dims, Form form) {
        for (dim_t count : {dims.count() / 2, dims.count()})
            for (bool watched : {false, true}) {
                Tensor before = random_tensor(type, dims), fresh = random_tensor(type, count, 2),
                       after = before;
                std::copy(fresh.values.begin(), fresh.values.end(), after.values.begin());
                Array array(before, form), other = watched ? array : Array(before);
                ASSERT_OK(af_write_array(array, fresh.bytes().data(), count * size_of(type), afHost));
                EXPECT_SAME(array, after);
                EXPECT_SAME(other, before);
            }
    });
}

TEST(Array, AnExpressionDoesNotSeeALaterWrite) {
    Array x(column(f32, {1, 2})), twice;
    ASSERT_OK(af_add(twice.out(), x, x, false));
    float value = 9;
    ASSERT_OK(af_write_array(x, &value, sizeof value, afHost));
    EXPECT_SAME(x, column(f32, {9, 2}));
    EXPECT_SAME(twice, column(f32, {2, 4}));
}

TEST(Array, CountsWhatSharesItsBuffer) {
    Array a(random_tensor(f32, 5)), b(random_tensor(f32, 5)), sum;
    ASSERT_OK(af_add(sum.out(), a, b, false));
    EXPECT_EQ(sharers(a), 2);
    EXPECT_EQ(sharers(sum), 0);
    ASSERT_OK(af_eval(sum));
    EXPECT_EQ(sharers(a), 1);
    EXPECT_EQ(sharers(sum), 1);
}

TEST(Array, ADrawCountsAsABufferBeforeItIsFilled) {
    Array drawn, sum;
    ASSERT_OK(af_randu(drawn.out(), 1, Dims(5).data(), f32));
    EXPECT_EQ(sharers(drawn), 1);
    ASSERT_OK(af_add(sum.out(), drawn, Array(Tensor(f32, 5)), false));
    EXPECT_EQ(sharers(drawn), 2);
}

TEST(Array, WhatIsBuiltOnAConstantDoesNotShareIt) {
    Array ones, sum;
    ASSERT_OK(af_constant(ones.out(), 1, 1, Dims(5).data(), f32));
    ASSERT_OK(af_add(sum.out(), ones, Array(random_tensor(f32, 5)), false));
    ASSERT_OK(af_eval(ones));
    EXPECT_EQ(sharers(ones), 1);
}

TEST(Array, KnowsItsShape) {
    struct Case {
        Dims dims;
        unsigned ndims;
        bool row, column, vector;
    };
    for (const Case &c : std::vector<Case>{{0, 0, false, false, false},
                                           {{1, 0}, 0, false, false, false},
                                           {1, 1, false, false, false},
                                           {3, 1, false, true, true},
                                           {{1, 3}, 2, true, false, true},
                                           {{1, 1, 1, 3}, 4, false, false, true},
                                           {{2, 1, 3}, 3, false, false, false}}) {
        SCOPED_TRACE(c.dims);
        Array x;
        ASSERT_OK(af_create_handle(x.out(), 4, c.dims.data(), s16));
        unsigned ndims = 9;
        dim_t count = -1;
        ASSERT_OK(af_get_numdims(&ndims, x));
        ASSERT_OK(af_get_elements(&count, x));
        EXPECT_EQ(x.dims(), c.dims);
        EXPECT_EQ(ndims, c.ndims);
        EXPECT_EQ(count, c.dims.count());
        EXPECT_EQ(ask(af_is_empty, x), count == 0);
        EXPECT_EQ(ask(af_is_scalar, x), count == 1);
        EXPECT_EQ(ask(af_is_row, x), c.row);
        EXPECT_EQ(ask(af_is_column, x), c.column);
        EXPECT_EQ(ask(af_is_vector, x), c.vector);
    }
}

TEST(Array, KnowsItsType) {
    for (af_dtype type : sample(all_types())) {
        SCOPED_TRACE(name_of(type));
        Array x(Tensor(type, 2));
        EXPECT_EQ(ask(af_is_bool, x), type == b8);
        EXPECT_EQ(ask(af_is_complex, x), is_complex(type));
        EXPECT_EQ(ask(af_is_real, x), !is_complex(type));
        EXPECT_EQ(ask(af_is_double, x), type == f64 || type == c64);
        EXPECT_EQ(ask(af_is_single, x), type == f32 || type == c32);
        EXPECT_EQ(ask(af_is_half, x), type == f16);
        EXPECT_EQ(ask(af_is_floating, x), is_floating(type));
        EXPECT_EQ(ask(af_is_realfloating, x), is_floating(type) && !is_complex(type));
        EXPECT_EQ(ask(af_is_integer, x), !is_floating(type) && type != b8);
        EXPECT_FALSE(ask(af_is_sparse, x));
    }
}

TEST(Array, EvaluatesSeveralOfOneTypeAndShape) {
    Array x(column(f32, {1, 2})), sum, product;
    ASSERT_OK(af_add(sum.out(), x, x, false));
    ASSERT_OK(af_mul(product.out(), x, x, false));
    std::array<af_array, 4> arrays = {sum, product, x, sum};
    ASSERT_OK(af_eval_multiple(4, arrays.data()));
    EXPECT_EQ(sharers(x), 1);
    EXPECT_SAME(sum, column(f32, {2, 4}));
    EXPECT_SAME(product, column(f32, {1, 4}));

    Array integers(Tensor(s32, 2)), longer(Tensor(f32, 3));
    arrays[1] = integers;
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "arrays[1]", af_eval_multiple(2, arrays.data()));
    arrays[1] = longer;
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "arrays[1]", af_eval_multiple(2, arrays.data()));
    EXPECT_ERROR(AF_ERR_ARG, af_eval_multiple(-1, arrays.data()));
}

TEST(Array, KeepsTheManualEvalFlag) {
    for (bool wanted : {true, false}) {
        bool flag = !wanted;
        ASSERT_OK(af_set_manual_eval_flag(wanted));
        ASSERT_OK(af_get_manual_eval_flag(&flag));
        EXPECT_EQ(flag, wanted);
    }
}

TEST(Array, RefusesBadArguments) {
    float data = 0;
    Dims one(1), none(0), vast(1LL << 40, 1LL << 40);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "data", af_create_array(out, nullptr, 1, one.data(), f32));
    EXPECT_ERROR(AF_ERR_SIZE, af_create_array(out, &data, 0, one.data(), f32));
    EXPECT_ERROR(AF_ERR_SIZE, af_create_array(out, &data, 1, none.data(), f32));
    EXPECT_ERROR(AF_ERR_SIZE, af_create_handle(out, 2, vast.data(), f32));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "dims", af_create_handle(out, 1, nullptr, f32));
    EXPECT_ERROR(AF_ERR_ARG, af_create_handle(nullptr, 1, one.data(), f32));

    Array x(Tensor(f32, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "data", af_write_array(x, nullptr, sizeof data, afHost));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "data", af_get_data_ptr(nullptr, x));
    EXPECT_ERROR(AF_ERR_ARG, af_get_elements(nullptr, x));

    af_array released = x;
    x.reset();
    EXPECT_OK(af_release_array(nullptr));
    EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_release_array(released));
    EXPECT_ERROR(AF_ERR_INVALID_ARRAY, af_retain_array(out, released));
}
