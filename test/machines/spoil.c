// Preloaded, it stands for a faulty device: the first element of each result of f32 comes back too large.
#include <dlfcn.h>
#include <gpuarray.h>

af_err af_get_data_ptr(void *data, af_array arr) {
    __typeof__(af_get_data_ptr) *real = dlsym(RTLD_NEXT, "af_get_data_ptr");
    af_err error = real(data, arr);
    if (!error) *(float *)data += 1;
    return error;
}
