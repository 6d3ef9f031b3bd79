#include "api/entry.h"

#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "core/handle.h"
#include "jit/limits.h"

enum { MOST_RESULTS = 8 };

// Through the host, which every backend can do.
static ga_array *migrate(af_array handle, ga_array *x) {
    void *bytes = ga_scratch((size_t)x->count * ga_size(x->type));
    ga_to_host(bytes, x);
    ga_array *moved = ga_from_host(x->type, x->dims, bytes);
    if (!ga_failed()) ga_handle_set(handle, moved);
    return moved;
}

ga_array *ga_argument_array(af_array handle, const char *name, unsigned accepts) {
    if (!ga_check(handle, AF_ERR_ARG, "%s is null", name)) return ga_none();
    ga_array *x = ga_handle_get(handle, ga_array_destroy);
    if (!x) return ga_reject(AF_ERR_INVALID_ARRAY, "%s is not a live array; it may have been released", name);
    bool sparse = x->kind == GA_SPARSE;
    if (!(accepts & (sparse ? GA_IN_SPARSE : GA_IN_DENSE)))
        return ga_reject(AF_ERR_ARG, "%s is %s; expected a %s array", name, sparse ? "sparse" : "dense",
                         sparse ? "dense" : "sparse");
    if (accepts & GA_IN_ANY_BACKEND) return x;

    const ga_platform *platform = ga_active_platform();
    if (!platform) return ga_none();
    if (x->context->backend != platform->backend)
        return ga_reject(AF_ERR_ARR_BKND_MISMATCH, "%s is on the %s backend, but %s is active", name,
                         x->context->backend->name, platform->backend->name);
    if (accepts & GA_IN_PLACE || x->context == ga_current()) return x;
    if (ga_failed() || !ga_is_alive(x->context))
        return ga_reject(AF_ERR_DEVICE,
                         "%s was lost when its device was reset or deleted; it can only be released", name);
    if (sparse)
        return ga_reject(AF_ERR_DEVICE, "%s is on device %d, but device %d is active", name,
                         x->context->number, ga_active_device());
    return migrate(handle, x);
}

af_dtype ga_in_type(af_dtype type) {
    bool usable = ga_check(ga_is_type(type), AF_ERR_TYPE, "type is %d, which is no af_dtype", type) &&
                  ga_check(ga_types[type].part != f64 || ga_this_device()->doubles, AF_ERR_NO_DBL,
                           "%s has no double precision", ga_this_device()->name);
    return usable ? type : f32;
}

void ga_in_dims(dim_t shape[GA_RANK], unsigned ndims, const dim_t *dims, dim_t least) {
    bool valid = ga_check(ndims <= GA_RANK && ndims >= least, AF_ERR_SIZE, "ndims is %u; expected %lld to %d",
                          ndims, least, GA_RANK) &&
                 ndims && ga_given(dims);
    for (unsigned d = 0; d < GA_RANK && valid; d++) {
        shape[d] = d < ndims ? dims[d] : 1;
        valid = ga_check(shape[d] >= least, AF_ERR_SIZE, "dims[%u] is %lld; expected at least %lld", d,
                         shape[d], least);
    }
    if (!valid || !ga_check(ga_count(shape) >= 0, AF_ERR_SIZE,
                            "dims " GA_SHAPE " has more than 2^56 elements", GA_SHAPE_OF(shape)))
        memcpy(shape, GA_COLUMN(0), GA_RANK * sizeof *shape);
}

int ga_in_axis(dim_t dim) {
    return ga_check(dim >= 0 && dim < GA_RANK, AF_ERR_ARG, "dim is %lld; expected 0 to %d", dim, GA_RANK - 1)
               ? (int)dim
               : 0;
}

bool ga_hand_out(int count, af_array *const *outs, ga_array *const *arrays) {
    af_array handles[MOST_RESULTS] = {0};
    if (!ga_check(count <= MOST_RESULTS, AF_ERR_INTERNAL, "too many results")) return false;
    for (int i = 0; i < count; i++)
        if (arrays[i]->loaned) ga_eval_many(count - i, arrays + i);
    for (int i = 0; i < count; i++)
        if (ga_check(outs[i], AF_ERR_ARG, "an output pointer is null")) handles[i] = ga_handle_new(arrays[i]);
    for (int i = 0; i < count; i++) {
        if (ga_failed()) {
            ga_handle_free(handles[i], ga_array_destroy);
            continue;
        }
        *outs[i] = handles[i];
        ga_watch(handles[i], arrays[i]);
    }
    return !ga_failed();
}

// An operation that changes nothing gives its input back. The user may write that one's memory afterwards.
static bool hand_out(int count, af_array *const *outs, ga_array *const *arrays) {
    ga_array *own[MOST_RESULTS];
    for (int i = 0; i < count && i < MOST_RESULTS; i++) {
        ga_array *x = ga_becomes_view(arrays[i]) && arrays[i]->loaned ? ga_eval(arrays[i]) : arrays[i];
        own[i] = x->buffer && ga_is_reachable(x->buffer) ? ga_copy(x) : x;
    }
    return ga_hand_out(count, outs, own);
}

af_err ga_return_many(int count, af_array *const *outs, ga_array *const *arrays) {
    hand_out(count, outs, arrays);
    return ga_end();
}

af_err ga_return(af_array *out, ga_array *x) { return ga_return_many(1, &out, &x); }

af_err ga_return_pair(af_array *first, ga_array *a, af_array *second, ga_array *b) {
    if (hand_out(2, (af_array *[]){first, second}, (ga_array *[]){a, b}) && a->kind == GA_REDUCE &&
        b->kind == GA_REDUCE) {
        a->twin = *second;
        b->twin = *first;
    }
    return ga_end();
}

af_err ga_return_parts(double *real, double *imag, ga_array *x) {
    double parts[2];
    if (!ga_given(real)) return ga_end();
    ga_value_parts(x->type, ga_first(x), parts);
    if (ga_failed()) return ga_end();
    *real = parts[0];
    if (imag) *imag = parts[1];
    return ga_end();
}

af_err ga_return_text(char **out, ga_text *text) {
    if (ga_given(out))
        *out = text->data;
    else
        free(text->data);
    return ga_end();
}
