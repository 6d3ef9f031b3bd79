// What the fuzz targets share.
#pragma once

#include <gpuarray.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void require(bool condition) {
    if (!condition) abort();
}

// The path of a file in memory that holds the input.
static inline const char *file_with(const uint8_t *data, size_t size) {
    static int descriptor = -1;
    static char path[64];
    if (descriptor < 0) {
        require(af_set_backend(AF_BACKEND_CPU) == AF_SUCCESS);
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    require(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, data, size, 0) == (ssize_t)size);
    require(lseek(descriptor, 0, SEEK_SET) == 0); // where a write to the path would go
    return path;
}

// Building a matrix from parts checks its structure.
static inline void check_structure(af_array x) {
    af_array values, starts, columns, again;
    af_storage storage;
    dim_t dims[4];
    require(af_get_dims(&dims[0], &dims[1], &dims[2], &dims[3], x) == AF_SUCCESS);
    require(af_sparse_get_info(&values, &starts, &columns, &storage, x) == AF_SUCCESS);
    require(af_create_sparse_array(&again, dims[0], dims[1], values, starts, columns, storage) == AF_SUCCESS);
    af_release_array(values);
    af_release_array(starts);
    af_release_array(columns);
    af_release_array(again);
}
