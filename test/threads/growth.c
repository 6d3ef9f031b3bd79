// Long runs leave memory and handle counts flat.
#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "threads/expression.h"
#include "threads/support.h"

size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

typedef struct {
    size_t heap;
    int files;
    afx_stats stats;
    pool_state pool;
} usage;

static usage usage_now(void) {
    OK(af_sync(-1));
    OK(af_device_gc());
    usage now = {.stats = counts(), .pool = pool_now()};
    struct mallinfo2 heap = mallinfo2();
    now.heap = __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes()
                                                       : heap.uordblks + heap.hblkhd;
    DIR *files = opendir("/proc/self/fd");
    while (files && readdir(files)) now.files++;
    if (files) closedir(files);
    return now;
}

// The smallest block that malloc gives is 32 bytes, so this catches one lost in every fourth round.
static void check_flat(usage before, int rounds) {
    usage after = usage_now();
    printf("over %d rounds: heap %zu to %zu bytes, streams %llu to %llu, files %d to %d\n", rounds,
           before.heap, after.heap, before.stats.streams, after.stats.streams, before.files, after.files);
    CHECK(after.heap < before.heap + 8 * (size_t)rounds);
    CHECK(after.files == before.files);
    CHECK(after.stats.streams == before.stats.streams);
    CHECK(after.stats.handles == before.stats.handles);
    CHECK(after.pool.bytes == before.pool.bytes);
}

enum { AT_ONCE = 4 };

// It leaves an error message, a random engine and an open scope for its end to clear away.
static void live_briefly(int index) {
    CHECK(af_set_device(-7) == AF_ERR_ARG);
    afx_begin();
    afx_eval(afx_randu(afx_dims(100), f32));
    CHECK_THAT(!afx_error(), "thread %d: %s", index, afx_error_message());
    meet();
}

TEST(Growth, TenThousandShortThreads) {
    int threads = getenv("GPUARRAY_TEST_QUICK") ? 2000 : 10000;
    for (int i = 0; i < 1000; i += AT_ONCE) run_threads(AT_ONCE, live_briefly);
    usage warm = usage_now();
    for (int i = 0; i < threads && !test_failed(); i += AT_ONCE) run_threads(AT_ONCE, live_briefly);
    check_flat(warm, threads);
}

static void transform(dim_t length) {
    afx_begin();
    afx_eval(afx_fft(afx_randu(afx_dims(length), c32), 1, 0));
    END_SCOPE();
}

TEST(Growth, CollectingFreesThePlansOfTransforms) {
    enum { PRIME = 100003 }; // its plan has tables of several times its length
    if (backend_in_use() != AF_BACKEND_CPU) SKIP("a GPU's plans stay with their streams");
    transform(1009);
    usage warm = usage_now();
    transform(PRIME);
    CHECK(usage_now().heap < warm.heap + PRIME * sizeof(float));
}

static void evaluate_distinct(unsigned first, unsigned count) {
    for (unsigned number = first; number < first + count; number++) {
        afx_begin();
        bool right = expression_is_right(number);
        if (!END_SCOPE() || !CHECK_THAT(right, "expression %u is wrong", number)) return;
    }
}

TEST(Growth, HundredThousandDistinctExpressions) {
    if (backend_in_use() != AF_BACKEND_CPU) SKIP("too many to compile; the kernels test shows eviction");
    unsigned first = 10000, count = quick() ? 10000 : 100000;
    evaluate_distinct(0, first);
    usage warm = usage_now();
    evaluate_distinct(first, count);
    check_flat(warm, (int)count);
}
