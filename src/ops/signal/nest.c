#include "ops/signal/nest.h"

#include <string.h>

#include "jit/eval.h"
#include "ops/data/formula.h"

void ga_nest_add(ga_nest *nest, ga_nested_loop loop) {
    if (loop.length == 1) return;
    ga_nested_loop *last = &nest->loops[ga_max(nest->count - 1, 0)];
    bool continues = nest->count;
    for (int i = 0; i < GA_NESTED_ARRAYS; i++)
        continues &= loop.strides[i] == last->strides[i] * last->length;
    if (continues)
        last->length *= loop.length;
    else
        nest->loops[nest->count++] = loop;
}

static ga_array *view_of(const ga_nest *nest, int i) {
    dim_t dims[GA_RANK] = {1, 1, 1, 1}, strides[GA_RANK] = {0};
    for (int d = 0; d < nest->count; d++) {
        strides[d] = nest->loops[d].strides[i];
        if (strides[d]) dims[d] = nest->loops[d].length;
    }
    return ga_view(nest->arrays[i], nest->offsets[i], dims, strides);
}

static void run_kernel(const ga_nest *nest, bool adding) {
    size_t mark = ga_scope();
    ga_array *target = view_of(nest, GA_TARGET), *value = view_of(nest, GA_SOURCE);
    unsigned summed = 0;
    for (int d = 0; d < nest->count; d++) summed |= (unsigned)!nest->loops[d].strides[GA_TARGET] << d;
    if (nest->arrays[GA_WEIGHTS])
        value = ga_reduce(ga_op_add, ga_mul(value, view_of(nest, GA_WEIGHTS)), summed);
    // Beside a reduction, a store that read its own target would go through a copy anyway.
    ga_store(target, adding ? ga_add(ga_eval(value), target) : value);
    ga_scope_end(mark, NULL);
}

// The shortest loops run here, until the others fit a kernel.
static void run(const ga_nest *nest, bool adding) {
    if (nest->count <= GA_RANK) {
        run_kernel(nest, adding);
        return;
    }
    int shortest = 1;
    for (int d = 2; d < nest->count; d++)
        if (nest->loops[d].length <= nest->loops[shortest].length) shortest = d;
    ga_nested_loop outer = nest->loops[shortest];
    ga_nest inner = *nest;
    memmove(&inner.loops[shortest], &inner.loops[shortest + 1], (--inner.count - shortest) * sizeof outer);
    for (dim_t k = 0; k < outer.length && !ga_failed(); k++) {
        run(&inner, adding || (k && !outer.strides[GA_TARGET]));
        for (int i = 0; i < GA_NESTED_ARRAYS; i++) inner.offsets[i] += outer.strides[i];
    }
}

void ga_nest_run(const ga_nest *nest) { run(nest, false); }
