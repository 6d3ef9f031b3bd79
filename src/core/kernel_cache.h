// Compiled kernels: in memory for each context, then on disk, and only then from the compiler.
#pragma once

#include "core/context.h"
#include "core/list.h"
#include "core/tape.h"

typedef struct {
    const void *key; // all that the source depends on but the device
    size_t key_bytes;
    // Called only on a miss. The text may #include what core/sources.h lists.
    void (*name)(ga_text *name, const void *data); // for profilers
    void (*write)(ga_text *text, const void *data);
    const void *data;
} ga_recipe;

// Lends the current device's kernel, compiling it if need be; NULL on failure.
void *ga_kernel_for(const ga_recipe *recipe);
// Adds a kernel to a list, which starts as {0}, unless it has been built. The second builds those on several
// threads, as far as it can, and frees the list; ga_kernel_for() then finds them. Both go in one scope.
typedef GA_LIST(struct ga_order) ga_orders;
void ga_order_kernel(ga_orders *orders, const ga_recipe *recipe);
void ga_fulfil_orders(ga_orders *orders);

// For a caller that keeps a kernel, or can do without it.
typedef struct ga_cached_kernel ga_cached_kernel;
typedef enum { GA_FROM_DISK = 1, GA_IN_BACKGROUND, GA_AT_ONCE } ga_effort;
// Lends its place in the cache, which is a ga_object; NULL on failure.
ga_cached_kernel *ga_find_kernel(const ga_recipe *recipe);
// As ga_kernel_for().
void *ga_build_kernel(ga_cached_kernel *cached, const ga_recipe *recipe);
// NULL until it has been built.
void *ga_built_kernel(const ga_cached_kernel *cached);
// Adds to the nanoseconds that doing without it has taken, and returns their sum.
int64_t ga_charge_kernel(ga_cached_kernel *cached, int64_t nanoseconds);
// False if that has been tried, or if no more compilers should run in the background at present.
bool ga_is_worth_trying(const ga_cached_kernel *cached, ga_effort effort);
// A kernel that cannot be built does not fail the call.
void ga_try_building(ga_cached_kernel *cached, const ga_recipe *recipe, ga_effort effort);

// Launches on the current stream.
void ga_launch(ga_kernel_launch given);
// Unloads every kernel of a context that no call is working on.
void ga_drop_kernels(ga_context *context);
// The whole text, as the compiler gets it.
void ga_recipe_source(ga_text *source, const ga_device *device, const ga_recipe *recipe);
