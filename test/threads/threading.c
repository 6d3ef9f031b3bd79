// The cases of ArrayFire's threading test, under its names, with our own inputs and references.
// Those that use a vendor's library are in threading_libraries.c.
#include <math.h>
#include <stdlib.h>

#include "threads/support.h"

enum { MANY = 32 };

static int repeats(int on_gpu) { return quick() || backend_in_use() == AF_BACKEND_CPU ? 10 : on_gpu; }

static void empty_pool(void) {
    OK(af_device_gc());
    pool_state pool = pool_now();
    CHECK(!pool.bytes && !pool.buffers && !pool.locked_bytes && !pool.locked_buffers);
    OK(af_set_mem_step_size(1024));
}

// Grey images are dilated, and colour ones eroded.
static struct image {
    dim_t rows, columns, channels;
    float *pixels;
    af_array array;
} images[] = {{.rows = 256, .columns = 256, .channels = 1},
              {.rows = 301, .columns = 127, .channels = 1},
              {.rows = 128, .columns = 96, .channels = 3},
              {.rows = 67, .columns = 259, .channels = 3}};

static float morphed(const struct image *image, dim_t place) {
    dim_t row = place % image->rows, column = place / image->rows % image->columns;
    float best = image->pixels[place];
    for (dim_t j = -1; j <= 1; j++)
        for (dim_t i = -1; i <= 1; i++) {
            if (row + i < 0 || row + i >= image->rows || column + j < 0 || column + j >= image->columns)
                continue;
            float value = image->pixels[place + i + j * image->rows];
            best = image->channels == 1 ? fmaxf(best, value) : fminf(best, value);
        }
    return best;
}

static void morph(int index) {
    const struct image *image = &images[index];
    take_device(index, f32);
    afx_begin();
    af_array mask = afx_constant(1, afx_dims(3, 3), f32), result = NULL;
    for (int i = repeats(1000); i > 0; i--) {
        result = afx_eval((image->channels == 1 ? afx_dilate : afx_erode)(image->array, mask));
        afx_carry(mask, result);
    }
    dim_t count = image->rows * image->columns * image->channels, wrong = 0;
    float *got = fetch(result, f32, count);
    for (dim_t i = 0; i < count; i++) wrong += got[i] != morphed(image, i);
    if (END_SCOPE()) CHECK_THAT(!wrong, "%lld pixels of image %d are wrong", wrong, index);
    free(got);
}

TEST(Threading, SetPerThreadActiveDevice) {
    afx_begin();
    for (struct image *image = images; image < images + LENGTH(images); image++) {
        image->pixels = random_data(f32, image->rows * image->columns * image->channels, 1, 0, 255, 100);
        image->array =
            afx_create_array(image->pixels, afx_dims(image->rows, image->columns, image->channels), f32);
    }
    run_threads(LENGTH(images), morph);
    END_SCOPE();
    for (int i = 0; i < LENGTH(images); i++) free(images[i].pixels);
}

static af_array constants[2];

static void read_constants(int index) {
    static af_err (*const operations[])(af_array *, af_array, af_array, bool) = {af_add, af_sub, af_div,
                                                                                 af_mul};
    static const float expected[] = {2, 0, 1, 1};
    af_array a = NULL, b = NULL, result = NULL;
    afx_begin();
    a = afx_take(af_retain_array(&a, constants[0]), &a);
    b = afx_take(af_retain_array(&b, constants[1]), &b);
    for (int i = 0; i < 30; i++)
        result = afx_binary("an operation", operations[index % 4], AFX_OPERAND(a), AFX_OPERAND(b));
    // Some threads store a constant while the others are still reading its recipe.
    if (index >= 4) afx_eval(index % 2 ? a : b);
    float *got = fetch(result, f32, 10000);
    int wrong = 0;
    for (int i = 0; i < 10000; i++) wrong += got[i] != expected[index % 4];
    if (END_SCOPE()) CHECK(!wrong);
    free(got);
}

TEST(Threading, SimultaneousRead) {
    for (int round = 0; round < 10; round++) {
        afx_begin();
        for (int i = 0; i < 2; i++) constants[i] = afx_constant(1, afx_dims(100, 100), f32);
        run_threads(8, read_constants);
        END_SCOPE();
    }
}

static void hold_an_array(int index) {
    afx_begin();
    afx_randu(afx_dims(5, 5), f32);
    meet();
    if (!index) CHECK(pool_now().locked_buffers == MANY);
    meet();
    END_SCOPE();
}

TEST(Threading, MemoryManagementScope) {
    empty_pool();
    run_threads(MANY, hold_an_array);
    pool_state pool = pool_now();
    CHECK(pool.buffers == MANY && pool.bytes == (size_t)MANY * 1024);
    CHECK(!pool.locked_buffers && !pool.locked_bytes);
}

static void drop_constants(int index) {
    for (int i = 0; i < 100; i++) {
        af_array constant = NULL;
        OK(af_constant(&constant, index, afx_dims(5, 5), f32));
        OK(af_release_array(constant));
    }
}

TEST(Threading, MemoryManagement_JIT_Node) {
    empty_pool();
    run_threads(MANY, drop_constants);
    pool_state pool = pool_now();
    CHECK(!pool.bytes && !pool.buffers && !pool.locked_bytes && !pool.locked_buffers);
}

enum { LIMIT = 16 << 20, MOST_KEPT = LIMIT / 1024 };

static void fill_the_pool(int index) {
    af_array *kept = calloc(MOST_KEPT + 1, sizeof *kept);
    int count = 0, failures = 0;
    for (dim_t length = 110;
         failures < 5 && CHECK_THAT(count <= MOST_KEPT, "thread %d passed the cap", index); length += 10) {
        af_array vector = NULL;
        af_err error = af_randu(&vector, 1, &length, f32);
        if (!error) error = af_eval(kept[count++] = vector);
        if (error) failures += GIVES(AF_ERR_NO_MEM, "", error) ? 1 : 5;
        CHECK(pool_now().bytes <= LIMIT);
        for (int i = 0; length % 200 == 0 && i < 5 && count; i++) OK(af_release_array(kept[--count]));
    }
    meet();
    while (count) OK(af_release_array(kept[--count]));
    free(kept);
}

TEST(Threading, MemoryManagerStressTest) {
    empty_pool();
    OK(afx_set_memory_limit(LIMIT));
    run_threads(MANY, fill_the_pool);
    // All that the threads left in the cache gives way to one large array.
    af_array large = NULL;
    OK(af_create_handle(&large, afx_dims(LIMIT), u8));
    OK(af_release_array(large));
    OK(afx_set_memory_limit(0));
    empty_pool();
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void sort_columns(int index) {
    afx_begin();
    afx_check(af_set_seed((unsigned long long)index));
    af_array input = afx_randu(afx_dims(100, 100), f32), sorted = NULL;
    for (int i = quick() ? 2 : repeats(100); i > 0; i--) {
        sorted = afx_eval(afx_sort(input, 0, true));
        afx_carry(input, sorted);
    }
    float *expected = fetch(input, f32, 10000), *got = fetch(sorted, f32, 10000);
    int wrong = 0;
    for (int i = 0; i < 10000; i += 100) qsort(expected + i, 100, sizeof *expected, ascending);
    for (int i = 0; i < 10000; i++) wrong += got[i] != expected[i];
    if (END_SCOPE()) CHECK(!wrong && got[0] < got[99]);
    free(expected);
    free(got);
}

TEST(Threading, Sort) {
    empty_pool();
    run_threads(MANY, sort_columns);
}
