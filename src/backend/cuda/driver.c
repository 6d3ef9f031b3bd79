// Opens the driver, lists its devices and words its errors.
#include "backend/cuda/driver.h"

#include <stdio.h>

#include "backend/cuda/cuda.h"

ga_cuda_api ga_cu;
static ga_library driver = {GA_LIBRARY("libcuda.so.1", ga_cu, GA_CUDA_SYMBOLS),
                            .remedy = "install NVIDIA's driver, if this machine has an NVIDIA GPU"};

// cuSPARSE has this version in both CUDA 12 and 13.
const char *const ga_cuda_companions[] = {"libnvJitLink.so." GA_CUDA_MAJOR, "libcublasLt.so." GA_CUDA_MAJOR,
                                          "libcublas.so." GA_CUDA_MAJOR, "libcusparse.so.12", NULL};

// Those that the headers of older toolkits do not name.
enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721, MPS_CLIENT_TERMINATED = 810 };

// After one of these the driver refuses all work.
static bool is_sticky(CUresult result) {
    switch ((int)result) {
    case CONTAINED:
    case TENSOR_MEMORY_LEAK:
    case MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_EXTERNAL_DEVICE: return true;
    default: return false;
    }
}

// The driver's words for a result.
typedef struct {
    const char *name, *meaning;
} wording;

static wording words_for(CUresult result) {
    wording words;
    if (ga_cu.cuGetErrorName(result, &words.name) || ga_cu.cuGetErrorString(result, &words.meaning))
        return (wording){"an unknown error", "the driver has no text for it"};
    return words;
}

bool ga_cuda_check(CUresult result, const char *function) {
    if (result == CUDA_SUCCESS) return true;
    wording words = words_for(result);
    if (is_sticky(result))
        return ga_fail(AF_ERR_RUNTIME,
                       "CUDA has the sticky error %d, %s (%s), from earlier work on this device, and refuses "
                       "all work until the process restarts; the other backends still work",
                       result, words.name, words.meaning);
    return ga_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? AF_ERR_NO_MEM : AF_ERR_DRIVER, "%s gave %s (%s)",
                   function, words.name, words.meaning);
}

bool ga_cuda_library_failed(ga_cuda_stream *stream, const char *library, const char *status, bool no_memory) {
    return ga_cuda_sync(stream->handle) &&
           ga_fail(no_memory ? AF_ERR_NO_MEM : AF_ERR_RUNTIME, "%s gave %s", library, status);
}

#define EVERY_DEVICE                                                                                         \
    .platform = "CUDA", .group_size = GA_CUDA_GROUP_SIZE, .warp = 32, .argument_bytes = 4096,                \
    .cache_bytes = GA_GPU_CACHE_BYTES, .launch_bytes = GA_GPU_LAUNCH_BYTES,                                  \
    .operations_per_byte = GA_GPU_OPERATIONS_PER_BYTE, .gpu = true, .doubles = true, .wide_atomics = true,   \
    .wide_swaps = true, .coalesces = true, .addressable = true, .forward_progress = true,                    \
    .compiles_in_parallel = true

const ga_device ga_cuda_offline_device = {
    EVERY_DEVICE,
    .name = "no GPU",
    .compute = "9.0",
    .compiler = "NVRTC for sm_90, with no GPU",
    .memory = (size_t)80 << 30,
    .units = 132,
    .tensor_cores = true,
    .driver = &(ga_cuda_device){.target.architecture = 90},
};

static bool attribute(int *value, CUdevice_attribute which, CUdevice handle) {
    return ga_cu.cuDeviceGetAttribute(value, which, handle) == CUDA_SUCCESS;
}

// The compute capability, as an architecture; 0 if the device does not answer.
static int ask(ga_device *device, ga_cuda_device *own) {
    int major = 0, minor = 0;
    if (ga_cu.cuDeviceGet(&own->handle, device->ordinal) ||
        ga_cu.cuDeviceGetName(device->name, sizeof device->name - 1, own->handle) ||
        ga_cu.cuDeviceTotalMem(&device->memory, own->handle) ||
        !attribute(&device->units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, own->handle) ||
        !attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, own->handle) ||
        !attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, own->handle))
        return 0;
    snprintf(device->compute, sizeof device->compute, "%d.%d", major % 100, minor % 100);
    return 10 * major + minor;
}

bool ga_cuda_describe(ga_device *device, ga_cuda_device *own, int number, const ga_nvrtc *nvrtc,
                      ga_text *report) {
    enum { OLDEST_IN_CUDA_12 = 50, FIRST_WITH_BFLOATS = 80 };
    *device = (ga_device){EVERY_DEVICE, .ordinal = number, .driver = own};
    int gpu = ask(device, own), oldest = nvrtc->known.at[0];
    if (!gpu) {
        ga_printf(report, "CUDA's device %d does not answer; check nvidia-smi\n", number);
        return false;
    }
    device->bfloats = gpu >= FIRST_WITH_BFLOATS;
    ga_cuda_target target = own->target = ga_cuda_target_for(gpu, &nvrtc->known);
    device->tensor_cores = target.architecture >= FIRST_WITH_BFLOATS;
    if (!target.architecture) {
        ga_printf(report, "%s is left out: its compute capability is %s, and this NVRTC needs %d.%d; %s\n",
                  device->name, device->compute, oldest / 10, oldest % 10,
                  gpu >= OLDEST_IN_CUDA_12 ? "build gpuarray with CUDA 12, or use OpenCL" : "use OpenCL");
        return false;
    }
    if (target.ptx)
        ga_printf(report, "this NVRTC does not know %s, so the driver compiles PTX for compute_%d\n",
                  device->name, target.architecture);
    snprintf(device->toolkit, sizeof device->toolkit, "v%d.%d", nvrtc->version / 1000,
             nvrtc->version % 1000 / 10);
    snprintf(device->compiler, sizeof device->compiler, "NVRTC %d %s_%d%s %s", nvrtc->version,
             ga_cuda_prefix(target), target.architecture, ga_cuda_suffix(target), ga_nvrtc_options);
    return true;
}

static CUresult start(int *version, int *count) {
    static ga_library_use use;
    bool first = ga_first_use(&use);
    CUresult result = ga_cu.cuInit(0);
    if (first) ga_first_use_done(&use);
    if (!result) result = ga_cu.cuDriverGetVersion(version);
    return result ? result : ga_cu.cuDeviceGetCount(count);
}

int ga_cuda_probe(ga_device devices[GA_MAX_DEVICES], ga_text *report) {
    if (!ga_library_try(&driver)) {
        ga_printf(report, "%s\n", driver.problem);
        return 0;
    }
    int version = 0, count = 0;
    CUresult result = start(&version, &count);
    if (result || !count) {
        wording words = words_for(result ? result : CUDA_ERROR_NO_DEVICE);
        ga_printf(report, "the driver gave %s (%s); check nvidia-smi and CUDA_VISIBLE_DEVICES\n", words.name,
                  words.meaning);
        return 0;
    }
    if (version / 1000 < CUDA_VERSION / 1000) {
        ga_printf(report, "the driver is for CUDA %d and this build for CUDA %d; update it, or rebuild\n",
                  version / 1000, CUDA_VERSION / 1000);
        return 0;
    }
    ga_nvrtc nvrtc;
    if (!ga_nvrtc_describe(&nvrtc, report)) return 0;
    ga_printf(report, "driver for CUDA %d.%d, NVRTC %d.%d; cuBLAS, cuFFT and cuSPARSE open on first use\n",
              version / 1000, version % 1000 / 10, nvrtc.version / 1000, nvrtc.version % 1000 / 10);
    static ga_cuda_device owns[GA_MAX_DEVICES];
    int found = 0;
    for (int number = 0; number < count && number < GA_MAX_DEVICES; number++)
        found += ga_cuda_describe(&devices[found], &owns[number], number, &nvrtc, report);
    return found;
}
