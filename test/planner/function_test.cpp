// Recorded functions. program_test.cpp also runs its random programs as bodies.
#include <cmath>
#include <thread>

#include "support/recorded.h"

namespace {

using Expression = std::function<af_array(af_array)>;

Operation unary(const Expression &expression) {
    return [=](af_array *out, const af_array *in) { return out[0] = expression(in[0]), AF_SUCCESS; };
}

Array called(afx_function function, af_array x) {
    Array y;
    EXPECT_OK(afx_call(function, y.out(), 1, &x));
    return y;
}

Array plainly(const Expression &expression, af_array x) {
    afx_begin();
    Array y(afx_keep(expression(x)));
    EXPECT_OK(afx_end());
    return y;
}

Tensor plus(const Tensor &x, Real more) {
    return generate(x.type, x.dims, [&](dim_t i) { return x[i] + more; });
}

af_seq at(double i) { return af_make_seq(i, i, 1); }
af_array add_one(af_array x) { return afx_add(x, 1); }

// Sets its second column to its first, plus one.
af_array next_column(af_array x) {
    return afx_assign_seq(x, afx_seqs(af_span, at(1)), afx_add(afx_index(x, afx_seqs(af_span, at(0))), 1));
}

Tensor with_next_column(Tensor x) {
    for (dim_t i = 0; i < x.dims[0]; i++) x[x.dims[0] + i] = x[i] + Real(1);
    return x;
}

TEST(Function, TakesEachTypeShapeAndForm) {
    Recorded function(1, 1, unary([](af_array x) { return afx_flip(x, 0); }));
    Table table;
    table.operation = [&](af_array *out, const af_array *in) { return afx_call(function, out, 1, in); };
    table.reference = [](const Tensors &in) {
        return Tensors{generate(in[0].type, in[0].dims, [&](dim_t i) {
            Dims own = in[0].dims.coordinates(i);
            return in[0].at(own.with(0, in[0].dims[0] - 1 - own[0]));
        })};
    };
    run(table);
}

TEST(Function, RunsItsBodyOnceForEachShapeAndPlansNothingAfterwards) {
    Recorded function(1, 1, unary(add_one));
    afx_stats before{};
    for (unsigned round = 0; round < 4; round++) {
        if (round == 1) before = stats();
        for (dim_t length : {5, 6}) {
            Tensor x = random_integers(f32, length, round);
            EXPECT_SAME(called(function, Array(x)), plus(x, 1));
        }
    }
    EXPECT_EQ(function.runs, 2);
    EXPECT_EQ(stats().recordings, before.recordings);
    EXPECT_EQ(stats().schedule_misses, before.schedule_misses);
    EXPECT_EQ(stats().kernels_launched - before.kernels_launched, 6);
}

TEST(Function, KeepsABoundedNumberOfRecordingsAndFreesThem) {
    unsigned long long before = stats().recorded_bytes, full = 0;
    {
        Recorded function(1, 1, unary(add_one));
        for (dim_t length = 2; length < 200; length++) {
            called(function, Array(Tensor(f32, length)));
            if (length == 100) full = stats().recorded_bytes;
        }
        EXPECT_GT(full, before);
        EXPECT_EQ(stats().recorded_bytes, full);
        EXPECT_SAME(called(function, Array(Tensor(f32, 2))), column(f32, {1, 1}));
    }
    EXPECT_EQ(stats().recorded_bytes, before);
}

TEST(Function, UpdatesADonatedInputInPlace) {
    Recorded function(1, 1, unary(next_column));
    Tensor start = random_integers(f32, {100, 1000});
    Array x(start);
    size_t buffers = locked_buffers();
    unsigned long long written = stats().bytes_written;
    for (int call = 0; call < 3; call++) ASSERT_OK(afx_call(function, x.address(), 1, x.address()));
    EXPECT_EQ(stats().bytes_written - written, 3 * 100 * sizeof(float));
    EXPECT_EQ(locked_buffers(), buffers);
    EXPECT_SAME(x, with_next_column(start));
}

TEST(Function, LeavesWhateverElseHoldsADonatedInput) {
    Tensor start = random_integers(f32, {300, 300});
    for (const Expression &step : {Expression(next_column), Expression(add_one)}) {
        Recorded function(1, 1, unary(step));
        Tensor next = download(plainly(step, Array(start)));
        for (int holder = 0; holder < 3; holder++) {
            const Expression holders[] = {[](af_array x) { return x; }, add_one, afx_flat};
            Array x(start), held = plainly(holders[holder], x);
            ASSERT_OK(afx_call(function, x.address(), 1, x.address()));
            EXPECT_SAME(x, next);
            EXPECT_SAME(held, download(plainly(holders[holder], Array(start))));
        }
    }
}

TEST(Function, LeavesAnInputThatIsNotDonatedAndEarlierOutputs) {
    Recorded function(1, 1, unary(next_column));
    Tensor a = random_integers(s32, {4, 3}, 1), b = random_integers(s32, {4, 3}, 2);
    Array x(a), first = called(function, x), second = called(function, Array(b));
    EXPECT_SAME(x, a);
    EXPECT_SAME(first, with_next_column(a));
    EXPECT_SAME(second, with_next_column(b));
}

TEST(Function, TakesOneArrayTwiceAndSwapsOthers) {
    Recorded function(3, 2, [](af_array *out, const af_array *in) {
        out[0] = in[1];
        out[1] = afx_add(next_column(in[0]), afx_flip(in[2], 1));
        return AF_SUCCESS;
    });
    Array a(Tensor(f32, {1, 2}, {1, 20})), b(Tensor(f32, {1, 2}, {7, 8}));
    af_array in[] = {a, b, a}, out[] = {a, b};
    ASSERT_OK(afx_call(function, out, 3, in));
    EXPECT_SAME(a, Tensor(f32, {1, 2}, {7, 8}));
    EXPECT_SAME(b, Tensor(f32, {1, 2}, {21, 3}));
}

TEST(Function, ADonatedBufferMayChangeItsTypeAndShape) {
    Expression step = [](af_array x) { return afx_flat(afx_cast(afx_mul(x, 2), s32)); };
    Recorded function(1, 1, unary(step));
    Array x(random_integers(f32, {300, 300}));
    Tensor expected = download(plainly(step, x));
    ASSERT_OK(afx_call(function, x.address(), 1, x.address()));
    EXPECT_SAME(x, expected);
}

TEST(Function, HasManyInputsAndOutputs) {
    constexpr int count = 300;
    Recorded function(count, count, [](af_array *out, const af_array *in) {
        for (int i = 0; i < count; i++) out[i] = i % 2 ? add_one(in[i]) : next_column(in[i]);
        return AF_SUCCESS;
    });
    std::vector<Array> arrays;
    arrays.reserve(count);
    for (int i = 0; i < count; i++) arrays.emplace_back(Tensor(s32, {1, 2}, {Real(i), 0}));
    std::vector<af_array> handles(arrays.begin(), arrays.end());
    for (int call = 0; call < 2; call++) ASSERT_OK(afx_call(function, handles.data(), count, handles.data()));
    for (int i = 0; i < count; i++)
        EXPECT_SAME(arrays[i], Tensor(s32, {1, 2}, {Real(i + i % 2 * 2), Real(i % 2 ? 2 : i + 1)}));
}

TEST(Function, WritesALockedInputWhereItLies) {
    Recorded function(1, 1, unary(add_one));
    Array x(column(f32, {1, 2}));
    void *before = nullptr, *after = nullptr;
    ASSERT_OK(af_get_device_ptr(&before, x));
    ASSERT_OK(afx_call(function, x.address(), 1, x.address()));
    ASSERT_OK(af_get_device_ptr(&after, x));
    EXPECT_EQ(after, before);
    EXPECT_OK(af_unlock_array(x));
    EXPECT_SAME(x, column(f32, {2, 3}));
}

TEST(Function, HoldsProductsTransformsSortsAndUsersKernels) {
    Array dense(random_integers(f32, {8, 8}, 2, 0, 1)), sparse;
    ASSERT_OK(af_create_sparse_array_from_dense(sparse.out(), dense, AF_STORAGE_CSR));
    afx_kernel kernel = nullptr;
    ASSERT_OK(afx_create_kernel(&kernel, "twice", "in T x, out T y", "y = x + x;"));
    Expression step = [&](af_array x) {
        x = afx_matmul(sparse, afx_matmul(dense, x, AF_MAT_TRANS, AF_MAT_NONE), AF_MAT_TRANS, AF_MAT_NONE);
        return afx_fft(afx_accum(afx_sort(afx_apply(kernel, x), 0, true), 0), 1, 0);
    };
    Recorded function(1, 1, unary(step));
    Array a(random_integers(f32, 8, 3)), b(random_integers(f32, 8, 4));
    Tensor expected = download(plainly(step, b));
    called(function, a);
    EXPECT_OK(afx_release_kernel(kernel));
    dense.reset(), sparse.reset();
    EXPECT_SAME(called(function, b), expected);
}

// On a GPU, a replay whose buffers have come before is played from a tape.
TEST(Function, ALongLoopAgreesWithPlainCallsInEveryRound) {
    Array dense(random_integers(f32, {8, 8}, 2, 0, 1)), sparse;
    ASSERT_OK(af_create_sparse_array_from_dense(sparse.out(), dense, AF_STORAGE_CSR));
    Expression step = [&](af_array x) {
        x = afx_mod(afx_matmul(dense, afx_add(x, 1), AF_MAT_NONE, AF_MAT_NONE), 11);
        x = afx_mod(afx_matmul(sparse, x, AF_MAT_NONE, AF_MAT_NONE), 13);
        af_array drawn = afx_floor(afx_mul(8, afx_randu(afx_dims(8), f32)));
        x = afx_accum(afx_sort(afx_add(x, afx_lookup(x, afx_cast(drawn, s32), 0)), 0, true), 0);
        af_array long_sums = afx_accum(afx_tile(x, 1 << 13, 1, 1, 1), 0);
        x = afx_add(afx_round(afx_real(afx_ifft(afx_fft(x, 1, 0), 0.125, 0))),
                    afx_sum(afx_mod(long_sums, 2), 0));
        return afx_mod(x, 7);
    };
    const int rounds = 24;
    std::vector<Tensor> expected;
    Array x(random_integers(f32, 8, 3, 0, 6)), y(download(x)), held;
    ASSERT_OK(af_set_seed(5));
    expected.reserve(rounds);
    for (int round = 0; round < rounds; round++) expected.push_back(download(y = plainly(step, y)));

    Recorded function(1, 1, unary(step));
    ASSERT_OK(af_set_seed(5));
    for (int round = 0; round < rounds; round++) {
        af_array state = x;
        ASSERT_OK(afx_call(function, &state, 1, &state));
        EXPECT_SAME(x, expected[round]) << "in round " << round;
        if (round == 8) {
            ASSERT_OK(af_retain_array(held.out(), x));
        }
        if (round == 16) {
            ASSERT_OK(af_device_gc());
        }
    }
    EXPECT_SAME(held, expected[8]);
}

TEST(Function, WhatItCapturesKeepsItsValues) {
    Array whole(column(f32, {1, 2, 3, 4})), pending = plainly(add_one, whole);
    Recorded function(1, 2, [&](af_array *out, const af_array *in) {
        out[0] =
            afx_add(afx_mul(in[0], afx_index(whole, afx_seqs(af_make_seq(1, 2, 1)))), afx_sum(pending, 0));
        out[1] = whole;
        return AF_SUCCESS;
    });
    for (int call = 0; call < 3; call++) {
        Array x(column(f32, {1, 10}));
        af_array out[2] = {};
        ASSERT_OK(afx_call(function, out, 1, x.address()));
        Array y(out[0]), same_whole(out[1]);
        EXPECT_SAME(y, column(f32, {16, 44}));
        EXPECT_SAME(same_whole, column(f32, {1, 2, 3, 4}));
        const float zeros[4] = {};
        void *memory = nullptr;
        ASSERT_OK(af_get_device_ptr(&memory, whole));
        for (af_array target : {whole, same_whole})
            ASSERT_OK(af_write_array(target, zeros, sizeof zeros, afHost));
        ASSERT_OK(af_unlock_array(whole));
    }
}

TEST(Function, Nests) {
    Recorded inner(1, 1, unary(next_column));
    Recorded outer(1, 1, [&](af_array *out, const af_array *in) {
        af_array other = nullptr;
        afx_take(afx_call(inner, &other, 1, in), &other);
        out[0] = afx_add(in[0], other);
        return afx_call(inner, out, 1, out);
    });
    for (Real call : {0, 1})
        EXPECT_SAME(called(outer, Array(Tensor(f32, {1, 3}, {call, 5, 6}))),
                    Tensor(f32, {1, 3}, {2 * call, 2 * call + 1, 12}));
    EXPECT_EQ(outer.runs, 1);
}

TEST(Function, DrawsWhatPlainCallsWould) {
    af_random_engine engine = nullptr;
    ASSERT_OK(af_create_random_engine(&engine, AF_RANDOM_ENGINE_THREEFRY, 0));
    Expression step = [&](af_array x) {
        for (int round = 0; round < 12; round++)
            x = afx_add(afx_mul(x, afx_randu(afx_dims(40), f32)),
                        afx_random_uniform(afx_dims(40), f32, engine));
        return x;
    };
    Recorded function(1, 1, unary(step));
    Array x(random_tensor(f32, 40));
    std::vector<Tensor> expected;
    for (bool recorded : {false, true}) {
        ASSERT_OK(af_set_seed(5));
        ASSERT_OK(af_random_engine_set_seed(&engine, 5));
        for (int call = 0; call < 4; call++) {
            if (call == 2) {
                ASSERT_OK(af_set_seed(6));
            }
            ASSERT_OK(af_set_default_random_engine_type(call == 3 ? AF_RANDOM_ENGINE_THREEFRY
                                                                  : AF_RANDOM_ENGINE_DEFAULT));
            if (!recorded) expected.push_back(download(plainly(step, x)));
            if (recorded) {
                EXPECT_SAME(called(function, x), expected[call]);
            }
        }
    }
    EXPECT_FALSE(same(expected[0], expected[1]));
    EXPECT_OK(af_set_default_random_engine_type(AF_RANDOM_ENGINE_DEFAULT));
    EXPECT_OK(af_release_random_engine(engine));
}

TEST(Function, ReportsAPositionOutOfRangeInEachCallThatHasOne) {
    Array table(column(f32, {1, 2, 3}));
    Recorded function(
        1, 1, [&](af_array *out, const af_array *in) { return afx_slice_at(out, table, in[0], 2, 0); });
    // Enough for the later ones to be played from tapes.
    for (int call = 0; call < 12; call++) {
        Array bad = called(function, Array(column(s32, {2}))),
              good = called(function, Array(column(s32, {1})));
        float values[2];
        EXPECT_SAME(good, column(f32, {2, 3}));
        EXPECT_ERROR_SAYING(AF_ERR_SIZE, "afx_slice_at", af_get_data_ptr(values, bad));
    }
}

TEST(Function, TemporariesThatShrinkShareTheirMemory) {
    constexpr dim_t length = 1 << 16, rounds = 40;
    Expression step = [](af_array x) {
        for (int round = 0; round < rounds; round++)
            x = afx_accum(afx_index(x, afx_seqs(af_make_seq(256, -1, 1))), 0);
        return x;
    };
    Recorded function(1, 1, unary(step));
    Array x(random_integers(u32, length));
    Tensor expected = download(plainly(step, x));
    ASSERT_OK(af_device_gc());
    ASSERT_OK(afx_set_memory_limit(6 * length * sizeof(int)));
    EXPECT_SAME(called(function, x), expected);
    EXPECT_OK(afx_set_memory_limit(0));
}

TEST(Function, ALongBodyIsPlannedInPieces) {
    if (!thorough()) GTEST_SKIP() << "it is long";
    Expression step = [](af_array x) {
        af_array y = x;
        for (int round = 0; round < 3000; round++) {
            y = afx_add(y, afx_mul(x, round));
            x = round < 2500 ? afx_bitxor(x, y) : afx_sub(x, afx_max(y, 0));
        }
        return x;
    };
    Recorded function(1, 1, unary(step));
    Array x(random_integers(u32, {5, 3}));
    EXPECT_SAME(called(function, x), download(plainly(step, x)));
}

TEST(Function, ThreadsShareOne) {
    Array weights(column(s32, {1, 2, 3}));
    Recorded function(1, 1, unary([&](af_array x) { return afx_add(afx_flip(x, 0), weights); }));
    std::vector<std::thread> threads(4);
    af_backend backend = active_backend();
    for (size_t number = 0; number < threads.size(); number++)
        threads[number] = std::thread([&, own = Real(number)] {
            EXPECT_OK(af_set_backend(backend));
            Array x(column(s32, {own, 0, 0}));
            for (int call = 0; call < 200; call++) EXPECT_OK(afx_call(function, x.address(), 1, x.address()));
            EXPECT_SAME(x, column(s32, {400 + own, 400, 400}));
        });
    for (std::thread &thread : threads) thread.join();
}

// Errors.

void expect_refusal(const char *words, const Operation &body) {
    Recorded function(1, 1, body);
    Array x(column(f32, {1, 2}));
    EXPECT_ERROR_SAYING(AF_ERR_NOT_SUPPORTED, words, afx_call(function, out, 1, x.address()));
    EXPECT_SAME(x, column(f32, {1, 2}));
}

TEST(Function, NamesTheCallThatCannotBeRecorded) {
    Array outside(column(f32, {5, 6})), locked(column(f32, {7, 8}));
    const float zeros[2] = {};
    void *memory = nullptr;
    ASSERT_OK(af_get_device_ptr(&memory, locked));
    expect_refusal("afx_sum_all: cannot be", unary([](af_array x) { return afx_div(x, afx_sum_all(x)); }));
    expect_refusal("afx_where: cannot be", unary(afx_where));
    expect_refusal("af_get_device_ptr: cannot be",
                   [&](af_array *, const af_array *in) { return af_get_device_ptr(&memory, in[0]); });
    expect_refusal("afx_assign_seq: cannot be",
                   unary([&](af_array x) { return afx_assign_seq(outside, afx_seqs(af_span), x); }));
    expect_refusal("af_write_array: cannot be", [&](af_array *, const af_array *) {
        return af_write_array(outside, zeros, sizeof zeros, afHost);
    });
    expect_refusal("af_set_seed: cannot be", [](af_array *, const af_array *) { return af_set_seed(1); });
    expect_refusal("locked or lent", unary([&](af_array x) { return afx_add(x, locked); }));
    ASSERT_OK(af_set_default_random_engine_type(AF_RANDOM_ENGINE_MERSENNE));
    expect_refusal("Mersenne", unary([](af_array) { return afx_randu(afx_dims(2), f32); }));
    EXPECT_OK(af_set_default_random_engine_type(AF_RANDOM_ENGINE_DEFAULT));
    EXPECT_SAME(outside, column(f32, {5, 6}));
    EXPECT_OK(af_unlock_array(locked));
}

TEST(Function, AnArrayThatLeavesTheBodyCanOnlyBeReleased) {
    Array x(column(f32, {1, 2})), leaked[2];
    Recorded function(1, 1, unary([&](af_array in) {
                          leaked[0] = Array(afx_keep(in)), leaked[1] = Array(afx_keep(afx_eval(add_one(in))));
                          return afx_copy_array(afx_mul(leaked[1], 2));
                      }));
    EXPECT_SAME(called(function, x), column(f32, {4, 6}));
    for (const Array &array : leaked) EXPECT_ERROR_SAYING(AF_ERR_ARG, "recorded", af_flat(out, array));
    EXPECT_OK(af_sync(-1));
}

TEST(Function, NeitherSeesNorChangesTheErrorOfTheCallersScope) {
    Recorded function(1, 1, unary(add_one));
    Array x(column(f32, {1}));
    afx_begin();
    afx_check(af_set_device(-7));
    std::string message = afx_error_message();
    Array y = called(function, x);
    EXPECT_EQ(afx_error_message(), message);
    EXPECT_EQ(afx_end(), AF_ERR_ARG);
    EXPECT_SAME(y, column(f32, {2}));
}

TEST(Function, RefusesBadArguments) {
    Recorded pair(1, 2, [](af_array *out, const af_array *in) { return out[0] = in[0], AF_SUCCESS; });
    Array x(column(f32, {1}));
    af_array twice[] = {x, x}, null = nullptr;
    afx_function made = nullptr;
    auto body = [](af_array *, const af_array *, void *) { return AF_SUCCESS; };
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "body is null", afx_create_function(&made, nullptr, nullptr, 1, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "4096", afx_create_function(&made, body, nullptr, 4097, 1));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "at least one", afx_create_function(&made, body, nullptr, 1, 0));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a live function", afx_call(x, out, 1, twice));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "not a live function", afx_release_function(x));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "count is 2", afx_call(pair, out, 2, twice));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "an input is null", afx_call(pair, out, 1, &null));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "both input 0", afx_call(pair, twice, 1, twice));
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "output 1 is null", afx_call(pair, out, 1, twice));
}

TEST(Checking, ReportsWhatHasFrozenAndChanged) {
    if (!getenv("AF_CHECK_RECORDINGS")) GTEST_SKIP() << "AF_CHECK_RECORDINGS is not set";
    Array x(column(f32, {1, 2, 3}));
    int step = 0;
    const std::pair<const char *, Expression> cases[] = {
        {"a constant was 1, and is now 0.5", [&](af_array in) { return afx_mul(in, std::pow(0.5, step)); }},
        {"began at 0, and now begins at 1", [&](af_array in) { return afx_index(in, afx_seqs(at(step))); }},
        {"other values", [&](af_array in) { return afx_add(in, afx_create_array(&step, afx_dims(1), s32)); }},
        {"other calls", [&](af_array in) { return step ? afx_exp(in) : afx_log(in); }}};
    for (const auto &[words, expression] : cases) {
        Recorded function(1, 1, unary(expression));
        step = 0;
        for (int call = 0; call < 2; call++)
            EXPECT_SAME(called(function, x), download(plainly(expression, x)));
        step = 1;
        af_array y = nullptr;
        EXPECT_EQ(afx_call(function, &y, 1, x.address()), AF_ERR_ARG);
        EXPECT_NE(last_error().find(words), std::string::npos) << words;
    }
}

} // namespace
