// Gradients of users' functions, and their own rules.
#include "api/gradient.h"

#include <stdlib.h>

#include "api/expression.h"
#include "api/writes.h"
#include "grad/backward.h"

static bool is_wanted(const ga_vjp *vjp, int input) { return !vjp->wanted || vjp->wanted[input]; }

static void seed(ga_backward *pass, const ga_vjp *vjp, int output) {
    ga_array *y = vjp->values[output], *g = vjp->cotangents ? vjp->cotangents[output] : ga_number(y->type, 1);
    if (!vjp->cotangents)
        ga_check(y->count == 1 && ga_is_floating(y->type) && !ga_is_complex(y->type),
                 y->count == 1 ? AF_ERR_TYPE : AF_ERR_SIZE,
                 "the body's output is %s %s; expected one real number, or use afx_vjp",
                 ga_types[y->type].name, GA_TEXT_OF(y->shape));
    else if (g)
        ga_check(ga_same_shape(g->shape, y->shape), AF_ERR_SIZE, "cotangent %d is %s, but that output is %s",
                 output, GA_TEXT_OF(g->shape), GA_TEXT_OF(y->shape));
    if (g && !ga_failed()) ga_seed(pass, y, ga_taken_now(g));
}

void ga_differentiate(const ga_body *body, const ga_vjp *vjp) {
    ga_array **given = ga_scratch((size_t)body->inputs * sizeof(ga_array *));
    ga_level level;
    if (ga_failed() || !ga_begin_level(&level)) return;
    int tracked = 0;
    for (int j = 0; j < body->inputs; j++) {
        bool tracks = is_wanted(vjp, j) && vjp->inputs[j]->count;
        given[j] = tracks ? ga_track(&level, vjp->inputs[j]) : vjp->inputs[j];
        tracked += tracks;
    }
    ga_run_body(body, given, vjp->values);
    ga_backward pass = ga_begin_backward(&level, vjp->cotangents ? NULL : vjp->values[0]);
    for (int i = 0; i < body->outputs && !ga_failed(); i++) seed(&pass, vjp, i);
    ga_run_backward(&pass, tracked);
    for (int j = 0, next = 0; j < body->inputs && !ga_failed(); j++) {
        if (!is_wanted(vjp, j)) continue;
        const ga_array *x = vjp->inputs[j];
        ga_array *gradient = x->count ? ga_gradient_of(&pass, next++) : NULL;
        vjp->gradients[j] = ga_retain(gradient ? gradient : ga_zeros(x->type, x->shape));
    }
    ga_end_backward(&pass);
    ga_end_level(&level);
}

// The references of one call, in lists that follow each other.
typedef struct {
    ga_array **at;
    int count;
} references;

static references new_references(int count) {
    ga_array **at = ga_failed() ? NULL : ga_alloc((size_t)count * sizeof(ga_array *));
    return (references){at, at ? count : 0};
}

static af_err end_with(references all) {
    ga_drop_arrays(all.at, all.count);
    free(all.at);
    return ga_end();
}

static void read_inputs(ga_array **inputs, int count, const af_array *in) {
    for (int j = 0; j < count && ga_given(in); j++)
        inputs[j] = ga_retain(ga_argument_array(in[j], "an input", GA_ON_ACTIVE_DEVICE));
}

// Ends the call with a handle for each result: so many in `first`, and the rest in `second`. Every handle is
// made before any work starts.
static af_err deliver(references all, ga_array **results, int count, int firsts, af_array *first,
                      af_array *second) {
    af_array *handles = ga_scratch((size_t)count * sizeof *handles);
    for (int i = 0; handles && i < count; i++) handles[i] = ga_handle_new(results[i]);
    for (int i = 0; handles && i < count; i++) {
        if (ga_failed())
            ga_handle_free(handles[i], ga_array_destroy);
        else
            *(i < firsts ? &first[i] : &second[i - firsts]) = handles[i];
    }
    if (ga_failed()) return end_with(all);
    ga_drop_arrays(all.at, all.count);
    ga_scope_end(ga_call.mark, NULL);
    for (int i = 0; i < count; i++) ga_hold_changed(i < firsts ? first[i] : second[i - firsts], true);
    return end_with(all);
}

static af_err differentiate(af_array *out, af_array *gradients, const ga_body *body, const af_array *in,
                            const af_array *cotangents) {
    references all = new_references(2 * (body->inputs + body->outputs));
    if (!all.at) return ga_end();
    ga_array **inputs = all.at, **given = inputs + body->inputs, **values = given + body->outputs;
    read_inputs(inputs, body->inputs, in);
    for (int j = 0; j < body->inputs && !ga_failed(); j++)
        ga_check(ga_is_floating(inputs[j]->type), AF_ERR_TYPE,
                 "input %d is %s, which has no gradient; let the body reach it through `user`", j,
                 ga_types[inputs[j]->type].name);
    for (int i = 0; i < body->outputs && cotangents; i++)
        if (cotangents[i])
            given[i] = ga_retain(ga_argument_array(cotangents[i], "a cotangent", GA_ON_ACTIVE_DEVICE));
    ga_differentiate(body,
                     &(ga_vjp){inputs, NULL, cotangents ? given : NULL, values, values + body->outputs});
    return deliver(all, values, body->outputs + body->inputs, body->outputs, out, gradients);
}

af_err afx_value_and_grad(af_array *value, af_array *gradients, afx_body body, void *user, unsigned count,
                          const af_array *in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_body own;
    if (!ga_given(value) || (count && !ga_given(gradients)) || !ga_in_body(&own, body, user, count, 1))
        return ga_end();
    return differentiate(value, gradients, &own, in, NULL);
}

af_err afx_vjp(af_array *out, af_array *gradients, afx_body body, void *user, unsigned count,
               const af_array *in, unsigned outputs, const af_array *cotangents) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_body own;
    if (!ga_given(out) || (count && !ga_given(gradients)) || !ga_given(cotangents) ||
        !ga_in_body(&own, body, user, count, outputs))
        return ga_end();
    return differentiate(out, gradients, &own, in, cotangents);
}

af_array afx_stop_gradient(af_array in) {
    GA_BEGIN_EXPRESSION();
    ga_array *x = ga_in(in);
    return GA_GIVE(x->history ? ga_untracked_alias(x) : x);
}

// Users' rules. The parameters are the rule, as a body.

static void pull_by_users_rule(const ga_pullback *p) {
    const ga_body *rule = p->parameters;
    int outputs = (rule->inputs - p->count) / 2;
    ga_array **given = ga_scratch((size_t)rule->inputs * sizeof(ga_array *));
    if (!given) return;
    for (int k = 0; k < p->count; k++) given[k] = p->inputs[k];
    for (int i = 0; i < outputs; i++) {
        ga_array *y = given[p->count + i] = p->outputs[i];
        given[p->count + outputs + i] = p->cotangents[i] ? p->cotangents[i] : ga_zeros(y->type, y->shape);
    }
    ga_run_body(rule, given, p->gradients);
    for (int k = 0; k < p->count; k++) {
        const ga_array *g = p->gradients[k] = ga_defer(p->gradients[k]);
        if (g && p->wanted[k])
            ga_check(ga_same_shape(g->shape, p->shapes[k]), AF_ERR_SIZE,
                     "the rule's output %d is %s, but that input is %s", k, GA_TEXT_OF(g->shape),
                     GA_TEXT_OF(p->shapes[k]));
    }
}

void ga_enter_results(const ga_operation *operation, int count, ga_array **results) {
    ga_array **own = ga_any_tracked(operation->count, operation->inputs)
                         ? ga_scratch((size_t)count * sizeof(ga_array *))
                         : NULL;
    if (!own) return;
    // A result may be an array that others hold, or come twice.
    for (int i = 0; i < count; i++) own[i] = ga_untracked_alias(results[i]);
    ga_enter_operation(operation, count, own);
    for (int i = 0; i < count; i++) {
        ga_retain(own[i]);
        ga_release(results[i]);
        results[i] = own[i];
    }
}

af_err afx_call_with_rule(af_array *out, unsigned outputs, afx_body body, afx_body rule, void *user,
                          unsigned count, const af_array *in) {
    static const ga_rule users_rule = {.pull = pull_by_users_rule,
                                       {GA_NEEDS_ALL, GA_NEEDS_ALL, GA_NEEDS_ALL, GA_NEEDS_ALL}};
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_body own;
    if (!ga_given(out) || !ga_given(rule) || !ga_in_body(&own, body, user, count, outputs)) return ga_end();
    references all = new_references(own.inputs + own.outputs);
    if (!all.at) return ga_end();
    ga_array **inputs = all.at, **results = inputs + own.inputs,
             **given = ga_scratch(count * sizeof(ga_array *));
    read_inputs(inputs, own.inputs, in);
    for (int j = 0; j < own.inputs && !ga_failed(); j++)
        given[j] = inputs[j]->history ? ga_untracked_alias(inputs[j]) : inputs[j];
    (void)GA_UNTRACKED((ga_run_body(&own, given, results), 0));
    ga_body back = {rule, user, own.inputs + 2 * own.outputs, own.inputs, "the rule", true};
    if (!ga_failed())
        ga_enter_results(&(ga_operation){.rule = &users_rule, own.inputs, inputs, &back, sizeof back},
                         own.outputs, results);
    return deliver(all, results, own.outputs, own.outputs, out, NULL);
}
