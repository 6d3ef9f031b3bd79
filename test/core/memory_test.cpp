// The pool's figures, pointers, locks, layouts and custom managers.
#include <cfenv>
#include <map>
#include <utility>

#include "support/harness.h"

namespace {

using Usage = std::array<size_t, 4>; // bytes and buffers held, then those in use

Usage usage() {
    Usage u = {};
    EXPECT_OK(af_device_mem_info(&u[0], &u[1], &u[2], &u[3]));
    return u;
}

class Memory : public testing::Test {
    void SetUp() override { ASSERT_OK(af_device_gc()); }
};

Array drawn(dim_t count) {
    Array x;
    EXPECT_OK(af_randu(x.out(), 1, &count, f32));
    return x;
}

Array indexed(af_array x, af_seq seq) {
    Array part;
    EXPECT_OK(af_index(part.out(), x, 1, &seq));
    return part;
}

TEST_F(Memory, CountsBuffersAsArrayFireDoes) {
    {
        Array x = drawn(300), lazy, view = indexed(x, {0, 9, 1});
        ASSERT_OK(af_sin(lazy.out(), x));
        EXPECT_EQ(usage(), (Usage{2048, 1, 2048, 1}));
        Array stepped = indexed(x, {0, 9, 2});
        EXPECT_EQ(usage(), (Usage{3072, 2, 3072, 2}));
        ASSERT_OK(af_eval(stepped));
        EXPECT_EQ(usage(), (Usage{3072, 2, 3072, 2}));
    }
    EXPECT_EQ(usage(), (Usage{3072, 2, 0, 0}));
    Array x;
    for (int i = 0; i < 20; i++) x = drawn(300);
    EXPECT_EQ(usage(), (Usage{5120, 3, 2048, 1}));
    x.reset();
    ASSERT_OK(af_device_gc());
    EXPECT_EQ(usage(), Usage{});
}

TEST_F(Memory, ManyLiveArraysDoNotEmptyTheCache) {
    std::vector<Array> live(1100);
    for (Array &x : live) x = Array(Tensor(f32, 1));
    for (dim_t count : {300, 600, 900}) drawn(count);
    const Usage now = usage();
    EXPECT_EQ(now[1] - now[3], 3U);
}

TEST_F(Memory, RoundsToTheStep) {
    EXPECT_ERROR(AF_ERR_ARG, af_set_mem_step_size(0));
    ASSERT_OK(af_set_mem_step_size(100));
    size_t bytes = 0;
    EXPECT_OK(af_get_allocated_bytes(&bytes, drawn(26)));
    ASSERT_OK(af_set_mem_step_size(1024));
    EXPECT_EQ(bytes, 200U);
}

TEST_F(Memory, GivesBackItsCacheBeforeItRefuses) {
    ASSERT_OK(afx_set_memory_limit(1 << 20));
    ASSERT_OK(af_eval(drawn(200000)));
    Array x = drawn(150000);
    ASSERT_OK(af_eval(x));
    dim_t count = 150000, vast = dim_t{1} << 50;
    EXPECT_ERROR_SAYING(AF_ERR_NO_MEM, "afx_set_memory_limit", af_create_handle(out, 1, &count, f32));
    ASSERT_OK(afx_set_memory_limit(0));
    EXPECT_ERROR(AF_ERR_NO_MEM, af_create_handle(out, 1, &vast, f32));
    EXPECT_EQ(drawn(count).dims().count(), count);
}

TEST_F(Memory, DoesNotHoardSizesThatNeverRepeat) {
    Array more = drawn(1000), all = more;
    size_t most = 0;
    for (int i = 0; i < 600; i++) {
        Array joined;
        ASSERT_OK(af_join(joined.out(), 1, all, more));
        ASSERT_OK(af_eval(joined));
        all = joined;
        most = std::max(most, usage()[0]);
    }
    EXPECT_LT(most, size_t{100} << 20);
}

TEST_F(Memory, KeepsEveryBlockOfALongLoop) {
    size_t total = 0;
    for (int round = 0; round < 3; round++) {
        total = 0;
        for (size_t bytes = 4 << 20; bytes < 20 << 20; bytes += 1 << 20) {
            void *block = nullptr;
            ASSERT_OK(af_alloc_device_v2(&block, dim_t(bytes)));
            ASSERT_OK(af_free_device_v2(block));
            total += bytes;
        }
        EXPECT_EQ(usage()[0] == total, round > 0) << "in round " << round;
    }
}

TEST_F(Memory, APointerIsPrivateAndOutlivesItsHandle) {
    Array x(column(f32, {1, 2, 3})), other = x, again;
    void *pointer = nullptr, *raw = nullptr;
    bool locked = true;
    ASSERT_OK(af_get_device_ptr(&pointer, x));
    ASSERT_OK(af_get_raw_ptr(&raw, other));
    EXPECT_NE(pointer, raw);
    ASSERT_OK(af_is_locked_array(&locked, other));
    EXPECT_FALSE(locked);
    ASSERT_OK(af_lock_array(x));
    x.reset();
    EXPECT_EQ(locked_buffers(), 2U);

    dim_t count = 3, too_many = 1000;
    EXPECT_ERROR(AF_ERR_SIZE, af_device_array(out, pointer, 1, &too_many, f32));
    ASSERT_OK(af_device_array(again.out(), pointer, 1, &count, f32));
    EXPECT_SAME(again, column(f32, {1, 2, 3}));
    ASSERT_OK(af_unlock_array(again));
    again.reset();
    EXPECT_EQ(locked_buffers(), 1U);
    EXPECT_ERROR_SAYING(AF_ERR_ARG, "freed", af_device_array(out, pointer, 1, &count, f32));
}

TEST_F(Memory, WritingThroughAPointerLeavesEarlierResultsAlone) {
    if (active_backend() != AF_BACKEND_CPU) GTEST_SKIP() << "only the CPU's memory can be written from here";
    Array x(column(f32, {1, 2})), before, sum, flipped;
    ASSERT_OK(af_add(before.out(), x, x, false));
    void *pointer = nullptr;
    ASSERT_OK(af_get_raw_ptr(&pointer, x));
    ASSERT_OK(af_sum(sum.out(), x, 0));
    ASSERT_OK(af_flip(flipped.out(), x, 0));
    *static_cast<float *>(pointer) = 50;
    EXPECT_SAME(before, column(f32, {2, 4}));
    EXPECT_SAME(sum, column(f32, {3}));
    EXPECT_SAME(flipped, column(f32, {2, 1}));
    EXPECT_SAME(x, column(f32, {50, 2}));
}

TEST_F(Memory, ForeignMemoryIsFreedWithItsLastHandleUnlessLocked) {
    if (active_backend() != AF_BACKEND_CPU)
        GTEST_SKIP() << "only the CPU's memory can be allocated from here";
    dim_t count = 2;
    float own[] = {3, 4}, *given = static_cast<float *>(calloc(count, sizeof(float)));
    Array x;
    EXPECT_EQ(af_device_array(nullptr, own, 1, &count, f32), AF_ERR_ARG);
    ASSERT_OK(af_device_array(x.out(), given, 1, &count, f32));
    EXPECT_SAME(x, column(f32, {0, 0}));
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(af_device_array(x.out(), own, 1, &count, f32));
        ASSERT_OK(af_lock_array(x));
        EXPECT_SAME(x, column(f32, {3, 4}));
    }
}

TEST_F(Memory, AStridedArrayKeepsItsLayout) {
    const int data[] = {9, 1, 2, 9, 3, 4};
    dim_t dims[] = {2, 2}, strides[] = {1, 3}, wrong[] = {2, 3}, s[4], offset = 0;
    Array x;
    ASSERT_OK(af_create_strided_array(x.out(), data, 1, 2, dims, strides, s32, afHost));
    EXPECT_SAME(x, Tensor(s32, {2, 2}, {1, 2, 3, 4}));
    bool linear = true;
    ASSERT_OK(af_get_strides(&s[0], &s[1], &s[2], &s[3], x));
    ASSERT_OK(af_get_offset(&offset, x));
    ASSERT_OK(af_is_linear(&linear, x));
    EXPECT_TRUE(s[0] == 1 && s[1] == 3 && offset == 1 && !linear);
    EXPECT_ERROR(AF_ERR_ARG, af_create_strided_array(out, data, 1, 2, dims, wrong, s32, afHost));
    EXPECT_ERROR(AF_ERR_ARG, af_create_strided_array(out, data, -1, 2, dims, strides, s32, afHost));
}

TEST_F(Memory, ASliceOfAPendingArrayBecomesAView) {
    Array x(column(f32, {1, 2, 3, 4}), Form::lazy), view = indexed(x, {1, 2, 1});
    bool owner = true;
    void *whole = nullptr, *part = nullptr;
    ASSERT_OK(af_is_owner(&owner, view));
    ASSERT_OK(af_get_raw_ptr(&whole, x));
    ASSERT_OK(af_get_raw_ptr(&part, view));
    EXPECT_TRUE(!owner && whole == part);
}

// Caches nothing, and writes down what it is asked.
struct Ledger {
    std::map<void *, size_t> blocks;
    int starts = 0, shutdowns = 0, cleanups = 0, user_frees = 0;
    std::array<dim_t, 3> last = {}; // user_lock, elements and their size
};

Ledger &ledger_of(af_memory_manager manager) {
    void *payload = nullptr;
    EXPECT_OK(af_memory_manager_get_payload(manager, &payload));
    return *static_cast<Ledger *>(payload);
}

af_memory_manager manager_for(Ledger &ledger) {
    af_memory_manager m = nullptr;
    EXPECT_OK(af_create_memory_manager(&m));
    EXPECT_OK(af_memory_manager_set_payload(m, &ledger));
    af_memory_manager_set_initialize_fn(m, [](void *self) { return ledger_of(self).starts++, AF_SUCCESS; });
    af_memory_manager_set_shutdown_fn(m, [](void *self) { return ledger_of(self).shutdowns++, AF_SUCCESS; });
    af_memory_manager_set_signal_memory_cleanup_fn(
        m, [](void *self) { return ledger_of(self).cleanups++, AF_SUCCESS; });
    af_memory_manager_set_alloc_fn(
        m, [](void *self, void **ptr, int user, unsigned, dim_t *dims, unsigned size) {
            ledger_of(self).last = {user, dims[0], size};
            af_err error = af_memory_manager_native_alloc(self, ptr, dims[0] * size);
            if (!error) ledger_of(self).blocks[*ptr] = dims[0] * size;
            return error;
        });
    af_memory_manager_set_unlock_fn(m, [](void *self, void *ptr, int user) {
        ledger_of(self).user_frees += user;
        EXPECT_EQ(ledger_of(self).blocks.erase(ptr), 1U);
        return af_memory_manager_native_free(self, ptr);
    });
    return m;
}

TEST_F(Memory, AManagerTakesThePoolsPlace) {
    Ledger ledger;
    af_memory_manager manager = manager_for(ledger);
    Array earlier(column(f32, {1, 2, 3})), sum;
    ASSERT_OK(af_set_memory_manager(manager));
    // It stays in charge, and its handle stays good for its callbacks.
    EXPECT_OK(af_release_memory_manager(manager));
    EXPECT_OK(af_add(sum.out(), earlier, earlier, false));
    EXPECT_SAME(sum, column(f32, {2, 4, 6}));
    EXPECT_EQ(ledger.last, (std::array<dim_t, 3>{0, 3, 4}));
    void *pointer = nullptr;
    EXPECT_OK(af_alloc_device_v2(&pointer, 10));
    EXPECT_EQ(ledger.last, (std::array<dim_t, 3>{1, 10, 1}));
    EXPECT_OK(af_free_device_v2(pointer));
    dim_t vast = dim_t{1} << 50;
    EXPECT_ERROR(AF_ERR_NO_MEM, af_create_handle(out, 1, &vast, f32));
    EXPECT_ERROR_SAYING(AF_ERR_NOT_CONFIGURED, "user_lock", af_lock_array(sum));
    EXPECT_ERROR(AF_ERR_NOT_SUPPORTED, af_device_mem_info(nullptr, nullptr, nullptr, nullptr));
    sum.reset();
    EXPECT_OK(af_device_gc());
    ASSERT_OK(af_unset_memory_manager());

    int devices = 0;
    ASSERT_OK(af_get_device_count(&devices));
    EXPECT_TRUE(ledger.blocks.empty());
    EXPECT_TRUE(ledger.starts == 1 && ledger.shutdowns == devices && ledger.cleanups == 1 &&
                ledger.user_frees == 1);
    EXPECT_ERROR(AF_ERR_ARG, af_set_memory_manager(manager));
}

TEST_F(Memory, AManagerMaySyncWhileWorkIsOwed) {
    Ledger ledger;
    af_memory_manager manager = manager_for(ledger);
    af_memory_manager_set_alloc_fn(manager,
                                   [](void *self, void **ptr, int, unsigned, dim_t *dims, unsigned size) {
                                       af_err error = af_sync(-1);
                                       if (!error)
                                           error = af_memory_manager_native_alloc(self, ptr, dims[0] * size);
                                       if (!error) ledger_of(self).blocks[*ptr] = dims[0] * size;
                                       return error;
                                   });
    Array x(column(f32, {1, 2})), joined;
    ASSERT_OK(af_set_memory_manager(manager));
    EXPECT_OK(af_join(joined.out(), 0, x, x));
    EXPECT_SAME(joined, column(f32, {1, 2, 1, 2}));
    joined.reset();
    EXPECT_OK(af_unset_memory_manager());
    EXPECT_OK(af_release_memory_manager(manager));
}

TEST_F(Memory, AManagerCannotWaitForWhatItInterrupted) {
    static af_array target, one;
    static af_err nested;
    Ledger ledger;
    af_memory_manager manager = manager_for(ledger);
    af_memory_manager_set_alloc_fn(
        manager, [](void *self, void **ptr, int, unsigned, dim_t *dims, unsigned size) {
            const float alpha = 1, beta = 0;
            if (af_array into = std::exchange(target, nullptr))
                nested = af_gemm(&into, AF_MAT_NONE, AF_MAT_NONE, &alpha, one, one, &beta);
            af_err error = af_memory_manager_native_alloc(self, ptr, dims[0] * size);
            if (!error) ledger_of(self).blocks[*ptr] = dims[0] * size;
            return error;
        });
    Array x(column(f32, {5, 6})), first = indexed(x, {0, 0, 1}), factor(column(f32, {1})), twice;
    ASSERT_OK(af_set_memory_manager(manager));
    EXPECT_OK(af_add(twice.out(), x, x, false));
    target = first, one = factor;
    EXPECT_SAME(twice, column(f32, {10, 12}));
    EXPECT_EQ(nested, AF_ERR_RUNTIME);
    EXPECT_SAME(x, column(f32, {5, 6}));
    twice.reset(), first.reset(), x.reset();
    EXPECT_OK(af_unset_memory_manager());
    EXPECT_OK(af_release_memory_manager(manager));
}

TEST_F(Memory, NoOwedWorkReadsAManagersMemoryAfterItsShutdown) {
    Ledger ledger;
    af_memory_manager manager = manager_for(ledger);
    ASSERT_OK(af_set_memory_manager(manager));
    Array x(column(f32, {1, 2})), joined;
    EXPECT_OK(af_join(joined.out(), 0, x, x));
    af_memory_manager_set_shutdown_fn(manager, [](void *self) {
        for (auto [block, bytes] : std::exchange(ledger_of(self).blocks, {}))
            EXPECT_OK(af_memory_manager_native_free(self, block));
        return AF_SUCCESS;
    });
    EXPECT_OK(af_unset_memory_manager());
    afx_stats before = AFX_STATS_INIT, after = AFX_STATS_INIT;
    EXPECT_OK(afx_get_stats(&before));
    EXPECT_OK(af_sync(-1));
    EXPECT_OK(afx_get_stats(&after));
    EXPECT_EQ(after.kernels_launched, before.kernels_launched);
    EXPECT_OK(af_release_memory_manager(manager));
}

TEST_F(Memory, AManagerRunsInTheCallersFloatingPointEnvironment) {
    Ledger ledger;
    af_memory_manager manager = manager_for(ledger);
    af_memory_manager_set_alloc_fn(manager,
                                   [](void *self, void **ptr, int, unsigned, dim_t *dims, unsigned size) {
                                       EXPECT_EQ(fegetround(), FE_DOWNWARD);
                                       feraiseexcept(FE_DIVBYZERO);
                                       return af_memory_manager_native_alloc(self, ptr, dims[0] * size);
                                   });
    af_memory_manager_set_unlock_fn(manager, [](void *self, void *ptr, int) {
        EXPECT_EQ(fegetround(), FE_DOWNWARD);
        return af_memory_manager_native_free(self, ptr);
    });
    Array one(column(f32, {1})), three(column(f32, {3})), third;
    ASSERT_OK(af_set_memory_manager(manager));
    float value = 0;
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_DOWNWARD);
    EXPECT_OK(af_div(third.out(), one, three, false));
    EXPECT_OK(af_get_data_ptr(&value, third));
    third.reset();
    EXPECT_EQ(fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
    fesetround(FE_TONEAREST);
    EXPECT_EQ(value, 1.0F / 3);
    EXPECT_OK(af_unset_memory_manager());
    EXPECT_OK(af_release_memory_manager(manager));
}

TEST_F(Memory, AManagerOfPageLockedMemorySeesOnlyThat) {
    Ledger ledger;
    af_memory_manager manager = manager_for(ledger);
    ASSERT_OK(af_set_memory_manager_pinned(manager));
    void *pointer = nullptr;
    Array x = drawn(5);
    EXPECT_OK(af_alloc_pinned(&pointer, 20));
    EXPECT_EQ(ledger.blocks, (std::map<void *, size_t>{{pointer, 20}}));
    EXPECT_OK(af_get_data_ptr(pointer, x));
    EXPECT_OK(af_free_pinned(pointer));
    ASSERT_OK(af_unset_memory_manager_pinned());
    EXPECT_OK(af_release_memory_manager(manager));
    EXPECT_TRUE(ledger.blocks.empty());
}

} // namespace
