// The kernel caches as a program sees them, with room for few kernels in memory.
#include <sys/stat.h>
#include <unistd.h>

#include "threads/expression.h"
#include "threads/folder.h"

enum { ROOM = 4, KERNELS = 10 };

__attribute__((constructor)) static void limit_the_cache(void) { setenv("AF_JIT_MAX_KERNELS", "4", 1); }

static void evaluate_all(int first) {
    for (int i = 0; i < KERNELS; i++) {
        afx_begin();
        bool right = expression_is_right((unsigned)(first + i) % KERNELS);
        if (END_SCOPE()) CHECK(right);
    }
}

static void keep_evaluating(int index) {
    for (int round = 0; round < 3; round++) evaluate_all(3 * index);
}

TEST(Kernels, AreEvictedWhileOtherThreadsLaunchThem) {
    if (backend_in_use() == AF_BACKEND_CPU) SKIP("the CPU compiles only what is worth it");
    open_folder();
    afx_stats before = counts();
    evaluate_all(0);
    CHECK(counts().kernels_evicted - before.kernels_evicted >= KERNELS - ROOM);
    run_threads(8, keep_evaluating);
    CHECK(counts().kernels_compiled - before.kernels_compiled == KERNELS);
    CHECK(counts().kernels_loaded > before.kernels_loaded);
    remove_folder();
}

static void cut_in_half(const char *path) {
    struct stat status;
    CHECK(!stat(path, &status) && !truncate(path, status.st_size / 2));
}

static unsigned long long compiled_by_a_round(void) {
    unsigned long long before = counts().kernels_compiled;
    evaluate_all(0);
    return counts().kernels_compiled - before;
}

TEST(Kernels, ADamagedCacheCostsOneCompile) {
    if (backend_in_use() == AF_BACKEND_CPU) SKIP("the CPU compiles only what is worth it");
    open_folder();
    // Enough rounds for every kernel to have left memory, and so to have been written here.
    for (int round = 0; round < 5 && each_file("*.kernel", NULL) < KERNELS; round++) evaluate_all(round);
    int damaged = each_file("*.kernel", cut_in_half);
    unsigned long long compiled = compiled_by_a_round();
    CHECK(compiled >= KERNELS - ROOM);
    for (int round = 0; round < 3; round++) compiled += compiled_by_a_round();
    CHECK_THAT(compiled <= KERNELS, "%llu compiles for %d damaged entries", compiled, damaged);
    remove_folder();
}

TEST(Kernels, RunWithoutAUsableFolder) {
    OK(af_set_kernel_cache_directory("/dev/null/cache", true));
    evaluate_all(0);
}
