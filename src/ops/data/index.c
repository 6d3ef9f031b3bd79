#include "ops/data/index.h"

#include <string.h>

#include "core/buffer.h"
#include "jit/eval.h"
#include "jit/launch.h"
#include "ops/data/kernels/items.def"
#include "ops/data/layout.h"

void ga_whole_keys(ga_key keys[GA_RANK], const dim_t dims[GA_RANK]) {
    for (int d = 0; d < GA_RANK; d++) keys[d] = (ga_key){.step = 1, .length = dims[d]};
}

// In a type that holds both them and the length.
static ga_array *as_integers(ga_array *positions, dim_t length) {
    bool wide = ga_size(positions->type) == sizeof(dim_t) || length > INT32_MAX;
    bool is_signed = ga_types[positions->type].family != GA_UNSIGNED;
    return ga_cast(positions, is_signed ? (wide ? s64 : s32) : (wide ? u64 : u32));
}

// Counts negative positions from the end, and adds to `*inside` the condition that they then lie in the axis.
static ga_array *resolve(ga_array *positions, dim_t length, ga_array **inside) {
    ga_array *i = as_integers(positions, length);
    bool wide = ga_size(i->type) == sizeof(dim_t);
    if (ga_types[i->type].family == GA_SIGNED)
        i = ga_select(ga_binary(ga_op_lt, i, ga_number(i->type, 0)),
                      ga_binary(ga_op_add, i, ga_integer(i->type, length)), i);
    // Read as unsigned, a position before the start lies past the end.
    af_dtype natural = wide ? u64 : u32;
    ga_array *here = ga_binary(ga_op_lt, ga_cast(i, natural), ga_integer(natural, length));
    if (ga_is_floating(positions->type))
        here = ga_binary(ga_op_both, here, ga_binary(ga_op_eq, positions, positions));
    *inside = *inside ? ga_binary(ga_op_both, *inside, here) : here;
    return i;
}

// Position i becomes (-i - 1) mod length before the start, and length - 1 - i mod length past the end.
static ga_array *reflect(ga_array *positions, dim_t length) {
    ga_array *i = as_integers(positions, length), *n = ga_integer(i->type, length);
    af_dtype type = i->type;
    bool is_signed = ga_types[type].family == GA_SIGNED;
    ga_array *rest =
        ga_binary(ga_op_mod, is_signed ? ga_binary(ga_op_max, i, ga_unary(ga_op_bit_not, i)) : i, n);
    return ga_select(ga_binary(ga_op_lt, i, n), rest,
                     ga_binary(ga_op_sub, ga_integer(type, length - 1), rest));
}

// Moves places in `flat` by `positions` times a stride.
static ga_array *advance(ga_array *places, const ga_array *flat, dim_t stride, ga_array *positions) {
    af_dtype type = flat->count > INT32_MAX ? s64 : s32;
    ga_array *distance = ga_cast(positions, type);
    if (stride != 1) distance = ga_binary(ga_op_mul, distance, ga_integer(type, stride));
    return ga_binary(ga_op_add, places, distance);
}

// A packed array that holds x's elements at these strides from `*first`, so that a few can be reached without
// copying a view.
static ga_array *storage_of(ga_array *x, dim_t *first, dim_t strides[GA_RANK]) {
    ga_packed_strides(strides, x->dims);
    *first = 0;
    if (ga_is_pending(x) || ga_is_packed(x)) return x;
    dim_t extent = 1;
    for (int d = 0; d < GA_RANK; d++) {
        // An imported array may run backwards.
        dim_t reach = (x->dims[d] - 1) * x->strides[d];
        *first += ga_max(-reach, 0);
        extent += ga_max(reach, -reach);
    }
    memcpy(strides, x->strides, sizeof x->strides);
    return ga_view(x, -*first, GA_COLUMN(extent), GA_DIMS(1, extent, extent, extent));
}

// Where the picked elements lie in `*storage`, read flat; -1 for a position out of range.
static ga_array *places_of(ga_array *x, const ga_key keys[GA_RANK], ga_array **storage) {
    dim_t dims[GA_RANK], strides[GA_RANK], steps[GA_RANK], base;
    *storage = storage_of(x, &base, strides);
    for (int d = 0; d < GA_RANK; d++) {
        dims[d] = keys[d].length;
        base += keys[d].array ? 0 : strides[d] * keys[d].begin;
        steps[d] = keys[d].array ? 0 : strides[d] * keys[d].step;
    }
    ga_array *places = ga_position(dims, base, steps);
    ga_array *inside = NULL;
    for (int d = 0; d < GA_RANK; d++) {
        if (!keys[d].array) continue;
        ga_array *given = ga_along(keys[d].array, d);
        places =
            advance(places, *storage, strides[d],
                    keys[d].reflected ? reflect(given, x->dims[d]) : resolve(given, x->dims[d], &inside));
    }
    return inside ? ga_select(inside, places, ga_number(places->type, -1)) : places;
}

typedef struct {
    dim_t dims[GA_RANK], begin[GA_RANK], steps[GA_RANK];
    bool regular; // no key is an array
} selection;

static selection selection_of(const ga_key keys[GA_RANK]) {
    selection s = {.regular = true};
    for (int d = 0; d < GA_RANK; d++) {
        s.dims[d] = keys[d].length;
        s.begin[d] = keys[d].begin;
        s.steps[d] = keys[d].step;
        s.regular = s.regular && !keys[d].array;
    }
    return s;
}

ga_array *ga_index(ga_array *x, const ga_key keys[GA_RANK]) {
    selection s = selection_of(keys);
    if (!ga_count(s.dims)) return ga_new(x->type, s.dims);
    if (!x->count) return x;
    if (s.regular) return ga_slice(x, s.dims, s.begin, s.steps);
    ga_array *storage, *places = places_of(x, keys, &storage), *picked = ga_gather(storage, places);
    // Users count a buffer for it, as they do for a stepped slice.
    if (picked->kind == GA_GATHER && ga_is_pending(picked))
        picked->reserved = ga_buffer_new(GA_ARRAYS, picked->count, ga_size(x->type));
    return picked;
}

void ga_assign(ga_array *target, const ga_key keys[GA_RANK], ga_array *value) {
    selection s = selection_of(keys);
    if (!target->count || !ga_count(s.dims)) return;
    if (!s.regular) {
        ga_array *storage, *places = places_of(target, keys, &storage);
        ga_scatter(storage, places, value);
        return;
    }
    dim_t offset = 0;
    for (int d = 0; d < GA_RANK; d++) {
        offset += s.begin[d] * target->strides[d];
        s.steps[d] *= target->strides[d];
    }
    ga_store(ga_view(target, offset, s.dims, s.steps), value);
}

ga_array *ga_lookup(ga_array *x, int axis, ga_array *positions) {
    return ga_take_along(x, axis, ga_along(positions, axis));
}

ga_array *ga_take_along(ga_array *x, int axis, ga_array *positions) {
    dim_t dims[GA_RANK], steps[GA_RANK];
    ga_dims_with(dims, x, axis, positions->dims[axis]);
    if (!x->count || !positions->count) return ga_zeros(x->type, dims);
    ga_packed_strides(steps, x->dims);
    dim_t stride = steps[axis];
    steps[axis] = 0;
    return ga_gather(x, advance(ga_position(dims, 0, steps), x, stride, positions));
}

void ga_scatter(ga_array *target, ga_array *places, ga_array *values) {
    if (!places->count || !target->count) return;
    ga_array *wide = ga_workspace(s64, places->count);
    ga_store(ga_reshape(wide, places->dims), places);
    ga_array *arrays[] = {target, ga_broadcast(ga_cast(values, target->type), places->dims), wide};
    ga_run_item(&ga_item_scatter, target->type, places->count, arrays, &target->count);
}
