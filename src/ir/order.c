// Finishes a nest: merges axes, picks the vector axis, and puts each step in the outermost loop possible.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "ir/builder.h"

// A row this short would leave most of a team's lanes idle, so one thread takes all of it. If the row is also
// stored, that pays only up to half the length, since scattered stores cost more than scattered loads.
enum { SHORT_ROW = 14, SHORT_STORED_ROW = SHORT_ROW / 2 };

static bool can_merge(const ga_nest *nest, int first, int second) {
    for (int a = 0; a < nest->access_count; a++) {
        dim_t strides[2] = {0, 0};
        for (int t = 0; t < nest->accesses[a].count; t++) {
            const ga_term *term = &nest->accesses[a].terms[t];
            if (term->axis != first && term->axis != second) continue;
            if (term->boundary) return false;
            strides[term->axis == second] = term->stride;
        }
        if (strides[1] != strides[0] * nest->extents[first]) return false;
    }
    return true;
}

static void drop_terms(ga_nest *nest, int axis) {
    for (int a = 0; a < nest->access_count; a++) {
        ga_access *access = &nest->accesses[a];
        int kept = 0;
        for (int t = 0; t < access->count; t++)
            if (access->terms[t].axis != axis) access->terms[kept++] = access->terms[t];
        access->count = kept;
    }
}

static void merge_axes(ga_nest *nest, ga_loop *loop) {
    int kept = 1;
    for (int i = 1; i < loop->count; i++) {
        int last = loop->axes[kept - 1], axis = loop->axes[i];
        loop->axes[i] = 0;
        if (can_merge(nest, last, axis)) {
            nest->extents[last] *= nest->extents[axis];
            drop_terms(nest, axis);
        } else {
            loop->axes[kept++] = axis;
        }
    }
    loop->count = kept;
}

// Lanes follow the axis along which the largest input lies closest together.
static bool prefers_rows(const ga_builder *builder) {
    const ga_nest *nest = &builder->nest;
    dim_t outputs = nest->extents[nest->loops[0].axes[0]], largest = 0, row = 0;
    if (!nest->top_loops || outputs == 1) return nest->top_loops;
    bool inner = false;
    for (int a = 0; a < nest->access_count; a++) {
        const ga_access *access = &nest->accesses[a];
        dim_t size = 1, closest = LLONG_MAX;
        int loop = 0;
        for (int t = 0; t < access->count; t++) {
            const ga_term *term = &access->terms[t];
            int own = builder->loop_of[term->axis];
            size *= nest->extents[term->axis];
            if (builder->depths[own] < 2 && llabs(term->stride) < closest)
                closest = llabs(term->stride), loop = own;
        }
        if (size > largest) largest = size, inner = loop != 0;
    }
    for (int loop = 1; loop < nest->loop_count; loop++)
        if (ga_is_top(nest, loop)) row = ga_max(row, nest->extents[nest->loops[loop].axes[0]]);
    return inner && (row > (builder->store_loop ? SHORT_STORED_ROW : SHORT_ROW) || outputs < row);
}

typedef struct {
    ga_builder *builder;
    // For each added step: its number in the nest, and the loop that it runs in.
    short numbers[GA_MAX_STEPS];
    unsigned char homes[GA_MAX_STEPS];
} ordering;

static void append(ordering *o, int index) {
    ga_nest *nest = &o->builder->nest;
    const ga_added_step *added = &o->builder->added[index];
    ga_step step = added->step;
    for (int i = 0; i < 3; i++)
        if (step.in[i] != GA_NONE) step.in[i] = o->numbers[step.in[i]];
    step.lanes = (short)((added->axes & nest->vector) != 0);
    o->numbers[index] = (short)nest->step_count;
    nest->steps[nest->step_count++] = step;
}

static void append_loop(ordering *o, int loop);

// Appends what belongs to one stage of a loop's body, and returns the next stage, or GA_NONE.
static int append_stage(ordering *o, int loop, int stage) {
    const ga_builder *builder = o->builder;
    dim_t next = LLONG_MAX;
    for (int inner = 1; inner < builder->nest.loop_count; inner++) {
        if (builder->nest.loops[inner].parent != loop) continue;
        if (builder->stages[inner] == stage) append_loop(o, inner);
        if (builder->stages[inner] > stage) next = ga_min(next, builder->stages[inner]);
    }
    for (int i = 0; i < builder->added_count; i++) {
        const ga_added_step *added = &builder->added[i];
        if (o->homes[i] != loop || ga_accumulates(&added->step) || added->step.action == GA_DO_STORE)
            continue;
        if (added->stage == stage) append(o, i);
        if (added->stage > stage) next = ga_min(next, added->stage);
    }
    return next == LLONG_MAX ? GA_NONE : (int)next;
}

static void append_body(ordering *o, int loop) {
    const ga_builder *builder = o->builder;
    for (int stage = 0; stage != GA_NONE;) stage = append_stage(o, loop, stage);
    for (int i = 0; i < builder->added_count; i++) {
        const ga_step *step = &builder->added[i].step;
        if (ga_accumulates(step) ? step->item == loop : step->action == GA_DO_STORE && loop == o->homes[i])
            append(o, i);
    }
}

static void append_loop(ordering *o, int loop) {
    ga_nest *nest = &o->builder->nest;
    ga_step *open = &nest->steps[nest->step_count++];
    append_body(o, loop);
    *open = (ga_step){
        .action = GA_DO_OPEN, .in = {(short)nest->step_count, GA_NONE, GA_NONE}, .item = (short)loop};
    nest->steps[nest->step_count++] =
        (ga_step){.action = GA_DO_CLOSE, .in = {GA_NONE, GA_NONE, GA_NONE}, .item = (short)loop};
}

static bool are_alike(const ga_access *a, const ga_access *b) {
    bool alike = ga_in_memory(a) && a->buffer == b->buffer && a->count == b->count;
    for (const ga_term *x = a->terms, *y = b->terms; alike && x < a->terms + a->count; x++, y++)
        alike = x->axis == y->axis && x->boundary == y->boundary && x->stride == y->stride &&
                x->period == y->period;
    return alike;
}

// Loads are not likened to stores, since a result may or may not take over an input's buffer.
static void liken_accesses(ga_nest *nest) {
    unsigned char actions[GA_MAX_ACCESSES] = {0};
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        if (ga_has_access(step)) actions[step->item] = step->action;
    for (int a = 0; a < nest->access_count; a++) {
        int first = 0;
        while (first < a &&
               (actions[first] != actions[a] || !are_alike(&nest->accesses[first], &nest->accesses[a])))
            first++;
        nest->accesses[a].like = first;
    }
}

void ga_finish_nest(ga_builder *builder) {
    ga_nest *nest = &builder->nest;
    for (int loop = 0; loop < nest->loop_count; loop++) merge_axes(nest, &nest->loops[loop]);
    nest->row = !nest->in_order && prefers_rows(builder);
    nest->splits = nest->top_loops == 1 && !builder->store_loop && !nest->in_order;
    nest->vector = 0;
    for (int loop = 0; loop < nest->loop_count; loop++)
        if (nest->row ? ga_is_top(nest, loop) : !loop) nest->vector |= 1U << nest->loops[loop].axes[0];

    ordering o;
    o.builder = builder;
    for (int i = 0; i < builder->added_count; i++)
        o.homes[i] = (unsigned char)ga_innermost_loop(builder, builder->added[i].axes);
    nest->step_count = 0;
    append_body(&o, 0);
    for (int i = 0, repeat = 0; i < nest->step_count && nest->repeats; i++) {
        if (nest->steps[i].action == GA_DO_REPEAT) repeat = i;
        if (nest->steps[i].action == GA_DO_AGAIN) nest->steps[repeat].in[0] = (short)i;
    }
    liken_accesses(nest);
}
