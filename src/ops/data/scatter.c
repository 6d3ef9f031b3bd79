// ga_scatter() combines in any order, which is harmless for integers, minima and maxima. So a sum of floats
// goes through integers, and the last value for a place is found as a maximum. Those ways take a pass over
// the base. Where that is too dear, or the device lacks the atomics, the terms are sorted by place instead.
#include "ops/data/scatter.h"

#include <math.h>

#include "graph/gather.h"
#include "graph/updates.h"
#include "ops/data/formula.h"
#include "ops/reduce/scan.h"
#include "ops/reduce/sort.h"

// Where the terms go.
typedef struct {
    ga_array *positions; // s32 or s64, and -1 to skip a term; they broadcast to `shape`, but fill the axis
    ga_shape shape;      // of the terms
    int axis;
} route;

// The most terms that one place can get.
static dim_t most_terms(const route *r) {
    return r->axis == GA_FLAT ? r->positions->count : r->shape.dims[r->axis];
}

// Counts the terms that may share a place, from first to last.
static ga_array *ordinals_of(const route *r) {
    if (r->axis != GA_FLAT) return ga_steps(r->axis, 0, most_terms(r));
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, r->shape);
    return ga_position(r->shape, 0, strides);
}

static ga_array *skipping_unless(ga_array *condition, ga_array *positions) {
    return ga_select(condition, positions, ga_number(positions->type, -1));
}

// Each term's place in `target`, read flat; negative if it is skipped.
static ga_array *places_in(const ga_array *target, const route *r) {
    if (r->axis == GA_FLAT || target->dims[r->axis] == target->count) return r->positions;
    af_dtype type = target->count > INT32_MAX ? s64 : s32;
    dim_t strides[GA_RANK];
    ga_packed_strides(strides, target->shape);
    ga_array *along = ga_mul(ga_cast(r->positions, type), ga_integer(type, strides[r->axis]));
    strides[r->axis] = 0;
    if (r->axis < target->rank - 1)
        along = ga_select(ga_with(ga_op_lt, along, 0), ga_integer(type, -target->count), along);
    return ga_add(along, ga_position(ga_shape_with(r->shape, r->axis, 1), 0, strides));
}

// base + amount where `changed`, and elsewhere the very bits of base. The bound changes no value. Without it,
// LLVM 15 would add -0 to the others instead, which makes a signalling NaN quiet.
static ga_array *added_where(ga_array *changed, ga_array *base, ga_array *amount) {
    ga_array *same = ga_is_floating(base->type) ? ga_with(ga_op_at_most, base, INFINITY) : base;
    return ga_select(changed, ga_add(same, amount), base);
}

// Atomics on one address wait for each other. So a small base that gets many terms is copied, and the terms
// take turns at the copies.
enum { COPIES = 32, SMALL_BASE = 4096, TERMS_FOR_EACH_COPY = 8 };

static ga_array *combine_in_any_order(ga_op op, ga_array *base, const route *r, ga_array *values) {
    ga_array *places = places_in(base, r);
    if (ga_failed()) return ga_none();
    bool crowded =
        base->count <= SMALL_BASE && places->count / base->count >= (dim_t)COPIES * TERMS_FOR_EACH_COPY;
    if (!crowded || ga_this_device()->scatters_in_order || (ga_is_floating(base->type) && op != ga_op_add))
        return ga_scatter(op, base, places, values);
    ga_array *turn = ga_cast(ga_with(ga_op_bit_and, ordinals_of(r), COPIES - 1), s32);
    places =
        skipping_unless(ga_with(ga_op_ge, places, 0), ga_add(places, ga_times(turn, (double)base->count)));
    ga_array *copies =
        ga_constant(base->type, ga_shape_with(base->shape, base->rank, COPIES), ga_identity(op, base->type));
    ga_array *total = ga_reduce(op, ga_scatter(op, copies, places, values), 1U << base->rank);
    return ga_is_floating(base->type) ? added_where(total, base, total) : ga_binary(op, base, total);
}

// Adding to NaN changes nothing, but a conversion may change its bits.
static ga_array *keeping_nan(ga_array *base, ga_array *sum) {
    return ga_select(ga_unary(ga_op_is_nan, base), base, sum);
}

// Each place has a unit of its own, and its element is one more term: see kernels/fixed_point.h.
static ga_array *sum_in_fixed_point(ga_array *base, const route *r, ga_array *values) {
    int headroom = 64 - __builtin_clzll((uint64_t)most_terms(r));
    ga_array *bits = ga_number(f32, 63 - headroom);
    ga_array *unit = ga_stored(combine_in_any_order(ga_op_max, ga_binary(ga_op_unit, base, bits), r,
                                                    ga_binary(ga_op_unit, values, bits)));
    ga_array *terms = ga_binary(ga_op_to_units, values, ga_gather(unit, places_in(base, r)));
    ga_array *units = combine_in_any_order(ga_op_add, ga_binary(ga_op_to_units, base, unit), r, terms);
    return keeping_nan(base, ga_binary(ga_op_from_units, ga_cast(units, f32), unit));
}

// A sum of terms that are all one number, as in a histogram.
static ga_array *sum_by_counting(ga_array *base, const route *r, ga_array *value) {
    ga_array *counts = combine_in_any_order(ga_op_add, ga_zeros(s32, base->shape), r, ga_number(s32, 1));
    return added_where(counts, base, ga_mul(ga_cast(counts, base->type), value));
}

// Sorts the terms by position, scans each run of equal positions, and writes from the runs' ends.
static ga_array *combine_sorted(int op, ga_array *base, route r, ga_array *values) {
    values = ga_broadcast(values, r.shape);
    bool flat = r.axis == GA_FLAT;
    if (flat) {
        r.positions = ga_flat(r.positions);
        r.shape = r.positions->shape;
        values = ga_flat(values);
    }
    int axis = flat ? 0 : r.axis;
    ga_array *order, *sorted = ga_sort_index(r.positions, axis, true, &order);
    values = ga_take_along(values, axis, order);
    dim_t by[GA_RANK] = {0};
    by[axis] = -1;
    ga_array *ends = ga_binary(ga_op_either, ga_binary(ga_op_ne, sorted, ga_shift(sorted, by)),
                               ga_binary(ga_op_eq, ordinals_of(&r), ga_integer(s64, most_terms(&r) - 1)));
    r.positions = skipping_unless(ends, sorted);
    ga_array *places = places_in(base, &r);
    if (op != GA_REPLACE) {
        af_dtype type = ga_types[base->type].compute;
        if (op == ga_op_add && ga_is_floating(type) && ga_this_device()->doubles)
            type = ga_promote(type, f64);
        by[axis] = 1;
        values = ga_segmented_scan(op, ga_cast(values, type), ga_shift(ends, by), axis, true);
        values = ga_binary(op, ga_cast(ga_gather(base, places), type), values);
    }
    return ga_scatter(GA_REPLACE, base, places, values);
}

static ga_array *replace(ga_array *base, route r, ga_array *values) {
    bool alike = r.axis == GA_FLAT ? values->count == 1 : values->dims[r.axis] == 1;
    if (alike && !ga_is_tracked(values)) return ga_scatter(GA_REPLACE, base, places_in(base, &r), values);
    // Lines that share their positions share their winners too.
    route own = {r.positions, r.positions->shape, r.axis};
    ga_array *ordinals = ordinals_of(&r);
    ga_array *last =
        ga_zeros(ordinals->type,
                 r.axis == GA_FLAT ? base->shape : ga_shape_with(own.shape, r.axis, base->dims[r.axis]));
    if (ga_is_glimpse_of(ga_count(r.shape), last) || !ga_can_combine(ga_op_max, last->type))
        return combine_sorted(GA_REPLACE, base, r, values);
    last = ga_stored(combine_in_any_order(ga_op_max, last, &own, ordinals));
    ga_array *wins = ga_binary(ga_op_eq, ga_gather(last, places_in(last, &own)), ordinals);
    r.positions = skipping_unless(wins, r.positions);
    return ga_scatter(GA_REPLACE, base, places_in(base, &r), values);
}

static ga_array *combine(ga_op op, ga_array *base, const route *r, ga_array *values, bool any_order);

static ga_array *combine_as(af_dtype type, ga_op op, ga_array *base, const route *r, ga_array *values,
                            bool any_order) {
    ga_array *result =
        ga_cast(combine(op, ga_cast(base, type), r, ga_cast(values, type), any_order), base->type);
    return op == ga_op_add && ga_is_floating(type) ? keeping_nan(base, result) : result;
}

// Takes the cheapest way that is open.
static ga_array *combine(ga_op op, ga_array *base, const route *r, ga_array *values, bool any_order) {
    af_dtype type = base->type;
    bool in_order = ga_this_device()->scatters_in_order;
    any_order |= op != ga_op_add || !ga_is_floating(type) || most_terms(r) == 1;
    if (ga_can_combine(op, type) && (any_order || (in_order && type == f64)))
        return combine_in_any_order(op, base, r, values);
    if (ga_is_glimpse_of(ga_count(r->shape), base)) return combine_sorted(op, base, *r, values);
    if (type != ga_types[type].compute)
        return combine_as(ga_types[type].compute, op, base, r, values, any_order);
    if (type == c32 || (type == c64 && (any_order || in_order))) {
        ga_array *real = combine(op, ga_unary(ga_op_real, base), r, ga_unary(ga_op_real, values), any_order);
        ga_array *imag = combine(op, ga_unary(ga_op_imag, base), r, ga_unary(ga_op_imag, values), any_order);
        return ga_binary(ga_op_complex, real, imag);
    }
    if (type == f32 && in_order) return combine_as(f64, op, base, r, values, any_order);
    if (op == ga_op_add && values->count == 1 && !ga_is_complex(type) && most_terms(r) <= INT32_MAX)
        return sum_by_counting(base, r, values);
    if (type == f32 && ga_can_combine(ga_op_add, s64)) return sum_in_fixed_point(base, r, values);
    return combine_sorted(op, base, *r, values);
}

static ga_array *scatter(ga_array *base, const route *r, ga_array *values, ga_scattering how) {
    if (how.op == GA_REPLACE) return replace(base, *r, values);
    // A sum of truths is true if any is.
    ga_op op = base->type == b8 && how.op == ga_op_add ? ga_op_max : how.op;
    ga_array *y = GA_UNTRACKED(combine(op, base, r, values, how.any_order));
    if (!GA_ANY_TRACKED(base, values)) return y;
    ga_array *places = ga_broadcast(places_in(base, r), r->shape);
    return ga_result_of(
        y, &(ga_operation){NULL, GA_ARRAYS_OF(base, places, values), .kind = GA_SCATTER, .op = op});
}

ga_shape ga_scattered_shape(const ga_array *base, const ga_array *positions, const ga_array *values,
                            int axis) {
    if (axis == GA_FLAT) return positions->shape;
    return ga_shape_with(base->shape, axis, (positions->dims[axis] == 1 ? values : positions)->dims[axis]);
}

// Positions that each route this many terms cost little to store, and such labels often serve another
// scatter.
enum { LONG_LINE = 4 };

ga_array *ga_scatter_at(ga_array *base, ga_array *positions, ga_array *values, ga_scattering how) {
    route r = {.shape = ga_scattered_shape(base, positions, values, how.axis), .axis = how.axis};
    if (ga_failed() || !base->count || !ga_count(r.shape)) return base;
    size_t mark = ga_scope();
    bool flat = how.axis == GA_FLAT;
    if (ga_count(r.shape) / positions->count >= LONG_LINE) positions = ga_stored(positions);
    r.positions = ga_checked_positions(positions, flat ? base->count : base->dims[how.axis], GA_SCATTERING);
    if (!flat)
        r.positions = ga_broadcast(r.positions, ga_shape_with(positions->shape, r.axis, most_terms(&r)));
    if (ga_is_constant(values)) values = ga_constant(values->type, GA_SHAPE(1), values->value);
    if (ga_failed()) return ga_scope_end(mark, ga_none());
    return ga_scope_end(mark, scatter(base, &r, values, how));
}

ga_array *ga_scatter_in_order(int op, ga_array *base, ga_array *places, ga_array *values) {
    if (ga_failed() || !base->count || !places->count) return base;
    size_t mark = ga_scope();
    route r = {ga_cast(places, places->type == s32 ? s32 : s64), places->shape, GA_FLAT};
    return ga_scope_end(mark,
                        scatter(base, &r, ga_cast(values, base->type), (ga_scattering){op, GA_FLAT, false}));
}

ga_array *ga_assign(ga_array *x, const ga_keys *keys, ga_array *value) {
    if (!x->count || !ga_count(ga_picked_shape(keys))) return x;
    ga_selection selection;
    if (ga_as_selection(&selection, keys)) {
        // A vector has the same places either way, and may have gaps.
        selection.flat &= x->rank > 1;
        return ga_update(x, &selection, value);
    }
    // A gradient must know which of the values for one place has stayed.
    return (ga_is_tracked(value) ? ga_scatter_in_order : ga_scatter)(GA_REPLACE, x,
                                                                     ga_assigned_places(x, keys), value);
}
