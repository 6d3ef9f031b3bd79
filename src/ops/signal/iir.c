#include "ops/signal/iir.h"

#include "exec/item.h"
#include "ops/data/formula.h"
#include "ops/linear/product.h"
#include "ops/signal/convolve.h"
#include "ops/signal/kernels/items.def"
#include "ops/signal/kernels/tile_sizes.h"

static dim_t columns_of(const ga_array *x) { return x->count / x->dims[0]; }

static ga_array *column_by_column(ga_array *x, ga_array *back) {
    ga_array *arrays[] = {ga_new(x->type, x->shape), x, back};
    ga_call_item(&ga_item_feed_back, x->type, columns_of(x), arrays, (dim_t[]){x->dims[0], back->dims[0]});
    return arrays[0];
}

// On a CPU.

// Each result of a recurrence waits for the last, so one column leaves a core mostly idle, and the others
// too. But a stable filter forgets: run from the wrong state, it soon comes to the very results of the right
// one. So stretches of the column are guessed side by side, and then only their starts are mended. With more
// taps, rounding errors keep the two apart for too long.
enum {
    MOST_GUESSED_TAPS = 3,
    // Most filters forget in some hundreds of samples, which each stretch computes twice.
    LEAST_STRETCH = 1 << 12,
    MOST_STRETCH = 1 << 16,
};

static ga_array *by_guessing(ga_array *x, ga_array *back) {
    dim_t length = x->dims[0];
    dim_t groups = ga_div_up(length / GA_GUESSES, MOST_STRETCH), stretches = groups * GA_GUESSES;
    const dim_t numbers[] = {length, back->dims[0], length / stretches, stretches};
    ga_array *arrays[] = {ga_new(x->type, x->shape), x, back};
    ga_call_item(&ga_item_guess_feed_back, x->type, columns_of(x) * groups, arrays, numbers);
    ga_call_item(&ga_item_mend_feed_back, x->type, columns_of(x), arrays, numbers);
    return arrays[0];
}

// On a GPU.

// Each thread takes a stretch of a column. Its *state* is the results just before it, and should be the end
// of the stretch before. The recurrence is linear, so a *defect* in that can be carried to all the later
// states by powers of one matrix. States and defects are taps - 1 by stretches by columns.
enum {
    GPU_STRETCH = 1 << 9,
    LEAST_SHARED_LENGTH = 1 << 13, // below which one thread ends before all these launches would
    MOST_SHARED_COLUMNS = 1 << 12, // that leave most of the device idle
    MOST_SHARED_TAPS = 33,         // for the matrix, whose products take the square of this
    CORRECTIONS = 2,               // the second takes out what the first lost to rounding
};

static ga_array *resumed(ga_array *x, ga_array *back, ga_array *states) {
    ga_array *arrays[] = {ga_new(x->type, x->shape), x, back, states};
    ga_call_item(&ga_item_resume_feed_back, x->type, columns_of(states), arrays,
                 (dim_t[]){x->dims[0], back->dims[0], GPU_STRETCH, states->dims[1]});
    return arrays[0];
}

static ga_array *ends_of(ga_array *y, ga_shape shape) {
    return ga_strided(y, GPU_STRETCH - shape.dims[0], shape, GA_STEPS(1, GPU_STRETCH, y->dims[0]));
}

// The first few, so many stretches later.
static ga_array *delayed(ga_array *x, ga_shape shape) {
    return ga_pad(x, shape, GA_STEPS(0, shape.dims[1] - x->dims[1]), GA_STRAIGHT);
}

static ga_array *defects_of(ga_array *y, ga_array *states) {
    return ga_sub(delayed(ends_of(y, ga_shape_with(states->shape, 1, states->dims[1] - 1)), states->shape),
                  states);
}

// What each stretch's state must change by. `passage` takes a state through one stretch with no input.
static ga_array *carried(ga_array *defects, ga_array *passage) {
    dim_t stretches = defects->dims[1];
    for (dim_t reach = 1; reach < stretches && !ga_failed(); reach *= 2) {
        ga_array *earlier = ga_matrix_product(passage, ga_part(ga_stored(defects), 1, 0, stretches - reach));
        defects = ga_add(defects, delayed(ga_stored(earlier), defects->shape));
        passage = ga_matrix_product(passage, passage);
    }
    return defects;
}

// Which columns have no defect beyond rounding. An overflow, a NaN or a wildly sensitive filter leaves some.
static ga_array *is_seamless(ga_array *y, ga_array *states) {
    double tolerance =
        ga_types[y->type].part == f32 ? 0x1p-12 : 0x1p-38; // what a narrow filter makes of rounding
    ga_array *bound = ga_times(ga_reduce(ga_op_max, ga_unary(ga_op_abs, states), 3), tolerance);
    return ga_reduce(ga_op_min, ga_binary(ga_op_le, ga_unary(ga_op_abs, defects_of(y, states)), bound), 3);
}

static ga_array *by_superposition(ga_array *x, ga_array *back) {
    dim_t order = back->dims[0] - 1, length = x->dims[0], columns = columns_of(x);
    ga_array *units = ga_eye(x->type, GA_SHAPE(order, order, columns));
    ga_array *silence = ga_zeros(x->type, GA_SHAPE(order * GPU_STRETCH, columns));
    ga_array *passage = ends_of(resumed(silence, back, units), units->shape);
    ga_array *states = ga_zeros(x->type, GA_SHAPE(order, ga_div_up(length, GPU_STRETCH), columns));
    for (int i = 0; i < CORRECTIONS; i++)
        states = ga_add(states, carried(defects_of(resumed(x, back, states), states), passage));
    ga_array *y = resumed(x, back, states);
    ga_array *arrays[] = {y, x, back, is_seamless(y, states)};
    ga_call_item(&ga_item_redo_feed_back, x->type, columns, arrays, (dim_t[]){length, back->dims[0]});
    return arrays[0];
}

static ga_array *by_best_method(ga_array *x, ga_array *back) {
    dim_t length = x->dims[0], taps = back->dims[0];
    if (!ga_this_device()->coalesces && taps <= MOST_GUESSED_TAPS && length / GA_GUESSES >= LEAST_STRETCH)
        return by_guessing(x, back);
    if (ga_this_device()->coalesces && taps <= MOST_SHARED_TAPS && length >= LEAST_SHARED_LENGTH &&
        columns_of(x) <= MOST_SHARED_COLUMNS)
        return by_superposition(x, back);
    return column_by_column(x, back);
}

static ga_array *fed_back(ga_array *x, ga_array *back);

// The adjoint runs backwards in time. To change the taps is to take their change's output off the input.
static void pull_feedback(const ga_pullback *p) {
    ga_array *back = p->inputs[1];
    ga_array *g = p->gradients[0] = ga_flip(fed_back(ga_flip(p->cotangents[0], 0), ga_conjugate(back)), 0);
    if (p->wanted[1]) p->gradients[1] = ga_times(ga_fir_filter_gradient(g, p->outputs[0], back->shape), -1);
}

// There are taps for each column, of which the first is 1.
static ga_array *fed_back(ga_array *x, ga_array *back) {
    static const ga_rule rule = {.pull = pull_feedback, {2, 2 | GA_NEEDS_OUTPUTS}};
    return ga_result_of(GA_UNTRACKED(by_best_method(x, back)),
                        &(ga_operation){.rule = &rule, GA_ARRAYS_OF(x, back)});
}

ga_array *ga_iir(ga_array *x, ga_array *forward, ga_array *back) {
    ga_array *lead = ga_part(back, 0, 0, 1), *fed = ga_fir(x, ga_div(forward, lead));
    if (back->dims[0] == 1 || ga_failed()) return fed;
    size_t mark = ga_scope();
    back =
        ga_broadcast(ga_div(back, lead), GA_SHAPE(back->dims[0], fed->dims[1], fed->dims[2], fed->dims[3]));
    return ga_scope_end(mark, fed_back(fed, back));
}

static ga_array *padded_to(ga_array *x, ga_shape shape) { return ga_pad(x, shape, GA_STEPS(0), GA_STRAIGHT); }

// What the last of these samples go on to add, through the taps, to the results that follow them.
static ga_array *overhang(ga_array *x, ga_array *taps, ga_shape state) {
    dim_t order = taps->count - 1, length = ga_min(order, x->dims[0]);
    if (order <= 0 || ga_failed()) return ga_zeros(x->type, state);
    ga_array *all = ga_convolve(ga_part(x, 0, x->dims[0] - length, length), taps, 1, true);
    return padded_to(ga_part(all, 0, length, order), state);
}

// A state is what earlier samples add to the first results.
ga_array *ga_iir_with_state(ga_array *x, ga_array *forward, ga_array *back, ga_array **state) {
    dim_t order = ga_max(forward->count, back->count) - 1, head = ga_min(order, x->dims[0]);
    ga_shape shape = ga_shape_with(x->shape, 0, order);
    ga_array *before = order ? *state : NULL, *lead = ga_part(back, 0, 0, 1);
    if (!before) *state = ga_zeros(x->type, shape);
    forward = ga_stored(ga_div(forward, lead)), back = ga_stored(ga_div(back, lead));
    if (!x->count || ga_failed()) return x;

    ga_array *y = ga_fir(ga_stored(x), forward);
    if (before) y = ga_with_part(y, 0, 0, head, ga_add(ga_part(y, 0, 0, head), ga_part(before, 0, 0, head)));
    if (back->count > 1 && !ga_failed())
        y = fed_back(y, ga_broadcast(back, ga_shape_with(y->shape, 0, back->count)));
    ga_array *after = ga_sub(overhang(x, forward, shape), overhang(y, back, shape));
    if (before && head < order)
        after = ga_add(after, padded_to(ga_part(before, 0, head, order - head), shape));
    *state = ga_stored(after);
    return y;
}
