// Tries a driver on kernels that some of its releases compile wrongly, with no error.
//
// OpenCL refuses a null object, so after a step that fails the rest do too, and the numbers stay as they
// were.
#include <math.h>

#include "backend/opencl/driver.h"
#include "core/sources.h"

#define TRIAL_FILE "kernels/trial.cl"

typedef struct {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
} bench;

// One thread changes the numbers in place.
static void run(const bench *b, const char *name, void *numbers, size_t bytes) {
    cl_mem buffer = ga_cl.clCreateBuffer(b->context, CL_MEM_COPY_HOST_PTR, bytes, numbers, NULL);
    cl_kernel kernel = ga_cl.clCreateKernel(b->program, name, NULL);
    ga_cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    ga_cl.clEnqueueNDRangeKernel(b->queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    ga_cl.clEnqueueReadBuffer(b->queue, buffer, CL_TRUE, 0, bytes, numbers, 0, NULL, NULL);
    ga_cl.clReleaseKernel(kernel);
    ga_cl.clReleaseMemObject(buffer);
}

static bool returns_structs(const bench *b) {
    float numbers[] = {1, 2, 3, 4};
    run(b, "structs", numbers, sizeof numbers);
    return numbers[0] == 2 && numbers[1] == 4 && numbers[2] == 6 && numbers[3] == 8;
}

// The remainder's whole multiple, 9 times the double nearest a tenth, is no double.
static bool has_exact_doubles(const bench *b) {
    const double given[] = {0x1p30 + 0.5, 1, 0.1};
    double numbers[] = {given[0], given[1], given[2]};
    run(b, "doubles", numbers, sizeof numbers);
    return numbers[0] == floor(given[0]) && numbers[1] == fmod(given[1], given[2]);
}

ga_opencl_verdict ga_opencl_trial(const ga_opencl_device *device, bool doubles) {
    const char *source = ga_source_text(TRIAL_FILE, strlen(TRIAL_FILE));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)device->platform, 0};
    bench b = {.context = ga_cl.clCreateContext(properties, 1, &device->id, NULL, NULL, NULL)};
    b.queue = ga_cl.clCreateCommandQueue(b.context, device->id, 0, NULL);
    b.program = ga_cl.clCreateProgramWithSource(b.context, 1, &source, NULL, NULL);
    ga_cl.clBuildProgram(b.program, 1, &device->id, device->options, NULL, NULL);
    ga_opencl_verdict verdict = !returns_structs(&b)                ? GA_UNSOUND
                                : doubles && !has_exact_doubles(&b) ? GA_DOUBLES_NEED_MENDING
                                                                    : GA_SOUND;
    ga_cl.clReleaseProgram(b.program);
    ga_cl.clReleaseCommandQueue(b.queue);
    ga_cl.clReleaseContext(b.context);
    return verdict;
}
