// Calls take under 32 KiB of a small stack, from the process's very first, with every kernel still to be
// compiled.
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "threads/folder.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED false
#endif

enum {
    // A sanitizer has larger frames, and keeps its own state there. So it checks the calls, and not their
    // depth.
    STACK_BYTES = SANITIZED ? 3 << 20 : 128 << 10,
    GUARD_BYTES = 1 << 20,
    PROMISED_BYTES = 32 << 10,
    PAINT = 0xa5,
};

static unsigned char *stack;
static void (*body)(void);
static uintptr_t start;    // of what the body takes
static char problem[1024]; // its error

static void paint_stack(void) {
    if (!stack) {
        unsigned char *guard =
            mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (guard == MAP_FAILED || mprotect(guard + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE))
            abort();
        stack = guard + GUARD_BYTES;
    }
    if (!SANITIZED) memset(stack, PAINT, STACK_BYTES);
}

static void run_body(void) {
    start = (uintptr_t)__builtin_frame_address(0);
    afx_begin();
    body();
    afx_check(af_sync(-1));
    snprintf(problem, sizeof problem, "%s", afx_end() ? afx_error_message() : "");
}

static void *run_thread(void *unused) {
    run_body();
    return unused;
}

static void on_thread(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstack(&attributes, stack, STACK_BYTES) ||
        pthread_create(&thread, &attributes, run_thread, NULL))
        abort();
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

// The thread's own stack is large, and says nothing of the fiber's.
static void on_fiber(void) {
    static ucontext_t thread, fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    fiber.uc_link = &thread;
    makecontext(&fiber, run_body, 0);
    if (swapcontext(&thread, &fiber)) abort();
}

// Returns the bytes of the stack that the calls took.
static size_t measure(void (*run)(void), void (*calls)(void)) {
    body = calls;
    paint_stack();
    run();
    if (SANITIZED) return 0;
    const unsigned char *deepest = stack;
    while (*deepest == PAINT) deepest++;
    return start - (uintptr_t)deepest;
}

static void check(size_t taken) {
    printf("%zu bytes of stack\n", taken);
    CHECK_THAT(taken < PROMISED_BYTES, "the calls took %zu bytes of the stack", taken);
    CHECK_THAT(!*problem, "%s", problem);
}

static void check_with_no_kernels(void (*run)(void), void (*calls)(void)) {
    open_folder();
    check(measure(run, calls));
    remove_folder();
}

static void start_up(void) {
    if (!SANITIZED) afx_check(af_get_available_backends(&(int){0}));
    afx_create_array(&(float){1}, 1, &(dim_t){1}, f32);
}

// main() would open the drivers itself.
static size_t taken_at_start;
__attribute__((constructor)) static void before_main(void) { taken_at_start = measure(on_thread, start_up); }
TEST(SmallStack, OpensTheDrivers) { check(taken_at_start); }

#define STACK_TEST(name)                                                                                     \
    static void name(void);                                                                                  \
    TEST(SmallStack, name) { check_with_no_kernels(on_thread, name); }                                       \
    static void name(void)

// PoCL takes half a second for each kernel, and our code for the others is the same as on a GPU.
static bool few_kernels(void) { return backend_in_use() == AF_BACKEND_OPENCL && quick(); }

static af_array noise(dim_t rows, dim_t columns, af_dtype type) {
    void *data = random_data(type, rows * columns, 1, 1, 255, 100);
    af_array x = afx_create_array(data, 2, (dim_t[]){rows, columns}, type);
    free(data);
    return x;
}

static float first_of(af_array x) {
    float first = NAN;
    afx_get_scalar(&first, x);
    return first;
}

STACK_TEST(AddsTwoNumbers) {
    af_array one = afx_create_array(&(float){1}, 1, &(dim_t){1}, f32),
             two = afx_create_array(&(float){2}, 1, &(dim_t){1}, f32);
    CHECK(first_of(afx_add(one, two)) == 3);
    char *text = NULL;
    OK(af_info_string(&text, true));
    af_free_host(text);
    GIVES(AF_ERR_ARG, "dim", af_sum(&(af_array){NULL}, one, 9));
}

STACK_TEST(RunsLongAndDeepExpressions) {
    af_array x = noise(300, 300, f32), y = x;
    int rounds = few_kernels() ? 20 : 2000;
    for (int i = 0; i < rounds; i++) y = afx_add(y, 1);
    char *text = NULL;
    OK(afx_explain(&text, y));
    af_free_host(text);
    CHECK(first_of(y) == first_of(x) + (float)rounds);
    y = afx_exp(afx_div(afx_transpose(x, false), 255));
    afx_eval(afx_max(afx_div(y, afx_sum(y, 0)), 1));
    if (few_kernels()) return;
    afx_eval(afx_imax(afx_pow(afx_cast(x, c32), afx_randn(afx_dims(300, 300), c32)), 1).second);
    // The widest rows have the largest frame.
    afx_eval(afx_imin(noise(300, 300, take_device(0, c64) ? c64 : c32), 0).second);
    for (int i = 0; i < 200; i++)
        x = afx_assign_seq(x, 1, &(af_seq){i, i, 1}, afx_constant(i, afx_dims(1), f32));
    afx_eval(afx_join(1, afx_lookup(x, afx_range(afx_dims(300), 0, s32), 0), afx_shift(x, 1, 2, 0, 0)));
}

STACK_TEST(ScansAndSorts) {
    if (few_kernels()) SKIP("its kernels are slow to compile");
    af_array x = noise(1100, 300, f32);
    afx_eval(afx_accum(x, 0));
    afx_eval(afx_accum(noise(1100, 30, take_device(0, c64) ? c64 : c32), 1));
    afx_eval(afx_sort(x, 0, true));
    // The crowded keys are split again and again.
    afx_eval(afx_sort_index(afx_flat(afx_exp(afx_div(x, -4))), 0, true).second);
    afx_eval(afx_set_unique(afx_flat(x), false));
    afx_eval(afx_where(afx_gt(x, 100)));
    afx_eval(afx_median(x, 1));
    afx_eval(afx_topk(x, 5, 0, AF_TOPK_MAX).first);
    afx_eval(afx_sum_by_key(afx_range(afx_dims(1100), 0, s32), x, 0).second);
}

STACK_TEST(MultipliesAndFactors) {
    // OpenBLAS shares the larger among its threads.
    dim_t n = few_kernels() ? 8 : 400;
    af_array a = noise(n, n, f32), results[3] = {NULL};
    afx_eval(afx_matmul(a, a, AF_MAT_NONE, AF_MAT_TRANS));
    if (few_kernels()) return;
    afx_eval(afx_matmul(noise(n, n, c32), noise(n, 1, c32), AF_MAT_CTRANS, AF_MAT_NONE));
    afx_eval(afx_solve(a, a, AF_MAT_NONE));
    afx_eval(afx_cholesky(&(int){0}, afx_add(afx_identity(afx_dims(n, n), f32), 1), true));
    for (int svd = 0; svd < 2; svd++) {
        OK((svd ? af_svd : af_qr)(results, results + 1, results + 2, noise(150, 100, c32)));
        for (int i = 0; i < 3; i++) OK(af_eval(results[i])), af_release_array(results[i]);
    }
    af_array sparse = afx_create_sparse_array_from_dense(afx_lower(a, false), AF_STORAGE_CSR);
    afx_eval(afx_matmul(sparse, noise(n, 1, f32), AF_MAT_NONE, AF_MAT_NONE));
}

STACK_TEST(Transforms) {
    afx_eval(afx_fft(noise(64, 1, c32), 1, 0));
    if (few_kernels()) return;
    afx_eval(afx_fft(noise(10007, 1, c32), 1, 0));
    afx_eval(afx_fft_r2c(noise(1 << 17, 1, f32), 1, 0));
    af_array x = noise(360, 500, f32);
    afx_eval(afx_fft2(x, 1, 0, 0));
    afx_eval(afx_convolve2(x, noise(5, 5, f32), AF_CONV_DEFAULT, AF_CONV_SPATIAL));
    afx_eval(afx_convolve2(x, noise(40, 40, f32), AF_CONV_DEFAULT, AF_CONV_FREQ));
    afx_eval(afx_iir(noise(3, 1, f32), noise(3, 1, f32), x));
    afx_eval(afx_approx1(x, noise(9, 1, f32), AF_INTERP_CUBIC_SPLINE, 0));
}

STACK_TEST(FiltersImagesAndFindsFeatures) {
    if (few_kernels()) SKIP("its kernels are slow to compile");
    af_array x = noise(96, 96, f32), descriptors = NULL;
    afx_eval(afx_medfilt(x, 3, 3, AF_PAD_SYM));
    afx_eval(afx_medfilt(x, 15, 15, AF_PAD_SYM));
    afx_eval(afx_bilateral(x, 2, 30, false));
    afx_eval(afx_rotate(x, 1, true, AF_INTERP_BICUBIC));
    afx_eval(afx_histogram(x, 256, 0, 255));
    afx_eval(afx_regions(afx_canny(x, AF_CANNY_THRESHOLD_AUTO_OTSU, 0.3F, 0.7F, 3, false), AF_CONNECTIVITY_8,
                         f32));
    afx_eval(afx_nearest_neighbour(x, x, 0, 2, AF_SSD).first);
    af_array points = noise(40, 1, f32), others = afx_flip(points, 0);
    afx_eval(afx_homography(&(int){0}, points, others, points, others, AF_HOMOGRAPHY_RANSAC, 3, 50, f32));
    for (int orb = 0; orb < 2; orb++) {
        af_features features = NULL;
        if (!OK(orb ? af_orb(&features, &descriptors, x, 20, 100, 1.5F, 2, true)
                    : af_gloh(&features, &descriptors, x, 3, 0.01F, 10, 1.6F, false, 1 / 255.0F, 0.05F)))
            continue;
        OK(af_eval(descriptors));
        af_release_array(descriptors);
        af_release_features(features);
    }
}

STACK_TEST(SavesAndLoadsFiles) {
    af_array x = noise(64, 64, f32), read = NULL;
    afx_save_array("x", x, in_folder("x.af"), false);
    afx_save_array("y", x, in_folder("x.af"), true);
    CHECK(first_of(afx_read_array_key(in_folder("x.af"), "y")) == first_of(x));
    char *text = NULL;
    afx_array_to_string(&text, "x", x, 4, false);
    af_free_host(text);
    if (few_kernels()) return;
    OK(afx_write_npy(x, in_folder("x.npy")));
    if (OK(afx_read_npy(&read, in_folder("x.npy")))) af_release_array(read);
    FILE *file = fopen(in_folder("x.mtx"), "w");
    REQUIRE(file);
    fputs("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 0.5\n", file);
    fclose(file);
    if (OK(afx_read_mtx(&read, in_folder("x.mtx"), f32))) af_release_array(read);

    const char *name = "x";
    OK(afx_write_csv(in_folder("x.csv.gz"), x, NULL, NULL));
    if (OK(afx_read_csv(&read, NULL, in_folder("x.csv.gz"), f32, NULL))) af_release_array(read);
    OK(afx_write_npz(in_folder("x.npz"), 1, &name, &x, true));
    if (OK(afx_read_npz(&read, in_folder("x.npz"), name))) af_release_array(read);
    OK(afx_write_safetensors(in_folder("x.safetensors"), 1, &name, &x, NULL));
    if (OK(afx_read_safetensors(&read, in_folder("x.safetensors"), name))) af_release_array(read);

    static const char *const images[] = {"x.png", "x.jpg", "x.tif", "x.bmp", "x.ppm"};
    for (int i = 0; i < LENGTH(images); i++) {
        af_err error = af_save_image(in_folder(images[i]), afx_tile(x, 1, 1, 3, 1));
        // A codec's library may be absent.
        if (error != AF_ERR_LOAD_LIB && OK(error)) afx_eval(afx_load_image(in_folder(images[i]), true));
    }
}

TEST(SmallStack, WorksOnAFiber) {
    if (SANITIZED) SKIP("a sanitizer would have to be told of the fiber");
    check_with_no_kernels(on_fiber, MultipliesAndFactors);
}
