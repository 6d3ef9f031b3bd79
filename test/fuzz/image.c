// Any file gives an image or a stack of them, never of 2 channels, or one of the documented errors.
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    af_array x = NULL;
    dim_t dims[AF_MAX_DIMS] = {0};
    af_err error = (size % 2 ? afx_load_image_stack : af_load_image_native)(&x, file_with(data, size));
    require(error ? !x && (error == AF_ERR_RUNTIME || error == AF_ERR_NOT_SUPPORTED || error == AF_ERR_SIZE ||
                           error == AF_ERR_NO_MEM)
                  : af_get_dims(&dims[0], &dims[1], &dims[2], &dims[3], x) == AF_SUCCESS && dims[2] != 2);
    af_release_array(x);
    return 0;
}
