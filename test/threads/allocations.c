// Fails each of the library's allocations in turn, on the host and on the device. The linker sends its calls
// of malloc and the like, and its uses of each backend, to the __wrap_ names here.
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/backend.h"
#include "exec/window.h"
#include "io/dlpack.h"
#include "threads/expression.h"
#include "threads/support.h"

// Allocations to let through, or -1. After one has failed, all do if `for_good`.
static _Thread_local long countdown = -1;
static _Thread_local bool for_good, refused;

static bool refuses(void) {
    if (countdown < 0) return false;
    if (countdown) {
        countdown--;
        return false;
    }
    if (!for_good) countdown = -1;
    errno = ENOMEM;
    return refused = true;
}

// The live blocks. The library also frees some that the C library made, which are not listed.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[1 << 16];
static int live;

static void *noted(void *block) {
    pthread_mutex_lock(&mutex);
    if (live == LENGTH(blocks)) abort();
    if (block) blocks[live++] = block;
    pthread_mutex_unlock(&mutex);
    return block;
}

static void forget(void *block) {
    pthread_mutex_lock(&mutex);
    int i = live - 1;
    while (i >= 0 && blocks[i] != block) i--;
    if (i >= 0) blocks[i] = blocks[--live];
    pthread_mutex_unlock(&mutex);
}

void *__real_malloc(size_t bytes), *__real_calloc(size_t count, size_t bytes),
    *__real_realloc(void *block, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes), __real_free(void *block);

void *__wrap_malloc(size_t bytes) { return refuses() ? NULL : noted(__real_malloc(bytes)); }
void *__wrap_calloc(size_t count, size_t bytes) {
    return refuses() ? NULL : noted(__real_calloc(count, bytes));
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return refuses() ? NULL : noted(__real_aligned_alloc(alignment, bytes));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    void *made = __wrap_aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
    if (made) *block = made;
    return made ? 0 : ENOMEM;
}

void *__wrap_realloc(void *block, size_t bytes) {
    if (refuses()) return NULL;
    forget(block);
    return noted(__real_realloc(block, bytes));
}

char *__wrap_strdup(const char *text) {
    char *copy = __wrap_malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void *__real_tsearch(const void *key, void **tree, int (*compare)(const void *, const void *));

void *__wrap_tsearch(const void *key, void **tree, int (*compare)(const void *, const void *)) {
    return refuses() ? NULL : __real_tsearch(key, tree, compare);
}

void __wrap_free(void *block) {
    forget(block);
    __real_free(block);
}

// The CPU's memory comes from the functions above.
extern const ga_backend __real_ga_opencl_backend, __real_ga_cuda_backend __attribute__((weak));
ga_backend __wrap_ga_opencl_backend, __wrap_ga_cuda_backend;
static const ga_backend *real;

static void *device_alloc(void *context, size_t bytes) {
    return refuses() ? NULL : noted(real->alloc(context, bytes));
}

static void device_free(void *context, void *memory) {
    forget(memory);
    real->free(context, memory);
}

__attribute__((constructor)) static void wrap_backends(void) {
    __wrap_ga_opencl_backend = __real_ga_opencl_backend;
    if (&__real_ga_cuda_backend) __wrap_ga_cuda_backend = __real_ga_cuda_backend;
    const char *name = getenv("AF_DEFAULT_BACKEND");
    bool cuda = name && !strcmp(name, "cuda");
    real = cuda ? &__real_ga_cuda_backend : &__real_ga_opencl_backend;
    ga_backend *wrapped = cuda ? &__wrap_ga_cuda_backend : &__wrap_ga_opencl_backend;
    wrapped->alloc = device_alloc;
    wrapped->free = device_free;
}

// Workloads. Each runs in a scope, and says whether its result is right.

static af_array matrix(void) { return afx_create_array((float[]){4, 0, 1, 0, 3, 2}, afx_dims(2, 3), f32); }

static bool arithmetic(void) { return expression_is_right(12345); }
static bool reductions(void) {
    af_array x = matrix();
    afx_pair least = afx_imin(afx_sub(x, afx_max(x, 0)), 1);
    return afx_sum_all(least.first) == -4 && afx_sum_all(least.second) == 2;
}

static bool indexing(void) {
    af_array x = matrix(), row = afx_index(x, afx_seqs(af_make_seq(1, 1, 1), af_span)),
             pending = afx_add(x, 1);
    afx_assign_seq(x, afx_seqs(af_make_seq(0, 0, 1), af_span), row);
    return afx_sum_all(x) == 4 && afx_sum_all(pending) == 16 && afx_sum_all(afx_join(0, x, row)) == 6;
}

static bool ordering(void) {
    af_array x = afx_flat(matrix());
    return afx_sum_all(afx_accum(afx_sort(x, 0, true), 0)) == 20 && afx_get_elements(afx_where(x)) == 4;
}

static bool libraries(void) {
    af_array x = matrix(), csr = afx_create_sparse_array_from_dense(x, AF_STORAGE_CSR);
    af_cfloat first = {0, 0};
    afx_get_scalar(&first, afx_fft2(x, 1, 0, 0));
    return first.real == 10 && afx_sum_all(afx_matmul(x, x, AF_MAT_TRANS, AF_MAT_NONE)) == 68 &&
           afx_sum_all(afx_matmul(csr, x, AF_MAT_TRANS, AF_MAT_NONE)) == 68;
}

static bool factorisations(void) {
    af_array x = afx_matmul(matrix(), matrix(), AF_MAT_NONE, AF_MAT_TRANS), values = NULL, vectors = NULL;
    if (!afx_error() && afx_check(afx_eigh(&values, &vectors, x, true))) {
        afx_take(AF_SUCCESS, &values);
        afx_take(AF_SUCCESS, &vectors);
    }
    return fabs(afx_sum_all(values) - 30) < 1e-4 &&
           fabs(afx_sum_all(afx_solve(x, x, AF_MAT_NONE)) - 2) < 1e-4;
}

static bool filters(void) {
    af_array x = matrix(), pair = afx_constant(1, afx_dims(2), f32);
    af_array sums = afx_convolve1(x, pair, AF_CONV_EXPAND, AF_CONV_SPATIAL);
    return afx_sum_all(sums) == 20 && afx_sum_all(afx_medfilt1(x, 3, AF_PAD_SYM)) == 10 &&
           afx_max_all(afx_regions(afx_gt(x, 2), AF_CONNECTIVITY_4, f32)) == 2;
}

static bool keys_and_statistics(void) {
    af_array x = matrix(), k = afx_cast(afx_flat(x), s32), edges = afx_linspace(0, 4, 3, f32);
    afx_set(x, afx_get(x, afx_gt(x, 2)), afx_get(k, afx_slice(1, 3)), 1);
    return afx_sum_all(afx_einsum("ij,kj,kl", afx_arrays(x, x, x))) == 804 &&
           afx_sum_all(afx_nanquantile(afx_repeat_each(k, k, 0), afx_numbers(0, 1), 0)) == 5 &&
           afx_sum_all(afx_bincount(afx_unique_all(k).counts, NULL, 0)) == 5 &&
           afx_sum_all(afx_histogram2d(x, afx_interp(x, edges, edges), edges, edges, NULL)) == 6 &&
           afx_sum_all(afx_random_choice(afx_repeat(edges, 2, 0), 6, false, NULL, NULL)) == 12;
}

static bool spectra(void) {
    af_array x = afx_flat(matrix()), window = afx_get_window(AFX_WINDOW_HANN, 0, 4, true, f32);
    af_array pass = afx_create_array((float[]){1, 0, 0, 1, 0, 0}, afx_dims(1, 6), f32);
    x = afx_istft(afx_stft(afx_irfft(afx_rfft(x, 0, 0), 0, 0), window, 2, 0), window, 2, 0, true);
    x = afx_sosfilt(pass, x, 0, afx_constant(0, afx_dims(1, 2), f32)).first;
    return fabs(afx_sum_all(x) - 10) < 1e-4 && afx_length(afx_resample_poly(x, 2, 1, 0), 0) == 12;
}

static bool iterations(void) {
    af_array csr = afx_create_sparse_array_from_dense(matrix(), AF_STORAGE_CSR);
    afx_operator square = {.matrix = afx_matmul(csr, csr, AF_MAT_NONE, AF_MAT_TRANS)};
    af_array b = afx_sum(square.matrix, 1);
    return afx_sum_all(afx_diag_extract(square.matrix, 0)) == 30 &&
           fabs(afx_sum_all(afx_cg(square, b, NULL).x) - 2) < 1e-3 &&
           fabs(afx_sum_all(afx_gmres(square, b, NULL).x) - 2) < 1e-3;
}

static bool sharing(void) {
    struct DLManagedTensor *tensor = NULL;
    void *file = NULL;
    af_array x = matrix(), loaded = NULL;
    if (!afx_error() && afx_check(af_save_image_memory(&file, x, AF_FIF_BMP))) {
        loaded = afx_take(af_load_image_memory(&loaded, file), &loaded);
        OK(af_delete_image_memory(file));
    }
    if (!afx_error() && afx_check(afx_to_dlpack(&tensor, x, NULL))) tensor->deleter(tensor);
    return afx_sum_all(loaded) == 10;
}

static bool objects(void) {
    af_random_engine engine = NULL;
    af_event event = NULL;
    void *device = NULL, *pinned = NULL;
    afx_check(af_create_random_engine(&engine, AF_RANDOM_ENGINE_PHILOX, 0));
    double first = afx_value(afx_random_uniform(afx_dims(1), f32, engine));
    afx_eval(afx_randu(afx_dims(1), f32));
    if (afx_check(af_create_event(&event))) afx_check(af_mark_event(event));
    afx_check(af_alloc_device_v2(&device, 100));
    afx_check(af_alloc_pinned(&pinned, 100));
    // Releasing must need no memory.
    if (engine) OK(af_release_random_engine(engine));
    if (event) OK(af_delete_event(event));
    OK(af_free_device_v2(device));
    OK(af_free_pinned(pinned));
    return first > 0.6 && first < 0.602;
}

static af_err recorded_body(af_array *out, const af_array *in, void *captured) {
    af_array start = afx_cast(afx_min_all_array(in[0]), s32), row = NULL;
    row = afx_take(afx_error() ? afx_error() : afx_slice_at(&row, in[0], start, 1, 0), &row);
    out[0] = afx_assign_seq(in[0], afx_seqs(af_make_seq(1, 1, 1), af_span), row);
    out[1] = afx_add(afx_matmul(out[0], captured, AF_MAT_NONE, AF_MAT_TRANS),
                     afx_floor(afx_randu(afx_dims(2, 2), f32)));
    return AF_SUCCESS;
}

static bool recording(void) {
    afx_function function = NULL;
    af_array x = matrix(), out[2] = {x, NULL};
    if (!afx_error()) afx_check(afx_create_function(&function, recorded_body, afx_add(matrix(), 1), 1, 2));
    for (int call = 0; call < 2 && !afx_error(); call++)
        if (afx_check(afx_call(function, out, 1, &x))) afx_take(AF_SUCCESS, &out[1]);
    OK(afx_release_function(function));
    return afx_sum_all(x) == 16 && afx_sum_all(out[1]) == 96;
}

static af_err doubled(af_array *out, const af_array *in, void *user) {
    (void)user;
    *out = afx_mul(2, in[0]);
    return AF_SUCCESS;
}
static af_err doubled_back(af_array *out, const af_array *in, void *user) {
    return doubled(out, in + 2, user);
}

// Each of these grows in proportion to x. They are tried one at a time, which takes far less time in all.
enum { PROPORTIONAL = 14 };
static int chosen;

static af_array proportional(af_array x, afx_function function) {
    af_array places = afx_create_array((int[]){2, 0, 2}, afx_dims(3), s32), y = NULL;
    af_array square = afx_create_array((float[]){3, 1, 1, 2}, afx_dims(2, 2), f32);
    int info = 0;
    if (afx_error()) return NULL;
    switch (chosen) {
    case 0: return afx_tile(x, 1, 5, 1, 1);
    case 1:
        return afx_pad(afx_pad(x, afx_dims(1, 1), afx_dims(1, 1), AF_PAD_SYM), afx_dims(1), afx_dims(2),
                       AF_PAD_CLAMP_TO_EDGE);
    case 2: return afx_set(x, afx_diag_extract(afx_lookup(x, places, 1), 0), AFX_ALL, places);
    case 3: return afx_scan(afx_sort(x, 1, true), 1, AF_BINARY_MAX, true);
    case 4: return afx_sqrt(afx_product(afx_add(x, afx_mean(x, 1)), 0));
    case 5: return afx_solve(square, x, AF_MAT_NONE);
    case 6: return afx_cholesky(&info, afx_matmul(x, x, AF_MAT_NONE, AF_MAT_TRANS), false);
    case 7: return afx_irfft(afx_rfft(afx_convolve2(x, square, AF_CONV_EXPAND, AF_CONV_AUTO), 0, 0), 0, 0);
    case 8: return afx_convolve1(square, afx_get(x, 0, 0), AF_CONV_DEFAULT, AF_CONV_AUTO);
    case 9: return afx_convolve2_nn(x, square, afx_dims(1, 1), afx_dims(1, 1), afx_dims(1, 1));
    case 10:
        return afx_matmul(afx_create_sparse_array_from_dense(x, AF_STORAGE_CSR), square, AF_MAT_TRANS,
                          AF_MAT_NONE);
    case 11: return afx_attention(square, matrix(), x, NULL, true, 0);
    case 12: return afx_take(afx_call_with_rule(&y, 1, doubled, doubled_back, NULL, 1, &x), &y);
    default: return afx_take(afx_call(function, &y, 1, &x), &y);
    }
}

static af_err quadratic(af_array *out, const af_array *in, void *function) {
    af_array y = proportional(in[0], function);
    *out = afx_sum_all_array(afx_mul(y, y));
    return AF_SUCCESS;
}

// By Euler's theorem, x times the gradient is twice the value.
static bool gradients(void) {
    afx_function function = NULL;
    af_array x = matrix(), value = NULL, gradient = NULL;
    if (!afx_error() && afx_check(afx_create_function(&function, doubled, NULL, 1, 1)) &&
        afx_check(afx_set_recomputed(function, true)) &&
        afx_check(afx_value_and_grad(&value, &gradient, quadratic, function, 1, &x)))
        afx_take(AF_SUCCESS, &value), afx_take(AF_SUCCESS, &gradient);
    OK(afx_release_function(function));
    return fabs(afx_sum_all(afx_mul(x, gradient)) / afx_sum_all(value) - 2) < 1e-4;
}

static double sum_of_read(af_err error, af_array *x) { return afx_sum_all(afx_take(error, x)); }

static bool files(void) {
    const char *names[] = {"a", "b", "c"}, **listed = NULL;
    char path[64];
    snprintf(path, sizeof path, "/tmp/gpuarray-allocations-%d.gz", (int)getpid());
    af_array x = matrix(), sparse = afx_create_sparse_array_from_dense(x, AF_STORAGE_CSR), back = NULL;
    double total = 0;
    if (!afx_error() && afx_check(afx_write_csv(path, x, names, NULL)))
        total += sum_of_read(afx_read_csv(&back, &listed, path, f32, NULL), &back);
    af_free_host(listed);
    if (!afx_error() && afx_check(afx_write_npz(path, 1, names, &x, true)))
        total += sum_of_read(afx_read_npz(&back, path, "a"), &back);
    if (!afx_error() && afx_check(afx_write_safetensors(path, 1, names, &x, NULL)))
        total += sum_of_read(afx_read_safetensors(&back, path, "a"), &back);
    if (!afx_error() && afx_check(afx_write_mtx(path, sparse)))
        total += afx_sum_all(afx_sparse_get_values(afx_take(afx_read_mtx(&back, path, f32), &back)));
    if (!afx_error() && afx_check(afx_write_sparse_npz(path, sparse, false)))
        total += afx_sum_all(afx_sparse_get_values(afx_take(afx_read_sparse_npz(&back, path), &back)));
    unlink(path);
    return total == 50;
}

static bool text(void) {
    char *printed = NULL, *info = NULL;
    afx_array_to_string(&printed, "x", matrix(), 1, true);
    afx_check(af_info_string(&info, true));
    bool right = printed && strstr(printed, "4.0") && strstr(printed, "2.0") && info && strstr(info, "[0]");
    af_free_host(printed);
    af_free_host(info);
    return right;
}

static const struct workload {
    const char *name;
    bool (*run)(void);
    bool on_cpu_only; // it has more kernels than PoCL compiles in good time
} workloads[] = {{"arithmetic", arithmetic, false},
                 {"reductions", reductions, false},
                 {"indexing", indexing, false},
                 {"ordering", ordering, false},
                 {"libraries", libraries, false},
                 {"objects", objects, false},
                 {"text", text, false},
                 {"files", files, false},
                 {"factorisations", factorisations, false},
                 {"filters", filters, false},
                 {"keys and statistics", keys_and_statistics, true},
                 {"spectra", spectra, true},
                 {"iterations", iterations, true},
                 {"sharing", sharing, false},
                 {"recording", recording, false}};

static bool attempt(const struct workload *w, af_backend backend, long passes) {
    countdown = passes;
    refused = false;
    afx_begin();
    bool right = afx_check(af_set_backend(backend)) && w->run();
    af_err error = afx_end();
    countdown = -1;
    return CHECK_THAT(error ? refused && error == AF_ERR_NO_MEM : right,
                      "%s with allocation %ld failed%s: error %d, %s", w->name, passes,
                      for_good ? " for good" : "", error, error ? afx_error_message() : "a wrong result");
}

// Which schedules a thread keeps depends on where memory ran out, since it then plans again. One that has
// left the cache and is not freed still counts.
static void empty_cache_of_schedules(void) {
    ga_window *window = ga_own_tally ? ga_own_tally->window : NULL;
    if (!window) return;
    for (int set = 0; set < GA_CACHE_SETS; set++)
        for (int way = 0; way < GA_CACHE_WAYS; way++) ga_release(window->cache.entries[set][way]);
    memset(&window->cache, 0, sizeof window->cache);
    ga_free_flush(&window->flush);
    for (int set = 0; set < GA_HABIT_SETS; set++)
        for (int way = 0; way < GA_HABIT_WAYS; way++) ga_free_takes(window->habits.of[set][way].take);
    free(window->habits.key.at);
    memset(&window->habits, 0, sizeof window->habits);
}

// How many blocks of dead nodes it keeps depends on that too.
static void free_spare_nodes(void) {
    ga_tally *own = ga_own_tally;
    for (int size = 0; own && size < GA_NODE_SIZES; size++)
        for (ga_array *x; (x = own->spares[size]); free(x)) own->spares[size] = x->next_dead;
    if (own) own->spare_bytes = 0;
}

// Works without a failure, and returns the blocks that are left once the caches have settled.
static int settle(const struct workload *w, af_backend backend) {
    attempt(w, backend, -1);
    // The scope keeps the latest error's message, so have one of those.
    afx_check(af_set_device(-7));
    afx_clear_error();
    OK(af_sync(-1));
    OK(af_device_gc());
    CHECK(!counts().handles && !pool_now().buffers);
    empty_cache_of_schedules();
    free_spare_nodes();
    return live;
}

static unsigned long long kernels_built(void) { return counts().kernels_compiled + counts().kernels_loaded; }

// Returns whether an allocation failed, and nothing else went wrong.
static bool fail_one(const struct workload *w, af_backend backend, long passes, int *expected) {
    unsigned long long built = kernels_built();
    bool good = attempt(w, backend, passes), reached = refused;
    int left = settle(w, backend);
    // The plan for little memory has kernels of its own, which stay in the cache. A leak would show again.
    if (good && kernels_built() > built) {
        *expected = left;
        return fail_one(w, backend, passes, expected);
    }
    return CHECK_THAT(left <= *expected, "%s with allocation %ld failed left %d blocks, not %d", w->name,
                      passes, left, *expected) &&
           good && reached;
}

static int wait_for(pid_t child) {
    int status = -1;
    if (child > 0) waitpid(child, &status, 0);
    return CHECK_THAT(WIFEXITED(status), "signal %d", WTERMSIG(status)) ? WEXITSTATUS(status) : -1;
}

// First, while the process has not computed, so that each child meets the allocations that happen only once.
TEST(Allocations, FailInTurnOnFirstUse) {
    enum { GO_ON, FINISHED, FAILED };
    if (getenv("AF_DEFAULT_BACKEND") && backend_in_use() != AF_BACKEND_CPU)
        SKIP("a GPU does not survive fork");
    for (const struct workload *w = workloads; w < workloads + LENGTH(workloads) && !test_failed(); w++) {
        fflush(NULL);
        pid_t child = fork();
        if (!child) _exit((int)ga_min(settle(w, AF_BACKEND_CPU), 255));
        int expected = wait_for(child), status = GO_ON;
        REQUIRE(expected > 0 && expected < 255);
        long passes = 0;
        for (; status == GO_ON; passes++) {
            if (!(child = fork())) {
                bool more = fail_one(w, AF_BACKEND_CPU, passes, &expected);
                fflush(NULL);
                _exit(test_failed() ? FAILED : more ? GO_ON : FINISHED);
            }
            status = wait_for(child);
        }
        CHECK_THAT(status == FINISHED && passes > 1, "%s, allocation %ld", w->name, passes - 1);
        printf("%s: %ld allocations\n", w->name, passes - 1);
        fflush(NULL);
    }
}

static void fail_in_turn(const struct workload *w, af_backend backend) {
    settle(w, backend);
    int expected = settle(w, backend);
    long passes = 0;
    for (int lasting = 0; lasting < 2; lasting++) {
        for_good = lasting;
        for (passes = 0; fail_one(w, backend, passes, &expected);) passes++;
        CHECK(passes > 0);
    }
    printf("%s: %ld allocations\n", w->name, passes);
}

TEST(Allocations, FailInTurn) {
    af_backend backend = backend_in_use();
    for (const struct workload *w = workloads; w < workloads + LENGTH(workloads); w++)
        if (!w->on_cpu_only || backend == AF_BACKEND_CPU) fail_in_turn(w, backend);
}

TEST(Allocations, FailInTurnInGradients) {
    if (backend_in_use() != AF_BACKEND_CPU) SKIP("the rules are the same on every backend");
    for (chosen = 0; chosen < PROPORTIONAL; chosen++)
        fail_in_turn(&(struct workload){"a gradient", gradients, true}, AF_BACKEND_CPU);
}
