// Picks the axes that a block lies along, and its size. They fix the order in which reductions combine, so
// they depend on the nest alone, and not on the processor or the number of threads.
#include "backend/cpu/program.h"

enum {
    GROUP = GA_GROUP_LANES,
    BLOCK_BYTES = 8192,    // a step's operands and result then fit the first-level cache together
    LEAST_LANE_BYTES = 4,  // of the narrowest compute type
    TRANSPOSED_BLOCKS = 2, // a transposed block is this many times larger,
    TRANSPOSED_ROW = 64,   // and has rows this long, so that it fills several cache lines both ways
    STACKED_LANES = 2 * GA_FEW_LANES, // an axis that brings a block to this is long enough to stack along
    LEAST_BLOCK = 4 * GA_FEW_LANES,   // lanes; below this, starting loops costs more than any layout saves
    PASSES_BYTES = 1 << 18, // of the columns that several top loops pass over: the second-level cache
    ROWS_BYTES = 1 << 14,   // of short rows, whose lines each round reads again: half of the first
    TURNED_ROW = 32,        // below which rows are best transposed
    SHORT_ROW = 16,         // below which reading across the rows costs less than folding each
    NARROW_SHARE = 4,       // outputs that fill at most this part of a block would leave it mostly idle
    FOLDED_BLOCKS = 8,      // that pay for folding one, if stacking further outputs would fill it too
};

static dim_t extent_of(const ga_nest *nest, uint32_t axes) {
    dim_t longest = 1;
    for (; axes; axes &= axes - 1) longest = ga_max(longest, nest->extents[__builtin_ctz(axes)]);
    return longest;
}

// A loop's first axis that is not `taken` and has `enough` elements, else its longest, else none.
static uint32_t axis_of(const ga_nest *nest, int loop, uint32_t taken, dim_t enough) {
    uint32_t best = 0;
    for (int i = 0; i < nest->loops[loop].count && (!best || extent_of(nest, best) < enough); i++) {
        uint32_t axis = 1U << nest->loops[loop].axes[i];
        if (axis != taken && (!best || extent_of(nest, axis) > extent_of(nest, best))) best = axis;
    }
    return best;
}

static dim_t distance_along(const ga_access *access, uint32_t axes) {
    return llabs(ga_stride_along(access, axes));
}

// The axis of loop 0, or of a top loop, along which an access lies closest together.
static uint32_t closest_axis(const ga_nest *nest, const ga_access *access, bool *in_top_loop) {
    uint32_t closest = 0;
    for (int loop = 0; loop < nest->loop_count; loop++)
        for (int i = 0; i < nest->loops[loop].count && !nest->loops[loop].parent; i++) {
            uint32_t axis = 1U << nest->loops[loop].axes[i];
            dim_t stride = distance_along(access, axis);
            if (stride && (!closest || stride < distance_along(access, closest)))
                closest = axis, *in_top_loop = loop;
        }
    return closest;
}

// Whether the largest array that is reduced lies along the reductions, and not across them.
static bool lies_in_rows(const ga_nest *nest) {
    uint32_t outer = ga_axes_of(&nest->loops[0]);
    dim_t largest = 0;
    bool rows = false;
    for (const ga_access *access = nest->accesses; access < nest->accesses + nest->access_count; access++) {
        dim_t size = 1;
        bool reduced = false;
        for (const ga_term *t = access->terms; t < access->terms + access->count; t++)
            size *= nest->extents[t->axis], reduced |= !(outer >> t->axis & 1);
        if (reduced && size > largest && closest_axis(nest, access, &rows)) largest = size;
    }
    return rows;
}

// The axis along which an array lies, if that is another than the rows'.
static uint32_t transposed_axis(const ga_nest *nest, uint32_t along) {
    for (int a = 0; a < nest->access_count && nest->loops[0].count > 1; a++) {
        const ga_access *access = &nest->accesses[a];
        bool unused;
        if (!ga_in_memory(access) || distance_along(access, along) <= 1) continue;
        uint32_t across = closest_axis(nest, access, &unused);
        if (across != along && extent_of(nest, along) * extent_of(nest, across) >= LEAST_BLOCK) return across;
    }
    return 0;
}

static int whole_groups(dim_t most, dim_t extent) {
    return (int)(extent <= most ? extent : most / GROUP * GROUP);
}

static void tile_transposed(ga_program *p, dim_t lanes) {
    dim_t width = extent_of(p->nest, p->side_axes[0]), height = extent_of(p->nest, p->side_axes[1]);
    p->tile[1] = whole_groups(lanes / ga_min(width, TRANSPOSED_ROW), height);
    p->tile[0] = whole_groups(lanes / p->tile[1], width);
}

// Stacks as many rows as fit, or up to twice as many to make whole groups, which need no copying.
static void tile_rows(ga_program *p, dim_t lanes) {
    p->tile[0] = (int)ga_min(lanes, extent_of(p->nest, p->side_axes[0]));
    p->tile[1] = 1;
    if (!p->side_axes[1] || p->tile[0] == lanes) return;
    dim_t multiple = GROUP >> __builtin_ctz(p->tile[0] | GROUP), rows = lanes / p->tile[0];
    if (multiple * p->tile[0] <= 2 * lanes) rows = ga_max(1, rows / multiple) * multiple;
    p->tile[1] = (int)ga_min(rows, extent_of(p->nest, p->side_axes[1]));
}

static void stack_outputs(ga_program *p, dim_t lanes) {
    p->side_axes[1] =
        axis_of(p->nest, 0, p->side_axes[0], STACKED_LANES / extent_of(p->nest, p->side_axes[0]));
    tile_rows(p, lanes);
}

// The outputs to take at once, if a cache is to hold the `length` elements of each.
static dim_t narrowed(const ga_nest *nest, dim_t lanes, dim_t length) {
    dim_t most = lies_in_rows(nest) ? ROWS_BYTES : nest->top_loops > 1 ? PASSES_BYTES : INT64_MAX;
    while (lanes > LEAST_BLOCK && lanes * length * LEAST_LANE_BYTES > most) lanes /= 2;
    return lanes;
}

// Reductions.

// What decides how a block lies over a nest with top loops.
typedef struct {
    uint32_t axes; // the first long one of each top loop
    bool alike;    // they have one extent, as they must if a value is to be broadcast once for all of them
    bool rows;     // the elements of one reduction lie together in memory
    dim_t length;  // the longest of those extents
    dim_t width;   // the outputs along loop 0's first axis
    dim_t outputs; // all of them
    dim_t lanes;   // that a block should have
} reductions;

static reductions describe_reductions(const ga_nest *nest, dim_t lanes) {
    reductions r = {.alike = true,
                    .rows = lies_in_rows(nest),
                    .width = nest->extents[nest->loops[0].axes[0]],
                    .outputs = ga_rounds(nest, 0, 1),
                    // Inner loops hold several registers for a step.
                    .lanes = ga_has_inner_loops(nest) ? lanes / 2 : lanes};
    for (int loop = 1; loop < nest->loop_count; loop++) {
        if (!ga_is_top(nest, loop)) continue;
        uint32_t axis = axis_of(nest, loop, 0, GROUP);
        r.alike &= !r.axes || extent_of(nest, axis) == extent_of(nest, r.axes);
        r.axes |= axis;
    }
    r.length = extent_of(nest, r.axes);
    return r;
}

typedef enum {
    TRANSPOSED_ROWS, // reads whole short rows transposed, so that each lane is an output and nothing is
                     // folded within a vector
    FOLDED_ROWS,     // the block's rows are the reductions', and each is folded
    WIDE_COLUMNS,    // its rows are outputs, and several rounds' rows are combined one by one
    NARROW_COLUMNS,  // its rows are a few outputs; whole blocks are accumulated, and folded at the end
    ONLY_OUTPUTS,    // both its sides are outputs, and it takes one round of a top loop at a time
} layout;

static layout layout_for(const ga_nest *nest, const reductions *r) {
    // A row of outputs is worth a loop of its own, and the rounds stacked on it fill half a block.
    bool wide = r->alike && !ga_has_inner_loops(nest) && r->width >= GA_FEW_LANES &&
                r->width * r->length >= r->lanes / 2;
    if (wide && r->rows && r->length < TURNED_ROW) return TRANSPOSED_ROWS;
    // That way and this take the rounds from first to last.
    if (nest->in_order) return ONLY_OUTPUTS;

    // A fold for each row pays if rows are long, or longer than the outputs are many. Unlike rows cannot be
    // stacked, so each must be worth a loop.
    bool long_rows = r->rows && r->length >= ga_min(r->alike ? SHORT_ROW : GA_FEW_LANES, r->outputs);
    // Then the outputs cannot fill a vector, even with rounds stacked on them.
    bool few_outputs = r->outputs == 1 || (!r->alike && r->outputs < ga_min(SHORT_ROW, r->length));
    if (long_rows || few_outputs) return FOLDED_ROWS;
    if (wide) return WIDE_COLUMNS;

    bool can_stack_outputs = r->outputs > r->width && r->width >= GROUP;
    bool pays_for_fold = r->length * r->width >= (can_stack_outputs ? FOLDED_BLOCKS : 1) * r->lanes;
    return r->alike && r->width <= r->lanes / NARROW_SHARE && pays_for_fold ? NARROW_COLUMNS : ONLY_OUTPUTS;
}

static void stack_rounds(ga_program *p, const reductions *r) {
    p->folded = GA_ACROSS;
    p->side_axes[1] = r->axes;
}

static void lay_out_reductions(ga_program *p, dim_t lanes) {
    const ga_nest *nest = p->nest;
    reductions r = describe_reductions(nest, lanes);
    switch (layout_for(nest, &r)) {
    case TRANSPOSED_ROWS:
        stack_rounds(p, &r);
        p->tile[0] = whole_groups(ga_max(r.lanes * TRANSPOSED_BLOCKS / r.length, 2 * GA_FEW_LANES), r.width);
        p->tile[1] = (int)r.length;
        break;
    case FOLDED_ROWS:
        p->folded = GA_ALONG;
        p->side_axes[0] = r.axes;
        p->side_axes[1] = r.alike ? axis_of(nest, 0, 0, STACKED_LANES / r.length) : 0;
        tile_rows(p, r.lanes);
        break;
    case WIDE_COLUMNS:
        stack_rounds(p, &r);
        p->tile[0] = (int)ga_min(r.width, narrowed(nest, r.lanes, r.length));
        p->tile[1] = (int)ga_div_up(r.length, ga_div_up(r.length, r.lanes / p->tile[0]));
        break;
    case NARROW_COLUMNS:
        stack_rounds(p, &r);
        tile_rows(p, r.lanes);
        break;
    case ONLY_OUTPUTS: stack_outputs(p, narrowed(nest, r.lanes, r.length)); break;
    }
}

// The block.

static void count_rounds(ga_program *p) {
    const ga_nest *nest = p->nest;
    for (int loop = 0; loop < nest->loop_count; loop++) {
        p->rounds[loop] = 1;
        for (int i = 0; i < nest->loops[loop].count; i++) {
            int axis = nest->loops[loop].axes[i], side = ga_sides_of(p, 1U << axis);
            p->cycles[axis] = side ? ga_div_up(nest->extents[axis], p->tile[side - 1]) : nest->extents[axis];
            p->rounds[loop] *= p->cycles[axis];
        }
    }
}

void ga_choose_block(ga_program *p) {
    const ga_nest *nest = p->nest;
    size_t size = LEAST_LANE_BYTES;
    for (int i = 0; i < nest->step_count; i++)
        if (ga_size(nest->steps[i].gives) > size) size = ga_size(nest->steps[i].gives);
    dim_t lanes = BLOCK_BYTES >> __builtin_ctzl(size);
    p->folded = 0;
    p->side_axes[0] = 1U << nest->loops[0].axes[0];
    p->side_axes[1] = nest->top_loops ? 0 : transposed_axis(nest, p->side_axes[0]);
    p->transposed = p->side_axes[1];
    if (nest->top_loops)
        lay_out_reductions(p, lanes);
    else if (p->transposed)
        tile_transposed(p, lanes * TRANSPOSED_BLOCKS);
    else
        stack_outputs(p, lanes);

    if (p->tile[1] == 1) p->side_axes[1] = 0;
    p->sides = ga_sides_of(p, UINT32_MAX);
    p->folded &= p->sides;
    p->lanes = GROUP * ga_groups((dim_t)p->tile[0] * p->tile[1]);
    // The extra group takes what loads spill, and keeps registers from competing for sets of the cache.
    p->register_bytes = (size_t)(p->lanes + GROUP) * size;
    count_rounds(p);
}
