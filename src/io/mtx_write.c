#include "io/elements.h"
#include "io/gzip.h"
#include "io/mtx.h"
#include "io/numbers.h"
#include "io/words.h"
#include "ops/sparse/sparse.h"

static void write_entries(const char *path, ga_shape shape, ga_entries e, bool sparse) {
    af_dtype type = e.values->type;
    const char *values = ga_elements_on_host(e.values);
    const int *rows = ga_elements_on_host(e.rows), *columns = ga_elements_on_host(e.columns);
    ga_file *file = ga_create_deflating(path, AF_ERR_ARG);

    ga_text text = {0};
    const char *field = ga_is_complex(type) ? "complex" : ga_is_floating(type) ? "real" : "integer";
    ga_printf(&text, "%%%%MatrixMarket matrix %s %s general\n", sparse ? "coordinate" : "array", field);
    ga_printf(&text, sparse ? "%lld %lld %lld\n" : "%lld %lld\n", shape.dims[0], shape.dims[1],
              e.values->count);
    for (dim_t i = 0; i < e.values->count && !ga_failed(); i++) {
        if (sparse) ga_printf(&text, "%d %d ", rows[i] + 1, columns[i] + 1);
        ga_print_element(&text, type, values + (size_t)i * ga_size(type));
        ga_append(&text, "\n", 1);
        ga_write_batch(file, &text);
    }
    ga_commit_text(file, &text);
}

void ga_write_dense_mtx(const char *path, ga_array *x) {
    write_entries(path, x->shape, (ga_entries){x, ga_none(), ga_none()}, false);
}

void ga_write_sparse_mtx(const char *path, ga_sparse *x) {
    write_entries(path, x->shape, ga_entries_of(x), true);
}
