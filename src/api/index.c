// Indexing, assignment and scatter: turns the user's sequences and arrays into checked keys.
#include "api/index.h"

#include <math.h>
#include <stdlib.h>

#include "api/checks.h"
#include "api/writes.h"
#include "ops/data/layout.h"
#include "ops/data/scatter.h"

af_seq af_make_seq(double begin, double end, double step) { return (af_seq){begin, end, step}; }

// The comparisons are written so that a NaN fails them.
static ga_key sequence_key(af_seq seq, int axis, dim_t length) {
    if (seq.begin == af_span.begin && seq.end == af_span.end && seq.step == af_span.step)
        return (ga_key){.step = 1, .length = length};
    double begin = seq.begin < 0 ? seq.begin + (double)length : seq.begin;
    double end = seq.end < 0 ? seq.end + (double)length : seq.end;
    const char *fault = NULL;
    af_err code = AF_ERR_ARG;
    if (!(begin >= 0 && end >= 0)) {
        fault = "reaches before the start";
    } else if (!(seq.step == trunc(seq.step))) {
        fault = "has a step that is not a whole number";
    } else if (begin != end && !((end - begin) * seq.step > 0)) {
        fault = "has a step that does not lead to its end";
    } else if (!(begin < (double)length && end < (double)length)) {
        fault = "reaches past the end";
        code = AF_ERR_SIZE;
    }
    if (fault) {
        ga_fail(code, "index %d (%.17g to %.17g step %.17g, over a length of %lld) %s", axis, seq.begin,
                seq.end, seq.step, length, fault);
        return (ga_key){.step = 1};
    }
    dim_t count = begin == end ? 1 : (dim_t)((end - begin) / seq.step) + 1;
    return (ga_key){.begin = (dim_t)begin, .step = count > 1 ? (dim_t)seq.step : 1, .length = count};
}

static ga_key array_key(af_array handle, const char *name) {
    ga_array *x = ga_argument_array(handle, name, GA_ON_ACTIVE_DEVICE);
    ga_in_real(x, name, AF_ERR_ARG);
    ga_check(x->type != b8 || !x->count, AF_ERR_ARG, "%s is b8; af_where turns a mask into positions", name);
    return (ga_key){.array = x, .length = x->count};
}

typedef struct {
    int count;
    bool regular; // no index is an array
    af_index_t of[AF_MAX_DIMS];
} index_list;

// Takes the indices from either `sequences` or `indices`. None, after a failure.
static index_list read_indices(dim_t ndims, const af_seq *sequences, const af_index_t *indices) {
    index_list list = {.regular = true};
    if (!ga_check(ndims >= 1 && ndims <= AF_MAX_DIMS, AF_ERR_ARG, "ndims is %lld; expected 1 to 4", ndims) ||
        !ga_check(sequences || indices, AF_ERR_ARG, "the list of indices is null"))
        return list;
    list.count = (int)ndims;
    for (int d = 0; d < list.count; d++) {
        list.of[d] = indices ? indices[d] : (af_index_t){.idx.seq = sequences[d], .isSeq = true};
        list.regular &= list.of[d].isSeq;
    }
    return list;
}

// One index addresses the array flat. Axes that have none get position 0.
static ga_keys keys_for(const ga_array *x, const index_list *list) {
    static const char *const names[] = {"index 0", "index 1", "index 2", "index 3"};
    ga_keys keys = ga_whole_keys(GA_SHAPE(1));
    keys.flat = list->count == 1;
    for (int d = 0; d < list->count; d++) {
        const af_index_t *index = &list->of[d];
        keys.of[d] = index->isSeq ? sequence_key(index->idx.seq, d, keys.flat ? x->count : x->dims[d])
                                  : array_key(index->idx.arr, names[d]);
    }
    return keys;
}

static ga_array *part_of(ga_array *x, const void *list) {
    ga_keys keys = keys_for(x, list);
    return ga_failed() ? ga_none() : ga_index(x, &keys);
}

static af_err read_part(af_array *out, af_array in, index_list list) {
    for (; !list.regular && list.count > 1 && list.count < AF_MAX_DIMS; list.count++)
        list.of[list.count] = (af_index_t){.idx.seq = af_span, .isSeq = true};
    return ga_return_view(out, in, part_of, &list);
}

af_err af_index(af_array *out, af_array in, unsigned ndims, const af_seq *index) {
    GA_BEGIN_TAKING(GA_BFLOATS);
    return read_part(out, in, read_indices(ndims, index, NULL));
}

af_err af_index_gen(af_array *out, af_array in, dim_t ndims, const af_index_t *indices) {
    GA_BEGIN_TAKING(GA_BFLOATS);
    return read_part(out, in, read_indices(ndims, NULL, indices));
}

static bool is_vector(ga_shape shape) {
    int long_axes = 0;
    for (int d = 0; d < GA_RANK; d++) long_axes += shape.dims[d] != 1;
    return long_axes <= 1;
}

af_err af_lookup(af_array *out, af_array in, af_array indices, unsigned dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    int axis = ga_in_axis(dim);
    ga_keys keys = ga_whole_keys(x->shape);
    keys.of[axis] = array_key(indices, "indices");
    keys.of[axis].reflected = true;
    const ga_array *key = keys.of[axis].array;
    ga_check(!key->count || is_vector(key->shape), AF_ERR_ARG, "indices is %s; expected a vector",
             GA_TEXT_OF(key->shape));
    return ga_return(out, ga_index(x, &keys));
}

static bool check_assignment(const ga_array *x, const index_list *list, ga_shape shape,
                             const ga_array *value) {
    if (list->regular) {
        ga_check(ga_is_complex(x->type) == ga_is_complex(value->type), AF_ERR_TYPE,
                 "lhs is %s and rhs is %s; both must be real, or both complex", ga_types[x->type].name,
                 ga_types[value->type].name);
        ga_check(list->count <= ga_ndims(x->shape), AF_ERR_SIZE, "ndims is %d, but lhs is %s", list->count,
                 GA_TEXT_OF(x->shape));
    } else {
        ga_in_same_type(x, "lhs", value, "rhs");
    }
    bool vectors =
        is_vector(shape) && is_vector(value->shape) && (value->count == ga_count(shape) || value->count == 1);
    return ga_check(vectors || ga_same_shape(shape, value->shape), AF_ERR_SIZE,
                    "rhs is %s, but the indices select %s", GA_TEXT_OF(value->shape), GA_TEXT_OF(shape));
}

// The memory of an anchored array is written at the call, and a new handle shares it.
static af_err return_anchored(af_array *out, af_array handle, ga_array *target, ga_array *result) {
    ga_overwrite(target, result);
    if (*out != handle) ga_hand_out(1, &out, &target, (ga_role){.anchored = true});
    return ga_end();
}

static af_err assign_anchored(af_array *out, af_array lhs, ga_array *x, const ga_keys *keys,
                              ga_array *value) {
    ga_selection selection;
    ga_array *target = ga_anchored_target(lhs, x, ga_as_selection(&selection, keys) ? &selection : NULL);
    return return_anchored(out, lhs, target, ga_assign(target, keys, value));
}

af_err ga_return_assigned(af_array *out, af_array lhs, ga_array *x, ga_keys *keys, ga_array *value) {
    // The user may change what these read as soon as the call ends. Computing just this much now leaves the
    // assignment free to wait until it can be done in place.
    value = ga_taken_now(value);
    for (int d = 0; d < GA_RANK; d++) keys->of[d].array = ga_taken_now(keys->of[d].array);
    if (ga_count(ga_picked_shape(keys)) && ga_is_anchored(lhs, x))
        return assign_anchored(out, lhs, x, keys, value);
    x = ga_assign(x, keys, value);
    return *out == lhs ? ga_return_in_place(lhs, x) : ga_return(out, x);
}

static af_err write_part(af_array *out, af_array lhs, index_list list, af_array rhs) {
    ga_array *x = ga_in(lhs), *value = ga_in(rhs);
    if (!ga_given(out)) return ga_end();
    if (!value->count || (!x->count && !list.regular))
        return *out == lhs ? ga_return_in_place(lhs, x) : ga_return(out, x);
    ga_keys keys = keys_for(x, &list);
    ga_shape shape = ga_picked_shape(&keys);
    if (!check_assignment(x, &list, shape, value)) return ga_end();
    if (ga_count(shape) && value->count > 1) value = ga_reshape(value, shape);
    return ga_return_assigned(out, lhs, x, &keys, value);
}

af_err af_assign_seq(af_array *out, af_array lhs, unsigned ndims, const af_seq *indices, af_array rhs) {
    GA_BEGIN_TAKING(GA_BFLOATS);
    return write_part(out, lhs, read_indices(ndims, indices, NULL), rhs);
}

af_err af_assign_gen(af_array *out, af_array lhs, dim_t ndims, const af_index_t *indices, af_array rhs) {
    GA_BEGIN_TAKING(GA_BFLOATS);
    return write_part(out, lhs, read_indices(ndims, NULL, indices), rhs);
}

static ga_scattering read_scattering(afx_scatter_op op, int dim) {
    static const int ops[] = {[AFX_SCATTER_SET] = GA_REPLACE,
                              [AFX_SCATTER_ADD] = ga_op_add,
                              [AFX_SCATTER_MIN] = ga_op_min,
                              [AFX_SCATTER_MAX] = ga_op_max,
                              [AFX_SCATTER_ADD_ANY_ORDER] = ga_op_add};
    bool known =
        ga_check((unsigned)op < GA_LENGTH(ops), AF_ERR_ARG, "op is %d; expected an afx_scatter_op", (int)op);
    return (ga_scattering){ops[known ? op : AFX_SCATTER_SET], dim == AFX_FLAT ? GA_FLAT : ga_in_axis(dim),
                           op == AFX_SCATTER_ADD_ANY_ORDER};
}

static bool check_scatter(const ga_array *x, const ga_array *positions, const ga_array *values,
                          ga_scattering how) {
    ga_in_same_type(x, "base", values, "values");
    if (how.op == ga_op_min || how.op == ga_op_max) ga_in_real(x, "base", AF_ERR_TYPE);
    ga_shape shape = ga_scattered_shape(x, positions, values, how.axis);
    for (int d = 0; d < GA_RANK; d++)
        ga_check((positions->dims[d] == 1 || positions->dims[d] == shape.dims[d]) &&
                     (values->dims[d] == 1 || values->dims[d] == shape.dims[d]),
                 AF_ERR_SIZE, "positions is %s and values is %s; both must broadcast to %s",
                 GA_TEXT_OF(positions->shape), GA_TEXT_OF(values->shape), GA_TEXT_OF(shape));
    ga_check(ga_count(shape) >= 0, AF_ERR_SIZE, "%s has too many elements", GA_TEXT_OF(shape));
    return ga_check(x->count || !ga_count(shape), AF_ERR_SIZE, "base is empty, so no position is in range");
}

af_err afx_scatter(af_array *out, af_array base, af_array positions, af_array values, afx_scatter_op op,
                   int dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(base), *key = array_key(positions, "positions").array, *terms = ga_in(values);
    ga_scattering how = read_scattering(op, dim);
    if (!ga_given(out) || !check_scatter(x, key, terms, how) || ga_failed()) return ga_end();
    key = ga_taken_now(key);
    terms = ga_taken_now(terms);
    if (x->count && key->count && terms->count && ga_is_anchored(base, x)) {
        ga_array *target = ga_anchored_target(base, x, NULL);
        return return_anchored(out, base, target, ga_scatter_at(target, key, terms, how));
    }
    x = ga_scatter_at(x, key, terms, how);
    return *out == base ? ga_return_in_place(base, x) : ga_return(out, x);
}

static ga_array *read_start(af_array start, const ga_array *x, int axis, dim_t length) {
    ga_array *position = ga_in(start);
    ga_in_takes(position, "start", ga_is_integer(position->type), "an integer type");
    ga_check(position->count == 1, AF_ERR_SIZE, "start is %s; expected one element",
             GA_TEXT_OF(position->shape));
    ga_check(length >= 0 && length <= x->dims[axis], AF_ERR_SIZE,
             "%lld slices do not fit along dimension %d of %s", length, axis, GA_TEXT_OF(x->shape));
    return position;
}

af_err afx_slice_at(af_array *out, af_array in, af_array start, dim_t length, int dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(in);
    int axis = ga_in_axis(dim);
    ga_array *position = read_start(start, x, axis, length);
    return ga_failed() ? ga_end() : ga_return(out, ga_slice_at(x, axis, position, length));
}

af_err afx_assign_at(af_array *out, af_array base, af_array start, af_array values, int dim) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_array *x = ga_in(base), *slices = ga_in(values);
    int axis = ga_in_axis(dim);
    ga_array *position = read_start(start, x, axis, slices->dims[axis]);
    ga_in_same_type(x, "base", slices, "values");
    ga_check(ga_same_shape(slices->shape, ga_shape_with(x->shape, axis, slices->dims[axis])), AF_ERR_SIZE,
             "values is %s and base is %s; they may differ only along dimension %d",
             GA_TEXT_OF(slices->shape), GA_TEXT_OF(x->shape), axis);
    if (!ga_given(out)) return ga_end();
    position = ga_taken_now(position);
    slices = ga_taken_now(slices);
    if (slices->count && ga_is_anchored(base, x)) {
        ga_array *target = ga_anchored_target(base, x, NULL);
        return return_anchored(out, base, target, ga_assign_at(target, axis, position, slices));
    }
    x = ga_assign_at(x, axis, position, slices);
    return *out == base ? ga_return_in_place(base, x) : ga_return(out, x);
}

af_err af_create_indexers(af_index_t **indexers) {
    GA_BEGIN();
    af_index_t *made = ga_given(indexers) ? ga_alloc(AF_MAX_DIMS * sizeof *made) : NULL;
    if (!made) return ga_end();
    for (int d = 0; d < AF_MAX_DIMS; d++) made[d] = (af_index_t){.idx.seq = af_span, .isSeq = true};
    *indexers = made;
    return ga_end();
}

af_err af_release_indexers(af_index_t *indexers) {
    free(indexers);
    return AF_SUCCESS;
}

static af_err set_indexer(af_index_t *indexer, dim_t dim, af_index_t index) {
    int axis = ga_in_axis(dim);
    if (ga_given(indexer)) indexer[axis] = index;
    return ga_end();
}

af_err af_set_array_indexer(af_index_t *indexer, af_array idx, dim_t dim) {
    GA_BEGIN();
    return ga_given(idx) ? set_indexer(indexer, dim, (af_index_t){.idx.arr = idx}) : ga_end();
}

af_err af_set_seq_indexer(af_index_t *indexer, const af_seq *idx, dim_t dim, bool is_batch) {
    GA_BEGIN();
    if (!ga_given(idx)) return ga_end();
    return set_indexer(indexer, dim, (af_index_t){.idx.seq = *idx, .isSeq = true, .isBatch = is_batch});
}

af_err af_set_seq_param_indexer(af_index_t *indexer, double begin, double end, double step, dim_t dim,
                                bool is_batch) {
    GA_BEGIN();
    return set_indexer(indexer, dim,
                       (af_index_t){.idx.seq = {begin, end, step}, .isSeq = true, .isBatch = is_batch});
}
