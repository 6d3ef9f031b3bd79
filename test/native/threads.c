// Threads run, compile and evict the same kernels at once: the library's own, and a user's.
#include "native/hot.h"
#include "threads/folder.h"

enum { THREADS = 4, KINDS = 2 };

__attribute__((constructor)) static void limit_the_cache(void) { setenv("AF_JIT_MAX_KERNELS", "2", 1); }

static afx_kernel shared;

static void work(int index) {
    HOT_UNTIL(index % KINDS, counts().kernels_compiled >= KINDS) continue;
    meet();
    afx_begin();
    af_array x = afx_range(afx_dims(1000), 0, index % 2 ? s32 : f32);
    af_array y = afx_apply(shared, x, index);
    meet();
    if (!index) OK(afx_release_kernel(shared));
    for (int kind = 0; kind < 2 * KINDS; kind++) hot_is_right(kind);
    double sum = afx_sum_all(y);
    if (END_SCOPE()) CHECK(sum == 499500.0 * index);
}

TEST(Native, KernelsAreSharedByThreads) {
    open_folder();
    OK(afx_create_kernel(&shared, "times", "in T x, T factor, out T y", "y = x * factor;"));
    run_threads(THREADS, work);
    CHECK(counts().kernels_evicted > 0);
    // A compiler may still be running.
    OK(af_set_kernel_cache_directory("/dev/null/cache", true));
    remove_folder();
}
