// Picks the axes that a block lies along, and its size. They fix the order in which reductions combine, so
// they depend on the plan alone.
#include "backend/cpu/program.h"

enum {
    GROUP = GA_GROUP_LANES,
    BLOCK_BYTES = 8192,
    TRANSPOSED_BLOCKS = 2, // so that rows fill several cache lines both ways
    TRANSPOSED_ROW = 64,
    PASSES_BYTES = 1 << 18, // of the columns that several top loops pass over
    ROWS_BYTES = 1 << 14,   // of short rows, whose lines each round reads again
    FEW_LANES = 64,         // that hardly pay for starting a loop
    TURNED_ROW = 32,        // below which rows are best transposed
    SHORT_ROW = 16,         // below which reading across the rows costs less than folding each
};

static dim_t extent_of(const ga_plan *plan, uint32_t axes) {
    dim_t longest = 1;
    for (; axes; axes &= axes - 1) longest = ga_max(longest, plan->extents[__builtin_ctz(axes)]);
    return longest;
}

// A loop's first axis that is not `taken` and has `enough` elements, else its longest, else none.
static uint32_t axis_of(const ga_plan *plan, int loop, uint32_t taken, dim_t enough) {
    uint32_t best = 0;
    for (int i = 0; i < plan->loops[loop].count && (!best || extent_of(plan, best) < enough); i++) {
        uint32_t axis = 1U << plan->loops[loop].axes[i];
        if (axis != taken && (!best || extent_of(plan, axis) > extent_of(plan, best))) best = axis;
    }
    return best;
}

static dim_t distance_along(const ga_access *access, uint32_t axes) {
    return llabs(ga_stride_along(access, axes));
}

// The axis of loop 0, or of a top loop, along which an access lies closest together.
static uint32_t closest_axis(const ga_plan *plan, const ga_access *access, bool *in_top_loop) {
    uint32_t closest = 0;
    for (int loop = 0; loop < plan->loop_count; loop++)
        for (int i = 0; i < plan->loops[loop].count && !plan->loops[loop].parent; i++) {
            uint32_t axis = 1U << plan->loops[loop].axes[i];
            dim_t stride = distance_along(access, axis);
            if (stride && (!closest || stride < distance_along(access, closest)))
                closest = axis, *in_top_loop = loop;
        }
    return closest;
}

// Whether the largest array that is reduced lies along the reductions, and not across them.
static bool lies_in_rows(const ga_plan *plan) {
    uint32_t outer = ga_axes_of(&plan->loops[0]);
    dim_t largest = 0;
    bool rows = false;
    for (const ga_access *access = plan->accesses; access < plan->accesses + plan->access_count; access++) {
        dim_t size = 1;
        bool reduced = false;
        for (const ga_term *t = access->terms; t < access->terms + access->count; t++)
            size *= plan->extents[t->axis], reduced |= !(outer >> t->axis & 1);
        if (reduced && size > largest && closest_axis(plan, access, &rows)) largest = size;
    }
    return rows;
}

// The axis along which an array lies, if that is another than the rows'.
static uint32_t transposed_axis(const ga_plan *plan, uint32_t along) {
    for (int a = 0; a < plan->access_count && plan->loops[0].count > 1; a++) {
        const ga_access *access = &plan->accesses[a];
        bool unused;
        if (!access->array || distance_along(access, along) <= 1) continue;
        uint32_t across = closest_axis(plan, access, &unused);
        if (across != along && extent_of(plan, along) * extent_of(plan, across) >= 4 * FEW_LANES)
            return across;
    }
    return 0;
}

static int whole_groups(dim_t most, dim_t extent) {
    return (int)(extent <= most ? extent : most / GROUP * GROUP);
}

static void tile_transposed(ga_program *p, dim_t lanes) {
    dim_t width = extent_of(p->plan, p->sides[0]), height = extent_of(p->plan, p->sides[1]);
    p->tile[1] = whole_groups(lanes / ga_min(width, TRANSPOSED_ROW), height);
    p->tile[0] = whole_groups(lanes / p->tile[1], width);
}

// Stacks as many rows as fit, or up to twice as many to make whole groups, which need no copying.
static void tile_rows(ga_program *p, dim_t lanes) {
    p->tile[0] = (int)ga_min(lanes, extent_of(p->plan, p->sides[0]));
    p->tile[1] = 1;
    if (!p->sides[1] || p->tile[0] == lanes) return;
    dim_t multiple = GROUP >> __builtin_ctz(p->tile[0] | GROUP), rows = lanes / p->tile[0];
    if (multiple * p->tile[0] <= 2 * lanes) rows = ga_max(1, rows / multiple) * multiple;
    p->tile[1] = (int)ga_min(rows, extent_of(p->plan, p->sides[1]));
}

static void stack_outputs(ga_program *p, dim_t lanes) {
    p->sides[1] = axis_of(p->plan, 0, p->sides[0], 2 * FEW_LANES / extent_of(p->plan, p->sides[0]));
    tile_rows(p, lanes);
}

// The outputs to take at once, if a cache is to hold the `length` elements of each.
static dim_t narrowed(const ga_plan *plan, dim_t lanes, dim_t length) {
    dim_t most = lies_in_rows(plan) ? ROWS_BYTES : plan->top_loops > 1 ? PASSES_BYTES : INT64_MAX;
    while (lanes > 4 * FEW_LANES && lanes * length * 4 > most) lanes /= 2;
    return lanes;
}

static void lay_out_reductions(ga_program *p, dim_t lanes, int scale) {
    const ga_plan *plan = p->plan;
    uint32_t tops = 0;
    bool alike = true; // a value is spread to one size for all the top loops
    for (int loop = 1; loop < plan->loop_count; loop++) {
        if (!ga_is_top(plan, loop)) continue;
        uint32_t axis = axis_of(plan, loop, 0, GROUP);
        alike &= !tops || extent_of(plan, axis) == extent_of(plan, tops);
        tops |= axis;
    }
    dim_t length = extent_of(plan, tops), width = extent_of(plan, p->sides[0]),
          outputs = ga_rounds(plan, 0, 1);
    bool nested = ga_has_inner_loops(plan), rows = lies_in_rows(plan);
    // Inner loops keep several registers for a step.
    if (nested) lanes /= 2;
    bool stacks = alike && !nested && width >= GA_STRIP_LANES && width * length >= lanes / 2;
    if (stacks && rows && length < TURNED_ROW) {
        p->folded = GA_ACROSS;
        p->sides[1] = tops;
        p->tile[0] = whole_groups(ga_max(lanes * TRANSPOSED_BLOCKS / length, 2 * GA_STRIP_LANES), width);
        p->tile[1] = (int)length;
    } else if (outputs == 1 || (rows && length >= ga_min(alike ? SHORT_ROW : FEW_LANES, outputs)) ||
               (!alike && outputs < ga_min(SHORT_ROW, length))) {
        p->folded = GA_ALONG;
        p->sides[0] = tops;
        p->sides[1] = alike ? axis_of(plan, 0, 0, 2 * FEW_LANES / length) : 0;
        tile_rows(p, lanes * scale);
    } else if (stacks) {
        p->folded = GA_ACROSS;
        p->sides[1] = tops;
        p->tile[0] = (int)ga_min(width, narrowed(plan, lanes, length));
        p->tile[1] = (int)ga_div_up(length, ga_div_up(length, lanes * scale / p->tile[0]));
    } else if (alike && width <= lanes / 4 &&
               length * width >= (outputs > width && width >= GROUP ? 8 * lanes : lanes)) {
        p->folded = GA_ACROSS;
        p->sides[1] = tops;
        tile_rows(p, lanes);
    } else {
        stack_outputs(p, narrowed(plan, lanes, length));
    }
}

static void count_rounds(ga_program *p) {
    const ga_plan *plan = p->plan;
    for (int loop = 0; loop < plan->loop_count; loop++) {
        p->rounds[loop] = 1;
        for (int i = 0; i < plan->loops[loop].count; i++) {
            int axis = plan->loops[loop].axes[i], side = ga_shape_of(p, 1U << axis);
            p->cycles[axis] = side ? ga_div_up(plan->extents[axis], p->tile[side - 1]) : plan->extents[axis];
            p->rounds[loop] *= p->cycles[axis];
        }
    }
}

void ga_choose_block(ga_program *p, int scale) {
    const ga_plan *plan = p->plan;
    size_t size = 4;
    for (int i = 0; i < plan->step_count; i++)
        if (ga_size(plan->steps[i].gives) > size) size = ga_size(plan->steps[i].gives);
    dim_t lanes = BLOCK_BYTES >> __builtin_ctzl(size);
    p->folded = 0;
    p->sides[0] = 1U << plan->loops[0].axes[0];
    p->sides[1] = plan->top_loops ? 0 : transposed_axis(plan, p->sides[0]);
    if (plan->top_loops)
        lay_out_reductions(p, lanes, scale);
    else if (p->sides[1])
        tile_transposed(p, lanes * TRANSPOSED_BLOCKS);
    else
        stack_outputs(p, lanes * scale);

    if (p->tile[1] == 1) p->sides[1] = 0;
    p->shape = ga_shape_of(p, UINT32_MAX);
    p->folded &= p->shape;
    p->lanes = GROUP * ga_groups((dim_t)p->tile[0] * p->tile[1]);
    // The extra group takes what loads spill, and keeps registers from competing for sets of the cache.
    p->register_bytes = (size_t)(p->lanes + GROUP) * size;
    count_rounds(p);
}
