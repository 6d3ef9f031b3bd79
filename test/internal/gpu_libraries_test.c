#include "backend/opencl/driver.h"
#include "core/boundary.h"
#include "core/context.h"

// Has the active OpenCL device use CLBlast and VkFFT. False if it would anyway.
bool force_gpu_libraries(void) {
    ga_begin(__func__);
    ga_opencl_device *device = ga_this_device()->driver;
    bool forced = device && device->type & CL_DEVICE_TYPE_CPU;
    if (forced) device->host_libraries = false;
    ga_end();
    return forced;
}

// Returns the limit before.
dim_t limit_clblast_copies(dim_t elements) {
    dim_t before = ga_clblast_most_copied;
    ga_clblast_most_copied = elements;
    return before;
}
