#include <stdlib.h>

#include "core/files.h"
#include "exec/eval.h"
#include "io/mtx.h"
#include "ops/sparse/sparse.h"

enum { BATCH_BYTES = 1 << 16 };

static void print_value(ga_text *text, af_dtype type, const void *element) {
    ga_value value = ga_value_load(type, element);
    double parts[2];
    ga_value_parts(type, value, parts);
    // These many digits tell every value from its neighbours, and spell out any 32-bit integer.
    int digits = ga_types[type].part == f32 || type == f16 ? 9 : 17;
    if (type == s64)
        ga_printf(text, "%lld\n", (long long)value.s64);
    else if (type == u64)
        ga_printf(text, "%llu\n", (unsigned long long)value.u64);
    else if (ga_is_complex(type))
        ga_printf(text, "%.*g %.*g\n", digits, parts[0], digits, parts[1]);
    else
        ga_printf(text, "%.*g\n", digits, type == b8 ? parts[0] != 0 : parts[0]);
}

static const void *on_host(ga_array *x) {
    void *data = ga_scratch(ga_bytes(x) + 1);
    ga_to_host(data, x);
    return data;
}

static void write_entries(const char *path, ga_shape shape, ga_entries e, bool sparse) {
    af_dtype type = e.values->type;
    const char *values = on_host(e.values);
    const int *rows = on_host(e.rows), *columns = on_host(e.columns);
    ga_file *file = ga_file_create(path, AF_ERR_ARG);

    ga_text text = {0};
    const char *field = ga_is_complex(type) ? "complex" : ga_is_floating(type) ? "real" : "integer";
    ga_printf(&text, "%%%%MatrixMarket matrix %s %s general\n", sparse ? "coordinate" : "array", field);
    ga_printf(&text, sparse ? "%lld %lld %lld\n" : "%lld %lld\n", shape.dims[0], shape.dims[1],
              e.values->count);
    for (dim_t i = 0; i < e.values->count && !ga_failed(); i++) {
        if (sparse) ga_printf(&text, "%d %d ", rows[i] + 1, columns[i] + 1);
        print_value(&text, type, values + (size_t)i * ga_size(type));
        if (text.length < BATCH_BYTES) continue;
        ga_file_write(file, text.data, text.length);
        text.length = 0;
    }
    ga_file_write(file, text.data, text.length);
    free(text.data);
    ga_file_commit(file);
}

void ga_write_dense_mtx(const char *path, ga_array *x) {
    write_entries(path, x->shape, (ga_entries){x, ga_none(), ga_none()}, false);
}

void ga_write_sparse_mtx(const char *path, ga_sparse *x) {
    write_entries(path, x->shape, ga_entries_of(x), true);
}
