// Matrix products, inner products and transposes.
#include <numeric>
#include <thread>

#include "support/linear.h"

namespace {

constexpr af_mat_prop none = AF_MAT_NONE;
constexpr std::array all_ops{AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS};

TEST(Matmul, TakesEveryOptionOnMatricesAndVectors) {
    // m, n and k.
    Shapes sizes = {{1, 1, 1}, {5, 1, 7},    {1, 6, 4}, {1, 1, 9}, {4, 5, 1},
                    {3, 4, 5}, {33, 17, 20}, {0, 3, 2}, {3, 2, 0}};
    sweep(blas_types(), sizes, [](af_dtype type, Dims size, Form form) {
        for (af_mat_prop a : all_ops)
            for (af_mat_prop b : all_ops)
                check_product(type, a, stored(a, size[0], size[2]), b, stored(b, size[2], size[1]), form);
    });
}

// A GPU has a kernel of its own for these, if they are aligned.
TEST(Matmul, TakesMiddlingOnesWhetherOrNotTheyAreAligned) {
    for (af_mat_prop a : {none, AF_MAT_TRANS})
        for (af_mat_prop b : {none, AF_MAT_TRANS}) {
            for (Form form : {Form::packed, Form::offset})
                check_product(f32, a, stored(a, 132, 136), b, stored(b, 136, 36), form);
            if (active_backend() != AF_BACKEND_CUDA) continue;
            // The larger tiles, on a GPU of about 130 multiprocessors.
            for (dim_t n : {388, 772})
                check_product(f32, a, stored(a, 900, 36), b, stored(b, 36, n), Form::packed);
        }
}

// The CPU's own products go by 2 to 64 rows, up to 192 columns in groups of 1 to 8, and up to 256 terms.
TEST(Matmul, EndsAnywhereInATileOnTheCpu) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "other backends have other tiles";
    Shapes sizes = {{65, 9, 257, 1}, {3, 200, 100, 1}, {40, 7, 600, 1}, {600, 5, 9, 1}, {17, 50, 3, 3}};
    for (dim_t m = 2; m <= 70; m++) sizes.emplace_back(m, 2 + m % 17, 35, 1);
    int round = 0;
    for (Dims size : sizes)
        for (af_dtype type : {f32, f64})
            for (af_mat_prop a : {none, AF_MAT_TRANS}) {
                const af_mat_prop b = ++round % 3 ? none : AF_MAT_TRANS;
                check_product(type, a, stored(a, size[0], size[2]).with(2, size[3]), b,
                              stored(b, size[2], size[1]), round % 5 ? Form::packed : Form::strided);
            }
}

TEST(Matmul, BroadcastsBatches) {
    // Dimensions 2 and 3 of each side.
    Shapes batches = {{3, 1, 3, 1}, {3, 1, 1, 1}, {1, 1, 3, 1}, {2, 3, 2, 3}, {2, 3, 1, 3},
                      {1, 3, 1, 3}, {1, 1, 3, 2}, {1, 2, 4, 2}, {1, 3, 1, 1}};
    sweep(blas_types(), batches, [](af_dtype type, Dims n, Form form) {
        check_product(type, none, {3, 4, n[0], n[1]}, AF_MAT_TRANS, {2, 4, n[2], n[3]}, form);
        check_product(type, AF_MAT_CTRANS, {4, 3, n[0], n[1]}, none, {4, 1, n[2], n[3]}, form);
    });
}

TEST(Matmul, LeavesAPendingTransposeToTheLibrary) {
    for (af_dtype type : {f32, c32})
        for (af_mat_prop pending : {AF_MAT_TRANS, AF_MAT_CTRANS})
            for (af_mat_prop op : all_ops) {
                // Real factors must be too large to fuse.
                bool large = type == f32;
                Tensor x = random_integers(type, large ? Dims(128, 128, 2) : Dims(4, 3, 2));
                Tensor left = under(op, under(pending, x));
                Tensor y = random_integers(type, {large ? 130 : 5, left.dims[1]}, 2);
                Array a(x, Form::strided), b(y), first, second, c;
                KernelCounter kernels;
                ASSERT_OK(af_transpose(first.out(), a, pending == AF_MAT_CTRANS));
                ASSERT_OK(af_transpose(second.out(), b, false));
                ASSERT_OK(af_matmul(c.out(), first, second, op, none));
                ASSERT_OK(af_eval(c));
                // BLAS cannot conjugate without transposing.
                EXPECT_EQ(kernels.launched(), type == c32 && op != none && op != pending);
                EXPECT_SAME(c, product(left, under(AF_MAT_TRANS, y)));
            }
}

TEST(Matmul, SmallOnesFuseWithTheirNeighbours) {
    Tensor w = random_integers(f32, {4, 4}, 1), u = random_integers(f32, {4, 2}, 2);
    Tensor h = random_integers(f32, {4, 3, 50}, 3), x = random_integers(f32, {2, 3, 50}, 4);
    Tensor first = product(w, h), second = product(u, x);
    Array a(w), b(h), c(u), d(x);
    KernelCounter kernels;
    afx_begin();
    Array sum(afx_keep(afx_add(afx_add(afx_matmul(a, b, none, none), afx_matmul(c, d, none, none)), 1)));
    ASSERT_OK(afx_end());
    ASSERT_OK(af_eval(sum));
    EXPECT_EQ(kernels.launched(), 1);
    EXPECT_SAME(sum, generate(f32, h.dims, [&](dim_t i) { return first[i] + second[i] + Real(1); }));
}

// A GPU needs no library for it, and so no kernel for the sum beside it either.
TEST(Matmul, OfAVectorTakesOneLaunchWithItsNeighbours) {
    for (af_mat_prop op : {none, AF_MAT_TRANS}) {
        Tensor w = random_integers(f32, stored(op, 516, 1101), 1), x = random_integers(f32, 1101, 2);
        Tensor expected = product(under(op, w), x);
        Array a(w), b(x);
        KernelCounter kernels;
        afx_begin();
        af_array sum = afx_eval(afx_add(afx_matmul(a, b, op, none), 1));
        EXPECT_EQ(kernels.launched(), 1);
        EXPECT_SAME(sum, generate(f32, expected.dims, [&](dim_t i) { return expected[i] + Real(1); }));
        ASSERT_OK(afx_end());
    }
}

TEST(Matmul, ASmallOneRunsAtSyncAsALargeOneDoes) {
    Tensor x = random_integers(f32, {4, 4});
    Array a(x), square;
    ASSERT_OK(af_matmul(square.out(), a, a, none, none));
    KernelCounter kernels;
    ASSERT_OK(af_sync(-1));
    EXPECT_EQ(kernels.launched(), 1);
    EXPECT_SAME(square, product(x, x));
    EXPECT_EQ(kernels.launched(), 1);
}

TEST(Matmul, TakesMoreBatchesThanAGridHasRows) {
    check_product(f32, none, {2, 2, 66000}, none, {2, 2}, Form::packed);
    check_product(c32, none, {2, 2, 66000}, none, {2, 2}, Form::packed);
}

// Libraries have other kernels for large matrices of whole tiles.
TEST(Matmul, KeepsOffsetsAndBroadcastsWhenLarge) {
    constexpr dim_t n = 1536, size = n * n;
    // The second of two matrices, times two that rotate its columns by one and by two places.
    std::vector<float> numbers(2 * size), rotations(2 * size), result(2 * size);
    std::iota(numbers.begin(), numbers.end(), 0.F);
    for (dim_t j = 0; j < 2 * n; j++) rotations[j * n + (j + 1 + j / n) % n] = 1;
    Array both, a, b, c;
    ASSERT_OK(af_create_array(both.out(), numbers.data(), 3, Dims(n, n, 2).data(), f32));
    ASSERT_OK(af_create_array(b.out(), rotations.data(), 3, Dims(n, n, 2).data(), f32));
    std::array<af_seq, 3> second{af_span, af_span, {1, 1, 1}};
    ASSERT_OK(af_index(a.out(), both, 3, second.data()));
    ASSERT_OK(af_matmul(c.out(), a, b, none, none));
    ASSERT_OK(af_get_data_ptr(result.data(), c));
    for (dim_t j = 0; j < 2 * n; j++)
        ASSERT_TRUE(std::equal(&result[j * n], &result[j * n] + n, &numbers[size + (j + 1 + j / n) % n * n]))
            << j;
}

TEST(Matmul, AccumulatesNarrowTypesInSinglePrecision) {
    for (af_dtype type : {f16, s8}) check_product(type, none, {9, 40}, AF_MAT_TRANS, {5, 40}, Form::packed);
    // A sum kept in f16 would stop at 2048.
    Array row(generate(f16, {1, 5000}, [](dim_t) { return 1; })), sum;
    ASSERT_OK(af_matmul(sum.out(), row, row, none, AF_MAT_TRANS));
    EXPECT_SAME(sum, column(f16, {5000}));
}

// The sums pass 2^24 on the way, and then cancel to the first term.
TEST(Matmul, SumsBytesExactly) {
    const dim_t k = 4401;
    for (dim_t n : {1, 129}) {
        Array a(generate(s8, {k, n}, [&](dim_t i) { return i % k <= k / 2 ? 127 : -127; }));
        Array b(generate(s8, {k, n}, [&](dim_t i) { return i % k ? 127 : 1; })), c;
        ASSERT_OK(af_matmul(c.out(), a, b, AF_MAT_TRANS, none));
        EXPECT_SAME(c, generate(f32, {n, n}, [](dim_t) { return 127; }));
        const float alpha = 2, beta = 1;
        ASSERT_OK(af_gemm(c.address(), AF_MAT_TRANS, none, &alpha, a, b, &beta));
        EXPECT_SAME(c, generate(f32, {n, n}, [](dim_t) { return 3 * 127; }));
    }
}

TEST(Matmul, KeepsEveryBitOfSinglePrecision) {
    Tensor x = random_tensor(f32, {256, 256}),
           eye = generate(f32, x.dims, [](dim_t i) { return i % 257 == 0; });
    Array y;
    ASSERT_OK(af_matmul(y.out(), Array(x), Array(eye), none, none));
    EXPECT_SAME(y, x);
}

TEST(Matmul, IgnoresWhatItsOutputBufferHeld) {
    for (dim_t n : {1, 6}) {
        Array(generate(f32, {6, n}, [](dim_t) { return NAN; })).reset();
        Array a(random_integers(f32, {6, 200})), b(random_integers(f32, {200, n})), c;
        ASSERT_OK(af_matmul(c.out(), a, b, none, none));
        EXPECT_SAME(c, product(download(a), download(b)));
    }
}

TEST(Matmul, ServesManyThreadsWithOneInput) {
    Tensor x = random_integers(f32, {48, 48}), expected = product(x, x);
    Array shared(x);
    af_backend backend = active_backend();
    std::vector<std::thread> threads(8);
    for (std::thread &thread : threads)
        thread = std::thread([&] {
            ASSERT_OK(af_set_backend(backend));
            Array y;
            for (int i = 0; i < 20; i++) ASSERT_OK(af_matmul(y.out(), shared, shared, none, none));
            EXPECT_SAME(y, expected);
        });
    for (std::thread &thread : threads) thread.join();
}

TEST(Matmul, RefusesBadArguments) {
    auto zeros = [](Dims dims, af_dtype type = f32) { return Array(Tensor(type, dims)); };
    Array a = zeros({2, 3}), b = zeros({3, 2});
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "inner", af_matmul(out, a, a, none, none));
    EXPECT_ERROR_SAYING(AF_ERR_NOT_SUPPORTED, "optRhs", af_matmul(out, a, b, none, AF_MAT_CONJ));
    EXPECT_ERROR(AF_ERR_DIFF_TYPE, af_matmul(out, a, zeros({3, 2}, c32), none, none));
    EXPECT_ERROR(AF_ERR_TYPE, af_matmul(out, zeros({2, 2}, s32), zeros({2, 2}, s32), none, none));
    EXPECT_ERROR(AF_ERR_BATCH, af_matmul(out, zeros({2, 2, 2}), zeros({2, 2, 3}), none, none));
    EXPECT_ERROR(AF_ERR_SIZE, af_matmul(out, zeros({2, 2, 2}), zeros({2, 2, 2, 2}), none, none));
    EXPECT_ERROR(AF_ERR_ARG, af_matmul(out, a, nullptr, none, none));
    EXPECT_ERROR(AF_ERR_ARG, af_matmul(nullptr, a, b, none, none));
    Array vast;
    ASSERT_OK(af_constant(vast.out(), 1, 1, Dims(dim_t{1} << 31).data(), f32));
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "2^31", af_matmul(out, vast, vast, AF_MAT_TRANS, none));
}

af_err gemm(af_array *c, Value alpha, af_array a, af_array b, Value beta, af_dtype type = f32) {
    return af_gemm(c, none, none, column(type, {alpha}).bytes().data(), a, b,
                   column(type, {beta}).bytes().data());
}

Tensor combined(Value alpha, const Tensor &x, Value beta, const Tensor &y) {
    return generate(x.type, x.dims, [&](dim_t i) { return alpha * x[i] + beta * y[i]; });
}

TEST(Gemm, ScalesAndAdds) {
    sweep({f32, f16, f64, c32, c64}, {{4, 5, 3}, {4, 1, 3}, {1, 5, 3}, {2, 2, 0}, {3, 3, 3, 2}},
          [](af_dtype type, Dims size, Form form) {
              Tensor a = random_integers(type, {size[0], size[2], size[3]}, 1);
              Tensor b = random_integers(type, {size[2], size[1]}, 2), ab = product(a, b);
              Tensor c = random_integers(type, ab.dims, 3);
              Value alpha = round_to(type, {2, 1}), beta = round_to(type, {-3, 2});
              Array left(a, form), right(b, form), target(c, form), fresh;
              af_array before = target;
              ASSERT_OK(gemm(target.address(), alpha, left, right, beta, type));
              EXPECT_EQ(static_cast<af_array>(target), before);
              EXPECT_SAME(target, combined(alpha, ab, beta, c));
              ASSERT_OK(gemm(fresh.address(), alpha, left, right, beta, type));
              EXPECT_SAME(fresh, combined(alpha, ab, 0, c));
          });
}

TEST(Gemm, DoesNotReadItsOutputWhenBetaIsZero) {
    sweep({f32, c32}, {{5, 1}, {1, 5}, {5, 5}}, [](af_dtype type, Dims dims, Form form) {
        Tensor a = random_integers(type, {dims[0], 3}), b = random_integers(type, {3, dims[1]});
        Array c(generate(type, dims, [](dim_t) { return NAN; }), form);
        ASSERT_OK(gemm(c.address(), 1, Array(a), Array(b), 0, type));
        EXPECT_SAME(c, product(a, b));
    });
}

TEST(Gemm, WritesThroughAViewButNotIntoEarlierExpressions) {
    Tensor whole = random_integers(f32, {6, 5}), a = random_integers(f32, {3, 4}),
           b = random_integers(f32, {4, 2});
    Array parent(whole), view, twice;
    std::array<af_seq, 2> part{{{2, 4, 1}, {1, 2, 1}}};
    ASSERT_OK(af_index(view.out(), parent, 2, part.data()));
    ASSERT_OK(af_add(twice.out(), parent, parent, false));
    ASSERT_OK(gemm(view.address(), 1, Array(a), Array(b), 1));
    EXPECT_SAME(twice, combined(1, whole, 1, whole));
    Tensor ab = product(a, b);
    for (dim_t i = 0; i < ab.size(); i++) whole.at({2 + i % 3, 1 + i / 3}) += ab[i];
    EXPECT_SAME(parent, whole);
}

TEST(Gemm, MayOverwriteItsInputs) {
    Tensor x = random_integers(f32, {40, 40});
    Array a(x);
    ASSERT_OK(gemm(a.address(), 2, a, a, 3));
    EXPECT_SAME(a, combined(2, product(x, x), 3, x));
    Array b(x), transposed;
    ASSERT_OK(af_transpose(transposed.out(), b, false));
    ASSERT_OK(gemm(b.address(), 1, transposed, transposed, 0));
    EXPECT_SAME(b, under(AF_MAT_TRANS, product(x, x)));
    EXPECT_SAME(transposed, under(AF_MAT_TRANS, x));
}

TEST(Gemm, UpdatesABlockFromOthersOfItsMatrixWithoutCopies) {
    Tensor x = random_integers(f32, {40, 40});
    auto block = [&](dim_t row, dim_t column) {
        return generate(f32, {20, 20}, [&](dim_t i) { return x.at({i % 20 + row, i / 20 + column}); });
    };
    const af_seq first{0, 19, 1}, last{20, 39, 1};
    for (Real beta : {0.L, 1.L}) {
        Array whole(x), left, top, corner;
        ASSERT_OK(af_index(left.out(), whole, 2, std::array<af_seq, 2>{{last, first}}.data()));
        ASSERT_OK(af_index(top.out(), whole, 2, std::array<af_seq, 2>{{first, last}}.data()));
        ASSERT_OK(af_index(corner.out(), whole, 2, std::array<af_seq, 2>{{last, last}}.data()));
        auto before = stats().bytes_written;
        ASSERT_OK(gemm(corner.address(), -1, left, top, beta));
        EXPECT_EQ(stats().bytes_written - before, 20 * 20 * sizeof(float));
        EXPECT_SAME(corner, combined(-1, product(block(20, 0), block(0, 20)), beta, block(20, 20)));
        EXPECT_EQ(download(whole).at({39, 39}), download(corner).at({19, 19}));
    }
}

TEST(Gemm, RefusesAnOutputThatDoesNotFit) {
    Tensor small = random_integers(f32, {2, 2});
    Array a(Tensor(f32, {3, 3})), c(small), other(Tensor(c32, {3, 3}));
    float one = 1;
    EXPECT_ERROR_SAYING(AF_ERR_SIZE, "*C", gemm(c.address(), 1, a, a, 0));
    EXPECT_ERROR_SAYING(AF_ERR_TYPE, "*C", gemm(other.address(), 1, a, a, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "beta", af_gemm(c.address(), none, none, &one, a, a, nullptr));
    EXPECT_SAME(c, small);
}

TEST(Dot, MatchesALoop) {
    sweep({f32, f16, f64, c32, c64}, {1, 7, 256, 4099, 70001}, [](af_dtype type, Dims dims, Form form) {
        Tensor a = random_integers(type, dims, 1, -2, 2), b = random_integers(type, dims, 2, -2, 2);
        af_mat_prop op_a = dims[0] % 2 ? AF_MAT_CONJ : none, op_b = dims[0] == 7 ? AF_MAT_CONJ : none;
        Value sum = 0;
        for (dim_t i = 0; i < a.size(); i++)
            sum += (op_a ? std::conj(a[i]) : a[i]) * (op_b ? std::conj(b[i]) : b[i]);
        check(form, {a, b},
              [&](af_array *out, const af_array *in) { return af_dot(out, in[0], in[1], op_a, op_b); },
              {column(type, {sum})});
        double real = 0, imag = 1;
        ASSERT_OK(af_dot_all(&real, &imag, Array(a, form), Array(b, form), op_a, op_b));
        EXPECT_EQ(Value(real, imag), sum);
    });
}

TEST(Dot, FusesWithWhatMakesItsInputs) {
    Array a(column(f32, {1, 2, 3})), b(column(f32, {3, 5, 7})), difference;
    KernelCounter kernels;
    double real = 0;
    ASSERT_OK(af_sub(difference.out(), a, b, false));
    ASSERT_OK(af_dot_all(&real, nullptr, difference, difference, none, none));
    EXPECT_EQ(real, 29);
    EXPECT_EQ(kernels.launched(), 1);
}

TEST(Dot, OfEmptyColumnsIsZero) {
    Array empty(Tensor(f32, 0)), result;
    ASSERT_OK(af_dot(result.out(), empty, empty, none, none));
    EXPECT_SAME(result, column(f32, {0}));
    double real = 1;
    ASSERT_OK(af_dot_all(&real, nullptr, empty, empty, none, none));
    EXPECT_EQ(real, 0);
}

TEST(Dot, OnTheHostMayLeaveTheRangeOfItsType) {
    auto dot = [](af_dtype type, const std::vector<Value> &a, const std::vector<Value> &b) {
        double real = NAN, imag = NAN;
        EXPECT_OK(af_dot_all(&real, &imag, Array(column(type, a)), Array(column(type, b)), none, none));
        return Value(real, imag);
    };
    const Real huge = 0x1p100L, tiny = 0x1p-100L, greatest = 0x1p1023L;
    EXPECT_EQ(dot(f16, {300, 300}, {300, 300}), Value(180000));
    EXPECT_EQ(dot(f32, {huge, huge}, {huge, huge}), Value(0x1p201L));
    EXPECT_EQ(dot(f32, {huge, huge}, {huge, -huge}), Value(0));
    EXPECT_EQ(dot(f32, {tiny, tiny}, {tiny, tiny}), Value(0x1p-199L));
    EXPECT_EQ(dot(c32, {{huge, huge}}, {{huge, huge}}), Value(0, 0x1p201L));
    EXPECT_EQ(dot(f32, {INFINITY, 1}, {tiny, 1}), Value(INFINITY));
    for (af_dtype type : sample({f64})) EXPECT_EQ(dot(type, {greatest, greatest}, {4, -3}), Value(greatest));
}

TEST(Dot, RefusesBadArguments) {
    Array x(Tensor(f32, 3)), matrix(Tensor(f32, {3, 2})), whole(Tensor(s32, 3));
    EXPECT_ERROR(AF_ERR_SIZE, af_dot(out, x, Array(Tensor(f32, 4)), none, none));
    EXPECT_ERROR_SAYING(AF_ERR_BATCH, "rhs", af_dot(out, x, matrix, none, none));
    EXPECT_ERROR(AF_ERR_DIFF_TYPE, af_dot(out, x, Array(Tensor(c32, 3)), none, none));
    EXPECT_ERROR(AF_ERR_TYPE, af_dot(out, whole, whole, none, none));
    EXPECT_ERROR_SAYING(AF_ERR_NOT_SUPPORTED, "optLhs", af_dot(out, x, x, AF_MAT_TRANS, none));
}

TEST(Transpose, SwapsRowsAndColumns) {
    for (af_mat_prop op : {AF_MAT_TRANS, AF_MAT_CTRANS}) {
        Table table;
        if (op == AF_MAT_CTRANS) table.types = {f32, c32};
        table.shapes.insert(table.shapes.end(), {{64, 32}, {65, 131, 2}});
        table.operation = [&](af_array *out, const af_array *in) {
            return af_transpose(out, in[0], op == AF_MAT_CTRANS);
        };
        table.reference = [&](const Tensors &in) { return Tensors{under(op, in[0])}; };
        run(table);
    }
}

TEST(Transpose, InPlaceChangesOnlyItsHandle) {
    sweep({f32, u8, c32}, {{1, 1}, {5, 5}, {70, 70, 2}, {33, 33, 1, 2}, {0, 0}},
          [](af_dtype type, Dims dims, Form form) {
              Tensor x = random_tensor(type, dims);
              Array a(x, form);
              ASSERT_OK(af_transpose_inplace(a, true));
              Array kept;
              ASSERT_OK(af_retain_array(kept.out(), a));
              ASSERT_OK(af_transpose_inplace(a, true));
              EXPECT_SAME(kept, under(AF_MAT_CTRANS, x));
              EXPECT_SAME(a, x);
          });
    EXPECT_ERROR(AF_ERR_SIZE, af_transpose_inplace(Array(Tensor(f32, {2, 3})), false));
}

} // namespace
