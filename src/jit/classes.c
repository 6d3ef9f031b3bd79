// The few facts about a plan's sizes that its kernel is specialised for. All the others are arguments.
#include <stdlib.h>

#include "jit/grid.h"
#include "kernels/counter.h"

enum { VECTOR_BYTES = 16, USUAL_LANES = 4, UNROLLED = 32, MANY_COSTLY = 4, LEAST_HELD = 4, MOST_HELD = 16 };
// Below this many elements, one kernel for every size is worth more than a faster one.
enum { WORTH_HOLDING = 1 << 20 };
#define NARROW_LIMIT ((dim_t)1 << 30)

// Whether each run of lanes starts at a multiple of this many elements.
static bool starts_at_multiples(const ga_plan *plan, const ga_access *access, dim_t multiple) {
    dim_t all = access->base;
    for (int t = 0; t < access->count; t++)
        if (!ga_is_vector(plan, access->terms[t].axis)) all |= access->terms[t].stride;
    return !(all & (multiple - 1));
}

static ga_pattern pattern_of(const ga_plan *plan, const ga_step *step) {
    const ga_access *access = &plan->accesses[step->item];
    int along = 0;
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        if (ga_is_vector(plan, term->axis)) along += term->stride == 1 && !term->fold ? 1 : 2;
    }
    if (along != 1) return GA_SCATTERED;
    bool paged = step->action == GA_DO_DRAW && ga_size(step->type) >= 4 &&
                 starts_at_multiples(plan, access, USUAL_LANES * GA_PAGE_CALLS);
    return paged ? GA_PAGED : GA_ADJACENT;
}

static bool is_wide(const ga_plan *plan, const ga_access *access) {
    double reach =
        (double)llabs(access->base) + (access->array && !access->count ? (double)access->array->count : 0);
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        if (llabs(term->shift) + term->period >= NARROW_LIMIT) return true;
        reach += (double)llabs(term->stride) *
                 (double)((term->fold ? term->period : plan->extents[term->axis]) - 1);
    }
    return reach >= (double)NARROW_LIMIT;
}

static dim_t stride_along(const ga_access *access, uint32_t axes) {
    dim_t stride = 0;
    for (int t = 0; t < access->count; t++)
        if (axes >> access->terms[t].axis & 1) stride += llabs(access->terms[t].stride);
    return stride;
}

// In a transpose, neighbours in memory lie along another axis of the outputs.
static int axis_across(const ga_plan *plan, const ga_access *access) {
    const ga_loop *loop = &plan->loops[0];
    dim_t closest = stride_along(access, plan->vector);
    int across = 0;
    for (int i = 1; i < loop->count && plan->loop_count == 1; i++) {
        dim_t stride = stride_along(access, 1U << loop->axes[i]);
        if (stride && stride < closest) closest = stride, across = i;
    }
    return across;
}

// Whether each thread goes through a short row of its own. The cache would not hold several for each.
static bool walks_rows(const ga_plan *plan) {
    if (plan->row || ga_has_inner_loops(plan) || !plan->top_loops) return false;
    bool strided = false;
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->action != GA_DO_LOAD || !step->lanes) continue;
        if (stride_along(&plan->accesses[step->item], plan->vector) * (dim_t)ga_size(step->type) <=
            VECTOR_BYTES)
            return false;
        strided = true;
    }
    return strided;
}

static int lanes_for(const ga_grid *grid) {
    const ga_plan *plan = grid->plan;
    dim_t size = 0, widest = 0, costly = 0;
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        widest = ga_max(widest, (dim_t)ga_size(step->gives));
        costly += step->lanes && step->action == GA_DO_APPLY && ga_ops[step->op].costly;
        if (step->lanes && ga_has_access(step) && plan->accesses[step->item].array)
            size = ga_max(size, (dim_t)ga_size(step->type));
    }
    if (grid->class.paged || !size) return USUAL_LANES;
    if (walks_rows(plan)) return 1;
    // Wide values would not fit the registers, nor a team's room, in as many lanes as narrow elements allow.
    int lanes = (int)(VECTOR_BYTES / ga_max(size, widest / USUAL_LANES));
    // Each lane has its own copy of a long function. With half as many it runs as fast, and compiles sooner.
    if (costly >= MANY_COSTLY && plan->loop_count == 1 && lanes > 1) lanes /= 2;
    // Narrow elements do better in short vectors than in long ones that are never whole or aligned.
    for (int a = 0; a < plan->access_count; a++)
        while (lanes > USUAL_LANES && grid->patterns[a] == GA_ADJACENT && plan->accesses[a].array &&
               !starts_at_multiples(plan, &plan->accesses[a], lanes) &&
               starts_at_multiples(plan, &plan->accesses[a], USUAL_LANES))
            lanes /= 2;
    for (int axis = 0; axis < plan->axis_count; axis++)
        if (ga_is_vector(plan, axis) && plan->extents[axis] <= USUAL_LANES && lanes > USUAL_LANES)
            lanes = USUAL_LANES;
    return lanes;
}

static bool can_move_vectors(const ga_grid *grid, const ga_device *device) {
    const ga_plan *plan = grid->plan;
    int lanes = grid->class.lanes;
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const ga_access *access = ga_has_access(step) ? &plan->accesses[step->item] : NULL;
        if (!access || !access->array) continue;
        bool aligned = starts_at_multiples(plan, access, lanes) &&
                       !(device->addressable && (uintptr_t)access->memory % (lanes * ga_size(step->type)));
        if (grid->patterns[step->item] == GA_ADJACENT
                ? !aligned
                : !grid->class.across && stride_along(access, plan->vector) > 1)
            return false;
    }
    return !grid->class.paged;
}

static bool are_twins(const ga_access *a, const ga_access *b, uint32_t top_axes) {
    if (!a->array || a->array != b->array || a->base != b->base || a->count != b->count) return false;
    for (int t = 0; t < a->count; t++) {
        const ga_term *x = &a->terms[t], *y = &b->terms[t];
        bool same_axis = x->axis == y->axis || (top_axes >> x->axis & top_axes >> y->axis & 1);
        if (!same_axis || x->fold != y->fold || x->stride != y->stride || x->shift != y->shift ||
            x->period != y->period)
            return false;
    }
    return true;
}

// Top loops that pass over the same row again keep it in registers, if one team's are enough.
static int held_rounds(ga_grid *grid, const ga_device *device) {
    const ga_plan *plan = grid->plan;
    uint32_t top_axes = 0;
    dim_t length = 0;
    for (int loop = 1; loop < plan->loop_count; loop++) {
        if (!ga_is_top(plan, loop)) continue;
        int axis = plan->loops[loop].axes[0];
        if (plan->loops[loop].count > 1 || (length && plan->extents[axis] != length)) return 0;
        length = plan->extents[axis];
        top_axes |= 1U << axis;
    }
    dim_t rounds = plan->row ? ga_div_up(length, grid->class.lanes) : length;
    dim_t team = !device->gpu ? 1
                 : plan->row  ? device->group_size
                              : ga_min(GA_COLUMN_TEAM, device->group_size);
    if (grid->class.paged || rounds > MOST_HELD * team || length * ga_rounds(plan, 0, 1) < WORTH_HOLDING)
        return 0;
    int held = 0;
    for (int a = 0; a < plan->access_count; a++)
        for (int first = 0; first < a && grid->twins[a] == a; first++)
            if (are_twins(&plan->accesses[first], &plan->accesses[a], top_axes))
                grid->twins[a] = (unsigned char)first, held = LEAST_HELD;
    while (held && held * team < rounds) held *= 2;
    return held;
}

void ga_classify(ga_grid *grid, const ga_plan *plan, const ga_device *device) {
    ga_class *class = &grid->class;
    grid->plan = plan;
    *class = (ga_class){.row = plan->row, .near = true};
    for (int loop = 0; loop < plan->loop_count; loop++) {
        dim_t rounds = ga_rounds(plan, loop, 1);
        class->wide |= rounds >= NARROW_LIMIT;
        if (plan->loops[loop].parent && rounds <= UNROLLED) class->fixed[loop] = (unsigned char)rounds;
    }
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (!ga_has_access(step)) continue;
        const ga_access *access = &plan->accesses[step->item];
        grid->patterns[step->item] = pattern_of(plan, step);
        grid->twins[step->item] = (unsigned char)step->item;
        class->wide |= is_wide(plan, access);
        class->paged |= grid->patterns[step->item] == GA_PAGED;
        if (access->array && !class->across) class->across = (unsigned char)axis_across(plan, access);
        for (const ga_term *term = access->terms; term < access->terms + access->count; term++)
            class->near &= term->fold != GA_WRAP || plan->extents[term->axis] <= term->period;
    }
    class->lanes = (unsigned char)lanes_for(grid);
    if (class->paged) class->across = 0;
    // Idle threads in ragged tiles can come to three times the busy ones.
    if (class->across) class->wide |= 2 * ga_rounds(plan, 0, class->lanes) >= NARROW_LIMIT;
    if (plan->top_loops > 1) class->held = (unsigned char)held_rounds(grid, device);
    grid->vectors = can_move_vectors(grid, device);
    if (!class->held) return;
    for (int axis = 0; axis < plan->axis_count; axis++)
        if (ga_is_vector(plan, axis) && plan->extents[axis] % class->lanes) grid->vectors = false;
    class->whole = grid->vectors;
}
