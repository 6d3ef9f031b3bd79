// What the library shares with its host program: floating-point modes, signals, processors, address space,
// FFTW and OpenBLAS.
#include <cblas.h>
#include <dlfcn.h>
#include <fenv.h>
#include <fftw3.h>
#include <glob.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "threads/support.h"

#define ONLY_ON_THE_CPU()                                                                                    \
    if (backend_in_use() != AF_BACKEND_CPU) SKIP("only the CPU backend does this")

// Some tests need a process in which the library is yet to be used. Each starts with
//     if (!is_fresh()) { run_afresh(its name, ...); return; }
static bool is_fresh(void) {
    const char *backend = getenv("GPUARRAY_TEST_FRESH");
    if (!backend) return false;
    setenv("AF_DEFAULT_BACKEND", backend, 1);
    alarm(60);
    return true;
}

static void run_afresh(const char *test, const char *variables) {
    char command[1024];
    snprintf(command, sizeof command,
             "GPUARRAY_TEST_FRESH=${AF_DEFAULT_BACKEND:-cpu} %s env -u AF_DEFAULT_BACKEND /proc/%d/exe "
             "--gtest_brief=1 --gtest_filter=%s",
             variables, getpid(), test);
    int status = system(command);
    CHECK_THAT(!status, "with '%s', the status is %d", variables, status);
}

static af_array filled(double value, dim_t rows, dim_t columns) {
    return afx_eval(afx_constant(value, afx_dims(rows, columns), f32));
}

static af_array squared(af_array x) { return afx_matmul(x, x, AF_MAT_NONE, AF_MAT_NONE); }

// Comparing bits needs no floating-point arithmetic.
static dim_t count_others(af_array x, float expected) {
    dim_t count = afx_get_elements(x), others = 0;
    uint32_t *bits = fetch(x, f32, count), wanted = 0;
    memcpy(&wanted, &expected, sizeof wanted);
    for (dim_t i = 0; i < count; i++) others += bits[i] != wanted;
    free(bits);
    return others;
}

static void multiply_ones(void) {
    afx_begin();
    CHECK(!count_others(squared(filled(1, 300, 300)), 300));
    END_SCOPE();
}

// The floating-point environment.

static void flush_to_zero(void) {
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040); // results, and inputs
#elif defined(__aarch64__)
    __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1 << 24);
#endif
}

static void expect_default_arithmetic(void) {
    afx_begin();
    CHECK(!count_others(afx_mul(filled(1e-30, 1 << 22, 1), filled(1e-10, 1 << 22, 1)), 1e-30F * 1e-10F));
    CHECK(!count_others(afx_div(filled(1, 10403, 1), filled(2, 10403, 1)), 0.5F));
    CHECK(!count_others(afx_div(filled(1, 10403, 1), filled(0, 10403, 1)), INFINITY));
    CHECK(!count_others(afx_div(filled(1, 10403, 1), filled(3, 10403, 1)), 0x1.555556p-2F));
    CHECK(!count_others(squared(filled(0x1p-70, 512, 512)), 0x1p-131F));
    CHECK(!count_others(filled(1e-40, 1, 1), 1e-40F));
    double value = afx_value(filled(0x1p-140, 1, 1));
    CHECK(value == 0x1p-140);
    char *text = NULL;
    afx_check(af_array_to_string(&text, "", filled(0.66666, 1, 1), 2, false));
    if (END_SCOPE()) CHECK_THAT(strstr(text, "0.67"), "%s", text);
    OK(af_free_host(text));
}

TEST(Modes, ReachNoResultAndComeBackWithTheFlags) {
    if (!is_fresh()) {
        run_afresh("Modes.ReachNoResult*", "");
        return;
    }
    flush_to_zero();
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_UNDERFLOW);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    int traps = fegetexcept();
    expect_default_arithmetic();
    CHECK(fetestexcept(FE_ALL_EXCEPT) == FE_UNDERFLOW && fegetround() == FE_DOWNWARD &&
          fegetexcept() == traps);
    volatile float tiny = 1e-30F, product = tiny * 1e-10F;
    fesetenv(FE_DFL_ENV);
    CHECK(product == 0);
    expect_default_arithmetic();
    CHECK(!fetestexcept(FE_ALL_EXCEPT));
}

TEST(Modes, OfOpenBlasThreadsThatTheProgramStartedDoNotMatter) {
    ONLY_ON_THE_CPU();
    enum { N = 512 };
    static float zeros[N * N], product[N * N];
    int threads = openblas_get_num_threads();
    passes_in_child(multiply_ones); // a fork ends them
    flush_to_zero();
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, zeros, N, zeros, N, 0, product, N);
    fesetenv(FE_DFL_ENV);
    expect_default_arithmetic();
    CHECK(openblas_get_num_threads() == threads);
}

// Signals and processors.

// Gives a line of each other thread's status to `visit`, and returns how many it accepted.
static int count_threads(const char *field, bool (*visit)(const char *value)) {
    glob_t found = {0};
    glob("/proc/self/task/*/status", 0, NULL, &found);
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (strtol(found.gl_pathv[i] + strlen("/proc/self/task/"), NULL, 10) == gettid()) continue;
        FILE *file = fopen(found.gl_pathv[i], "r");
        for (char line[256]; file && fgets(line, sizeof line, file);)
            count += !strncmp(line, field, strlen(field)) && visit(line + strlen(field));
        if (file) fclose(file);
    }
    globfree(&found);
    return count;
}

static bool takes_termination(const char *blocked) {
    return !(strtoull(blocked, NULL, 16) >> (SIGTERM - 1) & 1);
}

TEST(Signals, GoToNoThreadButTheProgramsOwn) {
    if (!is_fresh()) {
        run_afresh("Signals.*", "");
        return;
    }
    CHECK(count_threads("SigBlk:", takes_termination) == 0);
    expect_default_arithmetic();
    CHECK(count_threads("SigBlk:", takes_termination) == 0);
    sigset_t own;
    pthread_sigmask(SIG_BLOCK, NULL, &own);
    CHECK(!sigismember(&own, SIGTERM));
}

static bool is_any(const char *value) { return value != NULL; }

static int processors(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) ? 0 : CPU_COUNT(&set);
}

TEST(Team, HasEveryProcessorThoughOpenMpBindsTheMainThread) {
    if (!is_fresh()) {
        ONLY_ON_THE_CPU();
        if (processors() < 2) SKIP("there is one processor");
        run_afresh("Team.*", "OMP_PROC_BIND=true env -u AF_CPU_THREADS");
        return;
    }
    int given = processors(), before = count_threads("Pid:", is_any);
    REQUIRE(dlopen("libgomp.so.1", RTLD_NOW) && processors() == 1);
    afx_begin();
    filled(1, 1 << 22, 1);
    END_SCOPE();
    CHECK(count_threads("Pid:", is_any) - before == (given < 256 ? given : 256) - 1);
    CHECK(processors() == 1);
}

static uint64_t hash_of(uint64_t hash, af_array x) {
    dim_t count = afx_get_elements(x);
    af_dtype type = afx_get_type(x);
    uint32_t *words = fetch(x, type, count);
    for (size_t i = 0; i < count * bytes_of(type) / sizeof *words; i++)
        hash = (hash ^ words[i]) * 0x100000001b3;
    free(words);
    return hash;
}

static uint64_t hash_of_results(void) {
    afx_begin();
    afx_check(af_set_seed(1));
    uint64_t hash = hash_of(0, afx_fft(afx_randu(afx_dims(1200000), c32), 1, 0));
    hash = hash_of(hash, afx_fft_r2c(afx_randu(afx_dims(177147), f64), 1, 0));
    hash = hash_of(hash, afx_fft_r2c(afx_randu(afx_dims(200006), f32), 1, 0));
    hash = hash_of(hash, afx_fft(afx_randu(afx_dims(20011, 5), c32), 1, 0));
    hash = hash_of(hash, afx_fft2(afx_randu(afx_dims(300, 500), c32), 1, 0, 0));
    hash = hash_of(hash, afx_sum(afx_randu(afx_dims(1000, 1000), f32), 1));
    hash = hash_of(hash, squared(afx_randu(afx_dims(40, 40, 50), f32)));
    hash = hash_of(hash, afx_inverse(afx_randu(afx_dims(200, 200), f32), AF_MAT_NONE));
    END_SCOPE();
    return hash;
}

TEST(Results, HaveTheSameBitsWithAnyTeam) {
    const char *expected = getenv("GPUARRAY_TEST_HASH");
    if (is_fresh()) {
        CHECK(expected && hash_of_results() == strtoull(expected, NULL, 10));
        return;
    }
    ONLY_ON_THE_CPU();
    unsigned long long hash = hash_of_results();
    for (int threads = 1; threads <= 64; threads *= 8) {
        char variables[100];
        snprintf(variables, sizeof variables, "GPUARRAY_TEST_HASH=%llu AF_CPU_THREADS=%d", hash, threads);
        run_afresh("Results.*", variables);
    }
}

// Address space.

static void leave_address_space(rlim_t mebibytes) {
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file);
    CHECK(fgets(pages, sizeof pages, file));
    fclose(file);
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = strtoull(pages, NULL, 10) * (rlim_t)getpagesize() + (mebibytes << 20);
    CHECK(!setrlimit(RLIMIT_AS, &limit));
}

// Ends a scope whose result is `value`, and returns whether there was memory for it.
static bool had_room(double value, double expected) {
    af_err error = afx_end();
    CHECK_THAT(error ? error == AF_ERR_NO_MEM : fabs(value / expected - 1) < 1e-4, "%d, %g", error, value);
    return !error;
}

static bool multiplies(dim_t order, dim_t batch) {
    afx_begin();
    return had_room(afx_max_all(squared(afx_constant(1, afx_dims(order, order, batch), f32))), (double)order);
}

static void multiply_often(int index) {
    for (int i = 0; i < 10; i++) multiplies(index % 2 ? 300 : 60, index % 2 ? 1 : 20);
}

static bool uses_libraries(void) {
    bool all = multiplies(300, 1);
    all &= multiplies(60, 20);
    afx_begin();
    all &= had_room(afx_det(afx_identity(afx_dims(300, 300), f32)), 1);
    afx_begin();
    return had_room(afx_max_all(afx_abs(afx_fft(filled(1, 500009, 1), 1, 0))), 500009) && all;
}

TEST(AddressSpace, RunningOutGivesAnErrorOrTheResult) {
    if (!is_fresh()) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        SKIP("a sanitizer ends the process when address space runs out");
#endif
        ONLY_ON_THE_CPU();
        run_afresh("AddressSpace.*", "");
        return;
    }
    const rlim_t steps[] = {60, 2, 12, 20, 30, 45, 135, 200, 60, 1};
    for (int i = 0; i < LENGTH(steps); i++) {
        OK(af_device_gc());
        leave_address_space(steps[i]);
        uses_libraries();
    }
    leave_address_space(100);
    run_threads(4, multiply_often);
    leave_address_space(4000);
    CHECK(uses_libraries());
}

// The program's own libraries.

static uint64_t hash_of_transform(dim_t length) {
    afx_begin();
    uint64_t hash = hash_of(0, afx_fft(afx_cast(afx_sin(afx_range(afx_dims(length), 0, f32)), c32), 1, 0));
    END_SCOPE();
    return hash;
}

static void plan_or_transform(int index) {
    enum { LENGTH = 240 };
    static fftwf_complex in[LENGTH], out[LENGTH];
    uint64_t first = index ? hash_of_transform(LENGTH) : 0;
    meet();
    for (int round = 0; round < 3; round++) {
        if (!index) {
            fftwf_destroy_plan(fftwf_plan_dft_1d(LENGTH, in, out, FFTW_FORWARD, FFTW_MEASURE));
            fftwf_cleanup();
            continue;
        }
        // These push every plan out of the cache.
        for (dim_t length = 100; length < 110; length++) hash_of_transform(length);
        CHECK(hash_of_transform(LENGTH) == first);
    }
}

TEST(Fftw, TheProgramsPlannerAndOursDoNotMeet) {
    ONLY_ON_THE_CPU();
    run_threads(2, plan_or_transform);
    char *before = fftwf_export_wisdom_to_string();
    for (dim_t length = 200; length < 210; length++) hash_of_transform(length);
    char *after = fftwf_export_wisdom_to_string();
    CHECK(!strcmp(before, after));
    free(before);
    free(after);
    fftwf_cleanup();
}

static void multiply_in_child(void) {
    int (*threads)(void) = dlsym(RTLD_DEFAULT, "omp_get_max_threads");
    multiply_ones();
    CHECK(uses_libraries() && threads && threads() == 2);
}

TEST(OpenBlas, BuiltWithOpenMpWorksInAForkedChild) {
    if (!is_fresh()) {
        ONLY_ON_THE_CPU();
        if (access(OPENMP_BLAS_DIR, F_OK)) SKIP("it needs the package libopenblas0-openmp");
        run_afresh("OpenBlas.*", "OMP_NUM_THREADS=2 LD_LIBRARY_PATH=" OPENMP_BLAS_DIR ":$LD_LIBRARY_PATH");
        return;
    }
    REQUIRE(openblas_get_parallel() == OPENBLAS_OPENMP);
    multiply_ones();
    passes_in_child(multiply_in_child);
    multiply_ones();
}
