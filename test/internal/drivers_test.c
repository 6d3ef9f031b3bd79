// The loader, the plan cache, OpenCL's choice of devices, and CUDA's compiler, errors and waits.
#include <math.h>
#include <string.h>

#include <gpuarray.h>

#include "core/boundary.h"
#include "core/call.h"
#include "core/loader.h"
#include "core/plans.h"
#include "support/c_test.h"

#ifdef GA_WITH_CUDA
#include "backend/cuda/cuda.h"
#include "backend/cuda/driver.h"
#endif

#define PRESENT(X) X(floor) X(ceil)
#define ABSENT(X) X(floor) X(ga_begin)
static struct { PRESENT(GA_SYMBOL_FIELD) } maths;
static struct { ABSENT(GA_SYMBOL_FIELD) } partial;
static ga_library whole = {GA_LIBRARY("libm.so.6", maths, PRESENT), .remedy = "install it"};
static ga_library too_old = {GA_LIBRARY("libm.so.6", partial, ABSENT), .remedy = "update it"};
static ga_library missing = {GA_LIBRARY("libnothing.so.1", partial, ABSENT), .folder = "/",
                             .remedy = "install it"};

static af_err open_library(ga_library *library) {
    ga_begin(__func__);
    ga_library_open(library);
    return ga_end();
}

static bool said(const char *words) { return strstr(ga_last_error(), words) != NULL; }

TEST(Loader, FillsInTheTable) {
    REQUIRE(open_library(&whole) == AF_SUCCESS);
    CHECK(maths.floor(1.5) == 1 && maths.ceil(1.5) == 2);
}

TEST(Loader, NamesWhatIsMissingAndTheRemedyEachTime) {
    for (int i = 0; i < 2; i++) {
        CHECK(open_library(&missing) == AF_ERR_LOAD_LIB && said("libnothing.so.1") && said("install it"));
        CHECK(open_library(&too_old) == AF_ERR_LOAD_LIB && said("ga_begin") && said("update it"));
    }
}

static ga_fft_plan *destroyed;
static void destroy(void *plan) { destroyed = plan; }

TEST(Plans, EvictTheLeastRecentlyUsed) {
    ga_cached_plan *cache = NULL;
    ga_fft_plan plans[3];
    for (int i = 0; i < 3; i++)
        plans[i] = (ga_fft_plan){.shape = {.rank = 1, .lengths = {2 + i}, .batch = 1}};
    ga_set_plan_limit(2);
    ga_fft_plan_put(&cache, &plans[0], destroy);
    ga_fft_plan_put(&cache, &plans[1], destroy);
    CHECK(ga_fft_plan_take(&cache, &plans[0]) == &plans[0]);
    CHECK(ga_fft_plan_take(&cache, &plans[0]) == NULL);
    ga_fft_plan_put(&cache, &plans[0], destroy);
    CHECK(destroyed == NULL);
    ga_fft_plan_put(&cache, &plans[2], destroy);
    CHECK(destroyed == &plans[1]);
    ga_set_plan_limit(0);
    ga_fft_plan_put(&cache, &plans[1], destroy);
    CHECK(cache == NULL);
}

// Counts the devices with AF_OPENCL_DEVICE_TYPE set, which must say why there are none.
static int opencl_devices(const char *type, int *gpus) {
    static ga_device devices[GA_MAX_DEVICES];
    ga_text report = {0};
    setenv("AF_OPENCL_DEVICE_TYPE", type, 1);
    ga_begin(__func__);
    int count = ga_opencl_backend.probe(devices, &report);
    CHECK(ga_end() == AF_SUCCESS);
    CHECK(report.data && (count || !*type || strstr(report.data, "AF_OPENCL_DEVICE_TYPE")));
    free(report.data);
    *gpus = 0;
    while (*gpus < count && devices[*gpus].gpu) ++*gpus;
    return count;
}

TEST(OpenCl, ListsGpusFirstAndOnlyTheTypeAskedFor) {
    int leading = 0, gpus = 0, all = opencl_devices("", &leading);
    if (!all) SKIP("there is no OpenCL device");
    CHECK(opencl_devices("GPU", &gpus) == leading && gpus == leading);
    CHECK(leading + opencl_devices("cpu", &gpus) + opencl_devices("ACC", &gpus) == all);
    CHECK(opencl_devices("ALL", &gpus) == all);
    CHECK(opencl_devices("fast", &gpus) == 0);
}

#ifdef GA_WITH_CUDA
// Whether it gave an ELF file.
static af_err compile(const char *source, bool *cubin) {
    ga_begin(__func__);
    size_t bytes = 0;
    char *binary = NULL;
    if (ga_vendor_enter()) {
        binary = ga_cuda_backend.compile(&ga_cuda_offline_device, NULL, source, &bytes);
        ga_vendor_leave();
    }
    *cubin = binary && bytes > 4 && !memcmp(binary, "\177ELF", 4);
    free(binary);
    return ga_end();
}

TEST(Nvrtc, ReportsItsLogAndThenCompiles) {
    bool cubin = false;
    af_err error = compile("__global__ void ga_main() { misspelt(); }", &cubin);
    if (error == AF_ERR_LOAD_LIB) SKIP(ga_last_error());
    CHECK(error == AF_ERR_INTERNAL && !cubin && said("misspelt"));
    CHECK(compile("__global__ void ga_main(float *x) { *x = sinf(*x); }", &cubin) == AF_SUCCESS && cubin);
}

static CUresult no_words(CUresult result, const char **words) {
    *words = NULL;
    return result;
}

static bool is_reported_sticky(int result) {
    ga_cuda_api real = ga_cu;
    ga_cu.cuGetErrorName = no_words;
    ga_begin(__func__);
    ga_cuda_check((CUresult)result, "a function");
    ga_cu = real;
    return ga_end() == AF_ERR_RUNTIME && said("sticky");
}

TEST(Cuda, CallsStickyWhatLeavesTheProcessUnusable) {
    static const int sticky[] = {214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
    for (int i = 0; i < GA_LENGTH(sticky); i++)
        CHECK_THAT(is_reported_sticky(sticky[i]), "error %d", sticky[i]);
    CHECK(!is_reported_sticky(CUDA_ERROR_OUT_OF_MEMORY) && !is_reported_sticky(CUDA_ERROR_INVALID_VALUE));
}

// cuFFT calls the driver without our table, so the spies see only our own waits.
static ga_cuda_api unwatched;
static int wide_waits;

static bool is_legacy(CUstream stream) { return !stream || stream == CU_STREAM_LEGACY; }

static CUresult spy_on_stream_sync(CUstream stream) {
    wide_waits += is_legacy(stream);
    return unwatched.cuStreamSynchronize(stream);
}

static CUresult spy_on_record(CUevent event, CUstream stream) {
    wide_waits += is_legacy(stream);
    return unwatched.cuEventRecord(event, stream);
}

static CUresult spy_on_context_sync(void) {
    wide_waits++;
    return unwatched.cuCtxSynchronize();
}

TEST(Cuda, ANewPlanMakesNoWaitForOtherStreams) {
    if (af_set_backend(AF_BACKEND_CUDA) != AF_SUCCESS) SKIP(ga_last_error());
    unwatched = ga_cu;
    ga_cu.cuStreamSynchronize = spy_on_stream_sync;
    ga_cu.cuEventRecord = spy_on_record;
    ga_cu.cuCtxSynchronize = spy_on_context_sync;
    afx_begin();
    // More lengths than the cache holds, primes among them.
    for (dim_t length = 1000; length < 1014; length++) {
        af_array impulse = afx_identity(afx_dims(length), c32);
        af_array magnitudes = afx_abs(afx_fft(afx_shift(impulse, 7, 0, 0, 0), 1, 0));
        CHECK(afx_max_all(afx_abs(afx_sub(magnitudes, 1))) < 1e-5);
    }
    CHECK(afx_end() == AF_SUCCESS);
    ga_cu = unwatched;
    CHECK(wide_waits == 0);
}
#endif
