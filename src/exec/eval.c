#include "exec/eval.h"

#include "core/handle.h"
#include "exec/faults.h"
#include "exec/flush.h"
#include "graph/gather.h"
#include "graph/graph.h"
#include "graph/maps.h"
#include "graph/updates.h"

static void flush_on(ga_context *context, const ga_request *request) {
    ga_context *outer = ga_switch(context);
    ga_flush_graph(request);
    ga_switch(outer);
}

void ga_eval_many(int count, ga_array *const *arrays) {
    size_t mark = ga_scope();
    ga_array **pending = ga_scratch(count * sizeof(ga_array *));
    for (int first = 0; first < count && !ga_failed(); first++) {
        int found = 0;
        for (int i = first; i < count && ga_is_pending(arrays[first]); i++)
            if (ga_is_pending(arrays[i]) && arrays[i]->context == arrays[first]->context)
                pending[found++] = arrays[i];
        if (found) flush_on(arrays[first]->context, &(ga_request){GA_FOR_VALUES, found, .wanted = pending});
    }
    ga_scope_end(mark, NULL);
}

void ga_eval_if_possible(int count, ga_array *const *arrays) {
    ga_array **known = ga_scratch(count * sizeof(ga_array *));
    for (int i = 0; known && i < count; i++) known[i] = arrays[i]->recorder ? ga_none() : arrays[i];
    if (known) ga_eval_many(count, known);
}

static void flush_for(ga_array *x, ga_text *explanation) {
    size_t mark = ga_scope();
    ga_array *wanted[] = {x, x->partner ? ga_handle_get(x->partner, ga_array_destroy) : NULL};
    int count = wanted[1] && ga_is_pending(wanted[1]) && wanted[1]->context == x->context ? 2 : 1;
    flush_on(x->context, &(ga_request){GA_FOR_VALUES, count, .wanted = wanted, .explanation = explanation});
    ga_scope_end(mark, NULL);
}

ga_array *ga_eval(ga_array *x) {
    if (ga_is_pending(x)) flush_for(x, NULL);
    return ga_failed() ? ga_none() : x;
}

ga_array *ga_taken_now(ga_array *x) {
    return x && x->count && ga_is_exposed_array(x) ? ga_eval(ga_copy(x)) : x;
}

void ga_explain(ga_text *text, ga_array *x) {
    if (ga_is_pending(x)) flush_for(x, text);
    if (!text->length)
        ga_printf(text, "%s %s needs no kernel\n", ga_types[x->type].name, GA_TEXT_OF(x->shape));
}

bool ga_is_glimpse(ga_array *x) {
    size_t mark = ga_scope();
    const ga_array *whole = x->kind == GA_SLICE && x->op == GA_IS_VIEW ? ga_peek_input(x, 0) : NULL;
    bool few = whole && ga_is_pending(whole) && whole->object.handles && !whole->owes &&
               ga_is_glimpse_of(x->count, whole);
    ga_scope_end(mark, NULL);
    return few;
}

// Reading.

const ga_view *ga_readable(ga_array *x) {
    if (!x->count) return NULL;
    ga_context *outer = ga_switch(x->context);
    x = ga_eval(ga_is_glimpse(x) ? ga_copy(x) : x);
    ga_report_faults_of(x);
    const ga_view *view = ga_pin(ga_eval(ga_packed(x)));
    ga_switch(outer);
    return view;
}

void ga_to_host(void *data, ga_array *x) {
    size_t mark = ga_scope();
    ga_read_bytes(data, ga_readable(x), ga_bytes(x));
    ga_scope_end(mark, NULL);
}

void ga_read_first(void *element, ga_array *x) {
    size_t mark = ga_scope();
    ga_context *outer = ga_switch(x->context);
    x = ga_eval(ga_is_glimpse(x) ? ga_copy(x) : x);
    ga_report_faults_of(x);
    if (x->count) ga_read_bytes(element, ga_pin(x), ga_size(x->type));
    ga_switch(outer);
    ga_scope_end(mark, NULL);
}

ga_value ga_first(ga_array *x) {
    ga_value element = {.c64 = {0, 0}};
    if (ga_is_constant(x) && !ga_failed()) return x->value;
    ga_read_first(&element, x);
    return ga_value_load(x->type, &element);
}

dim_t ga_first_integer(ga_array *x) {
    ga_value value = ga_first(x);
    af_dtype type = ga_types[x->type].compute;
    return type == s32 ? value.s32 : type == u32 ? value.u32 : value.s64;
}

// Writing.

// The buffer's bytes, up to the last of any view's.
static ga_array *span_of(int count, const ga_view *const *views) {
    dim_t bytes = 0;
    for (int i = 0; i < count; i++) bytes = ga_max(bytes, views[i]->interval.end);
    ga_region span = ga_packed_region(u8, GA_SHAPE(bytes));
    return ga_on_buffer(views[0]->buffer, u8, &span, false);
}

void ga_end_move(int count, ga_array *const *arrays) {
    while (count) arrays[--count]->claimed = false;
}

bool ga_move_to_copy(int count, ga_array *const *arrays, const ga_view *const *views) {
    const ga_view *copy = ga_pin(ga_eval(ga_copy(count > 1 ? span_of(count, views) : arrays[0])));
    ga_view **moved = copy ? ga_temp(count * sizeof(ga_view *)) : NULL;
    for (int i = 0; moved && i < count; i++)
        moved[i] = ga_defer(count > 1 ? ga_view_new(copy->buffer, &views[i]->region, views[i]->part)
                                      : ga_view_new(copy->buffer, &copy->region, false));
    int claimed = 0;
    bool holds = moved && !ga_failed();
    while (holds && claimed < count && (holds = !atomic_exchange(&arrays[claimed]->claimed, true))) claimed++;
    for (int i = 0; holds && i < count; i++) holds = arrays[i]->view == views[i];
    for (int i = 0; holds && i < count; i++) ga_publish(arrays[i], ga_retain(moved[i]));
    if (!holds) ga_end_move(claimed, arrays);
    return holds;
}

static bool lies_in(ga_array *result, ga_array *target) {
    size_t mark = ga_scope();
    const ga_view *a = ga_pin(result), *b = ga_pin(target);
    bool same = a && b && a->buffer == b->buffer && ga_same_region(&a->region, &b->region);
    ga_scope_end(mark, NULL);
    return same;
}

void ga_overwrite(ga_array *target, ga_array *result) {
    ga_selection all = ga_select_all(target->shape);
    ga_request request = {GA_FOR_VALUES, 1, .wanted = &result, .donated = target};
    if (!target->count || result == target || !ga_check_untracked(result, GA_WRITES_TO_MEMORY)) return;
    if (ga_is_pending(result) && ga_is_owed(result->kind) && ga_consumers(target)) ga_flush_graph(&request);
    if (!ga_failed() && !lies_in(result, target)) {
        result = ga_update(target, &all, result);
        if (!ga_failed()) ga_flush_graph(&request);
    }
    if (ga_failed() || !result->checks.residues) return;
    ga_add_checks(&target->checks, result->checks);
    target->checked = false;
}
