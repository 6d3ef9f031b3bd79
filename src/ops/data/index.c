#include "ops/data/index.h"
#include "graph/gather.h"

#include "graph/updates.h"
#include "ops/data/layout.h"

ga_keys ga_whole_keys(ga_shape shape) {
    ga_keys keys;
    keys.flat = false;
    keys.pairing = NULL;
    for (int d = 0; d < GA_RANK; d++) keys.of[d] = (ga_key){.step = 1, .length = shape.dims[d]};
    return keys;
}

ga_shape ga_picked_shape(const ga_keys *keys) {
    if (keys->pairing) return keys->pairing->shape;
    ga_shape shape;
    for (int d = 0; d < GA_RANK; d++) shape.dims[d] = keys->of[d].length;
    return shape;
}

bool ga_as_selection(ga_selection *selection, const ga_keys *keys) {
    selection->flat = keys->flat;
    for (int d = 0; d < GA_RANK; d++) {
        if (keys->of[d].array) return false;
        selection->dims[d] = keys->of[d].length;
        selection->begin[d] = keys->of[d].begin;
        selection->steps[d] = keys->of[d].step;
    }
    return true;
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

// The positions that an array key names, along its axis.
static ga_array *positions_of(const ga_key *key, int axis, dim_t length, ga_array **inside) {
    ga_array *given = ga_along(key->array, axis);
    return key->reflected ? reflect(given, length) : resolve(given, length, inside);
}

static ga_array *checked(ga_array *places, ga_array *inside, ga_checker checker) {
    return inside ? ga_checked(ga_select(inside, places, ga_number(places->type, -1)), checker) : places;
}

ga_array *ga_checked_positions(ga_array *positions, dim_t length, ga_checker checker) {
    ga_array *inside = NULL, *resolved = resolve(positions, length, &inside);
    return checked(ga_cast(resolved, length > INT32_MAX ? s64 : s32), inside, checker);
}

// Where the picked elements of an array of this shape lie in `storage`, read flat.
static ga_array *places_of(const ga_keys *keys, ga_shape shape, const ga_array *storage, dim_t first,
                           const dim_t strides[GA_RANK], ga_checker checker) {
    const ga_pairing *pairing = keys->pairing;
    dim_t steps[GA_RANK] = {0};
    for (int d = 0; d < GA_RANK; d++) {
        const ga_key *key = &keys->of[d];
        if (key->array) continue;
        first += strides[d] * key->begin;
        steps[pairing ? pairing->axes[d] : d] += strides[d] * key->step;
    }
    ga_array *places = ga_position(ga_picked_shape(keys), first, steps), *inside = NULL;
    for (int d = 0; d < GA_RANK; d++) {
        const ga_key *key = &keys->of[d];
        if (!key->array) continue;
        ga_array *positions = pairing ? resolve(key->array, shape.dims[d], &inside)
                                      : positions_of(key, d, shape.dims[d], &inside);
        places = advance(places, storage, strides[d], positions);
    }
    return checked(places, inside, checker);
}

// The same for a flat key into an array with gaps, whose positions are taken apart into coordinates.
static ga_array *places_among_gaps(const ga_key *key, const ga_array *x, const ga_array *storage, dim_t first,
                                   const dim_t strides[GA_RANK]) {
    ga_array *inside = NULL, *places = ga_position(GA_SHAPE(key->length), first, GA_STEPS(0));
    ga_array *rest = key->array ? positions_of(key, 0, x->count, &inside)
                                : ga_position(GA_SHAPE(key->length), key->begin, GA_STEPS(key->step));
    rest = ga_cast(rest, x->count > INT32_MAX ? s64 : s32);
    for (int d = 0; d < x->rank; d++) {
        if (x->dims[d] == 1) continue;
        ga_array *length = ga_integer(rest->type, x->dims[d]);
        places =
            advance(places, storage, strides[d], d < x->rank - 1 ? ga_binary(ga_op_mod, rest, length) : rest);
        rest = ga_binary(ga_op_div, rest, length);
    }
    return checked(places, inside, GA_INDEXING);
}

// NULL if x has no gaps, or if so much of it is picked that packing it first is as cheap.
static ga_array *index_among_gaps(ga_array *x, const ga_key *key) {
    enum { DIVISION_COST = 8 }; // beside copying an element
    if (x->rank == 1 || key->length * DIVISION_COST > x->count) return NULL;
    size_t mark = ga_scope();
    ga_region region = ga_packed_region(x->type, x->shape);
    ga_array *storage = ga_enclosing(x, &region.offset, region.strides);
    if (ga_is_packed(&region)) return ga_scope_end(mark, NULL);
    return ga_reserve_buffer(
        ga_gather(storage, places_among_gaps(key, x, storage, region.offset, region.strides)));
}

ga_array *ga_index(ga_array *x, const ga_keys *keys) {
    ga_shape shape = ga_picked_shape(keys);
    if (!ga_count(shape)) return ga_new(x->type, shape);
    if (!x->count) return x;
    if (keys->flat) {
        ga_array *few = index_among_gaps(x, &keys->of[0]);
        if (few) return few;
        x = ga_flat(x);
    }
    ga_selection selection;
    if (ga_as_selection(&selection, keys)) {
        ga_array *slice = ga_slice(x, shape, selection.begin, selection.steps);
        return slice->kind == GA_SLICE && slice->op != GA_IS_VIEW ? ga_reserve_buffer(slice) : slice;
    }
    dim_t first = 0, strides[GA_RANK];
    ga_array *storage = ga_enclosing(x, &first, strides);
    return ga_reserve_buffer(ga_gather(storage, places_of(keys, x->shape, storage, first, strides,
                                                          keys->pairing ? GA_GETTING : GA_INDEXING)));
}

ga_array *ga_assigned_places(const ga_array *x, const ga_keys *keys) {
    ga_shape shape = keys->flat ? GA_SHAPE(x->count) : x->shape;
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, shape);
    return places_of(keys, shape, x, 0, strides, keys->pairing ? GA_SETTING : GA_ASSIGNING);
}

// Where slices of this shape lie in `storage`. If any is outside the axis all are, so one number is checked.
static ga_array *places_from(ga_array *start, dim_t length, int axis, ga_shape shape, const ga_array *storage,
                             dim_t first, const dim_t strides[GA_RANK], ga_checker checker) {
    ga_array *inside = NULL, *begin = resolve(start, length, &inside);
    inside = ga_binary(ga_op_both, inside,
                       ga_binary(ga_op_le, begin, ga_integer(begin->type, length - shape.dims[axis])));
    return checked(advance(ga_position(shape, first, strides), storage, strides[axis], begin), inside,
                   checker);
}

ga_array *ga_slice_at(ga_array *x, int axis, ga_array *start, dim_t length) {
    ga_shape shape = ga_shape_with(x->shape, axis, length);
    if (!ga_count(shape)) return ga_new(x->type, shape);
    dim_t first = 0, strides[GA_RANK];
    ga_array *storage = ga_enclosing(x, &first, strides);
    return ga_gather(storage,
                     places_from(start, x->dims[axis], axis, shape, storage, first, strides, GA_SLICING_AT));
}

ga_array *ga_assign_at(ga_array *x, int axis, ga_array *start, ga_array *values) {
    if (!values->count) return x;
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, x->shape);
    ga_array *places = places_from(start, x->dims[axis], axis, values->shape, x, 0, strides, GA_ASSIGNING_AT);
    return ga_scatter(GA_REPLACE, x, places, values);
}

ga_array *ga_lookup(ga_array *x, int axis, ga_array *positions) {
    return ga_take_along(x, axis, ga_along(positions, axis));
}

ga_array *ga_take_along(ga_array *x, int axis, ga_array *positions) {
    ga_shape shape = ga_shape_with(x->shape, axis, positions->dims[axis]);
    if (!x->count || !positions->count) return ga_zeros(x->type, shape);
    dim_t steps[GA_RANK];
    ga_packed_strides(steps, x->shape);
    dim_t stride = steps[axis];
    steps[axis] = 0;
    return ga_gather(x, advance(ga_position(shape, 0, steps), x, stride, positions));
}
