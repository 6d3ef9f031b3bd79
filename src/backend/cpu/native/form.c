#include "backend/cpu/native/form.h"

#include <stdlib.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/scatter.h"
#include "core/call.h"

enum {
    GROUP = GA_GROUP_LANES,
    UNROLLED_ROUNDS = 32, // the most, as kernels/strips.h tells the compiler
    UNROLLED_STEPS = 512, // in all of them, past which compiling takes long
    HOISTED_ROWS = 4,     // the fewest that pay for keeping what they share in arrays
    SHUFFLED_STRIDE = 4,  // up to which compilers shuffle whole vectors
    PRELOADS = 4,         // whose arrays fit the first-level cache together
    STATE_VECTORS = 4,    // of each carried value, so that an operation need not wait for the one before
    // The lanes of a strip that has arrays. They stay in the first-level cache, and are enough to pay for a
    // call.
    USUAL_LANES = 256,
    // A page of draws gives this many, and a row of this many is long enough to stream from memory.
    LONG_LANES = 1024,
    STREAMED_ROW = 2048,   // bytes, beside which the partial lines at its ends cost little
    ARRAY_BYTES = 1 << 20, // on the stack: see GA_VENDOR_STACK
    ANY_LANES = 1 << 30,
};

// Operations.

// Whether every compiler gives the same bits for it, and makes vectors of it.
static bool is_plain(const ga_loops *loops, const ga_step *step) {
    switch (step->op) {
    case ga_op_add:
    case ga_op_sub:
    case ga_op_mul:
    case ga_op_select:
    case ga_op_conj:
    case ga_op_real:
    case ga_op_imag: return true;
    case ga_op_exp:
    case ga_op_sigmoid: return step->type == f32 && loops->own_exp;
    case ga_op_sin_turns: return step->type == f32;
    case ga_op_div: return step->type == f32 || step->type == f64;
    case ga_op_mod:
    case ga_op_rem:
    case ga_op_as_f16: return false;
    default: return !ga_is_complex(step->type) && !ga_ops[step->op].costly;
    }
}

static bool needs_library(const ga_program *p, const ga_step *step) {
    return step->action == GA_DO_DRAW || step->action == GA_DO_CUSTOM ||
           (step->action == GA_DO_APPLY && !is_plain(p->loops, step));
}

// Loops.

static bool has_boundary(const ga_nest *nest, uint32_t axes) {
    for (const ga_access *access = nest->accesses; access < nest->accesses + nest->access_count; access++)
        for (int t = 0; t < access->count; t++)
            if (access->terms[t].boundary && axes >> access->terms[t].axis & 1) return true;
    return false;
}

// Marks the loops to unroll, from the one that a step opens inwards. Returns the steps that it comes to, or
// more than UNROLLED_STEPS if it stays rolled.
static dim_t unroll(ga_native_form *form, int open) {
    const ga_program *p = form->p;
    const ga_nest *nest = p->nest;
    int loop = nest->steps[open].item, close = nest->steps[open].in[0];
    uint32_t axes = ga_axes_of(&nest->loops[loop]), tiled = axes & form->tiled_axes;
    dim_t rounds = ga_rounds(nest, loop, 1), size = 0;
    for (int i = open + 1; i < close; i++) {
        const ga_step *step = &nest->steps[i];
        size += step->action == GA_DO_OPEN ? unroll(form, i)
                : needs_library(p, step)   ? UNROLLED_STEPS + 1
                                           : 1;
        if (step->action == GA_DO_OPEN) i = step->in[0];
    }
    bool in_order = !ga_is_top(nest, loop) ||
                    (!form->folds && !form->splits && (!tiled || p->cycles[__builtin_ctz(tiled)] == 1));
    if (!in_order || rounds > UNROLLED_ROUNDS || size * rounds > UNROLLED_STEPS || has_boundary(nest, axes)) {
        form->has_rolled_loop = true;
        return UNROLLED_STEPS + 1;
    }
    form->unrolled_axes |= axes;
    form->row_lengths |= 1U << (rounds - 1);
    for (int i = open; i <= close; i++) form->steps[i].unrolled = true;
    return size * rounds;
}

static bool is_rolled(const ga_native_form *form, int loop) {
    return !(form->unrolled_axes >> form->nest->loops[loop].axes[0] & 1);
}

static void lay_out_loops(ga_native_form *form) {
    const ga_program *p = form->p;
    const ga_nest *nest = p->nest;
    form->folds = p->folded == GA_ALONG;
    form->has_short_rows = form->folds && p->tile[0] <= GA_FOLDED_LANES;
    form->splits = p->parts > 1;
    form->tiled_axes = p->folded ? p->side_axes[p->folded - 1] : 0;
    for (int i = 0; i < nest->step_count; i++)
        if (nest->steps[i].action == GA_DO_OPEN && ga_is_top(nest, nest->steps[i].item)) unroll(form, i);
    int first = nest->loops[0].axes[0];
    uint32_t stacked = p->side_axes[1] & ~form->tiled_axes;
    bool narrow = !form->folds && stacked && nest->extents[first] <= SHUFFLED_STRIDE &&
                  !has_boundary(nest, 1U << first);
    form->lane_axis = stacked && (form->folds || narrow) ? __builtin_ctz(stacked) : first;
    if (narrow) form->unrolled_axes |= 1U << first;
}

// Steps.

static void find_operands(ga_native_form *form) {
    const ga_nest *nest = form->nest;
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        const ga_instruction *interpreted = &form->p->instructions[i];
        ga_native_step *own = &form->steps[i];
        own->loop = interpreted->loop;
        own->folded = form->folds && own->loop && !(ga_accumulates(step) && ga_is_top(nest, step->item));
        own->original = GA_NONE;
        if (step->action == GA_DO_APPLY && interpreted->live && interpreted->original != GA_NONE &&
            !own->unrolled && !form->steps[interpreted->original].unrolled)
            own->original = interpreted->original;
        for (int k = 0; k < 3; k++)
            own->in[k] =
                (short)(step->action < GA_DO_OPEN && own->original == GA_NONE ? step->in[k] : GA_NONE);
        // Storing rounds too.
        if (step->action != GA_DO_STORE || step->type != f16) continue;
        const ga_step *value = &nest->steps[step->in[0]];
        if (value->action == GA_DO_APPLY && value->op == ga_op_as_f16 &&
            form->steps[step->in[0]].original == GA_NONE)
            own->in[0] = value->in[0];
    }
}

// The interpreter's second phase does all that comes after a loop that is cut into parts.
static void find_live(ga_native_form *form) {
    const ga_nest *nest = form->nest;
    for (int i = nest->step_count - 1; i >= 0; i--) {
        const ga_step *step = &nest->steps[i];
        ga_native_step *own = &form->steps[i];
        own->live |= ga_accumulates(step)          ? form->p->instructions[i].live
                     : step->action == GA_DO_STORE ? !form->splits
                                                   : step->action > GA_DO_STORE;
        if (own->live && own->original != GA_NONE)
            form->steps[own->original].live = form->steps[own->original].held = true;
        for (int k = 0; k < 3 && own->live; k++)
            if (own->in[k] != GA_NONE) form->steps[own->in[k]].live = true;
    }
}

static uint32_t axes_of(const ga_nest *nest, const ga_step *step) {
    uint32_t axes = 0;
    for (int t = 0; ga_has_access(step) && t < nest->accesses[step->item].count; t++)
        axes |= 1U << nest->accesses[step->item].terms[t].axis;
    return axes;
}

static uint32_t lane_axes(const ga_native_form *form, const ga_native_step *own) {
    return own->folded ? form->tiled_axes
                       : 1U << form->lane_axis | (form->unrolled_axes & ga_axes_of(&form->nest->loops[0]));
}

// Whether a store fills long rows of an array that no cache would keep, and that nothing here reads.
static bool can_stream(const ga_native_form *form, const ga_step *step, const ga_native_step *own) {
    const ga_nest *nest = form->nest;
    const ga_access *access = &nest->accesses[step->item];
    uint32_t along = lane_axes(form, own) & axes_of(nest, step);
    dim_t size = (dim_t)ga_size(step->type), written = size;
    for (int t = 0; t < access->count; t++) written *= nest->extents[access->terms[t].axis];
    bool can = __builtin_popcount(along) == 1 && ga_stride_along(access, along) == 1 &&
               nest->extents[__builtin_ctz(along)] * size >= STREAMED_ROW &&
               written * GA_MAX_OUTPUTS >= GA_STREAMED_BYTES && access->length * size >= GA_STREAMED_BYTES;
    for (const ga_step *other = nest->steps; can && other < step; other++)
        can = !ga_reads_memory(other) || nest->accesses[other->item].buffer != access->buffer;
    return can;
}

// The processor's own prefetching is slow to follow a loop that jumps, and rests while a row is passed over
// again. So the last pass over one row asks for the next.
static bool should_prefetch(const ga_native_form *form, const ga_step *step, const ga_native_step *own) {
    const ga_nest *nest = form->nest;
    const ga_access *access = &nest->accesses[step->item];
    dim_t stride = ga_stride_along(access, lane_axes(form, own));
    bool should = !form->has_short_rows && ga_is_top(nest, own->loop) && !own->unrolled &&
                  access->like == step->item && stride > 0 && stride <= SHUFFLED_STRIDE &&
                  access->length * (dim_t)ga_size(step->type) >= GA_UNCACHED_BYTES;
    for (int i = 0; i < nest->step_count && should; i++) {
        const ga_step *other = &nest->steps[i];
        if (form->steps[i].live && other->action == GA_DO_LOAD && (form->folds ? other > step : other < step))
            should = nest->accesses[other->item].buffer != access->buffer || form->steps[i].loop == own->loop;
    }
    return should;
}

static void classify(ga_native_form *form, int index, int *preloads) {
    const ga_nest *nest = form->nest;
    const ga_step *step = &nest->steps[index];
    ga_native_step *own = &form->steps[index];
    uint32_t axes = axes_of(nest, step), along = lane_axes(form, own);
    own->varies = axes & along || own->original != GA_NONE || step->action == GA_DO_CHECK ||
                  step->action == GA_DO_DRAW || step->action >= GA_DO_PASS;
    for (int k = 0; k < 3 && step->action != GA_DO_FOUND; k++)
        if (own->in[k] != GA_NONE)
            own->varies |= form->steps[own->in[k]].varies && form->steps[own->in[k]].folded == own->folded;
    bool moves_lanes =
        (step->action == GA_DO_LOAD || step->action == GA_DO_STORE) && !ga_scatters(step) && axes & along;
    // Compilers leave the last lanes of a loop with gaps in its loads to scalars, which would cost each chunk
    // dear.
    bool has_gaps = step->action == GA_DO_LOAD && own->folded && !form->has_short_rows &&
                    llabs(ga_stride_along(&nest->accesses[step->item], along)) > 1;
    if (own->original == GA_NONE)
        own->by_library = needs_library(form->p, step) ||
                          (moves_lanes && !own->unrolled && (step->type == f16 || has_gaps));
    own->streams = moves_lanes && step->action == GA_DO_STORE && !own->by_library && !own->unrolled &&
                   can_stream(form, step, own);

    own->prefetches = moves_lanes && step->action == GA_DO_LOAD && should_prefetch(form, step, own);

    const ga_loop *loop = &nest->loops[own->loop];
    own->preloaded = moves_lanes && step->action == GA_DO_LOAD && !form->folds && own->unrolled &&
                     loop->count == 1 && ga_is_top(nest, loop->parent) && is_rolled(form, loop->parent) &&
                     !(axes & ga_axes_of(&nest->loops[loop->parent])) && *preloads < PRELOADS;
    *preloads += own->preloaded;
}

// Arithmetic on lanes that are broadcast along the second axis of a map is done once for a strip's rows, and
// so is whatever it needs.
static void hoist(ga_native_form *form) {
    const ga_nest *nest = form->nest;
    const ga_loop *loop = &nest->loops[0];
    form->row_axis = GA_NONE;
    if (nest->top_loops || loop->count < 2 || form->lane_axis != loop->axes[0] ||
        nest->extents[loop->axes[1]] < HOISTED_ROWS)
        return;
    int weight = 0;
    for (int i = nest->step_count - 1; i >= 0; i--) {
        const ga_step *step = &nest->steps[i];
        ga_native_step *own = &form->steps[i];
        bool shared = !(form->p->instructions[i].axes >> loop->axes[1] & 1) && !nest->repeats;
        if (own->live && shared && own->varies && (step->action == GA_DO_APPLY || own->by_library)) {
            own->hoisted = true;
            weight += ga_weight_of(nest, i);
        }
        for (int k = 0; k < 3 && own->hoisted; k++)
            if (own->in[k] != GA_NONE) form->steps[own->in[k]].hoisted = true;
    }
    // One operation takes no longer than reading its result.
    for (int i = 0; i < nest->step_count && weight < 2; i++) form->steps[i].hoisted = false;
    if (weight >= 2) form->row_axis = loop->axes[1];
}

bool ga_ends_run(const ga_native_form *form, int index) {
    const ga_native_step *own = &form->steps[index];
    ga_action action = form->nest->steps[index].action;
    return action >= GA_DO_OPEN ? !own->unrolled
                                : (action == GA_DO_APPLY || action == GA_DO_CUSTOM) && own->live &&
                                      own->by_library && own->varies;
}

static void find_arrays(ga_native_form *form) {
    const ga_nest *nest = form->nest;
    int runs[2] = {0, 2 * GA_ALL_STEPS}; // the second for hoisted steps
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        ga_native_step *own = &form->steps[i];
        // What ends a run has a number of its own.
        own->run = (short)(runs[own->hoisted] + ga_ends_run(form, i));
        runs[own->hoisted] = own->run + ga_ends_run(form, i);
        if (!own->live) continue;
        own->array = own->varies && step->action < GA_DO_STORE &&
                     (own->by_library || step->action == GA_DO_PASS || step->action == GA_DO_CARRY ||
                      (ga_accumulates(step) && !own->unrolled));
        for (int k = 0; k < 3; k++) {
            ga_native_step *in = own->in[k] == GA_NONE ? NULL : &form->steps[own->in[k]];
            if (in && in->varies && in->run != own->run) in->array = true;
        }
    }
}

// Strips.

// 0 if the arrays would be too large.
static int lanes_for(ga_native_form *form) {
    const ga_nest *nest = form->nest;
    dim_t bytes = 0;
    bool draws = false, preloads = false, repeating = false;
    form->keeps_state = nest->repeats > 0;
    form->folded_lanes = ANY_LANES;
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        const ga_native_step *own = &form->steps[i];
        if (!own->live) continue;
        repeating = step->action == GA_DO_REPEAT || (repeating && step->action != GA_DO_AGAIN);
        if (repeating && own->by_library && own->varies) form->keeps_state = false;
        if (own->varies) form->widest = (int)ga_max(form->widest, (dim_t)ga_size(ga_types[step->gives].part));
        if (own->array || own->by_library || own->streams) bytes += (dim_t)ga_size(step->gives);
        if (own->folded && (own->array || own->by_library || own->streams)) form->folded_lanes = USUAL_LANES;
        form->calls |= own->by_library;
        draws |= step->action == GA_DO_DRAW;
        preloads |= own->preloaded;
    }
    if (draws && form->folded_lanes != ANY_LANES) form->folded_lanes = LONG_LANES;
    if (bytes * (form->folds ? LONG_LANES : GA_FEW_LANES) > ARRAY_BYTES) return 0;
    if (form->folds) return GROUP;
    if (form->keeps_state) return STATE_VECTORS * form->p->loops->vector_bytes / form->widest;
    if (preloads) return GA_FEW_LANES;
    if (!bytes) return ANY_LANES;
    int lanes = draws || form->has_rolled_loop || form->row_axis != GA_NONE ? LONG_LANES : USUAL_LANES;
    while (lanes * bytes > ARRAY_BYTES) lanes /= 2;
    return lanes;
}

// A strip ends wherever a boundary jumps, turns or stands still. Whether that would leave most of them short.
static bool is_cut_too_often(const ga_native_form *form) {
    const ga_nest *nest = form->nest;
    dim_t extent = nest->extents[form->lane_axis];
    for (const ga_access *access = nest->accesses; access < nest->accesses + nest->access_count; access++)
        for (const ga_term *t = access->terms; t < access->terms + access->count; t++) {
            if (!t->boundary || t->axis != form->lane_axis) continue;
            dim_t cuts = t->boundary == GA_WRAP
                             ? extent / t->period
                             : ga_max(extent - t->period, t->boundary == GA_CLAMP ? llabs(t->shift) : 0);
            if (cuts > extent / GROUP) return true;
        }
    return false;
}

// Whether a reduction's loop moves lanes one by one, which the interpreter transposes in vectors.
static bool lies_across(const ga_native_form *form, int index) {
    const ga_step *step = &form->nest->steps[index];
    const ga_native_step *own = &form->steps[index];
    if (!own->live || !own->loop || form->folds || own->preloaded || !ga_moves_memory(step)) return false;
    const ga_access *access = &form->nest->accesses[step->item];
    ga_term lanes = {form->lane_axis, .stride = ga_stride_along(access, 1U << form->lane_axis)};
    return form->p->folded && !ga_is_constant_stride(form, &lanes);
}

// What the interpreter's blocks have ways for, and strips do not.
static bool is_better_interpreted(const ga_native_form *form) {
    const ga_program *p = form->p;
    const ga_nest *nest = p->nest;
    if (p->transposed || (p->folded == GA_ACROSS && p->tile[0] < GA_FEW_LANES)) return true;
    if (is_cut_too_often(form) || (form->folds && has_boundary(nest, form->tiled_axes))) return true;
    for (int i = 0; i < nest->step_count; i++) {
        const ga_step *step = &nest->steps[i];
        // Products of floats have an order of their own.
        if (ga_accumulates(step) && step->op == ga_op_mul && ga_is_floating(step->type)) return true;
        if (ga_scatters(step) && form->steps[i].loop) return true;
        if (lies_across(form, i)) return true;
    }
    bool one_run = form->lanes == ANY_LANES;
    int first = nest->loops[0].axes[0];
    if (form->unrolled_axes >> first & 1) return !one_run || form->has_rolled_loop || ga_scatter_of(nest);
    // Short rows are stacked in a block, and not in a strip.
    dim_t least = form->has_rolled_loop ? GA_FEW_LANES : one_run ? GROUP : 2 * GROUP;
    return !form->folds && p->side_axes[1] & ~form->tiled_axes && nest->extents[first] < least;
}

ga_native_form *ga_native_form_of(const ga_program *p) {
    ga_native_form *form = ga_temp(sizeof *form + p->nest->step_count * sizeof(ga_native_step));
    if (!form) return NULL;
    form->p = p;
    form->nest = p->nest;
    form->steps = (ga_native_step *)(form + 1);
    lay_out_loops(form);
    find_operands(form);
    find_live(form);
    for (int i = 0, preloads = 0; i < p->nest->step_count; i++)
        if (form->steps[i].live) classify(form, i, &preloads);
    hoist(form);
    find_arrays(form);
    form->lanes = lanes_for(form);
    return !form->lanes || is_better_interpreted(form) ? NULL : form;
}

// The key.

bool ga_is_constant_stride(const ga_native_form *form, const ga_term *term) {
    uint32_t inner = 1U << form->lane_axis | form->unrolled_axes | (form->folds ? form->tiled_axes : 0);
    // So they do if a lane takes a whole row of an unrolled loop, and that is a power of two.
    bool row = __builtin_popcountll(term->stride) == 1 && term->stride <= UNROLLED_ROUNDS &&
               form->row_lengths >> (term->stride - 1) & 1;
    return inner >> term->axis & 1 && (llabs(term->stride) <= SHUFFLED_STRIDE || row);
}

static void put_word(ga_text *key, dim_t word) {
    ga_append(key, (const char *)&(short){(short)word}, sizeof(short));
}

void ga_native_key(ga_text *key, const ga_native_form *form) {
    const ga_nest *nest = form->nest;
    ga_append(key, (const char *)&form->lane_axis, sizeof *form - offsetof(ga_native_form, lane_axis));
    put_word(key, nest->step_count);
    ga_append(key, (const char *)nest->steps, nest->step_count * sizeof *nest->steps);
    ga_append(key, (const char *)form->steps, nest->step_count * sizeof *form->steps);
    for (const ga_loop *loop = nest->loops; loop < nest->loops + nest->loop_count; loop++) {
        put_word(key, loop->count);
        for (const int *axis = loop->axes; axis < loop->axes + loop->count; axis++)
            put_word(key, *axis | (form->unrolled_axes >> *axis & 1 ? nest->extents[*axis] << 8 : 0));
    }
    for (const ga_access *access = nest->accesses; access < nest->accesses + nest->access_count; access++) {
        put_word(key, access->like << 4 | access->count);
        for (const ga_term *term = access->terms; term < access->terms + access->count; term++) {
            put_word(key, term->axis << 4 | term->boundary);
            put_word(key, ga_is_constant_stride(form, term) ? term->stride : INT16_MAX);
        }
    }
}
