#include "ops/linear/subset.h"
#include "graph/gather.h"

#include "ops/data/formula.h"

ga_subset ga_subset_where(ga_array *flags) {
    char *flagged = ga_scratch(flags->count);
    ga_to_host(flagged, flags);
    dim_t count = 0;
    for (dim_t i = 0; i < flags->count && !ga_failed(); i++) count += flagged[i] != 0;
    if (!count || count == flags->count) return (ga_subset){.count = count};

    dim_t *places = ga_scratch(count * sizeof *places), *slots = ga_scratch(flags->count * sizeof *slots);
    if (ga_failed()) return (ga_subset){0};
    for (dim_t i = 0, slot = 0; i < flags->count; i++) {
        slots[i] = flagged[i] ? slot : -1;
        if (flagged[i]) places[slot++] = i;
    }
    return (ga_subset){count, ga_from_host(s64, GA_SHAPE(1, 1, count), places),
                       ga_from_host(s64, flags->shape, slots)};
}

// The matrices of x at these places, whose batches the result has.
static ga_array *matrices_at(ga_array *x, ga_array *places) {
    dim_t m = x->dims[0], n = x->dims[1];
    ga_array *within = ga_position(GA_SHAPE(m, n), 0, GA_STEPS(1, m));
    return ga_gather(x, ga_add(ga_mul(places, ga_integer(s64, m * n)), within));
}

ga_array *ga_of_subset(ga_subset subset, ga_array *x) {
    return subset.places && ga_ndims(x->shape) > 2 ? ga_stored(matrices_at(x, subset.places)) : x;
}

ga_array *ga_with_subset(ga_subset subset, ga_array *x, ga_array *results) {
    if (!subset.slots) return results;
    return ga_stored(ga_select(ga_with(ga_op_ge, subset.slots, 0), matrices_at(results, subset.slots), x));
}
