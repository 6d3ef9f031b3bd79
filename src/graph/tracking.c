#include "graph/tracking.h"

_Thread_local ga_history *ga_this_history;

static void pass_on(const ga_pullback *p) {
    for (int k = 0; k < p->count; k++) p->gradients[k] = p->cotangents[0];
}

static void refuse(const ga_pullback *p) {
    ga_fail(AF_ERR_NOT_SUPPORTED,
            "%s has no gradient; give it one with afx_call_with_rule, or use afx_stop_gradient", p->call);
}

const ga_rule ga_identity_rule = {.pull = pass_on}, ga_missing_rule = {.pull = refuse};

bool ga_check_untracked(const ga_array *x, const char *deed) {
    return ga_check(!ga_is_tracked(x), AF_ERR_NOT_SUPPORTED,
                    "has no gradient, since it %s; use afx_call_with_rule or afx_stop_gradient", deed);
}

void ga_enter_node(ga_array *x) {
    ga_operation operation = {.count = x->input_count, .inputs = x->inputs, .kind = x->kind, .op = x->op};
    if (x->kind == GA_REDUCE) {
        operation.parameters = &x->reduce, operation.parameter_bytes = sizeof x->reduce;
    } else if (x->kind == GA_MAP) {
        operation.parameters = x->map, operation.parameter_bytes = x->inputs[0]->rank * sizeof *x->map;
    } else if (x->kind == GA_SLICE || x->kind == GA_STRIDED || x->kind == GA_UPDATE) {
        operation.parameters = x->selection, operation.parameter_bytes = sizeof *x->selection;
    }
    if (ga_is_floating(x->type)) ga_this_history->enter(&operation, 1, &x);
}

// Nothing looks through a GA_LAID_OUT, and the planner makes no copy for one that asks so little.
ga_array *ga_untracked_alias(ga_array *x) {
    if (!x->count) return x;
    size_t mark = ga_scope();
    const ga_view *view = ga_pin(x);
    _Static_assert(GA_IN_COLUMNS == 0, "a new node's op is 0");
    return ga_scope_end(mark, view ? ga_beside(x, view, x->type, &view->region, view->part)
                                   : ga_node(GA_LAID_OUT, x->type, &x->shape, 1, &x, 0));
}

// A constant would be folded into others, which would lose its entry.
static bool can_take_entry(const ga_array *y, const ga_operation *operation) {
    for (int k = 0; k < operation->count; k++)
        if (y == operation->inputs[k]) return false;
    return y->kind != GA_CONSTANT && !y->history && !y->object.handles;
}

void ga_enter_operation(const ga_operation *operation, int count, ga_array **results) {
    if (!ga_any_tracked(operation->count, operation->inputs)) return;
    for (int i = 0; i < count; i++) {
        if (!results[i]->count || !ga_is_floating(results[i]->type)) continue;
        if (!can_take_entry(results[i], operation)) results[i] = ga_untracked_alias(results[i]);
        if (!ga_failed()) results[i]->sealed = true;
    }
    if (!ga_failed()) ga_this_history->enter(operation, count, results);
}
