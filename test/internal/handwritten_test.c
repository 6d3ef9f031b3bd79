// The kernels that are written by hand, where the tests of the API cannot reach them without a GPU.
#include <gpuarray.h>
#include <math.h>
#include <stdlib.h>

#include "core/boundary.h"
#include "ops/reduce/scan.h"
#include "ops/reduce/sort.h"
#include "support/c_test.h"

#ifdef GA_WITH_CUDA
#include "support/offline.h"

static const ga_device *const offline = &ga_cuda_offline_device;

// Ends the call that made the source. False, with the test skipped, if there is no NVRTC.
static bool compile(ga_text *source, const char *name, af_dtype type) {
    size_t bytes = test_cubin_bytes(source->data);
    free(source->data);
    af_err error = ga_end();
    if (error == AF_ERR_LOAD_LIB) {
        test_skip(ga_last_error());
        return false;
    }
    return CHECK_THAT(!error && bytes, "%s for %s: %s", name, ga_types[type].name, ga_last_error());
}

static bool compile_primitive(ga_primitive kernel, af_dtype type) {
    ga_text source = {0};
    ga_primitive_source(&source, offline, &kernel);
    return compile(&source, kernel.file, type);
}

static const af_dtype compute_types[] = {s32, u32, s64, u64, f32, f64, c32, c64};

// Each type meets each operation, and each kernel with and without heads.
TEST(Nvrtc, CompilesTheScans) {
    static const ga_op ops[] = {ga_op_add, ga_op_mul, ga_op_min, ga_op_max};
    for (int t = 0; t < GA_LENGTH(compute_types); t++)
        for (int variant = 0; variant < 4; variant++) {
            af_dtype type = compute_types[t];
            ga_begin(__func__);
            if (!compile_primitive(
                    ga_scan_kernel(ops[(t + variant) % 4], type, variant & 1, variant & 2, false), type))
                return;
        }
}

TEST(Nvrtc, CompilesTheScansOfPartialProducts) {
    static const af_dtype types[] = {f32, f64, c32, c64};
    for (int t = 0; t < GA_LENGTH(types); t++) {
        ga_begin(__func__);
        if (!compile_primitive(ga_scan_kernel(ga_op_mul, types[t], t % 2, t / 2, true), types[t])) return;
    }
}

TEST(Nvrtc, CompilesTheSorts) {
    static const af_dtype types[] = {s8, f16, f32, s64, f64};
    for (int t = 0; t < GA_LENGTH(types); t++)
        for (int variant = 0; variant < 6; variant++) {
            bool positions = variant / 3;
            dim_t length = t % 2 == 0 && !positions ? (dim_t)1 << 33 : 1000;
            ga_begin(__func__);
            ga_sort_kernels kernels = ga_sort_kernels_for(offline, types[t], length, positions);
            ga_primitive each[] = {kernels.count, kernels.move, kernels.short_runs};
            if (!compile_primitive(each[variant % 3], types[t])) return;
        }
}

// An item's types take turns, since compiling them all would take minutes.
TEST(Nvrtc, CompilesTheItems) {
    for (int i = 0; ga_items[i]; i++) {
        af_dtype types[GA_TYPES];
        int count = 0;
        for (int t = 0; t < GA_TYPES; t++)
            if (ga_items[i]->loops[t]) types[count++] = (af_dtype)t;
        for (int t = 0; t < count; t++) {
            if (t != i % count && !getenv("GPUARRAY_TEST_EVERY_TYPE")) continue;
            ga_text source = {0};
            ga_begin(__func__);
            ga_item_source(&source, offline, ga_items[i], types[t]);
            if (!compile(&source, ga_items[i]->name, types[t])) return;
        }
    }
}

#else
TEST(Nvrtc, CompilesEveryKernel) { SKIP("the library was built without CUDA"); }
#endif

// Checks the running sums of i % 7 along columns, and that one kernel made them.
static void check_one_pass(af_dtype type, dim_t length, dim_t columns) {
    dim_t count = length * columns, wrong = 0;
    int64_t *values = malloc(count * sizeof *values), sum = 0;
    REQUIRE(values);
    for (dim_t i = 0; i < count; i++) values[i] = i % 7;
    afx_stats before = AFX_STATS_INIT, after = AFX_STATS_INIT;
    afx_begin();
    af_array x = afx_eval(afx_cast(afx_create_array(values, afx_dims(length, columns), s64), type));
    afx_check(afx_get_stats(&before));
    af_array sums = afx_eval(afx_accum(x, 0));
    afx_check(afx_get_stats(&after));
    afx_check(af_get_data_ptr(values, afx_cast(sums, s64)));
    CHECK_THAT(!afx_end(), "%s", afx_error_message());
    for (dim_t i = 0; i < count; i++) {
        sum = (i % length ? sum : 0) + i % 7;
        wrong += values[i] != sum;
    }
    CHECK_THAT(!wrong, "%lld wrong in %lld x %lld", wrong, length, columns);
    CHECK(after.kernels_launched - before.kernels_launched == 1);
    free(values);
}

// Checks a running product of f32 that overflows in its first half, and comes back in its second.
static void check_product(dim_t half) {
    float *values = malloc(2 * half * sizeof *values);
    REQUIRE(values);
    for (dim_t i = 0; i < 2 * half; i++) values[i] = i < half ? 2 : 0.5F;
    afx_begin();
    af_array x = afx_create_array(values, afx_dims(2 * half), f32);
    afx_check(af_get_data_ptr(values, afx_scan(x, 0, AF_BINARY_MUL, true)));
    CHECK_THAT(!afx_end(), "%s", afx_error_message());
    dim_t wrong = 0;
    for (dim_t i = 0; i < 2 * half; i++)
        wrong += values[i] != ldexpf(1, (int)ga_min(i + 1, 2 * half - i - 1));
    CHECK_THAT(!wrong, "%lld wrong products", wrong);
    free(values);
}

// OpenCL on a CPU runs a started group to its end on a thread of its own, so there too groups may wait.
TEST(Scan, TakesOnePassWhereGroupsMayWait) {
    if (af_set_backend(AF_BACKEND_OPENCL)) SKIP("there is no OpenCL device");
    ga_begin(__func__);
    ga_device *device = (ga_device *)ga_this_device();
    REQUIRE(!ga_end());
    if (device->gpu && !device->forward_progress)
        SKIP("the OpenCL device's groups cannot wait for each other");
    device->forward_progress = true;
    // One, two and three levels of the board, and lines that end inside tiles.
    static const dim_t tiles[] = {2, 32, 33, 1060};
    for (int i = 0; i < GA_LENGTH(tiles); i++) check_one_pass(s32, tiles[i] * 6912 - i, 1);
    check_one_pass(s64, 150001, 3);
    check_product(70001);
}
