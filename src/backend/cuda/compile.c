// Source to cubin or PTX, with NVRTC.
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/driver.h"

// clang-format off
#define SYMBOLS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) \
    X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
    X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)
#define NO_SYMBOLS(X)
// clang-format on

static struct { SYMBOLS(GA_SYMBOL_FIELD) } rtc;
static ga_library library = {GA_LIBRARY("libnvrtc.so." GA_CUDA_MAJOR, rtc, SYMBOLS), GA_IN_TOOLKIT};

// Every operation rounds as IEEE 754 says, whether or not it was fused.
#define OPTIONS "--std=c++17", "--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=false"
#define QUOTE_ALL(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTE_ALL(__VA_ARGS__)
const char ga_nvrtc_options[] = TEXT_OF(OPTIONS);

static int version(void) {
    int major = 0, minor = 0;
    rtc.nvrtcVersion(&major, &minor);
    return 1000 * major + 10 * minor;
}

bool ga_nvrtc_describe(ga_nvrtc *nvrtc, ga_text *report) {
    if (!ga_library_try(&library)) {
        ga_printf(report, "%s\n", library.problem);
        return false;
    }
    nvrtc->version = version();
    ga_cuda_architectures *known = &nvrtc->known;
    bool listed = !rtc.nvrtcGetNumSupportedArchs(&known->count) && known->count > 0 &&
                  known->count <= GA_MAX_ARCHITECTURES && !rtc.nvrtcGetSupportedArchs(known->at);
    if (!listed) ga_printf(report, "NVRTC does not list its architectures; install the CUDA toolkit again\n");
    return listed;
}

// NVRTC opens this by name, so it must be loaded already if only the toolkit's folder has it.
static char builtins_file[64];
static ga_library builtins = {GA_LIBRARY(builtins_file, rtc, NO_SYMBOLS), GA_IN_TOOLKIT};

static void open_builtins(void) {
    snprintf(builtins_file, sizeof builtins_file, "libnvrtc-builtins.so.%d.%d", version() / 1000,
             version() % 1000 / 10);
    ga_library_try(&builtins);
}

static nvrtcResult build(nvrtcProgram *program, const ga_cuda_device *device, const char *source) {
    char target[40];
    snprintf(target, sizeof target, "--gpu-architecture=%s_%d%s", ga_cuda_prefix(device->target),
             device->target.architecture, ga_cuda_suffix(device->target));
    const char *options[] = {OPTIONS, target, NULL, NULL};
    int count = GA_LENGTH(options) - 2;
    // Leaves out texture functions and the device runtime, whose declarations take time to parse.
    if (version() >= 12040) options[count++] = "--minimal";
    // NVRTC's own cache would repeat ours.
    if (version() >= 12090) options[count++] = "--no-cache";
    nvrtcResult result = rtc.nvrtcCreateProgram(program, source, "kernel.cu", 0, NULL, NULL);
    return result ? result : rtc.nvrtcCompileProgram(*program, count, options);
}

static void report(nvrtcProgram program, nvrtcResult result) {
    size_t size = 0;
    if (program) rtc.nvrtcGetProgramLogSize(program, &size);
    char *log = ga_temp(size + 1);
    if (!log) return;
    if (size) rtc.nvrtcGetProgramLog(program, log);
    ga_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? AF_ERR_NO_MEM : AF_ERR_INTERNAL, "NVRTC gave %s: %s",
            rtc.nvrtcGetErrorString(result), ga_from_first_error(log));
}

// NVRTC registers exit handlers at each stage of its first compile, so one has to go all the way.
static void warm_up(const ga_cuda_device *device) {
    nvrtcProgram program = NULL;
    build(&program, device, "__global__ void nothing() {}");
    if (program) rtc.nvrtcDestroyProgram(&program);
}

void *ga_nvrtc_compile(const ga_device *device, void *context, const char *source, size_t *bytes) {
    (void)context;
    if (!ga_library_open(&library)) return NULL;
    static ga_library_use use;
    bool first = ga_first_use(&use);
    if (first) open_builtins();

    const ga_cuda_device *own = device->driver;
    nvrtcProgram program = NULL;
    nvrtcResult result = build(&program, own, source);
    // The size of PTX counts its final null, which the driver needs.
    if (!result) result = (own->target.ptx ? rtc.nvrtcGetPTXSize : rtc.nvrtcGetCUBINSize)(program, bytes);
    char *binary = result ? NULL : ga_alloc(*bytes);
    if (binary) result = (own->target.ptx ? rtc.nvrtcGetPTX : rtc.nvrtcGetCUBIN)(program, binary);
    if (result) {
        report(program, result);
        free(binary);
        binary = NULL;
    }
    if (program) rtc.nvrtcDestroyProgram(&program);

    if (first && result) warm_up(own);
    if (first) ga_first_use_done(&use);
    return binary;
}
