#include "ir/nest.h"

#include <stdlib.h>

#include "core/call.h"

dim_t ga_rounds(const ga_nest *nest, int loop, dim_t lanes) {
    dim_t rounds = 1;
    for (int i = 0; i < nest->loops[loop].count; i++) {
        int axis = nest->loops[loop].axes[i];
        rounds *= lanes > 1 && ga_is_vector(nest, axis) ? ga_div_up(nest->extents[axis], lanes)
                                                        : nest->extents[axis];
    }
    return rounds;
}

ga_region ga_reached_region(const ga_nest *nest, const ga_step *step) {
    const ga_access *access = &nest->accesses[step->item];
    ga_region region =
        ga_packed_region(step->type, GA_SHAPE(step->action == GA_DO_GATHER ? access->length : 1));
    region.offset = access->base;
    for (int t = 0; t < access->count; t++) {
        const ga_term *term = &access->terms[t];
        region.dims[t] = term->boundary ? term->period : nest->extents[term->axis];
        region.strides[t] = term->stride;
        region.rank = t + 1;
    }
    return region;
}

bool ga_same_places(const ga_access *a, const ga_access *b) {
    return a->base == b->base && a->formula == b->formula && a->count == b->count &&
           !memcmp(a->terms, b->terms, a->count * sizeof *a->terms);
}

// Follows codegen/arguments.c, taking every optional argument to be there and every place to be 64 bits.
bool ga_nest_fits(const ga_nest *nest, const ga_device *device) {
    enum { OF_THE_GRID = 8, WORD = 8 };
    if (!device->argument_bytes) return true;
    int count = OF_THE_GRID + nest->loop_count, extra_words = 0;
    for (int loop = 0; loop < nest->loop_count; loop++) count += 2 * nest->loops[loop].count;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        count += step->action == GA_DO_VALUE || ga_accumulates(step);
        // With its padding.
        if (step->action == GA_DO_VALUE && ga_size(step->type) > WORD) extra_words += 2;
        if (!ga_has_access(step)) continue;
        const ga_access *access = &nest->accesses[step->item];
        count += 1 + ga_in_memory(access) + (step->action == GA_DO_GATHER) + 2 * (step->action == GA_DO_DRAW);
        for (int t = 0; t < access->count; t++) count += access->terms[t].boundary ? 3 : 1;
    }
    return count <= GA_MAX_ARGUMENTS && (count + extra_words) * WORD <= device->argument_bytes;
}

static void *moved(char **to, const void *from, size_t bytes) {
    void *table = memcpy(*to, from, bytes);
    *to += bytes;
    return table;
}

size_t ga_nest_detach(ga_nest *nest) {
    size_t accesses = nest->access_count * sizeof(ga_access), values = nest->value_count * sizeof(ga_value),
           sources = nest->value_count * sizeof(int), steps = nest->step_count * sizeof(ga_step);
    size_t bytes = sizeof(void *) + accesses + values + sources + steps;
    char *block = ga_malloc(bytes);
    if (!block) return 0;
    nest->memo = moved(&block, &(void *){NULL}, sizeof(void *));
    nest->accesses = moved(&block, nest->accesses, accesses);
    nest->values = moved(&block, nest->values, values);
    nest->value_sources = moved(&block, nest->value_sources, sources);
    nest->steps = moved(&block, nest->steps, steps);
    return bytes;
}

void ga_nest_free(ga_nest *nest) {
    if (nest->memo) free(*nest->memo);
    free(nest->memo);
}

void ga_print_nest(ga_text *text, const ga_nest *nest) {
    static const char *const actions[GA_DO_CLOSE + 1] = {
        [GA_DO_PLACE] = "position", [GA_DO_LOAD] = "load",   [GA_DO_GATHER] = "gather",
        [GA_DO_CHECK] = "check",    [GA_DO_DRAW] = "random", [GA_DO_STORE] = "store"};
    const ga_step *end = nest->steps + nest->step_count;
    int depth = 1;
    ga_printf(text, "  for each of %lld:", ga_rounds(nest, 0, 1));
    for (const ga_step *step = nest->steps; step < end; step++) {
        if (step->action == GA_DO_OPEN) {
            ga_printf(text, "\n%*sfor each of %lld:", 2 * ++depth, "", ga_rounds(nest, step->item, 1));
        } else if (step->action == GA_DO_CLOSE) {
            if (step + 1 < end && step[1].action < GA_DO_OPEN) ga_printf(text, "\n%*sthen:", 2 * depth, "");
            depth--;
        } else if (step->action == GA_DO_APPLY || ga_accumulates(step)) {
            ga_printf(text, " %s%s", ga_accumulates(step) ? "reduce:" : "", ga_ops[step->op].name);
        } else if (actions[step->action]) {
            ga_printf(text, " %s", actions[step->action]);
        }
    }
    ga_printf(text, "\n");
}
