#include "io/elements.h"

#include "exec/eval.h"
#include "exec/trim.h"
#include "graph/graph.h"
#include "graph/maps.h"

// Other libraries take a bool to be 0 or 1, where a b8 may be any byte.
static ga_array *as_truths(ga_array *x) {
    return x->type == b8 ? ga_binary(ga_op_ne, ga_reshape(ga_reinterpret(x, u8), x->shape), ga_number(u8, 0))
                         : x;
}

static void cut_off(const ga_file *file, const char *format) {
    ga_fail(AF_ERR_ARG, "%s is a damaged %s file: it is cut off", file->path, format);
}

// Straight into x's memory, if the host can reach that.
static void fill(ga_array *x, ga_file *file, bool swapped, const char *format) {
    size_t mark = ga_scope(), bytes = ga_bytes(x);
    const ga_view *view = ga_pin(x);
    if (!view) return;
    bool direct = ga_this_device()->host_memory;
    void *host = direct ? ga_address_to_write(view) : ga_scratch(bytes);
    if (host && ga_file_read(file, host, bytes) != bytes) cut_off(file, format);
    if (swapped && !ga_failed()) ga_swap_bytes(host, bytes, ga_size(ga_types[x->type].part));
    if (!direct) ga_write_bytes(view, host, bytes, afHost);
    ga_scope_end(mark, NULL);
}

ga_array *ga_read_elements(ga_file *file, const ga_file_layout *layout, const char *format) {
    size_t bytes = (size_t)ga_count(layout->shape) * ga_size(layout->type);
    if (S_ISREG(file->status.st_mode) && file->status.st_size - ga_file_position(file) < (off_t)bytes)
        cut_off(file, format);

    // C's order is Fortran's with the axes reversed.
    int order[GA_RANK];
    ga_shape stored = layout->shape;
    for (int d = 0; d < layout->rank; d++) {
        order[d] = layout->row_major ? layout->rank - 1 - d : d;
        stored.dims[d] = layout->dims[order[d]];
    }
    ga_array *x = ga_allocate(layout->type, stored);
    fill(x, file, layout->swapped, format);
    return ga_stored(ga_permute(as_truths(x), layout->rank, order));
}

const void *ga_elements_on_host(ga_array *x) {
    const ga_view *view = ga_readable(as_truths(x));
    if (!view || ga_failed()) return NULL;
    if (ga_this_device()->host_memory) return ga_address_to_read(view);
    void *host = ga_scratch(ga_bytes(x));
    ga_read_bytes(host, view, ga_bytes(x));
    return host;
}
