// Recorded functions: finds or makes the recording for a call's inputs, and hands out the results of its
// replay. The body runs between API calls, as the user's other code does.
#include <stdio.h>
#include <stdlib.h>

#include "api/random.h"
#include "api/scope.h"
#include "api/writes.h"
#include "core/settings.h"
#include "core/spin.h"
#include "exec/replay.h"

enum {
    MOST_ARRAYS = 4096,   // inputs, or outputs: more than a large network and its optimiser have
    MOST_RECORDINGS = 64, // of one function, the latest used first
};

typedef struct {
    ga_object object; // its lock guards `recordings`
    afx_body body;
    void *user;
    int inputs, outputs;
    ga_recording *recordings[MOST_RECORDINGS];
} recorded_function;

static void destroy(ga_object *object) {
    for (int i = 0; i < MOST_RECORDINGS; i++) ga_release(((recorded_function *)object)->recordings[i]);
    free(object);
}

af_err afx_create_function(afx_function *function, afx_body body, void *user, unsigned inputs,
                           unsigned outputs) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    if (!ga_given(function) || !ga_given(body) ||
        !ga_check(inputs <= MOST_ARRAYS && outputs && outputs <= MOST_ARRAYS, AF_ERR_ARG,
                  "there are %u inputs and %u outputs; expected up to %d of each, and at least one output",
                  inputs, outputs, MOST_ARRAYS))
        return ga_end();
    recorded_function *f = ga_object_new(sizeof *f, destroy);
    if (!f) return ga_end();
    f->body = body;
    f->user = user;
    f->inputs = (int)inputs;
    f->outputs = (int)outputs;
    afx_function handle = ga_handle_new(f);
    return ga_return_value(function, handle);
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
    af_array *handles;            // the body's inputs, and then its outputs
    ga_input_form *forms;
    bool *in_place; // for each output
    ga_recording *recording;
    ga_recorder recorder;
} call;

static void drop_arrays(ga_array **arrays, int count) {
    for (int i = 0; i < count; i++) ga_release(arrays[i]), arrays[i] = NULL;
}

// Arguments.

// False on failure.
static bool allocate_tables(call *c) {
    size_t inputs = (size_t)c->function->inputs, outputs = (size_t)c->function->outputs;
    size_t bytes = inputs * sizeof *c->forms + (3 * inputs + 2 * outputs) * sizeof(void *) + outputs;
    char *block = ga_malloc(bytes);
    if (!block) return false;
    memset(block, 0, bytes);
    c->forms = ga_carve(&block, inputs, sizeof *c->forms);
    c->inputs = ga_carve(&block, inputs, sizeof(void *));
    c->given = ga_carve(&block, inputs, sizeof(void *));
    c->results = ga_carve(&block, outputs, sizeof(void *));
    c->handles = ga_carve(&block, inputs + outputs, sizeof(void *));
    c->in_place = ga_carve(&block, outputs, sizeof(bool));
    return true;
}

static void read_arguments(call *c, const af_array *in) {
    const recorded_function *f = c->function;
    for (int j = 0; j < f->inputs && !ga_failed(); j++) {
        ga_array *x = ga_argument_array(in[j], "an input", GA_ON_ACTIVE_DEVICE);
        c->forms[j] = (ga_input_form){x->type, false, x->shape};
        c->inputs[j] = ga_retain(x);
    }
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
        same = a->type == b->type && a->donated == b->donated && ga_same_shape(a->shape, b->shape);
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

static void take_results(call *c, af_err error) {
    const recorded_function *f = c->function;
    // An error that a scope has kept may be what led the body to another.
    if (afx_error())
        ga_fail(afx_error(), "in the function's body, %s", afx_error_message());
    else if (error)
        ga_fail(error, "in the function's body, %s",
                *ga_last_error() ? ga_last_error() : "an error was returned with no message");
    for (int i = 0; i < f->outputs && !ga_failed(); i++) {
        char name[sizeof "the body's output 4096"];
        snprintf(name, sizeof name, "the body's output %d", i % MOST_ARRAYS);
        ga_array *x = ga_argument_array(c->handles[f->inputs + i], name, GA_ON_ACTIVE_DEVICE);
        c->results[i] = ga_retain(ga_is_exposed_array(x) ? ga_eval(ga_copy(x)) : x);
    }
}

// It ends the API call for the body's sake, and begins another. It gives the body `given`, and takes
// `results`.
static void run_body(call *c) {
    static _Atomic uint64_t bodies;
    const recorded_function *f = c->function;
    uint64_t outer_body = ga_this_body;
    ga_recorder *outer_recorder = ga_this_recorder;
    ga_this_body = ++bodies;
    c->recorder.number = ga_this_body;
    for (int j = 0; j < f->inputs; j++) {
        const ga_input_form *form = &c->forms[j];
        ga_array *x =
            outer_recorder ? c->inputs[j] : ga_placeholder(form->type, form->shape, j, ga_this_body);
        c->handles[j] = ga_handle_new(c->given[j] = ga_retain(x));
    }
    if (!outer_recorder) ga_this_recorder = &c->recorder;
    ga_outer_scopes scopes = ga_open_own_scope();
    if (!ga_failed()) {
        ga_end();
        *ga_last_error() = 0;
        af_err error = f->body(c->handles + f->inputs, c->handles, f->user);
        ga_begin("afx_call");
        take_results(c, error);
    }
    ga_close_own_scope(scopes);
    for (int i = 0; i < f->inputs + f->outputs; i++)
        if (!ga_is_captured(c->handles[i])) ga_release_array(c->handles[i]);
    ga_this_body = outer_body;
    ga_this_recorder = outer_recorder;
}

static void record(call *c) {
    const recorded_function *f = c->function;
    const ga_context *context = ga_current();
    run_body(c);
    ga_check(ga_current() == context, AF_ERR_DEVICE, "the function's body has changed the active device");
    ga_body_graph graph = {f->inputs, f->outputs, c->forms, c->given, c->results, &c->recorder.engines};
    ga_recording *fresh = ga_failed() ? NULL : ga_record(&graph);
    drop_arrays(c->results, f->outputs);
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
    ga_draw *starts = recording->engines.count ? ga_scratch(recording->engines.count * sizeof *starts) : NULL;
    for (int i = 0; starts && i < recording->engines.count; i++)
        starts[i] = ga_take_counters(&recording->engines.at[i]);
    ga_replay(c->results, recording, c->inputs, starts);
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

// Every handle changes before any work starts, or an input would seem to be held still.
static void deliver(call *c) {
    const recorded_function *f = c->function;
    af_array *made = c->handles;
    for (int i = 0; i < f->outputs; i++) made[i] = c->in_place[i] ? c->out[i] : ga_handle_new(c->results[i]);
    for (int i = 0; i < f->outputs; i++)
        if (c->in_place[i]) ga_rebind(made[i], c->results[i]);
    for (int i = 0; i < f->outputs && ga_failed(); i++)
        if (!c->in_place[i]) ga_handle_free(made[i], ga_array_destroy);
    if (ga_failed()) return;
    drop_arrays(c->inputs, f->inputs);
    drop_arrays(c->results, f->outputs);
    ga_scope_end(ga_call.mark, NULL);
    for (int i = 0; i < f->outputs; i++) ga_hold_changed(c->out[i] = made[i], !c->in_place[i]);
}

static void make_call(call *c, const af_array *in) {
    const recorded_function *f = c->function;
    read_arguments(c, in);
    // Inside another's body, a function becomes part of that.
    bool nested = ga_this_recorder;
    if (!ga_failed() && nested) run_body(c);
    if (!ga_failed() && !nested) c->recording = find_recording(c);
    if (!ga_failed() && !nested && (!c->recording || ga_setting()->check_recordings)) record(c);
    drop_arrays(c->given, f->inputs);
    if (!ga_failed() && !nested) replay(c);
    if (!ga_failed()) deliver(c);
    drop_arrays(c->inputs, f->inputs);
    drop_arrays(c->results, f->outputs);
    ga_release(c->recording);
    for (int i = 0; i < c->recorder.engines.count; i++) ga_release(c->recorder.engines.at[i].engine);
    free(c->recorder.engines.at);
}

af_err afx_call(afx_function function, af_array *out, unsigned count, const af_array *in) {
    GA_BEGIN_TAKING(GA_ANY_ARRAY);
    recorded_function *f = ga_handle_get(function, destroy);
    if (!ga_check(f, AF_ERR_ARG, "function is not a live function") || !ga_given(out) ||
        (count && !ga_given(in)) ||
        !ga_check(count == (unsigned)f->inputs, AF_ERR_ARG, "count is %u, but the function has %d inputs",
                  count, f->inputs))
        return ga_end();
    call c = {ga_retain(f), out, .forms = NULL};
    if (allocate_tables(&c)) make_call(&c, in);
    free(c.forms);
    ga_release(f);
    return ga_end();
}
