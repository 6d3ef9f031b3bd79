// Any members give a well-formed matrix, or one of the documented errors. An archive's checksums would stop
// nearly every change to it, so the input is the members, which are zipped here.
#include <string.h>
#include <zip.h>

#include "input.h"

static const char *archive_path(void) {
    static char path[64];
    snprintf(path, sizeof path, "/dev/shm/gpuarray-fuzz-%d.npz", (int)getpid());
    return path;
}

// A .npy file of bytes. It takes a rank, that many lengths and the elements from the input.
static size_t make_member(char *to, const uint8_t **data, const uint8_t *end) {
    enum { HEADER = 128, LONGEST = 5 };
    int rank = *data < end ? *(*data)++ % 4 : 0;
    size_t count = 1;
    int at = sprintf(to, "\x93NUMPY\x01%c%c%c{'descr': '|i1', 'fortran_order': False, 'shape': (", 0,
                     HEADER - 10, 0);
    for (int d = 0; d < rank; d++) {
        int length = *data < end ? *(*data)++ % (LONGEST + 1) : 0;
        at += sprintf(to + at, "%d,", length);
        count *= (size_t)length;
    }
    sprintf(to + at, "%-*s", HEADER - at, ")}");
    for (size_t i = 0; i < count; i++)
        to[HEADER + i] = (char)(*data < end ? *(*data)++ % (LONGEST + 3) - 1 : 0);
    return HEADER + count;
}

static void add(zip_t *zip, const char *name, const char *bytes, size_t count) {
    zip_int64_t index = zip_file_add(zip, name, zip_source_buffer(zip, bytes, count, 0), 0);
    require(index >= 0 && zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const kinds[][3] = {
        {"csr", "indptr.npy", "indices.npy"}, {"csc", "indptr.npy", "indices.npy"},
        {"bsr", "indptr.npy", "indices.npy"}, {"coo", "row.npy", "col.npy"},
        {"coo", "coords.npy", "x.npy"},       {"dia", "offsets.npy", "x.npy"}};
    if (!size) return 0;
    require(af_set_backend(AF_BACKEND_CPU) == AF_SUCCESS);
    const uint8_t *end = data + size;
    const char *const *kind = kinds[*data++ % (sizeof kinds / sizeof *kinds)];
    const char *const names[] = {"shape.npy", "data.npy", kind[1], kind[2]};
    char format[128], members[4][256];
    zip_t *zip = zip_open(archive_path(), ZIP_CREATE | ZIP_TRUNCATE, NULL);
    add(zip, "format.npy", format,
        (size_t)sprintf(format, "\x93NUMPY\x01%c%c%c%-60s%s", 0, 60, 0,
                        "{'descr': '|S3', 'fortran_order': False, 'shape': ()}", kind[0]));
    for (int i = 0; i < 4; i++) add(zip, names[i], members[i], make_member(members[i], &data, end));
    require(zip_close(zip) == 0);

    af_array x = NULL;
    af_err error = afx_read_sparse_npz(&x, archive_path());
    unlink(archive_path());
    if (error)
        require(!x && (error == AF_ERR_ARG || error == AF_ERR_SIZE));
    else
        check_structure(x);
    af_release_array(x);
    return 0;
}
