#include "ir/nest.h"

#include <limits.h>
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

int ga_passes_to(const ga_nest *nest, const ga_step *step, int passes[GA_MAX_CUSTOM_ARRAYS]) {
    int count = 0;
    for (int i = step->in[0]; i != GA_NONE; i = nest->steps[i].in[1]) count++;
    for (int i = step->in[0], k = count; k; i = nest->steps[i].in[1]) passes[--k] = i;
    return count;
}

int ga_plain_sum_of(const ga_nest *nest, int index) {
    const ga_step *steps = nest->steps, *step = &steps[index];
    for (int i = ga_first_accumulation(nest, index); ga_is_shrunk(step) && ga_accumulates(&steps[i]); i++)
        if (steps[i].action == GA_DO_REDUCE && steps[i].op == step->op && steps[i].in[0] == step->in[0] &&
            !ga_is_shrunk(&steps[i]))
            return i;
    return GA_NONE;
}

ga_region ga_reached_region(const ga_nest *nest, const ga_step *step) {
    const ga_access *access = &nest->accesses[step->item];
    ga_region region = ga_packed_region(step->type, GA_SHAPE(ga_is_indirect(step) ? access->length : 1));
    region.offset = access->base;
    for (int t = 0; t < access->count && !ga_is_indirect(step); t++) {
        const ga_term *term = &access->terms[t];
        region.dims[t] = term->boundary ? term->period : nest->extents[term->axis];
        region.strides[t] = term->stride;
        region.rank = t + 1;
    }
    return region;
}

bool ga_same_terms(const ga_access *a, const ga_access *b) {
    return a->count == b->count && !memcmp(a->terms, b->terms, a->count * sizeof *a->terms);
}

bool ga_same_places(const ga_access *a, const ga_access *b) {
    return a->base == b->base && a->formula == b->formula && ga_same_terms(a, b);
}

enum { WORD = 8 };

// Follows codegen/arguments.c, taking every optional argument to be there and every place to be 64 bits.
int ga_argument_words(const ga_nest *nest) {
    enum { OF_A_MAP = 6, OF_TEAMS = 8, OF_A_DRAW = 3, OF_A_PAIR = 2 };
    int words = (nest->top_loops ? OF_TEAMS : OF_A_MAP) + nest->loop_count;
    for (int loop = 0; loop < nest->loop_count; loop++) words += 2 * nest->loops[loop].count;
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++) {
        words += step->action == GA_DO_VALUE || ga_accumulates(step);
        // With its padding.
        if (step->action == GA_DO_VALUE && ga_size(step->type) > WORD) words += OF_A_PAIR;
        if (!ga_has_access(step) || ga_shares_draw(step)) continue;
        const ga_access *access = &nest->accesses[step->item];
        bool first = access->like == step->item;
        words += 1 + (first && ga_in_memory(access)) + ga_is_indirect(step) +
                 OF_A_DRAW * (step->action == GA_DO_DRAW);
        for (int t = 0; t < access->count && !ga_scatters(step); t++)
            words += access->terms[t].boundary ? 1 + 2 * first : first;
    }
    return words;
}

int ga_most_argument_words(const ga_device *device) {
    return device->argument_bytes ? (int)ga_min(GA_MAX_ARGUMENTS, device->argument_bytes / WORD) : INT_MAX;
}

static void *moved(char **to, const void *from, size_t bytes) {
    void *table = memcpy(*to, from, bytes);
    *to += bytes;
    return table;
}

size_t ga_nest_bytes(const ga_nest *nest) {
    return sizeof(void *) + nest->access_count * sizeof(ga_access) +
           nest->value_count * (sizeof(ga_value) + sizeof(int)) + nest->step_count * sizeof(ga_step);
}

bool ga_nest_detach(ga_nest *nest) {
    char *block = ga_malloc(ga_nest_bytes(nest));
    if (!block) return false;
    nest->memo = moved(&block, &(void *){NULL}, sizeof(void *));
    nest->accesses = moved(&block, nest->accesses, nest->access_count * sizeof(ga_access));
    nest->values = moved(&block, nest->values, nest->value_count * sizeof(ga_value));
    nest->value_sources = moved(&block, nest->value_sources, nest->value_count * sizeof(int));
    nest->steps = moved(&block, nest->steps, nest->step_count * sizeof(ga_step));
    return true;
}

void ga_nest_free(ga_nest *nest) {
    if (nest->memo) ga_release(*nest->memo);
    free(nest->memo);
}

void ga_name_operations(ga_text *name, const ga_nest *nest) {
    enum { NAME_BYTES = 48 }; // past which a profiler's list is hard to read
    bool named[GA_OPS] = {false};
    for (const ga_step *step = nest->steps;
         step < nest->steps + nest->step_count && name->length < NAME_BYTES; step++) {
        if ((step->action != GA_DO_APPLY && !ga_accumulates(step)) || named[step->op]) continue;
        named[step->op] = true;
        ga_printf(name, "_%s", ga_ops[step->op].name);
    }
}

void ga_print_nest(ga_text *text, const ga_nest *nest) {
    static const char *const actions[GA_ACTIONS] = {
        [GA_DO_PLACE] = "position", [GA_DO_LOAD] = "load",   [GA_DO_GATHER] = "gather",
        [GA_DO_CHECK] = "check",    [GA_DO_DRAW] = "random", [GA_DO_STORE] = "store",
        [GA_DO_CUSTOM] = "custom"};
    const ga_step *end = nest->steps + nest->step_count;
    int depth = 1;
    ga_printf(text, "  for each of %lld:", ga_rounds(nest, 0, 1));
    for (const ga_step *step = nest->steps; step < end; step++) {
        if (step->action == GA_DO_OPEN) {
            ga_printf(text, "\n%*sfor each of %lld:", 2 * ++depth, "", ga_rounds(nest, step->item, 1));
        } else if (step->action == GA_DO_REPEAT) {
            ga_printf(text, "\n%*s%d times:", 2 * ++depth, "", nest->repeats);
        } else if (step->action == GA_DO_CLOSE || step->action == GA_DO_AGAIN) {
            if (step + 1 < end && step[1].action < GA_DO_OPEN) ga_printf(text, "\n%*sthen:", 2 * depth, "");
            depth--;
        } else if (step->action == GA_DO_APPLY || ga_accumulates(step)) {
            ga_printf(text, " %s%s", ga_accumulates(step) ? "reduce:" : "", ga_ops[step->op].name);
        } else if (ga_scatters(step)) {
            ga_printf(text, " scatter:%s", step->op == GA_REPLACE ? "set" : ga_ops[step->op].name);
        } else if (actions[step->action]) {
            ga_printf(text, " %s", actions[step->action]);
        }
    }
    ga_printf(text, "\n");
}
