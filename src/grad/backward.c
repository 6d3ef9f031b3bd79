#include "grad/backward.h"

#include <stdlib.h>

#include "core/handle.h"
#include "ops/data/formula.h"

ga_backward ga_begin_backward(const ga_level *level, ga_array *value) {
    ga_close_level(level);
    int end = level->history->levels.count;
    af_array *totals = ga_failed() ? NULL : ga_alloc((size_t)(end - level->first + 1) * sizeof *totals);
    return (ga_backward){.level = level, value, totals ? end : level->first, totals};
}

static af_array *total_at(const ga_backward *pass, int number) {
    return &pass->totals[number - pass->level->first];
}

static bool is_in_level(const ga_backward *pass, int number) {
    return number >= pass->level->first && number < pass->end &&
           pass->level->history->levels.at[number] & pass->level->bit;
}

// Lends an entry's cotangent, or NULL, and leaves it none.
static ga_array *take_total(ga_backward *pass, int number) {
    af_array *handle = total_at(pass, number);
    ga_array *x = *handle ? ga_handle_take(*handle, ga_array_destroy) : NULL;
    *handle = NULL;
    if (!x) return NULL;
    pass->held--;
    ga_retain(x);
    ga_let_go(x);
    return ga_defer(x);
}

static void add_to_total(ga_backward *pass, int number, ga_array *share) {
    ga_array *total = take_total(pass, number);
    *total_at(pass, number) = ga_handle_new(total ? ga_add(total, share) : share);
    pass->held++;
}

static void hold_total(const ga_backward *pass, int number) {
    af_array handle = *total_at(pass, number);
    ga_array *x = handle ? ga_handle_get(handle, ga_array_destroy) : NULL;
    ga_scope_end(ga_call.mark, NULL);
    if (x) ga_hold_without_trim(handle, x);
}

// A rule's result as an array with its input's type and shape.
static ga_array *conformed(ga_array *share, af_dtype type, ga_shape shape) {
    if (ga_is_complex(share->type) && !ga_is_complex(type)) share = ga_unary(ga_op_real, share);
    unsigned spread = 0;
    for (int d = 0; d < share->rank; d++) spread |= (unsigned)(shape.dims[d] < share->dims[d]) << d;
    return ga_broadcast(ga_cast(ga_sum_over(share, spread), type), shape);
}

void ga_seed(ga_backward *pass, const ga_array *output, ga_array *cotangent) {
    if (output->history != pass->level->history || ga_failed() || !is_in_level(pass, output->entry)) return;
    add_to_total(pass, output->entry, conformed(cotangent, output->type, output->shape));
    hold_total(pass, output->entry);
}

typedef struct {
    ga_array **cotangents, **gradients;
    bool *wanted;
    int *changed, changes; // the entries whose totals are new
} tables;

// False on failure.
static bool lay_out_tables(tables *t, ga_backward *pass, const ga_entry *entry) {
    size_t inputs = (size_t)entry->inputs, outputs = (size_t)entry->outputs;
    size_t bytes = (inputs + outputs) * sizeof(ga_array *) + inputs * (sizeof(int) + sizeof(bool));
    if (!ga_reserve(pass->tables, (int)bytes)) return false;
    char *block = memset(pass->tables.at, 0, bytes);
    t->cotangents = ga_carve(&block, outputs, sizeof(ga_array *));
    t->gradients = ga_carve(&block, inputs, sizeof(ga_array *));
    t->changed = ga_carve(&block, inputs, sizeof(int));
    t->wanted = ga_carve(&block, inputs, sizeof(bool));
    return true;
}

static void give(ga_backward *pass, tables *t, int number, ga_array *share) {
    add_to_total(pass, number, share);
    if (!t->changes || t->changed[t->changes - 1] != number) t->changed[t->changes++] = number;
}

static void pull(ga_backward *pass, tables *t, const ga_entry *entry, int number) {
    for (int i = 0; i < entry->outputs; i++) t->cotangents[i] = take_total(pass, number + i);
    for (int k = 0; k < entry->inputs; k++) t->wanted[k] = is_in_level(pass, entry->links[k].entry);
    ga_array *total =
        t->wanted[0] && entry->rule->adds_in_place ? take_total(pass, entry->links[0].entry) : NULL;
    entry->rule->pull(&(ga_pullback){entry->op, entry->inputs, entry->parameters, entry->kept, entry->call,
                                     t->wanted, entry->shapes, entry->saved, entry->saved + entry->inputs,
                                     t->cotangents, t->gradients, total});
    for (int k = 0; k < entry->inputs && !ga_failed(); k++)
        if (t->wanted[k] && t->gradients[k])
            give(pass, t, entry->links[k].entry,
                 conformed(t->gradients[k], entry->links[k].type, entry->shapes[k]));
}

static bool is_reached(const ga_backward *pass, const ga_entry *entry, int number) {
    for (int i = 0; i < entry->outputs; i++)
        if (*total_at(pass, number + i)) return true;
    return false;
}

static void let_go(af_array handle) {
    ga_array *x = handle ? ga_handle_take(handle, ga_array_destroy) : NULL;
    if (x) ga_let_go(x);
}

// Memory is at its peak during the first trim. Once the value is computed, what it reads can be overwritten.
static void trim_with(ga_array *value) {
    af_array handle = value && ga_is_pending(value) ? ga_handle_new(value) : NULL;
    if (handle) ga_hold_without_trim(handle, value);
    ga_trim();
    let_go(handle);
}

// As exec/trim.c does, this cuts a loop between its rounds, where fewest cotangents are held. It counts
// entries, since most of a rule's nodes may be arithmetic on positions.
static void trim_now_and_then(ga_backward *pass) {
    enum {
        FULL = 48, // a few rounds of a stencil. More would keep more cotangents at once, and be no faster
        OVERFLOWING = 3 * FULL, // if it never again holds as few as it did since it was half full
    };
    if (++pass->pulled <= FULL / 2 || (pass->pulled < FULL && pass->held < pass->fewest))
        pass->fewest = pass->held;
    if (pass->pulled < FULL || (pass->held > pass->fewest && pass->pulled < OVERFLOWING)) return;
    pass->pulled = 0;
    trim_with(pass->value);
}

void ga_run_backward(ga_backward *pass, int inputs) {
    for (int number = pass->end; number-- > pass->level->first + inputs && !ga_failed();) {
        const ga_entry *entry = ga_entry_at(pass->level, number);
        tables t = {0};
        bool pulls = entry && is_reached(pass, entry, number) && lay_out_tables(&t, pass, entry);
        if (pulls) pull(pass, &t, entry, number);
        ga_leave_entry(pass->level, number);
        for (int i = 0; i < t.changes; i++) hold_total(pass, t.changed[i]);
        if (pulls) trim_now_and_then(pass);
    }
}

ga_array *ga_gradient_of(ga_backward *pass, int input) {
    int number = pass->level->first + input;
    return ga_failed() ? NULL : take_total(pass, number);
}

void ga_end_backward(ga_backward *pass) {
    for (int number = pass->level->first; number < pass->end; number++) let_go(*total_at(pass, number));
    free(pass->totals);
    free(pass->tables.at);
}
