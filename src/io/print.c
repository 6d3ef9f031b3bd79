#include "io/print.h"

#include <inttypes.h>

#include "exec/eval.h"

static void print_element(ga_text *text, af_dtype type, const void *element, int precision) {
    ga_value value = ga_value_load(type, element);
    double parts[2];
    ga_value_parts(type, value, parts);
    int width = precision + 6;
    if (ga_is_complex(type))
        ga_printf(text, "%*s%.*f,%.*f) ", width, "(", precision, parts[0], precision, parts[1]);
    else if (type == s64)
        ga_printf(text, "%*" PRId64 " ", width, value.s64);
    else if (type == u64)
        ga_printf(text, "%*" PRIu64 " ", width, value.u64);
    else
        ga_printf(text, "%*.*f ", width, ga_is_floating(type) ? precision : 0, parts[0]);
}

// The block that spans axes 0..axis of a layout. Its strides count bytes.
static void print_block(ga_text *text, const ga_operand *layout, const char *first, int axis, int precision) {
    for (dim_t i = 0; i < layout->dims[axis] && !ga_failed(); i++) {
        const char *at = first + i * layout->strides[axis];
        if (axis)
            print_block(text, layout, at, axis - 1, precision);
        else
            print_element(text, layout->type, at, precision);
    }
    ga_append(text, "\n", 1);
}

static void print_dense(ga_text *text, ga_array *x, int precision, bool by_rows) {
    ga_printf(text, "%s\n%s", GA_TEXT_OF(x->shape), x->count ? "" : "<empty>\n");
    if (!x->count) return;
    size_t size = ga_size(x->type);
    char *data = ga_scratch(ga_bytes(x));
    ga_to_host(data, x);
    if (ga_failed()) return;

    dim_t strides[GA_RANK];
    ga_packed_strides(strides, x->shape);
    ga_operand layout = {.type = x->type};
    for (int d = 0; d < GA_RANK; d++) {
        int from = by_rows && d < 2 ? 1 - d : d;
        layout.dims[d] = x->dims[from];
        layout.strides[d] = strides[from] * (dim_t)size;
    }
    print_block(text, &layout, data, ga_ndims(layout.shape) - 1, precision);
}

void ga_print(ga_text *text, const char *name, ga_array *x, int precision, bool by_rows) {
    ga_printf(text, "%s\n", name);
    print_dense(text, x, precision, by_rows);
}

void ga_print_sparse(ga_text *text, const char *name, const ga_sparse *x, int precision, bool by_rows) {
    static const char *const storages[] = {
        [AF_STORAGE_CSR] = "CSR", [AF_STORAGE_CSC] = "CSC", [AF_STORAGE_COO] = "COO"};
    static const char *const parts[] = {
        [GA_VALUES] = "Values", [GA_ROWS] = "RowIdx", [GA_COLUMNS] = "ColIdx"};
    ga_printf(text, "%s\nStorage Format : AF_STORAGE_%s\n%s\n", name, storages[ga_storage_of(x)],
              GA_TEXT_OF(x->shape));
    for (int i = 0; i < GA_SPARSE_PARTS; i++) {
        ga_printf(text, "%s: %s\n", name, parts[i]);
        print_dense(text, ga_sparse_part(x, i), precision, by_rows);
    }
}
