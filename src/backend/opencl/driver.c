// Opens the ICD loader, lists its devices and words its errors.
#include "backend/opencl/driver.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "backend/opencl/groups.h"
#include "core/settings.h"

enum { MAX_PLATFORMS = 16, MAX_DIMENSIONS = 16, TEXT = 1024 };

ga_opencl_api ga_cl;
static ga_library loader = {GA_LIBRARY("libOpenCL.so.1", ga_cl, GA_OPENCL_SYMBOLS),
                            .remedy = "install an OpenCL loader (ocl-icd-libopencl1) and a driver"};

bool ga_opencl_out_of_memory(cl_int status) {
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

bool ga_opencl_check(cl_int status, const char *function) {
    if (status == CL_SUCCESS) return true;
    if (ga_opencl_out_of_memory(status))
        return ga_fail(AF_ERR_NO_MEM, "%s ran out of memory (OpenCL error %d)", function, status);
    const char *meaning = status == CL_OUT_OF_RESOURCES     ? " (out of resources, or a kernel has faulted)"
                          : status == CL_INVALID_MEM_OBJECT ? " (not a cl_mem of this device)"
                                                            : "";
    return ga_fail(AF_ERR_DRIVER, "%s gave OpenCL error %d%s", function, status, meaning);
}

// A property that the driver does not give stays zero, or empty.
#define ASK(id, property, variable) ga_cl.clGetDeviceInfo(id, property, sizeof(variable), &(variable), NULL)

static bool has_extension(cl_device_id id, const char *name) {
    size_t bytes = 0;
    ga_cl.clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
    char *names = calloc(bytes + 1, 1);
    bool found =
        names && !ga_cl.clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, bytes, names, NULL) && strstr(names, name);
    free(names);
    return found;
}

static int group_size_of(cl_device_id id, bool warps) {
    size_t in_all = 0, along[MAX_DIMENSIONS] = {0};
    cl_ulong local_bytes = 0;
    ASK(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, in_all);
    ASK(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, along);
    ASK(id, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes);
    dim_t allowed = ga_env_number("AF_OPENCL_GROUP_SIZE", 1, GA_MAX_GROUP_SIZE);
    dim_t threads = ga_min(ga_min((dim_t)in_all, (dim_t)along[0]), allowed);
    return ga_opencl_group_size((ga_group_limits){(size_t)threads, local_bytes, warps});
}

// -w, because PoCL prints a count of its warnings.
static void set_options(ga_opencl_device *own, cl_device_fp_config singles, ga_opencl_verdict verdict) {
    snprintf(own->options, sizeof own->options, "-cl-std=CL1.2 -w%s%s",
             verdict == GA_DOUBLES_NEED_MENDING ? " -DGA_MEND_DOUBLES" : "",
             singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

// Returns why the device cannot be used, or NULL.
static const char *describe(ga_device *device, ga_opencl_device *own) {
    char name[TEXT] = "", version[TEXT] = "", driver[TEXT] = "", platform[TEXT] = "";
    cl_bool available = false, compiler = false, little_endian = false;
    cl_device_fp_config singles = 0, doubles = 0;
    cl_ulong memory = 0;
    cl_uint units = 0, warp = 0;
    size_t argument_bytes = 0;
    ga_cl.clGetPlatformInfo(own->platform, CL_PLATFORM_NAME, sizeof platform, platform, NULL);
    ASK(own->id, CL_DEVICE_NAME, name);
    ASK(own->id, CL_DEVICE_VERSION, version);
    ASK(own->id, CL_DRIVER_VERSION, driver);
    ASK(own->id, CL_DEVICE_TYPE, own->type);
    ASK(own->id, CL_DEVICE_AVAILABLE, available);
    ASK(own->id, CL_DEVICE_COMPILER_AVAILABLE, compiler);
    ASK(own->id, CL_DEVICE_ENDIAN_LITTLE, little_endian);
    ASK(own->id, CL_DEVICE_SINGLE_FP_CONFIG, singles);
    ASK(own->id, CL_DEVICE_DOUBLE_FP_CONFIG, doubles);
    ASK(own->id, CL_DEVICE_GLOBAL_MEM_SIZE, memory);
    ASK(own->id, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    ASK(own->id, CL_DEVICE_WARP_SIZE_NV, warp);
    ASK(own->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, own->largest_buffer);
    ASK(own->id, CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes);

    own->host_libraries = own->type & CL_DEVICE_TYPE_CPU;
    bool wide_swaps = has_extension(own->id, "cl_khr_int64_base_atomics");
    *device =
        (ga_device){.platform = "OpenCL",
                    .memory = memory,
                    .units = (int)units,
                    .group_size = group_size_of(own->id, warp != 0),
                    .argument_bytes = (int)ga_min((dim_t)argument_bytes, 4096),
                    .cache_bytes = GA_GPU_CACHE_BYTES,
                    .launch_bytes = GA_GPU_LAUNCH_BYTES,
                    .operations_per_byte = GA_GPU_OPERATIONS_PER_BYTE,
                    .coalesces = true,
                    .wide_atomics = wide_swaps || little_endian, // see kernels/atomic.h
                    .wide_swaps = wide_swaps,
                    .compiles_in_parallel = strcmp(platform, "Oclgrind") != 0, // which would crash
                    .gpu = own->type & CL_DEVICE_TYPE_GPU,
                    .doubles = doubles != 0,
                    .warp = (int)warp,
                    .forward_progress = warp != 0, // OpenCL does not promise it, but NVIDIA's GPUs have it

                    .driver = own};
    if (device->group_size < device->warp) device->warp = 0; // its kernels take warps to be whole
    snprintf(device->name, sizeof device->name, "%.63s", name);
    snprintf(device->toolkit, sizeof device->toolkit, "%.63s", platform);
    sscanf(version, "OpenCL %9s", device->compute);
    if (!available || !compiler || strverscmp(device->compute, "1.2") < 0)
        return "it is not available with OpenCL 1.2 and a compiler";
    if (!device->group_size) return "its work-groups have too little local memory";
    set_options(own, singles, GA_SOUND);
    // A trial costs a compile, so only the driver that is known to fail has one.
    ga_opencl_verdict verdict =
        strcmp(platform, "rusticl") ? GA_SOUND : ga_opencl_trial(own, device->doubles);
    if (verdict == GA_UNSOUND)
        return "its driver gets a trial kernel wrong, as Mesa 25.0 does; install a later Mesa, such as 26.1";
    set_options(own, singles, verdict);
    snprintf(device->compiler, sizeof device->compiler, "%.72s|%.72s|%.48s|%.60s", name, version, driver,
             own->options);
    return NULL;
}

static bool has_device(cl_context context, cl_device_id id) {
    size_t bytes = 0;
    if (ga_cl.clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &bytes)) return false;
    cl_device_id *ids = ga_temp(bytes);
    if (!ids || ga_cl.clGetContextInfo(context, CL_CONTEXT_DEVICES, bytes, ids, NULL)) return false;
    for (size_t i = 0; i < bytes / sizeof(cl_device_id); i++)
        if (ids[i] == id) return true;
    return false;
}

static bool check_queue(cl_command_queue queue, cl_device_id id, cl_context context) {
    cl_context its_context = NULL;
    cl_device_id its_device = NULL;
    cl_command_queue_properties properties = 0;
    ga_cl.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &its_context, NULL);
    ga_cl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &its_device, NULL);
    ga_cl.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return ga_check(its_context == context && its_device == id, AF_ERR_ARG,
                    "que is not a queue of dev in ctx") &&
           ga_check(!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), AF_ERR_ARG,
                    "que runs out of order; expected an in-order queue");
}

bool ga_opencl_describe(ga_device *device, ga_opencl_device *own, cl_device_id id, cl_context context,
                        cl_command_queue queue) {
    if (!ga_check(has_device(context, id), AF_ERR_ARG, "dev is not a device of ctx") ||
        (queue && !check_queue(queue, id, context)))
        return false;
    *own = (ga_opencl_device){.id = id, .users_context = context, .users_queue = queue};
    ga_cl.clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &own->platform, NULL);
    const char *obstacle = describe(device, own);
    device->one_stream = queue != NULL;
    return ga_check(!obstacle, AF_ERR_NOT_SUPPORTED, "%s cannot be used: %s", device->name, obstacle);
}

// The type that a variable names; all of them if it is unset, and 0 if it names none.
static cl_device_type type_named(const char *variable, ga_text *report) {
    const char *text = getenv(variable);
    if (!text || !*text || !strcasecmp(text, "ALL")) return CL_DEVICE_TYPE_ALL;
    if (!strcasecmp(text, "CPU")) return CL_DEVICE_TYPE_CPU;
    if (!strcasecmp(text, "GPU")) return CL_DEVICE_TYPE_GPU;
    if (!strcasecmp(text, "ACC")) return CL_DEVICE_TYPE_ACCELERATOR;
    ga_printf(report, "%s is '%s'; set it to CPU, GPU, ACC or ALL\n", variable, text);
    return 0;
}

static int merit(const ga_device *device, cl_device_type preferred) {
    cl_device_type type = ((const ga_opencl_device *)device->driver)->type;
    return (type & preferred ? 4 : 0) + (type & CL_DEVICE_TYPE_GPU ? 2 : type & CL_DEVICE_TYPE_CPU ? 0 : 1);
}

static int list_devices(ga_device devices[GA_MAX_DEVICES], ga_text *report) {
    static ga_opencl_device owns[GA_MAX_DEVICES];
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (ga_cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) || !platform_count) {
        ga_printf(report, "no driver is listed in /etc/OpenCL/vendors, or where OCL_ICD_VENDORS points; "
                          "install your GPU's, or pocl-opencl-icd for the CPU\n");
        return 0;
    }
    cl_device_type allowed = type_named("AF_OPENCL_DEVICE_TYPE", report);
    cl_device_type preferred = type_named("AF_OPENCL_DEFAULT_DEVICE_TYPE", report);
    int count = 0;
    for (cl_uint p = 0; allowed && p < platform_count && p < MAX_PLATFORMS; p++) {
        char name[TEXT] = "", version[TEXT] = "";
        ga_cl.clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, name, NULL);
        ga_cl.clGetPlatformInfo(platforms[p], CL_PLATFORM_VERSION, sizeof version, version, NULL);
        ga_printf(report, "%s: %s\n", name, version);
        cl_device_id ids[GA_MAX_DEVICES];
        cl_uint id_count = 0;
        if (ga_cl.clGetDeviceIDs(platforms[p], allowed, GA_MAX_DEVICES, ids, &id_count)) continue;
        for (cl_uint i = 0; i < id_count && i < GA_MAX_DEVICES && count < GA_MAX_DEVICES; i++) {
            ga_device device;
            owns[count] = (ga_opencl_device){.platform = platforms[p], .id = ids[i]};
            const char *obstacle = describe(&device, &owns[count]);
            char driver[TEXT] = "";
            ASK(ids[i], CL_DRIVER_VERSION, driver);
            ga_printf(report, "%s has driver %s, and groups of %d\n", device.name, driver, device.group_size);
            if (obstacle) {
                ga_printf(report, "%s is left out: %s\n", device.name, obstacle);
                continue;
            }
            int at = count++;
            for (; at && merit(&devices[at - 1], preferred) < merit(&device, preferred); at--)
                devices[at] = devices[at - 1];
            devices[at] = device;
        }
    }
    if (!count && allowed == CL_DEVICE_TYPE_ALL)
        ga_printf(report,
                  "no driver has a usable device; install your GPU's, or pocl-opencl-icd for the CPU\n");
    else if (!count)
        ga_printf(report, "no device is of the type that AF_OPENCL_DEVICE_TYPE names; change or unset it\n");
    return count;
}

int ga_opencl_probe(ga_device devices[GA_MAX_DEVICES], ga_text *report) {
    static ga_library_use use;
    if (!ga_library_try(&loader)) {
        ga_printf(report, "%s\n", loader.problem);
        return 0;
    }
    // The loader opens the drivers only now.
    bool first = ga_first_use(&use);
    int count = list_devices(devices, report);
    if (first) ga_first_use_done(&use);
    return count;
}
