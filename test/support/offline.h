// The absent GPU that tests compile for: an H100, or with GPUARRAY_TEST_ARCHITECTURE=oldest or newest, that
// end of the range that NVRTC offers.
#pragma once

#include "backend/cuda/cuda.h"
#include "backend/cuda/driver.h"

// A cubin from malloc(), or PTX if the target says so. NULL, with the call failed, if the source does not
// compile.
static inline char *test_compile_for(ga_cuda_target target, const char *source, size_t *bytes) {
    ga_device device = ga_cuda_offline_device;
    device.driver = &(ga_cuda_device){.target = target};
    if (ga_failed() || !ga_vendor_enter()) return NULL;
    char *binary = ga_cuda_backend.compile(&device, NULL, source, bytes);
    ga_vendor_leave();
    return binary;
}

// False, with the call failed, if there is no NVRTC.
static inline bool test_describe_nvrtc(ga_nvrtc *nvrtc) {
    ga_text report = {0};
    if (ga_failed() || !ga_vendor_enter()) return false;
    bool described = ga_nvrtc_describe(nvrtc, &report) || ga_fail(AF_ERR_LOAD_LIB, "%s", report.data);
    ga_vendor_leave();
    free(report.data);
    return described;
}

// The size of the source's cubin, or 0 with the call failed.
static inline size_t test_cubin_bytes(const char *source) {
    ga_cuda_target target = ((const ga_cuda_device *)ga_cuda_offline_device.driver)->target;
    const char *end = getenv("GPUARRAY_TEST_ARCHITECTURE");
    ga_nvrtc nvrtc;
    if (end && test_describe_nvrtc(&nvrtc))
        target.architecture = nvrtc.known.at[strcmp(end, "oldest") ? nvrtc.known.count - 1 : 0];
    size_t bytes = 0;
    free(test_compile_for(target, source, &bytes));
    return bytes;
}
