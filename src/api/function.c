// Recorded functions: finds or makes the recording for a call's inputs, and hands out the results of its
// replay. The body runs between API calls, as the user's other code does.
//
// A gradient follows a function's body, unless the function is recomputed. Then the call is one entry, whose
// rule calls its *adjoint*: another recorded function, from the inputs and the outputs' cotangents to the
// inputs' gradients. An empty array stands for a cotangent or a gradient that there is none of.
#include <stdlib.h>

#include "api/gradient.h"
#include "api/random.h"
#include "api/writes.h"
#include "core/settings.h"
#include "core/spin.h"
#include "exec/replay.h"

enum { MOST_RECORDINGS = 64 }; // of one function, the latest used first

typedef struct recorded_function {
    ga_object object; // its lock guards `recordings`
    ga_body body;
    int inputs, outputs;
    struct recorded_function *adjoint; // a reference; null if it is one itself
    atomic_bool recomputed;
    ga_recording *recordings[MOST_RECORDINGS];
} recorded_function;

static void destroy(ga_object *object) {
    recorded_function *f = (recorded_function *)object;
    for (int i = 0; i < MOST_RECORDINGS; i++) ga_release(f->recordings[i]);
    ga_release(f->adjoint);
    free(f);
}

af_err afx_create_function(afx_function *function, afx_body body, void *user, unsigned inputs,
                           unsigned outputs) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    ga_body own;
    if (!ga_given(function) || !ga_in_body(&own, body, user, inputs, outputs)) return ga_end();
    recorded_function *f = ga_object_new(sizeof *f, destroy), *adjoint = ga_object_new(sizeof *f, destroy);
    if (!f || !adjoint) return ga_end();
    f->body = adjoint->body = own;
    f->inputs = adjoint->outputs = own.inputs;
    f->outputs = own.outputs;
    adjoint->inputs = own.inputs + own.outputs;
    f->adjoint = ga_retain(adjoint);
    afx_function handle = ga_handle_new(f);
    return ga_return_value(function, handle);
}

af_err afx_set_recomputed(afx_function function, bool recomputed) {
    GA_BEGIN();
    recorded_function *f = ga_handle_get(function, destroy);
    if (ga_check(f, AF_ERR_ARG, "function is not a live function")) f->recomputed = recomputed;
    return ga_end();
}

af_err afx_release_function(afx_function function) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (function && !ga_handle_free(function, destroy))
        ga_fail(AF_ERR_ARG, "function is not a live function");
    return ga_end();
}

// One call. It spans several API calls if it runs the body, so it holds references of its own.
typedef struct {
    recorded_function *function;
    af_array *out;
    ga_array **inputs, **results; // references
    ga_array **given;             // to the body, as references
    af_array *made;               // for the outputs
    ga_input_form *forms;
    bool *in_place;     // for each output
    const bool *wanted; // of an adjoint: for each gradient
    // Where each engine's draws start. An adjoint is given them, and so draws the same numbers.
    GA_LIST(ga_draw) starts;
    ga_recording *recording;
    ga_recorder recorder;
} call;

// False on failure. end_call() must follow in any case.
static bool begin_call(call *c, recorded_function *f) {
    size_t inputs = (size_t)f->inputs, outputs = (size_t)f->outputs;
    size_t bytes = inputs * sizeof *c->forms + 2 * (inputs + outputs) * sizeof(void *) + outputs;
    char *block = ga_malloc(bytes);
    *c = (call){.function = ga_retain(f)};
    if (!block) return false;
    memset(block, 0, bytes);
    c->forms = ga_carve(&block, inputs, sizeof *c->forms);
    c->inputs = ga_carve(&block, inputs, sizeof(void *));
    c->given = ga_carve(&block, inputs, sizeof(void *));
    c->results = ga_carve(&block, outputs, sizeof(void *));
    c->made = ga_carve(&block, outputs, sizeof(void *));
    c->in_place = ga_carve(&block, outputs, sizeof(bool));
    return true;
}

static void end_call(call *c) {
    if (c->forms) ga_drop_arrays(c->inputs, 2 * c->function->inputs + c->function->outputs);
    ga_release(c->recording);
    for (int i = 0; i < c->recorder.engines.count; i++) ga_release(c->recorder.engines.at[i].engine);
    free(c->recorder.engines.at);
    free(c->starts.at);
    free(c->forms);
    ga_release(c->function);
}

// Arguments.

static void set_input(call *c, int j, ga_array *x) {
    c->forms[j] = (ga_input_form){x->type, .shape = x->shape};
    c->inputs[j] = ga_retain(x);
}

static void read_arguments(call *c, const af_array *in) {
    const recorded_function *f = c->function;
    for (int j = 0; j < f->inputs && !ga_failed(); j++)
        set_input(c, j, ga_argument_array(in[j], "an input", GA_ON_ACTIVE_DEVICE));
    for (int i = 0; i < f->outputs; i++) {
        // As a rule an output has the number of the input that it replaces.
        int j = i < f->inputs && in[i] == c->out[i] ? i : 0;
        while (j < f->inputs && in[j] != c->out[i]) j++;
        if (j == f->inputs) continue;
        for (int other = 0; other < i && c->forms[j].donated; other++)
            ga_check(c->out[other] != c->out[i], AF_ERR_ARG, "outputs %d and %d are both input %d", other, i,
                     j);
        c->in_place[i] = c->forms[j].donated = ga_may_change(in[j]);
    }
}

// The function's recordings.

static bool serves(const ga_recording *recording, const call *c, const ga_context *context) {
    bool same = recording->context == context;
    for (int j = 0; j < recording->inputs.count && same; j++) {
        const ga_input_form *a = &recording->inputs.at[j], *b = &c->forms[j];
        same = a->type == b->type && a->donated == b->donated && a->wanted == b->wanted &&
               ga_same_shape(a->shape, b->shape);
    }
    return same;
}

static void put_first(recorded_function *f, int place, ga_recording *recording) {
    memmove(f->recordings + 1, f->recordings, place * sizeof(ga_recording *));
    f->recordings[0] = recording;
}

// Where the one for this call's inputs is, or else the first free place, or the last.
static int place_for(const call *c, const ga_context *context) {
    ga_recording *const *recordings = c->function->recordings;
    int place = 0;
    while (place < MOST_RECORDINGS - 1 && recordings[place] && !serves(recordings[place], c, context))
        place++;
    return place;
}

// A reference, or NULL.
static ga_recording *find_recording(const call *c) {
    recorded_function *f = c->function;
    const ga_context *context = ga_current();
    ga_lock(&f->object.lock);
    int place = place_for(c, context);
    ga_recording *found = f->recordings[place];
    if (found && serves(found, c, context))
        put_first(f, place, ga_retain(found));
    else
        found = NULL;
    ga_unlock(&f->object.lock);
    for (int i = 0; found && i < found->engines.count; i++)
        if (!ga_engine_suits(&found->engines.at[i])) ga_release(found), found = NULL;
    return found;
}

static void keep_recording(const call *c) {
    recorded_function *f = c->function;
    ga_lock(&f->object.lock);
    int place = place_for(c, c->recording->context);
    ga_recording *former = f->recordings[place];
    put_first(f, place, ga_retain(c->recording));
    ga_unlock(&f->object.lock);
    ga_release(former);
}

// The body.

static void run_adjoint(call *c) {
    const ga_body *body = &c->function->body;
    ga_array **values = ga_alloc(2 * (size_t)body->outputs * sizeof(ga_array *));
    if (!values) return;
    ga_array **cotangents = values + body->outputs;
    for (int i = 0; i < body->outputs; i++)
        if (c->given[body->inputs + i]->count) cotangents[i] = c->given[body->inputs + i];
    ga_differentiate(body, &(ga_vjp){c->given, c->wanted, cotangents, values, c->results});
    for (int j = 0; j < body->inputs; j++)
        if (!c->results[j]) c->results[j] = ga_retain(ga_new(f32, GA_SHAPE(0)));
    ga_drop_arrays(values, body->outputs);
    free(values);
}

// It gives the body `given`, and takes `results`. Unless it is to be recorded, it becomes part of the caller.
static void run_body(call *c, bool recorded) {
    const recorded_function *f = c->function;
    uint64_t outer_function = ga_this_function;
    c->recorder.number = ga_this_function = ga_new_body_number();
    for (int j = 0; j < f->inputs; j++) {
        ga_array *x = c->inputs[j];
        if (recorded)
            x = ga_placeholder(x->type, x->shape, j, c->recorder.number);
        else if (x->history && x->history != ga_this_history)
            x = ga_untracked_alias(x);
        c->given[j] = ga_retain(x);
    }
    if (recorded) ga_this_recorder = &c->recorder;
    if (f->adjoint)
        ga_run_body(&f->body, c->given, c->results);
    else
        run_adjoint(c);
    if (recorded) ga_this_recorder = NULL;
    ga_this_function = outer_function;
}

static void record(call *c) {
    const recorded_function *f = c->function;
    run_body(c, true);
    ga_body_graph graph = {f->inputs, f->outputs, c->forms, c->given, c->results, &c->recorder.engines};
    ga_recording *fresh = ga_failed() ? NULL : ga_record(&graph);
    ga_drop_arrays(c->results, f->outputs);
    if (fresh && c->recording) ga_compare_recordings(c->recording, fresh);
    if (!fresh || c->recording) return;
    c->recording = ga_retain(fresh);
    keep_recording(c);
}

// Replaying.

static void replay(call *c) {
    const recorded_function *f = c->function;
    ga_recording *recording = c->recording;
    ga_eval_many(f->inputs, c->inputs);
    for (int i = c->starts.count; i < recording->engines.count && !ga_failed(); i++)
        (void)ga_push(c->starts, ga_take_counters(&recording->engines.at[i]));
    if (ga_failed()) return;
    ga_replay(c->results, recording, c->inputs, c->starts.at);
    bool exposed = false;
    for (int i = 0; i < f->outputs; i++) {
        ga_array *x = c->results[i];
        // An input that is passed through may be written by the user afterwards.
        if (x && x->view && ga_is_exposed_array(x)) x = ga_copy(x);
        exposed |= x && x->exposed;
        c->results[i] = ga_retain(x);
    }
    if (exposed) ga_eval_many(f->outputs, c->results);
}

// From `inputs` to `results`. A body that is being recorded or differentiated takes in the functions it
// calls.
static void compute(call *c) {
    bool nested = ga_this_recorder || ga_is_tracking();
    if (!ga_failed() && nested) run_body(c, false);
    if (!ga_failed() && !nested) c->recording = find_recording(c);
    if (!ga_failed() && !nested && (!c->recording || ga_setting()->check_recordings)) record(c);
    ga_drop_arrays(c->given, c->function->inputs);
    if (!ga_failed() && c->recording) replay(c);
}

// Recomputing.

// Inside another's body, draws count on from that recording's counters. This exchanges those with `starts`.
static void exchange_counters(call *c) {
    const ga_engine_uses *engines = ga_this_recorder ? &ga_this_recorder->engines : NULL;
    for (int i = 0; engines && i < engines->count && ga_reserve(c->starts, 1); i++) {
        if (i == c->starts.count) c->starts.at[c->starts.count++] = (ga_draw){0};
        uint64_t counter = c->starts.at[i].counter;
        c->starts.at[i].counter = engines->at[i].counters;
        engines->at[i].counters = counter;
    }
}

// The entry keeps the function. Its `op` is the number of engines, and the parameters are their starts.
static void pull_by_adjoint(const ga_pullback *p) {
    const recorded_function *f = p->kept;
    call c;
    if (begin_call(&c, f->adjoint)) {
        for (int j = 0; j < f->inputs; j++) set_input(&c, j, p->inputs[j]), c.forms[j].wanted = p->wanted[j];
        for (int i = 0; i < f->outputs; i++)
            set_input(&c, f->inputs + i, p->cotangents[i] ? p->cotangents[i] : ga_new(f32, GA_SHAPE(0)));
        for (int i = 0; i < p->op; i++) (void)ga_push(c.starts, ((const ga_draw *)p->parameters)[i]);
        c.wanted = p->wanted;
        exchange_counters(&c);
        compute(&c);
        exchange_counters(&c);
        for (int j = 0; j < f->inputs && !ga_failed(); j++)
            if (p->wanted[j]) p->gradients[j] = ga_defer(ga_retain(c.results[j]));
    }
    end_call(&c);
}

static void compute_to_recompute(call *c) {
    static const ga_rule rule = {.pull = pull_by_adjoint,
                                 {GA_NEEDS_INPUTS, GA_NEEDS_INPUTS, GA_NEEDS_INPUTS, GA_NEEDS_INPUTS}};
    recorded_function *f = c->function;
    for (int j = 0; j < f->inputs; j++) c->forms[j].donated = false;
    for (int i = 0; ga_this_recorder && i < ga_this_recorder->engines.count; i++)
        (void)ga_push(c->starts, (ga_draw){.counter = ga_this_recorder->engines.at[i].counters});
    (void)GA_UNTRACKED((compute(c), 0));
    if (ga_failed()) return;
    ga_enter_results(&(ga_operation){.rule = &rule,
                                     f->inputs,
                                     c->inputs,
                                     c->starts.at,
                                     c->starts.count * sizeof(ga_draw),
                                     f,
                                     .op = c->starts.count},
                     f->outputs, c->results);
}

// Every handle changes before any work starts, or an input would seem to be held still.
static void deliver(call *c) {
    const recorded_function *f = c->function;
    af_array *made = c->made;
    for (int i = 0; i < f->outputs; i++) made[i] = c->in_place[i] ? c->out[i] : ga_handle_new(c->results[i]);
    for (int i = 0; i < f->outputs; i++)
        if (c->in_place[i]) ga_rebind(made[i], c->results[i]);
    for (int i = 0; i < f->outputs && ga_failed(); i++)
        if (!c->in_place[i]) ga_handle_free(made[i], ga_array_destroy);
    if (ga_failed()) return;
    ga_drop_arrays(c->inputs, f->inputs);
    ga_drop_arrays(c->results, f->outputs);
    ga_scope_end(ga_call.mark, NULL);
    for (int i = 0; i < f->outputs; i++) ga_hold_changed(c->out[i] = made[i], !c->in_place[i]);
}

af_err afx_call(afx_function function, af_array *out, unsigned count, const af_array *in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    recorded_function *f = ga_handle_get(function, destroy);
    if (!ga_check(f, AF_ERR_ARG, "function is not a live function") || !ga_given(out) ||
        (count && !ga_given(in)) ||
        !ga_check(count == (unsigned)f->inputs, AF_ERR_ARG, "count is %u, but the function has %d inputs",
                  count, f->inputs))
        return ga_end();
    call c;
    if (begin_call(&c, f)) {
        c.out = out;
        read_arguments(&c, in);
        // The adjoint of an adjoint would have to draw the same numbers again.
        bool recomputed = f->recomputed && ga_is_tracking() && !ga_is_tracking_twice();
        if (!ga_failed()) (recomputed ? compute_to_recompute : compute)(&c);
        if (!ga_failed()) deliver(&c);
    }
    end_call(&c);
    return ga_end();
}
