#include "api/body.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/scope.h"

_Thread_local uint64_t ga_this_function;

bool ga_in_body(ga_body *body, afx_body run, void *user, unsigned inputs, unsigned outputs) {
    *body = (ga_body){.run = run, user, (int)inputs, (int)outputs, "the function's body"};
    return ga_check(run, AF_ERR_ARG, "body is null") &&
           ga_check(inputs <= GA_MOST_BODY_ARRAYS && outputs && outputs <= GA_MOST_BODY_ARRAYS, AF_ERR_ARG,
                    "there are %u inputs and %u outputs; expected up to %d of each, and at least one output",
                    inputs, outputs, GA_MOST_BODY_ARRAYS);
}

uint64_t ga_new_body_number(void) {
    static _Atomic uint64_t bodies;
    return ++bodies;
}

void ga_drop_arrays(ga_array **arrays, int count) {
    for (int i = 0; i < count; i++) ga_release(arrays[i]), arrays[i] = NULL;
}

// Nested calls of one function are named once, or the cause would be pushed out of the message.
static void pass_on(const ga_body *body, af_err error, const char *message) {
    size_t length = strlen(ga_call.function);
    if (!strncmp(message, ga_call.function, length) && !strncmp(message + length, ": in ", strlen(": in ")))
        ga_fail(error, "%s", message + length + strlen(": "));
    else
        ga_fail(error, "in %s, %s", body->name, message);
}

static void take_results(const ga_body *body, const af_array *handles, ga_array **results, af_err error) {
    // An error that a scope has kept may be what led the body to another.
    if (afx_error())
        pass_on(body, afx_error(), afx_error_message());
    else if (error)
        pass_on(body, error, *ga_last_error() ? ga_last_error() : "an error was returned with no message");
    for (int i = 0; i < body->outputs && !ga_failed(); i++) {
        if (!handles[i] && body->may_omit) continue;
        char name[sizeof "the body's output 4096"];
        snprintf(name, sizeof name, "the body's output %d", i % GA_MOST_BODY_ARRAYS);
        ga_array *x = ga_argument_array(handles[i], name, GA_ON_ACTIVE_DEVICE);
        results[i] = ga_retain(ga_taken_now(x));
    }
}

void ga_run_body(const ga_body *body, ga_array *const *inputs, ga_array **results) {
    int count = body->inputs + body->outputs;
    af_array *handles = ga_failed() ? NULL : ga_alloc((size_t)count * sizeof *handles);
    if (!handles) return;
    const char *function = ga_call.function;
    const ga_context *context = ga_current();
    uint64_t outer_body = ga_this_body;
    ga_this_body = ga_new_body_number();
    for (int j = 0; j < body->inputs; j++) handles[j] = ga_handle_new(inputs[j]);
    ga_outer_scopes scopes = ga_open_own_scope();
    if (!ga_failed()) {
        ga_end();
        *ga_last_error() = 0;
        af_err error = body->run(handles + body->inputs, handles, body->user);
        ga_begin_taking(function, GA_ANY_ARRAY);
        ga_check(ga_current() == context, AF_ERR_DEVICE, "%s has changed the active device", body->name);
        take_results(body, handles + body->inputs, results, error);
    }
    ga_close_own_scope(scopes);
    for (int i = 0; i < count; i++)
        if (!ga_predates(handles[i], ga_this_body)) ga_release_array(handles[i]);
    ga_this_body = outer_body;
    free(handles);
}
