// Any file, taken as .npz and as safetensors, gives arrays or one of the documented errors.
#include "input.h"

static bool succeeded(af_err error) {
    require(!error || error == AF_ERR_ARG || error == AF_ERR_TYPE || error == AF_ERR_SIZE ||
            error == AF_ERR_NOT_SUPPORTED);
    return !error;
}

static void read_all(const char *path, __typeof__(afx_list_npz) list, __typeof__(afx_read_npz) read) {
    const char **names = NULL;
    if (!succeeded(list(&names, path))) return;
    for (const char **name = names; *name; name++) {
        af_array x = NULL;
        if (succeeded(read(&x, path, *name))) require(af_eval(x) == AF_SUCCESS);
        af_release_array(x);
    }
    af_free_host(names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = file_with(data, size);
    read_all(path, afx_list_npz, afx_read_npz);
    read_all(path, afx_list_safetensors, afx_read_safetensors);
    return 0;
}
