// Devices that this machine may not have: the choices that are made for them, and drivers that stand in for
// theirs.
#include <gpuarray.h>
#include <stdio.h>

#include "backend/opencl/driver.h"
#include "backend/opencl/groups.h"
#include "core/boundary.h"
#include "core/context.h"
#include "support/c_test.h"

static bool has(const char *text, const char *words) {
    return CHECK_THAT(text && strstr(text, words), "'%s' is not in: %s", words, text ? text : "");
}

TEST(Toolkit, IsTheSystemsUnlessThatCannotServe) {
    static const char *const companions[] = {NULL};
    const ga_library in_toolkit = {.folder = "/", .companions = companions}, alone = {0};
    ga_library_choice choice = ga_choose_copy(&in_toolkit, GA_COPY_SERVES);
    CHECK(!choice.from_folder && !choice.with_companions);
    choice = ga_choose_copy(&in_toolkit, GA_COPY_ABSENT);
    CHECK(choice.from_folder && !choice.with_companions);
    choice = ga_choose_copy(&in_toolkit, GA_COPY_LACKING);
    CHECK(choice.from_folder && choice.with_companions);
    choice = ga_choose_copy(&alone, GA_COPY_LACKING);
    CHECK(!choice.from_folder && !choice.with_companions);
}

TEST(GroupSize, KeepsToThreadsAndLocalMemory) {
    static const struct {
        ga_group_limits limits;
        int size;
    } cases[] = {
        {{1024, 48 << 10, true}, 256}, {{1024, 32 << 10, true}, 128},       {{256, 32 << 10, false}, 256},
        {{4096, 2 << 20, false}, 256}, {{255, 64 << 10, false}, 128},       {{12, 32 << 10, false}, 8},
        {{256, 16 << 10, false}, 128}, {{256, (32 << 10) - 1, false}, 128}, {{256, 1 << 10, false}, 8},
        {{1, 32 << 10, false}, 1},     {{0, 32 << 10, false}, 0},           {{256, 0, false}, 0}};
    for (int i = 0; i < GA_LENGTH(cases); i++)
        CHECK_THAT(ga_opencl_group_size(cases[i].limits) == cases[i].size, "case %d", i);
}

// OpenCL's real device, behind functions that change its answers.

static ga_opencl_api real;

static ga_device *opencl_device(void) {
    if (af_set_backend(AF_BACKEND_OPENCL)) return NULL;
    real = ga_cl;
    ga_begin(__func__);
    ga_device *device = (ga_device *)ga_this_device();
    return ga_end() ? NULL : device;
}

static cl_int one_thread(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t bytes,
                         void *answer, size_t *given) {
    cl_int status = real.clGetKernelWorkGroupInfo(kernel, device, what, bytes, answer, given);
    if (what == CL_KERNEL_WORK_GROUP_SIZE) *(size_t *)answer = 1;
    return status;
}

TEST(OpenCl, NamesTheRemedyForAKernelThatNeedsSmallerGroups) {
    if (!opencl_device()) SKIP("there is no OpenCL device");
    ga_cl.clGetKernelWorkGroupInfo = one_thread;
    afx_begin();
    afx_sum_all(afx_range(afx_dims(100), 0, s16));
    CHECK(afx_end() == AF_ERR_NOT_SUPPORTED);
    has(afx_error_message(), "set AF_OPENCL_GROUP_SIZE=1");
    ga_cl = real;
    afx_begin();
    CHECK(afx_sum_all(afx_range(afx_dims(100), 0, s16)) == 4950);
    CHECK(afx_end() == AF_SUCCESS);
}

TEST(OpenCl, NamesTheLimitOfOneBuffer) {
    const ga_device *device = opencl_device();
    if (!device) SKIP("there is no OpenCL device");
    size_t bytes = ((const ga_opencl_device *)device->driver)->largest_buffer + (1 << 20);
    if (device->warp || bytes > device->memory) SKIP("one buffer may fill this device");
    void *memory = NULL;
    CHECK(af_alloc_device_v2(&memory, (dim_t)bytes) == AF_ERR_NO_MEM);
    has(ga_last_error(), "CL_DEVICE_MAX_MEM_ALLOC_SIZE");
}

TEST(OpenCl, TakesADoubleForAFloatOnADeviceWithoutThem) {
    ga_device *device = opencl_device();
    if (!device) SKIP("there is no OpenCL device");
    bool doubles = device->doubles;
    device->doubles = false;
    afx_begin();
    af_array image = afx_constant(5, afx_dims(2, 2), u8), half = afx_mul(image, 0.5);
    CHECK(afx_get_type(half) == f32 && afx_sum_all(half) == 10);
    CHECK(afx_get_type(afx_select(afx_gt(image, 0.5), 1.0, 0)) == f32);
    CHECK(afx_get_type(afx_clamp(image, 0.5, 1.5)) == f32);
    CHECK_THAT(!afx_end(), "%s", afx_error_message());
    device->doubles = doubles;
}

static cl_int named_rusticl(cl_platform_id platform, cl_platform_info what, size_t bytes, void *answer,
                            size_t *given) {
    cl_int status = real.clGetPlatformInfo(platform, what, bytes, answer, given);
    if (what == CL_PLATFORM_NAME) snprintf(answer, bytes, "rusticl");
    return status;
}

static cl_int loses_the_first(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                              size_t bytes, void *to, cl_uint count, const cl_event *after, cl_event *event) {
    cl_int status = real.clEnqueueReadBuffer(queue, buffer, blocks, offset, bytes, to, count, after, event);
    *(float *)to = 0;
    return status;
}

// Describes the active device again, as if the user had added it.
static af_err describe_again(ga_device *device) {
    ga_opencl_device own;
    ga_begin(__func__);
    const ga_opencl_context *context = ga_current()->driver;
    ga_opencl_describe(device, &own, context->device->id, context->handle, NULL);
    return ga_end();
}

TEST(OpenCl, RefusesRusticlOnlyIfItFailsTheTrial) {
    if (!opencl_device()) SKIP("there is no OpenCL device");
    ga_device device;
    ga_cl.clGetPlatformInfo = named_rusticl;
    CHECK_THAT(!describe_again(&device), "%s", ga_last_error());
    ga_cl.clEnqueueReadBuffer = loses_the_first;
    CHECK(describe_again(&device) == AF_ERR_NOT_SUPPORTED);
    has(ga_last_error(), "install a later Mesa");
    ga_cl = real;
}

TEST(OpenCl, TakesALimitOnGroupsFromItsVariable) {
    const ga_device *active = opencl_device();
    if (!active) SKIP("there is no OpenCL device");
    ga_device device;
    setenv("AF_OPENCL_GROUP_SIZE", "24", 1);
    CHECK(!describe_again(&device) && device.group_size == ga_min(16, active->group_size) && !device.warp);
    unsetenv("AF_OPENCL_GROUP_SIZE");
}

#ifdef GA_WITH_CUDA
#include "support/offline.h"

static const ga_nvrtc cuda_12_4 = {12040, {14, {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90}}};
static const ga_nvrtc cuda_13_0 = {13000, {12, {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121}}};

TEST(Architecture, IsTheGpusOwnOrPtxForTheNearestBelow) {
    static const struct {
        const ga_nvrtc *nvrtc;
        int gpu;
        ga_cuda_target target;
    } cases[] = {{&cuda_13_0, 90, {90, false}},   {&cuda_13_0, 75, {75, false}},
                 {&cuda_13_0, 121, {121, false}}, {&cuda_13_0, 70, {0, false}},
                 {&cuda_13_0, 61, {0, false}},    {&cuda_13_0, 107, {103, true}},
                 {&cuda_13_0, 130, {121, true}},  {&cuda_12_4, 61, {61, false}},
                 {&cuda_12_4, 120, {90, true}},   {&cuda_12_4, 37, {0, false}}};
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        ga_cuda_target target = ga_cuda_target_for(cases[i].gpu, &cases[i].nvrtc->known);
        CHECK_THAT(target.architecture == cases[i].target.architecture && target.ptx == cases[i].target.ptx,
                   "case %d", i);
    }
}

// A driver with a GPU of every architecture, which is also its number.

static CUresult get_gpu(CUdevice *gpu, int number) {
    *gpu = number;
    return CUDA_SUCCESS;
}

static CUresult get_name(char *name, int bytes, CUdevice gpu) {
    snprintf(name, bytes, "GPU %d", gpu);
    return CUDA_SUCCESS;
}

static CUresult get_memory(size_t *bytes, CUdevice gpu) {
    *bytes = (size_t)gpu << 30;
    return CUDA_SUCCESS;
}

static CUresult get_attribute(int *value, CUdevice_attribute which, CUdevice gpu) {
    *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? gpu % 10 : gpu / 10;
    return CUDA_SUCCESS;
}

// `compiler` is null for a GPU that must be left out, and `words` for one that needs no remark.
static void check_gpu(int gpu, const ga_nvrtc *nvrtc, const char *compiler, const char *words) {
    ga_cuda_api driver = ga_cu;
    ga_cu = (ga_cuda_api){.cuDeviceGet = get_gpu,
                          .cuDeviceGetName = get_name,
                          .cuDeviceTotalMem = get_memory,
                          .cuDeviceGetAttribute = get_attribute};
    ga_device device;
    ga_cuda_device own;
    ga_text report = {0};
    CHECK(ga_cuda_describe(&device, &own, gpu, nvrtc, &report) == (compiler != NULL));
    ga_cu = driver;
    if (compiler) has(device.compiler, compiler);
    if (words) has(report.data, words);
    CHECK(words || !report.data);
    free(report.data);
}

TEST(Cuda, SaysWhatBecomesOfAGpuThatNvrtcDoesNotKnow) {
    check_gpu(90, &cuda_13_0, "NVRTC 13000 sm_90a ", NULL);
    check_gpu(120, &cuda_12_4, "NVRTC 12040 compute_90 ", "does not know GPU 120");
    check_gpu(70, &cuda_13_0, NULL, "is 7.0, and this NVRTC needs 7.5; build gpuarray with CUDA 12");
    check_gpu(37, &cuda_12_4, NULL, "needs 5.0; use OpenCL");
}

// The driver would fuse a product and a sum that did not name their rounding.
TEST(Nvrtc, GivesPtxThatRoundsEachStepForALaterGpu) {
    ga_nvrtc nvrtc = {0};
    ga_cuda_target target = {0};
    size_t bytes = 0;
    ga_begin(__func__);
    if (test_describe_nvrtc(&nvrtc))
        target = ga_cuda_target_for(nvrtc.known.at[nvrtc.known.count - 1] + 10, &nvrtc.known);
    char *ptx =
        test_compile_for(target, "__global__ void step(float *x) { *x = x[0] * x[1] + x[2]; }", &bytes);
    af_err error = ga_end();
    char line[32];
    snprintf(line, sizeof line, ".target sm_%d\n", target.architecture);
    if (ptx && CHECK(strnlen(ptx, bytes) == bytes - 1))
        has(ptx, line), has(ptx, "mul.rn.f32"), has(ptx, "add.rn.f32");
    free(ptx);
    if (error == AF_ERR_LOAD_LIB) SKIP(ga_last_error());
    CHECK_THAT(!error, "%s", ga_last_error());
}

#else
TEST(Architecture, IsChosen) { SKIP("the library was built without CUDA"); }
#endif
