// Any file gives a message, or a table that can be written and read back with its shape and names.
#include <string.h>

#include "input.h"

static void check_round_trip(af_array x, const char **names, af_dtype type) {
    dim_t dims[2][AF_MAX_DIMS], count = 0;
    require(af_get_dims(&dims[0][0], &dims[0][1], &dims[0][2], &dims[0][3], x) == AF_SUCCESS);
    while (names[count]) count++;
    require(count == 0 || count == dims[0][1]);

    const char *path = file_with((const uint8_t *)"", 0), **again = NULL;
    af_array y = NULL;
    require(afx_write_csv(path, x, count ? names : NULL, NULL) == AF_SUCCESS);
    if (!count && !dims[0][0]) return;
    require(afx_read_csv(&y, &again, path, type, NULL) == AF_SUCCESS);
    require(af_get_dims(&dims[1][0], &dims[1][1], &dims[1][2], &dims[1][3], y) == AF_SUCCESS);
    require(memcmp(dims[0], dims[1], sizeof dims[0]) == 0);
    for (dim_t i = 0; i < count; i++) require(again[i] && strcmp(names[i], again[i]) == 0);
    af_free_host(again);
    af_release_array(y);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const afx_csv_format formats[] = {
        {0}, {",;\t "[size % 4], ".,"[size / 4 % 2], (afx_csv_header)(size % 3), 0, size % 5 == 0}};
    for (int i = 0; i < 2; i++) {
        af_dtype type = i ? s64 : f32;
        af_array x = NULL;
        const char **names = NULL;
        af_err error = afx_read_csv(&x, &names, file_with(data, size), type, &formats[i]);
        if (error)
            require(!x && !names && (error == AF_ERR_ARG || error == AF_ERR_SIZE));
        else
            check_round_trip(x, names, type);
        af_free_host(names);
        af_release_array(x);
    }
    return 0;
}
