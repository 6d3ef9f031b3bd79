// Lowers reductions. Those side by side share a loop, a short one nests inside another, and one that is
// broadcast back along short rows stays in the kernel.
#include "graph/graph.h"
#include "kernels/prelude.h"
#include "plan/kernel.h"

enum {
    LARGE = 1 << 18,        // elements, past which a launch costs less than a pass that few threads share
    LONE_SHARE = 4,         // of the longest line, that one team passes over sooner than launches would
    SHORT_AXIS = 4,         // elements, as of a point in space
    ELEMENT_BYTES = 4,      // of the usual type
    COLUMN_NEIGHBOURS = 64, // lines along a later axis that pass through the cache together
};

// The longest line that stays in the cache from one pass to the next.
static dim_t longest_line(const ga_lowering *l, bool along_first_axis) {
    dim_t elements = (dim_t)l->planner->snapshot->device->cache_bytes / ELEMENT_BYTES;
    return along_first_axis ? elements : elements / COLUMN_NEIGHBOURS;
}

// The axes of a loop and of those around it that take more than one round.
static uint32_t axes_around(const ga_nest *nest, int loop) {
    uint32_t axes = 0;
    for (;; loop = nest->loops[loop].parent) {
        for (int i = 0; i < nest->loops[loop].count; i++) {
            int axis = nest->loops[loop].axes[i];
            axes |= (uint32_t)(nest->extents[axis] > 1) << axis;
        }
        if (!loop) return axes;
    }
}

// A reduction that would be repeated along the `missing` axes is stored, unless a row can be kept instead.
// One inside another, which may be as large as all pairs, can have a short axis unrolled.
static int obstruct_repeated(ga_lowering *l, int v, uint32_t missing, dim_t length, bool inner) {
    const ga_nest *nest = &l->builder.nest;
    int axis = __builtin_ctz(missing), d = missing == 1U << axis ? ga_output_axis(l, axis) : GA_NONE;
    bool lone = nest->loops[0].count == 1;
    if (d != GA_NONE && !l->builder.store_loop) {
        if (ga_max(length, nest->extents[axis]) <= longest_line(l, axis == 0) / (lone ? LONE_SHARE : 1))
            l->row_axis = d;
        if (inner && nest->extents[axis] <= SHORT_AXIS) l->unrolling = (ga_seam){d, (int)nest->extents[axis]};
    }
    return ga_obstruct(l, v, GA_BROADCAST_REDUCTION);
}

// Threads or lanes lie either along a large reduction's lines or across them, whichever is contiguous. A
// kernel that has both kinds reads one of them against the grain, as the sums of a matrix's rows and columns
// would.
static bool crosses_another(ga_lowering *l, const ga_array *x, dim_t length) {
    if (x->count * length < LARGE || length <= GA_INNER_ROUNDS || x->count == 1) return false;
    l->directions |= 1U << (x->reduce.axes & 1);
    return l->directions == 3;
}

// GA_NONE if the nest cannot take another.
static int loop_for(ga_lowering *l, int v, int parent, const dim_t *extents, int count, dim_t length) {
    ga_builder *builder = &l->builder;
    ga_nest *nest = &builder->nest;
    const ga_array *x = ga_node_of(l->planner, v);
    int stage = l->planner->of[v].cost.stage, found = GA_NONE;
    dim_t longest = length;
    for (int loop = 1; loop < nest->loop_count; loop++) {
        const ga_loop *other = &nest->loops[loop];
        bool same = other->parent == parent && builder->stages[loop] == stage && other->count == count;
        for (int i = 0; i < count && same; i++) same = nest->extents[other->axes[i]] == extents[i];
        if (same) found = loop;
        if (ga_is_top(nest, loop)) longest = ga_max(longest, ga_rounds(nest, loop, 1));
    }
    nest->in_order |= !parent && l->planner->of[v].in_order;
    // Inside a short row, a product would have too few threads to share it.
    if (parent && x->reduce.product && length > SHORT_AXIS) return GA_NONE;
    if (parent ? length > GA_INNER_ROUNDS : nest->in_order && longest > GA_INNER_ROUNDS) return GA_NONE;
    if (crosses_another(l, x, length)) return GA_NONE;
    if (found != GA_NONE) return found;
    if (!parent && nest->top_loops &&
        longest > longest_line(l, x->reduce.axes & 1 || x->count * length < LARGE))
        return GA_NONE;
    if (nest->loop_count == GA_MAX_LOOPS || nest->axis_count + count > GA_MAX_AXES) return GA_NONE;
    int loop = ga_add_loop(builder, parent, stage);
    for (int i = 0; i < count; i++) ga_add_axis(builder, loop, extents[i]);
    return loop;
}

// A reduction as long as the axis that its kernel unrolls is written out. Its terms are then values like any
// other, which the parts can share.
static int enter_term(ga_lowering *l, const ga_visit *visit, int k) {
    ga_point inner = l->points.at[visit->point];
    inner.at[__builtin_ctz(ga_node_of(l->planner, visit->node)->reduce.axes)].base = k;
    return ga_add_point(l, &inner);
}

static int add_terms(ga_lowering *l, const ga_visit *visit) {
    const ga_array *x = ga_node_of(l->planner, visit->node);
    int result = ga_add_value(&l->builder, x->type, ga_identity(x->op, x->type));
    for (int k = 0; k < visit->terms; k++)
        result = ga_add_op(&l->builder, x->op, ga_types[x->type].compute, result, visit->steps[k], GA_NONE);
    return ga_add_rounding(&l->builder, x->type, result);
}

int ga_enter_reduction(ga_lowering *l, ga_visit *visit, int k) {
    if (k) return enter_term(l, visit, k);
    const ga_planner *p = l->planner;
    const ga_array *x = ga_node_of(p, visit->node), *input = ga_node_of(p, ga_input(p, visit->node, k));
    ga_point inner = l->points.at[visit->point];
    if (inner.flat) return ga_obstruct_reshape(l, visit->point);
    if (l->overlaps) return ga_obstruct(l, visit->node, GA_ONE_VALUE);
    uint32_t repeating = 0;
    dim_t extents[GA_RANK];
    int count = 0;
    for (int d = 0; d < input->rank; d++) {
        if (inner.at[d].step) visit->axes |= 1U << inner.at[d].axis;
        if (inner.at[d].boundary) repeating = UINT32_MAX;
        if (x->reduce.axes >> d & 1) extents[count++] = input->dims[d];
    }
    dim_t length = input->count / x->count;
    int parent = ga_innermost_loop(&l->builder, visit->axes);
    uint32_t missing = (axes_around(&l->builder.nest, parent) & ~visit->axes) | repeating;
    if (missing) return obstruct_repeated(l, visit->node, missing, length, parent);
    if (length == l->parts && count == 1 && !x->reduce.search && !x->reduce.shrunk) {
        visit->terms = (int)length;
        return enter_term(l, visit, 0);
    }
    visit->loop = loop_for(l, visit->node, parent, extents, count, length);
    if (visit->loop == GA_NONE) return ga_obstruct(l, visit->node, GA_LONG_REDUCTION);
    for (int d = 0, i = 0; d < input->rank; d++)
        if (x->reduce.axes >> d & 1)
            inner.at[d] = (ga_coordinate){.axis = l->builder.nest.loops[visit->loop].axes[i++], .step = 1};
    return visit->inner = ga_add_point(l, &inner);
}

// An extreme and its place are two nodes, and one search.
static int accumulate(ga_builder *builder, ga_step step, uint32_t axes, ga_value start,
                      const ga_access *place) {
    for (int i = 0; i < builder->added_count; i++) {
        const ga_step *other = &builder->added[i].step;
        if (other->action == step.action && other->op == step.op && other->item == step.item &&
            other->in[0] == step.in[0] && ga_is_shrunk(other) == ga_is_shrunk(&step))
            return i;
    }
    step.in[1] = (short)ga_add_value(builder, step.type, start);
    if (step.action == GA_DO_SEARCH)
        step.in[2] = (short)(place ? ga_add_access(builder, GA_DO_PLACE, u32, place, GA_NONE)
                                   : ga_add_value(builder, u32, (ga_value){.u32 = 0}));
    return ga_add_step(builder, step, axes);
}

static int add_found(ga_builder *builder, int search) {
    ga_step step = {.action = GA_DO_FOUND,
                    .type = u32,
                    .gives = u32,
                    .in = {(short)search, GA_NONE, GA_NONE},
                    .item = GA_NONE};
    return ga_add_step(builder, step, 0);
}

// A product carries an exponent where a search has its place: see kernels/product.h.
static int product_in_range(ga_builder *builder, ga_step step, uint32_t axes) {
    af_dtype type = step.type, part = ga_types[type].part;
    int value = accumulate(builder, step, axes, ga_identity(ga_op_mul, type), NULL);
    int units = ga_add_cast(builder, s32, part, ga_add_cast(builder, u32, s32, add_found(builder, value)));
    int unit = ga_add_value(builder, part, ga_value_from(part, GA_PRODUCT_UNIT(ga_size(part)), 0));
    int exponent = ga_add_op(builder, ga_op_mul, part, units, unit, GA_NONE), parts[2];
    if (type == part) return ga_add_op(builder, ga_op_scale, part, value, exponent, GA_NONE);
    for (int i = 0; i < 2; i++) {
        int own = ga_add_op(builder, i ? ga_op_imag : ga_op_real, type, value, GA_NONE, GA_NONE);
        parts[i] = ga_add_op(builder, ga_op_scale, part, own, exponent, GA_NONE);
    }
    return ga_add_op(builder, ga_op_complex, part, parts[0], parts[1], GA_NONE);
}

// A search of floats counts places from 1, so that 0 tells it met only NaN. Starting from NaN, as other
// reductions do, would cost a test for every element.
static int search(ga_lowering *l, const ga_visit *visit, ga_step step) {
    ga_builder *builder = &l->builder;
    const ga_array *x = ga_node_of(l->planner, visit->node),
                   *input = ga_node_of(l->planner, ga_input(l->planner, visit->node, 0));
    af_dtype type = input->type;
    bool floats = ga_is_floating(type);
    ga_shape reduced = input->shape;
    for (int d = 0; d < GA_RANK; d++)
        if (!(x->reduce.axes >> d & 1)) reduced.dims[d] = 1;
    ga_access place =
        ga_access_at(l, visit->inner, &(ga_place){GA_NONE, 0, ga_packed_region(u32, reduced)}, visit->node);
    place.base += floats;
    int value = accumulate(builder, step, visit->axes, ga_worst(x->op, type), &place);
    if (!x->reduce.index && !floats) return ga_add_rounding(builder, type, value);
    int found = add_found(builder, value);
    if (!floats) return found;
    if (!x->reduce.index)
        return ga_add_op(builder, ga_op_select, type, found, value,
                         ga_add_value(builder, type, ga_identity(x->op, type)));
    int one = ga_add_value(builder, u32, (ga_value){.u32 = 1});
    return ga_add_op(builder, ga_op_sub, u32, ga_add_op(builder, ga_op_max, u32, found, one, GA_NONE), one,
                     GA_NONE);
}

int ga_lower_reduction(ga_lowering *l, const ga_visit *visit) {
    if (visit->terms) return add_terms(l, visit);
    const ga_array *x = ga_node_of(l->planner, visit->node);
    af_dtype type = ga_node_of(l->planner, ga_input(l->planner, visit->node, 0))->type;
    ga_step step = {.action = x->reduce.search ? GA_DO_SEARCH : GA_DO_REDUCE,
                    .op = x->op,
                    .type = ga_types[type].compute,
                    .gives = ga_types[type].compute,
                    .in = {(short)visit->steps[0], GA_NONE, GA_NONE},
                    .item = (short)visit->loop};
    if (x->reduce.shrunk)
        step.in[2] =
            (short)ga_add_value(&l->builder, type, ga_value_from(type, ldexp(1, -GA_SUM_HEADROOM), 0));
    if (x->reduce.search && x->op == ga_op_mul) return product_in_range(&l->builder, step, visit->axes);
    if (x->reduce.search) return search(l, visit, step);
    return ga_add_rounding(&l->builder, type,
                           accumulate(&l->builder, step, visit->axes, ga_identity(x->op, type), NULL));
}
