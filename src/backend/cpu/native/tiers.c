#include "backend/cpu/native/tiers.h"

#include <stdlib.h>

#include "backend/cpu/native/compiler.h"
#include "backend/cpu/native/form.h"

// Each step towards native code is taken once interpreting has cost about as much as that step does. These
// are nanoseconds.
enum {
    LOOKUP = 5000,         // in the cache in memory
    READING = 300000,      // from the cache on disk, and loading
    COMPILING = 40000000,  // the smallest kernel
    FOR_EACH_STEP = 500000 // on top of that
};
// Steps times elements that take a nanosecond, so that large work need not be interpreted even once.
enum { WORK_RATE = 16 };

// The kernel's time so far, with the run that is about to start.
static int64_t expected_time(const ga_tier *tier, int64_t booked) {
    return booked + tier->unbooked + (int64_t)__builtin_fmin(tier->work / WORK_RATE, READING);
}

// Looks the kernel up, and builds it with so much effort, if any.
static void advance(ga_tier *tier, const ga_program *p, ga_effort effort) {
    size_t mark = ga_scope();
    ga_native_form *form = ga_native_form_of(p);
    ga_text key = {0};
    if (form) ga_native_key(&key, form);
    ga_recipe recipe = {key.data, key.length, ga_name_native, ga_emit_native, form};
    if (form && !tier->cached && !ga_failed()) {
        tier->cached = ga_retain(ga_find_kernel(&recipe));
        ga_choose_boxes(&tier->boxes, form);
    }
    if (tier->cached && effort) ga_try_building(tier->cached, &recipe, effort);
    tier->final = !form && !ga_failed();
    free(key.data);
    ga_scope_end(mark, NULL);
}

static ga_effort due_effort(ga_tier *tier, const ga_nest *nest, ga_compiling when) {
    int64_t booked = ga_charge_kernel(tier->cached, tier->unbooked);
    tier->unbooked = 0;
    if (when == GA_ALWAYS) return GA_AT_ONCE;
    bool looked = !ga_is_worth_trying(tier->cached, GA_FROM_DISK);
    if (looked && booked >= COMPILING + (int64_t)FOR_EACH_STEP * nest->step_count) return GA_IN_BACKGROUND;
    return expected_time(tier, booked) >= READING ? GA_FROM_DISK : 0;
}

static ga_box_function *function_of(const ga_tier *tier) {
    const ga_host_kernel *kernel = tier->cached ? ga_built_kernel(tier->cached) : NULL;
    return kernel ? (ga_box_function *)kernel->function : NULL;
}

ga_box_function *ga_native_code(ga_tier *tier, const ga_program *p) {
    ga_box_function *function = function_of(tier);
    if (function || tier->final) return function;
    ga_compiling when = ga_when_to_compile();
    tier->final = when == GA_NEVER;
    if (tier->final) return NULL;
    if (!tier->cached && (when == GA_ALWAYS || expected_time(tier, 0) >= LOOKUP)) advance(tier, p, 0);
    ga_effort effort = tier->cached ? due_effort(tier, p->nest, when) : 0;
    if (effort && ga_is_worth_trying(tier->cached, effort)) advance(tier, p, effort);
    return function_of(tier);
}
