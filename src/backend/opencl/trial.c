// Tries a driver on a kernel that some of its releases compile wrongly, with no error.
//
// OpenCL refuses a null object, so after a step that fails the rest do too, and the numbers stay as they
// were.
#include "backend/opencl/driver.h"
#include "core/sources.h"

#define TRIAL_FILE "kernels/trial.cl"

bool ga_opencl_passes_trial(const ga_opencl_device *device) {
    float numbers[] = {1, 2, 3, 4};
    const char *source = ga_source_text(TRIAL_FILE, strlen(TRIAL_FILE));
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)device->platform, 0};
    cl_context context = ga_cl.clCreateContext(properties, 1, &device->id, NULL, NULL, NULL);
    cl_command_queue queue = ga_cl.clCreateCommandQueue(context, device->id, 0, NULL);
    cl_mem buffer = ga_cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    cl_program program = ga_cl.clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ga_cl.clBuildProgram(program, 1, &device->id, device->options, NULL, NULL);
    cl_kernel kernel = ga_cl.clCreateKernel(program, "trial", NULL);
    ga_cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    ga_cl.clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    ga_cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL);

    ga_cl.clReleaseKernel(kernel);
    ga_cl.clReleaseProgram(program);
    ga_cl.clReleaseMemObject(buffer);
    ga_cl.clReleaseCommandQueue(queue);
    ga_cl.clReleaseContext(context);
    return numbers[0] == 2 && numbers[1] == 4 && numbers[2] == 6 && numbers[3] == 8;
}
