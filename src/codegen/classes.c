// The few facts about a nest's sizes that its kernel is specialised for. All the others are arguments.
#include <stdlib.h>

#include "codegen/grid.h"
#include "kernels/counter.h"

enum {
    USUAL_LANES = 4,    // that fill the widest move with 32-bit elements
    UNROLLED = 32,      // rounds of an inner loop; more would compile slowly, and for too many sizes
    MANY_COSTLY = 4,    // steps, from which the copy that each lane has of them slows compiling
    MANY_STORES = 4,    // past which a map keeps so many values that its lanes would fill the registers
    MOST_LOADS = 192,   // by all of a thread's lanes; ten times as many take a minute to compile
    LEAST_HELD = 4,     // rounds; shorter rows share this kernel
    MOST_HELD = 16,     // rounds; more would spill from the registers
    LONG_LINE = 32,     // rounds, beside which an access that comes once for the line hardly counts
    MUCH_COMBINED = 12, // bytes of accumulators, whose combining leaves the memory idle for long
    FEW_LOADS = 2,      // whose rounds all fit in the registers
    BATCH = 12, // rounds, whose loads fit the registers of two groups on a multiprocessor; or half as many
    // The rounds of a loop that is batched. The most are a few batches for the largest team.
    LEAST_BATCHED = 64,
    MOST_BATCHED = 1 << 13,
    // Its terms. With more, a second launch costs little beside the rest.
    FEWEST_BATCHED_TERMS = 1 << 17,
    MOST_BATCHED_TERMS = 1 << 25,
    BATCHING_THREADS = 176, // for each multiprocessor, which keep the memory busy with a batch each
    SECTOR_VECTORS = 2,     // the fewest neighbours that may read a row
    WORTH_HOLDING =
        1 << 20, // elements, below which one kernel for every size is worth more than a faster one
};
// Places below this are computed in 32 bits, which leaves room for idle lanes and a mirror's double period.
#define NARROW_LIMIT ((dim_t)1 << 30)

// Whether each run of lanes starts at a multiple of this many elements.
static bool starts_at_multiples(const ga_nest *nest, const ga_access *access, dim_t multiple) {
    dim_t all = access->base;
    for (int t = 0; t < access->count; t++)
        if (!ga_is_vector(nest, access->terms[t].axis)) all |= access->terms[t].stride;
    return !(all & (multiple - 1));
}

static ga_pattern pattern_of(const ga_nest *nest, const ga_step *step) {
    const ga_access *access = &nest->accesses[step->item];
    int along = 0;
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        if (ga_is_vector(nest, term->axis)) along += term->stride == 1 && !term->boundary ? 1 : 2;
    }
    if (along != 1) return GA_SCATTERED;
    bool paged = step->action == GA_DO_DRAW && ga_size(step->type) >= 4 &&
                 starts_at_multiples(nest, access, USUAL_LANES * GA_PAGE_CALLS);
    return paged ? GA_PAGED : GA_ADJACENT;
}

static bool is_wide(const ga_nest *nest, const ga_step *step) {
    const ga_access *access = &nest->accesses[step->item];
    double reach = (double)llabs(access->base) + (ga_is_indirect(step) ? (double)access->length : 0);
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        if (llabs(term->shift) + term->period >= NARROW_LIMIT) return true;
        reach += (double)llabs(term->stride) *
                 (double)((term->boundary ? term->period : nest->extents[term->axis]) - 1);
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
static int axis_across(const ga_nest *nest, const ga_access *access) {
    const ga_loop *loop = &nest->loops[0];
    dim_t closest = stride_along(access, nest->vector);
    int across = 0;
    for (int i = 1; i < loop->count && nest->loop_count == 1; i++) {
        dim_t stride = stride_along(access, 1U << loop->axes[i]);
        if (stride && stride < closest) closest = stride, across = i;
    }
    return across;
}

// Whether each thread goes through a short row of its own. The cache would not hold several for each.
static bool walks_rows(const ga_nest *nest) {
    if (nest->row || ga_has_inner_loops(nest) || !nest->top_loops) return false;
    bool strided = false;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        if (step->action != GA_DO_LOAD || !step->lanes) continue;
        if (stride_along(&nest->accesses[step->item], nest->vector) * (dim_t)ga_size(step->type) <=
            GA_WIDEST_MOVE)
            return false;
        strided = true;
    }
    return strided;
}

static int lanes_for(const ga_grid *grid) {
    const ga_nest *nest = grid->nest;
    dim_t size = 0, widest = 0, costly = 0, stores = 0, loads = 0, line = 0, depth = 0;
    bool stepped = false;
    for (int loop = 1; loop < nest->loop_count; loop++)
        if (ga_is_top(nest, loop)) line = ga_max(line, ga_rounds(nest, loop, 1));
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        depth += (step->action == GA_DO_OPEN) - (step->action == GA_DO_CLOSE);
        widest = ga_max(widest, (dim_t)ga_size(step->gives));
        costly += step->lanes &&
                  (step->action == GA_DO_CUSTOM || (step->action == GA_DO_APPLY && ga_ops[step->op].costly));
        stores += step->action == GA_DO_STORE;
        loads += step->lanes && ga_reads_memory(step);
        stepped |= step->action == GA_DO_STORE && !grid->class.across &&
                   stride_along(&nest->accesses[step->item], nest->vector) > 1;
        // A line's wide sum must not halve the vectors in which its elements move.
        dim_t most = !depth && line >= LONG_LINE ? GA_WIDEST_MOVE / USUAL_LANES : GA_WIDEST_MOVE;
        if (step->lanes && ga_has_access(step) && ga_in_memory(&nest->accesses[step->item]))
            size = ga_max(size, ga_min((dim_t)ga_size(step->type), most));
    }
    if (grid->class.paged || !size) return USUAL_LANES;
    if (walks_rows(nest)) return 1;
    // Wide values would not fit the registers, nor a team's room, in as many lanes as narrow elements allow.
    int lanes = (int)(GA_WIDEST_MOVE / ga_max(size, widest / USUAL_LANES));
    // Each lane has its own copy of a long function. With half as many it runs as fast, and compiles sooner.
    // Lanes with gaps between their elements span so much memory that they crowd each other out of the cache.
    if ((costly >= MANY_COSTLY || stores > MANY_STORES || stepped) && nest->loop_count == 1 && lanes > 1)
        lanes /= 2;
    while (lanes > 1 && lanes * loads > MOST_LOADS) lanes /= 2;
    // Narrow elements do better in short vectors than in long ones that are never whole or aligned.
    for (int a = 0; a < nest->access_count; a++)
        while (lanes > USUAL_LANES && grid->patterns[a] == GA_ADJACENT && ga_in_memory(&nest->accesses[a]) &&
               !starts_at_multiples(nest, &nest->accesses[a], lanes) &&
               starts_at_multiples(nest, &nest->accesses[a], USUAL_LANES))
            lanes /= 2;
    for (int axis = 0; axis < nest->axis_count; axis++)
        if (ga_is_vector(nest, axis) && nest->extents[axis] <= USUAL_LANES && lanes > USUAL_LANES)
            lanes = USUAL_LANES;
    return lanes;
}

static bool can_move_vectors(const ga_grid *grid, const ga_device *device) {
    const ga_nest *nest = grid->nest;
    int lanes = grid->class.lanes;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        const ga_access *access = ga_has_access(step) ? &nest->accesses[step->item] : NULL;
        if (!access || !ga_in_memory(access)) continue;
        bool aligned = starts_at_multiples(nest, access, lanes) &&
                       !(device->addressable && (uintptr_t)access->memory % (lanes * ga_size(step->type)));
        if (grid->patterns[step->item] == GA_ADJACENT
                ? !aligned
                : !grid->class.across && stride_along(access, nest->vector) > 1)
            return false;
        // Stores pass through no cache that would bring a thread's adjacent lanes together.
        if (step->action == GA_DO_STORE && !grid->class.across && grid->patterns[step->item] != GA_ADJACENT &&
            stride_along(access, nest->vector))
            return false;
    }
    return !grid->class.paged;
}

static bool same_elements(const ga_access *a, const ga_access *b, uint32_t top_axes) {
    if (!ga_in_memory(a) || a->buffer != b->buffer || a->base != b->base || a->count != b->count)
        return false;
    for (int t = 0; t < a->count; t++) {
        const ga_term *x = &a->terms[t], *y = &b->terms[t];
        bool same_axis = x->axis == y->axis || (top_axes >> x->axis & top_axes >> y->axis & 1);
        if (!same_axis || x->boundary != y->boundary || x->stride != y->stride || x->shift != y->shift ||
            x->period != y->period)
            return false;
    }
    return true;
}

// Whether a lone pass over a row should start all its loads at once, to make up for a long ending.
static bool combines_much(const ga_nest *nest) {
    if (!nest->row || nest->top_loops != 1 || ga_has_inner_loops(nest)) return false;
    size_t bytes = 0;
    int loads = 0;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        if (step->action == GA_DO_REDUCE) bytes += ga_accumulator_size(step);
        loads += step->action == GA_DO_LOAD && step->lanes;
    }
    return bytes >= MUCH_COMBINED && loads && loads <= FEW_LOADS;
}

// Top loops that pass over the same row again keep it in registers, if one team's are enough.
static int held_rounds(ga_grid *grid, const ga_device *device) {
    const ga_nest *nest = grid->nest;
    uint32_t top_axes = 0;
    dim_t length = 0;
    for (int loop = 1; loop < nest->loop_count; loop++) {
        if (!ga_is_top(nest, loop)) continue;
        int axis = nest->loops[loop].axes[0];
        if (nest->loops[loop].count > 1 || (length && nest->extents[axis] != length)) return 0;
        length = nest->extents[axis];
        top_axes |= 1U << axis;
    }
    dim_t rounds = nest->row ? ga_div_up(length, grid->class.lanes) : length;
    dim_t team = !device->gpu ? 1
                 : nest->row  ? device->group_size
                              : ga_min(GA_COLUMN_TEAM, device->group_size);
    if (grid->class.paged || rounds > MOST_HELD * team || length * ga_rounds(nest, 0, 1) < WORTH_HOLDING)
        return 0;
    if (nest->top_loops == 1)
        return combines_much(nest) && rounds >= LEAST_HELD && rounds <= LEAST_HELD * team ? LEAST_HELD : 0;
    int held = 0;
    for (int a = 0; a < nest->access_count; a++)
        for (int first = 0; first < a && grid->original_accesses[a] == a; first++)
            if (same_elements(&nest->accesses[first], &nest->accesses[a], top_axes))
                grid->original_accesses[a] = (unsigned char)first, held = LEAST_HELD;
    while (held && held * team < rounds) held *= 2;
    return held;
}

// Whether a loop has a few plain loads, and nothing of which a copy for each round would slow compiling.
static bool has_light_rounds(const ga_nest *nest) {
    int loads = 0, depth = 0;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        depth += (step->action == GA_DO_OPEN) - (step->action == GA_DO_CLOSE);
        if (!depth) continue;
        loads += step->action == GA_DO_LOAD;
        if (step->action == GA_DO_CUSTOM || (step->action == GA_DO_APPLY && ga_ops[step->op].costly) ||
            (ga_has_access(step) && step->action != GA_DO_LOAD && step->action != GA_DO_PLACE))
            return false;
    }
    return loads && loads <= FEW_LOADS;
}

// Whether a lone pass down columns is over so soon that it would mostly wait for one load after another, and
// for a second launch.
static bool loads_in_batches(const ga_grid *grid, const ga_device *device) {
    const ga_nest *nest = grid->nest;
    if (!device->gpu || nest->row || nest->loop_count != 2 || nest->in_order || nest->repeats ||
        nest->loops[1].count > 1 || !grid->vectors ||
        nest->extents[nest->loops[0].axes[0]] % grid->class.lanes)
        return false;
    dim_t length = ga_rounds(nest, 1, 1), terms = length * ga_rounds(nest, 0, 1);
    return length >= LEAST_BATCHED && length <= MOST_BATCHED && terms >= FEWEST_BATCHED_TERMS &&
           terms <= MOST_BATCHED_TERMS && has_light_rounds(nest);
}

// The smallest that keeps the memory busy, since a group then reads the longest runs of it.
int ga_batched_team(const ga_grid *grid, const ga_device *device) {
    dim_t wanted =
        ga_div_up((dim_t)device->units * BATCHING_THREADS, ga_rounds(grid->nest, 0, grid->class.lanes));
    return ga_power_of_two(ga_min(wanted, ga_rounds(grid->nest, 1, 1) / 2),
                           device->group_size / SECTOR_VECTORS);
}

void ga_classify(ga_grid *grid, const ga_nest *nest, const ga_device *device) {
    ga_class *class = &grid->class;
    grid->nest = nest;
    *class = (ga_class){.row = nest->row, .wraps_once = true};
    for (int loop = 0; loop < nest->loop_count; loop++) {
        dim_t rounds = ga_rounds(nest, loop, 1);
        class->wide |= rounds >= NARROW_LIMIT;
        if (nest->loops[loop].parent && rounds <= UNROLLED) class->unrolled[loop] = (unsigned char)rounds;
    }
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        if (!ga_has_access(step)) continue;
        const ga_access *access = &nest->accesses[step->item];
        grid->patterns[step->item] = pattern_of(nest, step);
        grid->original_accesses[step->item] = (unsigned char)step->item;
        class->wide |= is_wide(nest, step);
        class->paged |= grid->patterns[step->item] == GA_PAGED;
        if (ga_in_memory(access) && !class->across) class->across = (unsigned char)axis_across(nest, access);
        for (const ga_term *term = access->terms; term < access->terms + access->count; term++)
            class->wraps_once &= term->boundary != GA_WRAP || nest->extents[term->axis] <= term->period;
    }
    class->lanes = (unsigned char)lanes_for(grid);
    if (class->paged) class->across = 0;
    // Idle threads in ragged tiles can come to three times the busy ones.
    if (class->across) class->wide |= 2 * ga_rounds(nest, 0, class->lanes) >= NARROW_LIMIT;
    if (nest->top_loops && !nest->in_order) class->held = (unsigned char)held_rounds(grid, device);
    grid->vectors = can_move_vectors(grid, device);
    class->batched = loads_in_batches(grid, device);
    if (class->batched)
        class->held =
            ga_rounds(nest, 1, 1) > (dim_t)BATCH / 2 * ga_batched_team(grid, device) ? BATCH : BATCH / 2;
    if (!class->held) return;
    for (int axis = 0; axis < nest->axis_count; axis++)
        if (ga_is_vector(nest, axis) && nest->extents[axis] % class->lanes) grid->vectors = false;
    class->whole = grid->vectors;
}
