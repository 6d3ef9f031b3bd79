// Any file gives a well-formed matrix, or a message that names a line or the compression.
#include <string.h>

#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = file_with(data, size);
    const af_dtype types[] = {c64, (af_dtype)(size % (s8 + 1))};
    for (int i = 0; i < 2; i++) {
        af_array x = NULL;
        af_err error = afx_read_mtx(&x, path, types[i]);
        if (error) {
            char *message;
            af_get_last_error(&message, NULL);
            bool in_text = (error == AF_ERR_ARG || error == AF_ERR_TYPE) && strstr(message, ", line ");
            require(!x && (in_text || strstr(message, "gzip file") || strstr(message, "inflates")));
            af_free_host(message);
            continue;
        }
        bool sparse;
        require(af_is_sparse(&sparse, x) == AF_SUCCESS);
        if (sparse) check_structure(x);
        require(af_release_array(x) == AF_SUCCESS);
    }
    af_device_gc();
    return 0;
}
