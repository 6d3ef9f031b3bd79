#include "graph/gather.h"

#include "graph/graph.h"
#include "graph/maps.h"

// The most nodes of a formula that is computed at a gather's places rather than stored.
enum { SHORT_FORMULA = 16 };

static ga_array *from_memory(ga_array *x, ga_array *places) {
    ga_array *y = ga_node(GA_GATHER, x->type, &places->shape, 2, (ga_array *[]){places, ga_packed(x)}, 0);
    // A rule adds in place to its first input.
    return ga_is_tracked(x)
               ? ga_result_of(y, &(ga_operation){NULL, GA_ARRAYS_OF(x, places), .kind = GA_GATHER})
               : y;
}

static ga_array *position_at(const ga_array *x, ga_array *places) {
    af_dtype type = x->type == s64 ? s64 : places->type;
    ga_array *sum = ga_integer(type, x->selection->begin[0]), *rest = ga_cast(places, type);
    for (int d = 0; d < x->rank; d++) {
        ga_array *length = ga_integer(type, x->dims[d]);
        ga_array *coordinate = d < x->rank - 1 ? ga_binary(ga_op_mod, rest, length) : rest;
        sum = ga_binary(ga_op_add, sum,
                        ga_binary(ga_op_mul, coordinate, ga_integer(type, x->selection->steps[d])));
        rest = ga_binary(ga_op_div, rest, length);
    }
    return ga_cast(sum, x->type);
}

// Builds x's formula again for only the elements at `places`, which lie in it. NULL unless it is
// element-wise, over `count` positions or stored elements, and within the budget of nodes.
static ga_array *formula_at(ga_array *x, dim_t count, ga_array *places, int *budget) {
    if (ga_is_constant(x)) return ga_constant(x->type, places->shape, x->value);
    if (x->count != count || --*budget < 0 || x->hinted) return NULL;
    if (x->kind == GA_POSITION) return position_at(x, places);
    if (x->view) return ga_packed(x) == x ? from_memory(x, places) : NULL;
    if (x->kind != GA_APPLY && x->kind != GA_CAST && x->kind != GA_RESHAPE) return NULL;
    ga_array *inputs[3] = {NULL};
    for (int k = 0; k < x->input_count; k++) {
        ga_array *input = ga_peek_input(x, k);
        if (!input || !(inputs[k] = formula_at(input, count, places, budget))) return NULL;
    }
    if (x->kind == GA_RESHAPE || ga_failed()) return inputs[0];
    ga_array *result = ga_node(x->kind, x->type, &places->shape, x->input_count, inputs, 0);
    if (result->count) result->op = x->op;
    return ga_entered(result);
}

ga_array *ga_gather(ga_array *x, ga_array *places) {
    if (ga_is_constant(x) || !x->count) return ga_constant(x->type, places->shape, x->value);
    places = ga_cast(places, places->type == s32 && x->count <= INT32_MAX ? s32 : s64);
    if (!ga_is_pending(x) || !ga_is_glimpse_of(places->count, x) || !places->count)
        return from_memory(x, places);
    size_t mark = ga_scope();
    int budget = SHORT_FORMULA;
    ga_array *inside = ga_binary(ga_op_min, ga_binary(ga_op_max, places, ga_integer(places->type, 0)),
                                 ga_integer(places->type, x->count - 1));
    ga_array *few = formula_at(x, x->count, inside, &budget);
    return ga_scope_end(mark, few ? few : from_memory(x, places));
}
