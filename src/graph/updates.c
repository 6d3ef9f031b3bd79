#include "graph/updates.h"

#include "graph/graph.h"
#include "graph/maps.h"

ga_selection ga_select_all(ga_shape shape) {
    ga_selection all = {.shape = shape};
    for (int d = 0; d < GA_RANK; d++) all.steps[d] = 1;
    return all;
}

ga_array *ga_update(ga_array *base, const ga_selection *selection, ga_array *value) {
    if (!base->count || !value->count || !ga_count(selection->shape)) return base;
    value = ga_cast(value, base->type);
    for (int d = 0; d < value->rank; d++)
        if (value->dims[d] != 1 && value->dims[d] != selection->dims[d])
            value = ga_broadcast(value, selection->shape);
    ga_array *x =
        ga_node(GA_UPDATE, base->type, &base->shape, 2, (ga_array *[]){base, value}, sizeof *selection);
    if (!x->count) return x;
    *x->selection = *selection;
    x->workspace = base->workspace;
    if (x->input_bytes < ga_bytes(x)) x->input_bytes = ga_bytes(x);
    return ga_entered(x);
}

bool ga_can_combine(ga_op op, af_dtype type) {
    const ga_device *device = ga_this_device();
    bool wide = device->wide_atomics && (device->wide_swaps || (op == ga_op_add && !ga_is_floating(type)));
    return type == ga_types[type].compute && !ga_is_complex(type) &&
           (ga_size(type) == sizeof(int32_t) || wide);
}

ga_array *ga_scatter(int op, ga_array *base, ga_array *places, ga_array *values) {
    if (!base->count || !places->count) return base;
    ga_assert(op == GA_REPLACE || ga_can_combine(op, base->type));
    // These are what the planner stores if they read the base.
    places = ga_as_workspace(ga_cast(places, places->type == s32 ? s32 : s64));
    values = ga_as_workspace(ga_broadcast(ga_cast(values, base->type), places->shape));
    ga_array *x = ga_node(GA_SCATTER, base->type, &base->shape, 3, (ga_array *[]){base, places, values}, 0);
    if (!x->count) return x;
    x->op = op;
    x->workspace = base->workspace;
    if (x->input_bytes < ga_bytes(x)) x->input_bytes = ga_bytes(x);
    return ga_entered(x);
}

ga_array *ga_concatenate(int axis, int count, ga_array *const *parts) {
    ga_shape shape = ga_shape_with(parts[0]->shape, axis, 0);
    for (int i = 0; i < count && shape.dims[axis] <= GA_MAX_ELEMENTS; i++)
        shape.dims[axis] += parts[i]->dims[axis];
    ga_array *x = ga_node(GA_JOIN, parts[0]->type, &shape, count, parts, 0);
    if (x->count) x->op = axis;
    return ga_entered(x);
}
