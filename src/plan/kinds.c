// The rules of each kind of node: what of it goes into a schedule's key, and how it is lowered.
#include "core/custom.h"
#include "graph/checks.h"
#include "graph/graph.h"
#include "graph/opaque.h"
#include "plan/kernel.h"

// No kind adds more words to the key, but for its inputs and ports; nor more offsets than it has axes.
enum { MOST_WORDS = 6 * GA_RANK + 4, PORT_WORDS = 1 + GA_RANK };

static void put(ga_snapshot *s, uint64_t word) { s->key.at[s->key.count++] = word; }
static void put_all(ga_snapshot *s, const dim_t *numbers, int count) {
    for (int i = 0; i < count; i++) put(s, (uint64_t)numbers[i]);
}
static void put_offset(ga_snapshot *s, dim_t offset) { s->offsets.at[s->offsets.count++] = offset; }

static const ga_array *visited(const ga_lowering *l, const ga_visit *visit) {
    return ga_node_of(l->planner, visit->node);
}
static const ga_array *input_of(const ga_lowering *l, const ga_visit *visit, int k) {
    return ga_node_of(l->planner, ga_input(l->planner, visit->node, k));
}

// Data.

static void describe_data(ga_snapshot *s, const ga_state *state) {
    const ga_region *region = &state->view->region;
    put(s, (uint64_t)state->shares);
    put_all(s, region->strides, region->rank);
    if (state->facts & GA_ORPHAN) put(s, state->view->buffer->bytes);
    put_offset(s, region->offset);
}

// Blanks and constants.

static int lower_blank(ga_lowering *l, const ga_visit *visit) {
    return ga_add_value(&l->builder, visited(l, visit)->type, (ga_value){.c64 = {0, 0}});
}

static int lower_constant(ga_lowering *l, const ga_visit *visit) {
    return ga_add_parameter(&l->builder, visited(l, visit)->type, visit->node);
}

// Positions, and the other kinds that have a selection.

static void describe_selection(ga_snapshot *s, const ga_state *state) {
    const ga_selection *selection = state->node->selection;
    int rank = (int)ga_max(ga_rank(selection->shape),
                           state->input_count ? s->states.at[s->edges.at[state->first_input]].node->rank : 1);
    put(s, (uint64_t)rank << 1 | selection->flat);
    put_all(s, selection->dims, rank);
    put_all(s, selection->steps, rank);
    for (int d = 0; d < (selection->flat ? 1 : rank); d++) put_offset(s, selection->begin[d]);
}

static int lower_position(ga_lowering *l, const ga_visit *visit) {
    const ga_array *x = visited(l, visit);
    ga_place place = {GA_NONE, ga_state_of(l->planner, visit->node)->first_offset,
                      ga_packed_region(x->type, x->shape)};
    memcpy(place.region.strides, x->selection->steps, sizeof place.region.strides);
    if (l->points.at[visit->point].flat && !ga_is_packed(&place.region))
        return ga_obstruct_reshape(l, visit->point);
    ga_access access = ga_access_at(l, visit->point, &place, visit->node);
    return ga_add_access(&l->builder, GA_DO_PLACE, x->type, &access, GA_NONE);
}

// Draws.

static void describe_random(ga_snapshot *s, const ga_state *state) {
    put(s, (uint64_t)state->node->draw.threefry << 1 | state->node->draw.normal);
}

static int lower_random(ga_lowering *l, const ga_visit *visit) {
    const ga_array *x = visited(l, visit);
    ga_access access = ga_access_at(
        l, visit->point, &(ga_place){GA_NONE, 0, ga_packed_region(x->type, x->shape)}, visit->node);
    access.draws = true;
    access.draw = (ga_draw){.threefry = x->draw.threefry, .normal = x->draw.normal};
    if (ga_is_complex(x->type)) {
        access.base *= 2;
        access.formula = ga_formula_of(l->planner, 0, 2, access.formula);
        for (int t = 0; t < access.count; t++) access.terms[t].stride *= 2;
    }
    return ga_add_random(&l->builder, x->type, &access);
}

// Element-wise operations and casts.

static int enter_apply(ga_lowering *l, ga_visit *visit, int k) {
    dim_t count = input_of(l, visit, k)->count;
    bool broadcast = count != visited(l, visit)->count && count != 1 &&
                     ga_kind_of(l->planner, ga_input(l->planner, visit->node, k)) != GA_CONSTANT;
    return broadcast && l->points.at[visit->point].flat ? ga_obstruct_reshape(l, visit->point) : visit->point;
}

static int lower_apply(ga_lowering *l, const ga_visit *visit) {
    ga_op op = (ga_op)visited(l, visit)->op;
    int operands = ga_ops[op].operands;
    return ga_add_op(&l->builder, op, input_of(l, visit, operands - 1)->type, visit->steps[0],
                     operands > 1 ? visit->steps[1] : GA_NONE, operands > 2 ? visit->steps[2] : GA_NONE);
}

static void describe_custom(ga_snapshot *s, const ga_state *state) { put(s, state->node->custom->serial); }

static int lower_custom(ga_lowering *l, const ga_visit *visit) {
    _Static_assert(GA_MAX_CUSTOM_ARRAYS <= (int)GA_MAX_OUTPUTS, "a visit has a step for each input");
    const ga_array *x = visited(l, visit);
    return ga_add_custom(&l->builder, visit->node, x->op, x->type,
                         ga_state_of(l->planner, visit->node)->input_count, visit->steps);
}

static int lower_cast(ga_lowering *l, const ga_visit *visit) {
    return ga_add_cast(&l->builder, input_of(l, visit, 0)->type, visited(l, visit)->type, visit->steps[0]);
}

// Checks.

static void describe_check(ga_snapshot *s, const ga_state *state) {
    put_offset(s, ga_fault_entry(state->node->value.u32));
}

static int lower_check(ga_lowering *l, const ga_visit *visit) {
    ga_planner *p = l->planner;
    if (p->fault_log == GA_NONE) {
        p->fault_log = ga_new_place(p, GA_NONE, u32, GA_SHAPE(GA_FAULT_ENTRIES), true).buffer;
        if (!ga_failed()) p->buffers.at[p->fault_log].planned.source = GA_FAULT_LOG;
    }
    ga_access entry = {
        .buffer = p->fault_log, .formula = ga_state_of(p, visit->node)->first_offset, .source = visit->node};
    int word = ga_add_parameter(&l->builder, u32, visit->node);
    int step = ga_add_access(&l->builder, GA_DO_CHECK, u32, &entry, visit->steps[0]);
    if (l->builder.full) return 0;
    l->builder.added[step].step.in[1] = (short)word;
    l->builder.added[step].step.gives = visited(l, visit)->type;
    return step;
}

// Reductions: see reduction.c.

static void describe_reduction(ga_snapshot *s, const ga_state *state) {
    const ga_array *x = state->node;
    put(s, (uint64_t)x->reduce.axes << 4 | (uint64_t)x->reduce.product << 3 |
               (uint64_t)x->reduce.shrunk << 2 | (uint64_t)x->reduce.search << 1 | x->reduce.index);
}

// Maps and slices.

static void describe_map(ga_snapshot *s, const ga_state *state) {
    int rank = s->states.at[s->edges.at[state->first_input]].node->rank;
    for (const ga_coordinate *c = state->node->map; c < state->node->map + rank; c++)
        put_all(s, (dim_t[]){c->axis << 2 | c->boundary, c->base, c->step, c->shift, c->period}, 5);
}

static int enter_map(ga_lowering *l, ga_visit *visit, int k) {
    (void)k;
    ga_point inner;
    if (l->points.at[visit->point].flat) return ga_obstruct_reshape(l, visit->point);
    return ga_point_through(l->planner, &inner, &l->points.at[visit->point], visit->node)
               ? ga_add_point(l, &inner)
               : ga_obstruct(l, visit->node, GA_TWO_BOUNDARIES);
}

// A slice whose elements follow each other in its input is read flat from where it begins.
static int enter_slice(ga_lowering *l, ga_visit *visit, int k) {
    if (!l->points.at[visit->point].flat) return enter_map(l, visit, k);
    const ga_array *input = input_of(l, visit, k);
    ga_place whole = {GA_NONE, 0, ga_packed_region(input->type, input->shape)};
    ga_place part = ga_selected_place(l->planner, &whole, visit->node);
    if (!ga_is_packed(&part.region)) return ga_obstruct_reshape(l, visit->point);
    ga_point inner = l->points.at[visit->point];
    inner.at[0].base += part.region.offset;
    inner.formulas[0] = ga_formula_of(l->planner, inner.formulas[0], 1, part.formula);
    return ga_add_point(l, &inner);
}

// Reshapes.

static int enter_reshape(ga_lowering *l, ga_visit *visit, int k) {
    const ga_array *x = visited(l, visit), *input = input_of(l, visit, k);
    const ga_point *outer = &l->points.at[visit->point];
    if (outer->flat) return visit->point;
    // If only lengths of 1 come and go, coordinates carry over.
    ga_point inner = {.flat = 0};
    for (int d = 0, from = 0; d < input->rank && !inner.flat; d++) {
        if (input->dims[d] == 1) continue;
        while (from < GA_RANK && x->dims[from] == 1) from++;
        inner.flat = from == GA_RANK || x->dims[from] != input->dims[d];
        if (inner.flat) break;
        inner.at[d] = outer->at[from];
        inner.formulas[d] = outer->formulas[from++];
    }
    dim_t stride = 1;
    for (int d = 0; d < GA_RANK && inner.flat; stride *= x->dims[d++]) {
        inner.at[d] = outer->at[d];
        inner.at[d].base *= stride;
        inner.at[d].step *= stride;
        inner.formulas[d] = ga_formula_of(l->planner, 0, stride, outer->formulas[d]);
        inner.reshape = visit->node;
    }
    return ga_add_point(l, &inner);
}

// Gathers.

static int lower_gather(ga_lowering *l, const ga_visit *visit) {
    const ga_decision *source = &l->planner->of[ga_input(l->planner, visit->node, 1)];
    ga_access access = ga_access_at(l, 0, &source->place, source->origin);
    return ga_add_access(&l->builder, GA_DO_GATHER, visited(l, visit)->type, &access, visit->steps[0]);
}

// Opaque calls. They and scatters have commands of their own: see lower.c. For updates and joins, see
// pieces.c.

// The number of a port may not fit in the first word.
static void describe_output(ga_snapshot *s, const ga_state *state) { put(s, (uint64_t)state->node->op); }

static void describe_call(ga_snapshot *s, const ga_state *state) {
    const ga_opaque *call = state->node->opaque;
    if (!ga_reserve(s->key, MOST_WORDS + (call->outputs + call->inputs) * PORT_WORDS)) return;
    describe_output(s, state);
    put(s, (uint64_t)call->outputs << 32 | (uint64_t)call->inputs << 1 | call->callee->strided);
    for (int i = 0; i < call->outputs + call->inputs; i++) {
        const ga_port *port = &call->ports[i];
        int rank = i < call->outputs ? ga_rank(port->shape) : 0;
        put(s, (uint64_t)(port->input + 1) << 24 | (uint64_t)rank << 16 | (uint64_t)port->type << 1 |
                   port->workspace);
        put_all(s, port->shape.dims, rank);
    }
}

const ga_rules ga_kinds[GA_KINDS] = {
    [GA_DATA] = {"data", describe_data, NULL, NULL, NULL},
    [GA_PLACEHOLDER] = {"placeholder", NULL, NULL, NULL, NULL},
    [GA_BLANK] = {"blank", NULL, NULL, NULL, lower_blank},
    [GA_CONSTANT] = {"constant", NULL, NULL, NULL, lower_constant},
    [GA_POSITION] = {"position", describe_selection, NULL, NULL, lower_position},
    [GA_RANDOM] = {"random", describe_random, NULL, NULL, lower_random},
    [GA_APPLY] = {"apply", NULL, NULL, enter_apply, lower_apply},
    [GA_CUSTOM] = {"custom", describe_custom, NULL, enter_apply, lower_custom},
    [GA_CAST] = {"cast", NULL, NULL, NULL, lower_cast},
    [GA_CHECK] = {"check", describe_check, NULL, NULL, lower_check},
    [GA_COPY] = {"copy", NULL, NULL, NULL, NULL},
    [GA_REDUCE] = {"reduce", describe_reduction, NULL, ga_enter_reduction, ga_lower_reduction},
    [GA_MAP] = {"map", describe_map, NULL, enter_map, NULL},
    [GA_SLICE] = {"slice", describe_selection, NULL, enter_slice, NULL},
    [GA_RESHAPE] = {"reshape", NULL, NULL, enter_reshape, NULL},
    [GA_STRIDED] = {"strided", describe_selection, NULL, NULL, NULL},
    [GA_LAID_OUT] = {"laid out", NULL, NULL, NULL, NULL},
    [GA_GATHER] = {"gather", NULL, NULL, NULL, lower_gather},
    [GA_UPDATE] = {"update", describe_selection, ga_choose_of_update, ga_enter_update, NULL},
    [GA_SCATTER] = {"scatter", NULL, NULL, NULL, NULL},
    [GA_JOIN] = {"join", NULL, ga_choose_of_join, ga_enter_join, NULL},
    [GA_OPAQUE] = {"call", describe_call, NULL, NULL, NULL},
    [GA_OUTPUT] = {"output", describe_output, NULL, NULL, NULL},
};

void ga_describe_snapshot(ga_snapshot *s) {
    s->key.count = s->offsets.count = 0;
    if (!ga_push(s->key, (uintptr_t)s->device) || !ga_push(s->key, (uint64_t)s->purpose << 1 | s->frugal) ||
        !ga_push(s->offsets, 0))
        return;
    for (ga_state *state = s->states.at; state < s->states.at + s->states.count; state++) {
        if (!ga_reserve(s->key, MOST_WORDS + state->input_count) || !ga_reserve(s->offsets, GA_RANK)) return;
        const ga_array *x = state->node;
        uint64_t op = state->kind == GA_DATA ? 0 : (uint8_t)x->op;
        put(s, (uint64_t)state->input_count << 40 | (uint64_t)state->facts << 24 | op << 16 |
                   (uint64_t)state->kind << 8 | x->type << 4 | x->rank);
        // The shape of an element-wise operation follows from its inputs'.
        if (!ga_is_arithmetic(state->kind)) put_all(s, x->dims, x->rank);
        for (int k = 0; k < state->input_count; k++) put(s, (uint64_t)s->edges.at[state->first_input + k]);
        state->first_offset = s->offsets.count;
        if (ga_kinds[state->kind].describe) ga_kinds[state->kind].describe(s, state);
    }
}
