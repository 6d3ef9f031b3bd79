// What programs cost, and that laziness cannot be seen. These tests count bytes, kernels and plans, not time.
#include <pthread.h>

#include <algorithm>
#include <cstring>

#include "support/calls.h"
#include "support/dlpack.h"

namespace {

constexpr size_t MiB = 1 << 20;
// Room for a reduction's partial results and for error words.
constexpr size_t scratch = 64 << 10;
// An update may pass through a temporary for its region, and its value may be stored first.
constexpr size_t writes_per_update = 3;
// The schedules of one loop: for its start, its steady state and its end.
constexpr size_t few_schedules = 16;

size_t bytes_in_use() {
    size_t bytes = 0;
    EXPECT_OK(af_device_mem_info(nullptr, nullptr, &bytes, nullptr));
    return bytes;
}

// Allows this many bytes more than are in use.
class MemoryLimit {
  public:
    explicit MemoryLimit(size_t bytes) {
        EXPECT_OK(af_device_gc());
        EXPECT_OK(afx_set_memory_limit(bytes_in_use() + bytes));
    }
    ~MemoryLimit() { EXPECT_OK(afx_set_memory_limit(0)); }
};

// Writes through the user's own pointer to an array's memory.
void poke(void *memory, const Tensor &tensor) {
    std::vector<unsigned char> bytes = tensor.bytes();
    if (active_backend() == AF_BACKEND_CPU) return void(std::memcpy(memory, bytes.data(), bytes.size()));
    Array alias;
    ASSERT_OK(af_device_array(alias.out(), memory, AF_MAX_DIMS, tensor.dims.data(), tensor.type));
    ASSERT_OK(af_write_array(alias, bytes.data(), bytes.size(), afHost));
}

// Programs with no loop, loops, and loops whose state is told from their temporaries.
using Straight = testing::TestWithParam<Style>;
class Loop : public Straight {};
class NamedState : public Straight {};
INSTANTIATE_TEST_SUITE_P(Costs, Straight, testing::Values(Style::plain, Style::scoped), style_name);
INSTANTIATE_TEST_SUITE_P(Costs, Loop, testing::Values(Style::plain, Style::scoped, Style::carried),
                         style_name);
INSTANTIATE_TEST_SUITE_P(Costs, NamedState, testing::Values(Style::plain, Style::carried), style_name);

// One value.

TEST_P(Straight, ColumnSumsEqualTheirOwnMaximum) {
    for (dim_t rows : {32, 3000})
        for (int trial = 0; trial < (rows == 32 ? 50 : 5); trial++) {
            Calls call(GetParam());
            Handle s = call(af_sum, call.randu({rows, 1000}), 0);
            Tensor found = download(call(af_where, call(af_eq, s, call(af_max, s, 1), true)).get());
            std::vector<Value> sums = download(s.get()).values, places;
            Real most = 0;
            for (const Value &sum : sums) most = std::max(most, sum.real());
            for (size_t i = 0; i < sums.size(); i++)
                if (sums[i] == most) places.emplace_back(Real(i));
            ASSERT_EQ(found.values, places) << rows << " rows, trial " << trial;
        }
}

// Values that are used again are stored, and those that are hardly used are not.

// A chain that is never stored is longer at each step, so each step needs a new schedule.
TEST_P(NamedState, AChainFromARangeIsStoredAsItGrows) {
    constexpr dim_t n = 1 << 15;
    for (size_t steps : {100, 1000}) {
        Calls call(GetParam());
        Meter meter;
        Handle x = call.range(n);
        double sum = 0;
        for (size_t i = 0; i < steps; i++) {
            x = call(af_cos, x);
            sum = total(x);
            call.carry({x});
        }
        EXPECT_NEAR(sum / n, 0.7390851, 1e-5); // where cos x = x
        EXPECT_LE(meter.misses(), few_schedules) << steps;
        EXPECT_LE(meter.written(), steps * (n * sizeof(float) + scratch)) << steps;
        EXPECT_GE(meter.written(), steps / few_schedules * n * sizeof(float)) << steps;
    }
}

TEST_P(Loop, ATableFromARangeIsStoredOnce) {
    constexpr size_t n = 1 << 20, uses = 100;
    Calls call(GetParam());
    Handle table = call(af_exp, call(af_sin, call(af_log1p, call.range(n))));
    size_t before = bytes_in_use();
    Meter meter;
    double first = total(call.times(table, 1));
    for (size_t i = 2; i <= uses; i++) {
        EXPECT_NEAR(total(call.times(table, double(i))) / first, double(i), 1e-4 * i);
        call.carry({table});
    }
    EXPECT_GE(bytes_in_use(), before + n * sizeof(float));
    EXPECT_LE(meter.written(), n * sizeof(float) + uses * scratch);
}

TEST_P(Straight, TwoElementsOfAHugeRangeAreAllThatIsComputed) {
    constexpr dim_t n = 100'000'000;
    const Tensor ends = column(s32, {7, Real(n - 1)});
    Calls call(GetParam());
    MemoryLimit limit(MiB);
    Meter meter;
    Handle x = call.range(n, s32);
    EXPECT_SAME(call.index(x, {from_to(7, 8)}).get(), column(s32, {7, 8}));
    EXPECT_SAME(call.index(x, {from_to(7, n - 1, n - 8)}).get(), ends);
    EXPECT_SAME(call.gather(x, call.data(ends)).get(), ends);
    EXPECT_SAME(call(af_lookup, x, call.data(ends), 0).get(), ends);
    Handle rows = call(af_range, 2, Dims(10'000, 10'000).data(), 1, s32);
    EXPECT_SAME(call.gather(call.plus(rows, 1, s32), call.data(ends)).get(), column(s32, {1, 10'000}));
    EXPECT_LE(meter.written(), scratch);
}

// An assignment costs in proportion to what it writes.

TEST_P(Loop, ARecurrenceOverColumnsIsLinear) {
    constexpr dim_t rows = 512;
    for (dim_t columns : {100, 1000})
        for (int added : {0, 1}) {
            Calls call(GetParam());
            const Tensor start = random_integers(f32, {rows, columns});
            Handle a = call.data(start);
            Meter meter;
            for (dim_t i = 1; i < columns; i++) {
                Handle previous = call.index(a, {af_span, at(i - 1)});
                assign(a, {af_span, at(i)}, added ? call.plus(previous, added) : previous);
                call.carry({a});
            }
            EXPECT_SAME(a.get(), generate(f32, start.dims, [&](dim_t i) {
                            return start[i % rows] + Real(dim_t(i / rows) * added);
                        }));
            EXPECT_LE(meter.written(), writes_per_update * start.size() * sizeof(float)) << columns;
            EXPECT_LE(meter.launched(), 2 * columns) << columns;
        }
}

TEST_P(Loop, UpdatesOfTheDiagonalAreLinear) {
    for (dim_t n : {100, 1000}) {
        Calls call(GetParam());
        Handle a = call.data(filled({n, n}, 2));
        Meter meter;
        for (dim_t i = 0; i < n; i++) {
            assign(a, {at(i), at(i)}, call.plus(call.index(a, {at(i), at(i)}), 1));
            call.carry({a});
        }
        EXPECT_SAME(a.get(), generate(f32, {n, n}, [=](dim_t i) { return i % (n + 1) ? 2 : 3; }));
        EXPECT_LE(meter.written(), writes_per_update * n * sizeof(float)) << n;
        EXPECT_LE(meter.launched(), 2 * n) << n;
    }
}

// The sum reads the very column that is overwritten, or another.
TEST_P(Straight, APendingSumOfAColumnMakesNoAssignmentCopy) {
    constexpr dim_t rows = 512;
    for (dim_t columns : {50, 500})
        for (dim_t ahead : {0, 1}) {
            Calls call(GetParam());
            Handle a = call.data(filled({rows, columns}, 2));
            Meter meter;
            std::vector<Handle> sums;
            for (dim_t i = 0; i + ahead < columns; i++) {
                sums.push_back(call(af_sum, call.index(a, {af_span, at(i + ahead)}), 0));
                assign(a, {af_span, at(i)}, call.constant(1, rows));
            }
            EXPECT_SAME(a.get(), generate(f32, {rows, columns},
                                          [=](dim_t i) { return i / rows + ahead < columns ? 1 : 2; }));
            for (const Handle &sum : sums) ASSERT_SAME(sum.get(), filled(1, 2 * rows));
            EXPECT_LE(meter.written(), writes_per_update * rows * columns * sizeof(float)) << columns;
        }
}

TEST(Costs, KeptSumsOfColumnsThatAreThenOverwrittenShareSchedules) {
    constexpr dim_t rows = 64, columns = 1000;
    Calls call(Style::plain);
    Handle a = call.data(filled({rows, columns}, 2)), ones = call.data(filled(rows, 1));
    Meter meter;
    std::vector<Handle> sums;
    for (dim_t i = 0; i < columns; i++) {
        sums.push_back(call(af_sum, call.index(a, {af_span, at(i)}), 0));
        assign(a, {af_span, at(i)}, ones);
    }
    EXPECT_EQ(total(a), rows * columns);
    EXPECT_LE(meter.hits() + meter.misses(), size_t(columns / 8));
    EXPECT_LE(meter.misses(), few_schedules);
    for (const Handle &sum : sums) ASSERT_SAME(sum.get(), filled(1, 2 * rows));
}

TEST_P(Straight, HeldSlicesThatAnAssignmentMissesAreNotCopied) {
    constexpr dim_t n = 1000;
    Calls call(GetParam());
    Handle a = call.data(filled({n, n}, 2));
    Handle right = call.index(a, {af_span, from_to(1, n - 1)}),
           odd = call.index(a, {from_to(1, n - 1, 2), af_span});
    // A stepped slice is an array of its own, which the first write computes.
    assign(a, {at(0), at(0)}, call.constant(1, 1));
    EXPECT_OK(af_sync(-1));
    Meter meter;
    assign(a, {from_to(0, n - 2, 2), at(0)}, call.constant(1, n / 2));
    EXPECT_OK(af_sync(-1));
    EXPECT_LE(meter.written(), writes_per_update * n * sizeof(float));
    EXPECT_EQ(total(a), 2 * n * n - 0.5 * n);
    EXPECT_EQ(total(right), 2 * n * (n - 1));
    EXPECT_EQ(total(odd), n * n);
}

TEST_P(Straight, AFlatIndexIntoASubMatrixCostsWhatItReads) {
    for (dim_t n : {100, 1000}) {
        Calls call(GetParam());
        const Tensor whole = random_integers(f32, {n + 2, n + 2});
        auto inner = [&](dim_t i) { return whole.at({1 + i % n, 1 + i / n, 0, 0}); };
        Handle part = call.index(call.data(whole), {from_to(1, n), from_to(1, n)});
        Meter meter;
        const Tensor expected = column(f32, {inner(n - 1), inner(n)});
        EXPECT_SAME(call.index(part, {from_to(n - 1, n)}).get(), expected);
        EXPECT_SAME(call.gather(part, call.data(column(s32, {Real(n - 1), Real(n)}))).get(), expected);
        EXPECT_LE(meter.written(), 256U) << n;
    }
}

// The other handles are views and pending readers of the columns that are not written, and of another array.
TEST(Costs, SharedWritesAndLocksLeaveOtherHandlesAlone) {
    auto cost = [](size_t count) {
        Calls call(Style::plain);
        Handle parent = call.data(filled({8, 8}, 2)), other = call.data(filled({8, 8}, 3)),
               locked = call.data(filled(8, 4));
        Handle down = call.data(filled(8, 1)), one = call.data(filled(1, 7));
        std::vector<Handle> others(count);
        for (size_t i = 0; i < count; i++) {
            others[i] = call.index(i % 2 ? parent : other, {af_span, at(dim_t(1 + i % 7))});
            if (i % 3 == 0) others[i] = call(af_sqrt, others[i]);
        }
        Handle view = call.index(parent, {af_span, at(0)});
        af_array target = view.get();
        const float alpha = 1, beta = 0;
        void *memory = nullptr;
        EXPECT_OK(af_sync(-1));
        Meter meter;
        EXPECT_OK(af_gemm(&target, AF_MAT_NONE, AF_MAT_NONE, &alpha, down.get(), one.get(), &beta));
        EXPECT_OK(af_get_device_ptr(&memory, locked.get()));
        EXPECT_OK(af_unlock_array(locked.get()));
        std::pair spent(meter.written(), meter.launched());
        EXPECT_SAME(parent.get(), generate(f32, {8, 8}, [](dim_t i) { return i < 8 ? 7 : 2; }));
        return spent;
    };
    EXPECT_EQ(cost(20'000), cost(0));
    EXPECT_EQ(cost(200'000), cost(0));
}

// Memory.

constexpr size_t frames = 256, few_frames = 16;

Array frame(size_t number) {
    const std::vector<float> pixels(MiB / sizeof(float), float(number % 8));
    Array made;
    EXPECT_OK(af_create_array(made.out(), pixels.data(), 1, Dims(dim_t(pixels.size())).data(), f32));
    return made;
}

void expect_frame_sums(const std::vector<Array> &sums) {
    for (size_t i = 0; i < sums.size(); i++)
        ASSERT_SAME(sums[i], filled(1, Real(i % 8) * MiB / sizeof(float)));
}

TEST_P(Straight, SumsOfFramesMadeInBatchesHoldFewFrames) {
    constexpr size_t batch = 64;
    size_t before = bytes_in_use();
    std::vector<Array> sums;
    while (sums.size() < frames) {
        {
            Calls call(GetParam());
            std::vector<Handle> made(batch);
            for (size_t i = 0; i < batch; i++) made[i] = call(af_retain_array, frame(i));
            for (const Handle &x : made)
                EXPECT_OK(af_retain_array(sums.emplace_back().out(), call(af_sum, x, 0).get()));
        }
        EXPECT_LE(bytes_in_use(), before + few_frames * MiB) << "after " << sums.size();
    }
    expect_frame_sums(sums);
}

TEST(Costs, SumsOfFramesMadeByAThreadEachHoldFewFrames) {
    size_t before = bytes_in_use();
    std::vector<Array> sums(frames);
    for (size_t i = 0; i < frames; i++)
        on_another_thread([&] { EXPECT_OK(af_sum(sums[i].out(), frame(i), 0)); });
    EXPECT_LE(bytes_in_use(), before + few_frames * MiB);
    expect_frame_sums(sums);
}

// Each array would take twice the limit. The bounds are over ten standard errors.
TEST_P(Straight, FusedDrawsGathersAndSteppedSlicesNeedNoMemory) {
    constexpr dim_t n = 1 << 24;
    Calls call(GetParam());
    MemoryLimit limit(32'000'000);
    Handle difference = call(af_sub, call.randu(n), call.randu(n), false);
    EXPECT_NEAR(total(call(af_pow, difference, call.constant(2, 1), true)) / n, 1.0 / 6, 1e-3);
    EXPECT_NEAR(total(call.index(call.randu(2 * n), {from_to(0, 2 * n - 1, 2)})) / n, 0.5, 1e-3);

    Handle table = call.data(column(f32, {0, 1, 0, 0}));
    Handle positions = call(af_mod, call.range(n, s32), call.constant(4, 1, s32), true);
    EXPECT_EQ(total(call.gather(table, positions)), 0.25 * n);
    EXPECT_EQ(total(call(af_lookup, table, positions, 0)), 0.25 * n);
}

// Laziness cannot be seen.

TEST_P(Straight, AnAssignmentIntoAnotherHandleLeavesLhs) {
    for (bool pending : {false, true}) {
        Calls call(GetParam());
        Handle lhs = pending ? call.plus(call.range(4), 1) : call.data(four), nine = call.constant(9, 1);
        Handle position = call.constant(1, 1, s32);
        const af_seq second = at(1);
        const af_index_t key{{position.get()}, false, false};
        EXPECT_SAME(call(af_assign_seq, lhs, 1, &second, nine).get(), four_assigned);
        EXPECT_SAME(lhs.get(), four);
        EXPECT_SAME(call(af_assign_gen, lhs, 1, &key, nine).get(), four_assigned);
        EXPECT_SAME(lhs.get(), four);
    }
}

TEST(Laziness, AnAssignmentIntoAnotherHandleWritesLockedMemoryAndSharesIt) {
    Array lhs(four), out;
    const af_seq second = at(1);
    void *memory = nullptr;
    ASSERT_OK(af_get_device_ptr(&memory, lhs));
    ASSERT_OK(af_assign_seq(out.out(), lhs, 1, &second, Array(filled(1, 9))));
    EXPECT_SAME(lhs, four_assigned);
    EXPECT_SAME(out, four_assigned);
    poke(memory, filled(4, 5));
    EXPECT_SAME(out, filled(4, 5));
    ASSERT_OK(af_unlock_array(lhs));
}

TEST(Laziness, AnAssignmentIntoAnotherHandleWritesLentMemoryAndSharesIt) {
    Array lhs(four), imported, out;
    const af_seq second = at(1);
    DLManagedTensorVersioned *tensor = nullptr;
    ASSERT_OK(afx_to_dlpack_versioned(&tensor, lhs, nullptr));
    ASSERT_OK(afx_from_dlpack_versioned(imported.out(), tensor, nullptr));
    ASSERT_OK(af_assign_seq(out.out(), lhs, 1, &second, Array(filled(1, 9))));
    ASSERT_OK(af_sync(-1));
    EXPECT_SAME(imported, four_assigned);
    ASSERT_OK(af_write_array(imported, filled(4, 5).bytes().data(), 4 * sizeof(float), afHost));
    ASSERT_OK(af_sync(-1));
    EXPECT_SAME(out, filled(4, 5));
}

TEST_P(Straight, AResultOfALockedArrayMissesLaterWritesThroughThePointer) {
    Calls call(GetParam());
    Handle x = call.data(four), earlier = call.plus(x, 1);
    void *memory = nullptr;
    ASSERT_OK(af_get_device_ptr(&memory, x.get()));
    Handle y = call.plus(x, 1), sum = call(af_sum, x, 0), flipped = call(af_flip, x, 0);
    poke(memory, filled(4, 7));
    for (const Handle &result : {earlier, y}) EXPECT_SAME(result.get(), column(f32, {2, 3, 4, 5}));
    EXPECT_SAME(sum.get(), filled(1, 10));
    EXPECT_SAME(flipped.get(), column(f32, {4, 3, 2, 1}));
    EXPECT_SAME(x.get(), filled(4, 7));
    ASSERT_OK(af_unlock_array(x.get()));
}

// The thread's stack is painted, and what is still painted afterwards was not used.
TEST(Laziness, CallsUseLittleOfTheStack) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "A sanitizer enlarges stack frames.";
#endif
    constexpr size_t stack_bytes = 128 << 10, most_used = 32 << 10;
    constexpr unsigned char paint = 0xa5;
    static struct {
        af_backend backend;
        const unsigned char *top;
        double small, deep;
    } job;
    job.backend = active_backend();
    auto body = [](void *) -> void * {
        job.top = static_cast<const unsigned char *>(__builtin_frame_address(0));
        EXPECT_OK(af_set_backend(job.backend));
        Calls call(Style::plain);
        Handle x = call(af_add, call.data(filled(1, 1)), call.data(filled(1, 2)), false);
        job.small = download(x.get())[0].real();
        x = call.data(filled({8, 8}, 0));
        for (int i = 0; i < 1000; i++) x = call.plus(x, 1);
        assign(x, {af_span, at(0)}, call.index(x, {af_span, at(1)}));
        job.deep = total(x);
        return nullptr;
    };
    // The lower half takes what an overflow would write.
    std::vector<unsigned char> memory(2 * stack_bytes, paint);
    pthread_attr_t attributes;
    pthread_t thread;
    ASSERT_EQ(pthread_attr_init(&attributes), 0);
    ASSERT_EQ(pthread_attr_setstack(&attributes, &memory[stack_bytes], stack_bytes), 0);
    ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    EXPECT_EQ(job.small, 3);
    EXPECT_EQ(job.deep, 64'000);
    auto deepest =
        std::find_if(memory.begin(), memory.end(), [=](unsigned char byte) { return byte != paint; });
    EXPECT_LT(size_t(job.top - &*deepest), most_used);
}

// The cache of schedules.

// Three state arrays of different types and shapes, a constant that changes, and a slice that moves. Nothing
// is read, or a number in each round.
TEST_P(NamedState, ALoopInItsSteadyStatePlansAndCompilesNothing) {
    // The counts are those of whole turns of the slice.
    constexpr dim_t n = 16, warm_up = 32 * n, rounds = 3 * warm_up;
    for (bool reads : {true, false}) {
        Calls call(GetParam());
        Handle a = call.data(filled({n, n}, 0)), b = call.data(filled(n, 0)),
               count = call.data(filled(1, 0, s32));
        double added = 0;
        auto run = [&](dim_t first, dim_t last) {
            for (dim_t i = first; i < last; i++) {
                added += double(2 + i % 5);
                b = call.plus(b, double(2 + i % 5));
                assign(a, {af_span, at(i % n)}, b);
                count = call.plus(count, 1, s32);
                if (reads) {
                    ASSERT_EQ(total(b), added * n);
                }
                call.carry({a, b, count});
            }
        };
        run(0, warm_up);
        Meter meter;
        run(warm_up, rounds);
        EXPECT_EQ(meter.misses(), 0U) << (reads ? "with" : "without") << " reads";
        EXPECT_EQ(meter.built(), 0);
        EXPECT_GT(meter.hits(), 0U);
        EXPECT_SAME(call.index(a, {af_span, at(n - 1)}).get(), filled(n, added));
        EXPECT_SAME(count.get(), filled(1, rounds, s32));
    }
}

TEST_P(Straight, ReadingManyReadersOfAPendingValuePlansLittle) {
    constexpr dim_t rows = 64, columns = 300;
    Calls call(GetParam());
    Handle whole = call.plus(call.data(filled({rows, columns}, 1)), 1);
    std::vector<Handle> parts;
    for (dim_t i = 0; i < columns; i++) parts.push_back(call.index(whole, {af_span, at(i)}));
    Meter meter;
    for (const Handle &part : parts) ASSERT_EQ(total(part), 2 * rows);
    EXPECT_LE(meter.misses(), few_schedules);
}

// As a simulation runs: a scope for each step, a stencil in place, then its edges.
TEST_P(Straight, AStepThatRepeatsPlansAndCompilesNothing) {
    constexpr dim_t n = 40, warm_up = 3, steps = 30;
    Calls outer(Style::plain);
    Handle u = outer.data(filled({n, n}, 0));
    auto run = [&](dim_t count) {
        for (dim_t i = 0; i < count; i++) {
            {
                Calls call(GetParam());
                const af_seq inside = from_to(1, n - 2);
                Handle both = call(af_add, call.index(u, {from_to(0, n - 3), af_span}),
                                   call.index(u, {from_to(2, n - 1), af_span}), false);
                assign(u, {inside, af_span}, call.plus(call.times(both, 0.5), 1));
                assign(u, {at(0), af_span}, call.index(u, {at(1), af_span}));
                assign(u, {at(n - 1), af_span}, call.index(u, {at(n - 2), af_span}));
            }
            EXPECT_OK(af_eval(u.get()));
        }
    };
    run(warm_up);
    Meter meter;
    run(steps - warm_up);
    EXPECT_EQ(meter.misses(), 0U);
    EXPECT_EQ(meter.built(), 0);
    EXPECT_GE(meter.hits(), size_t(steps - warm_up));
    EXPECT_SAME(u.get(), filled({n, n}, steps));
}

} // namespace
