#include "grad/history.h"

#include <stdlib.h>

#include "exec/eval.h"
#include "grad/rules.h"
#include "graph/graph.h"

// Tracked arrays keep it alive, but its lists end with the outermost level.
typedef struct {
    ga_history shared;
    GA_LIST(ga_entry *) entries;
    int depth;
} history;

static void destroy(ga_object *object) { free(object); }

static bool is_differentiable(const ga_array *x) { return x->count && ga_is_floating(x->type); }

// The user may write exposed memory as soon as the call ends.
static ga_array *save(ga_array *x) {
    if (!x->recorder) x = ga_taken_now(x);
    if (ga_failed()) return NULL;
    x->object.refs += GA_EDGE;
    return x;
}

static void free_entry(ga_entry *entry) {
    for (int i = 0; i < entry->inputs + entry->outputs; i++) {
        ga_array *x = entry->saved[i];
        if (x && ga_drop_references(&x->object, GA_EDGE)) ga_array_destroy(&x->object);
    }
    ga_release(entry->kept);
    free(entry);
}

// NULL on failure.
static ga_entry *new_entry(const ga_operation *operation, const ga_rule *rule, int outputs) {
    size_t inputs = (size_t)operation->count, arrays = inputs + (size_t)outputs;
    size_t bytes =
        sizeof(ga_entry) + inputs * (sizeof(ga_link) + sizeof(ga_shape)) + arrays * sizeof(ga_array *);
    bytes = (bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
    ga_entry *entry = ga_malloc(bytes + operation->parameter_bytes);
    if (!entry) return NULL;
    *entry = (ga_entry){.rule = rule,
                        ga_call.function,
                        ga_retain(operation->kept),
                        (char *)entry + bytes,
                        operation->op,
                        operation->count,
                        outputs};
    char *tables = (char *)(entry + 1);
    entry->links = ga_carve(&tables, inputs, sizeof(ga_link));
    entry->shapes = ga_carve(&tables, inputs, sizeof(ga_shape));
    entry->saved = memset(tables, 0, arrays * sizeof(ga_array *));
    if (operation->parameter_bytes)
        memcpy(entry->parameters, operation->parameters, operation->parameter_bytes);
    return entry;
}

// `levels` are those that it depends on besides its inputs'.
static void add_entry(const ga_operation *operation, const ga_rule *rule, unsigned levels, int count,
                      ga_array *const *outputs) {
    history *h = (history *)ga_this_history;
    bool room = ga_check(h->entries.count < INT32_MAX / 2 - count, AF_ERR_NO_MEM,
                         "a gradient can follow at most 2^30 operations") &&
                ga_reserve(h->entries, count) && ga_reserve(h->shared.levels, count);
    ga_entry *entry = room ? new_entry(operation, rule, count) : NULL;
    if (!entry) return;
    unsigned needs = 0;
    for (int k = 0; k < entry->inputs; k++) {
        const ga_array *x = operation->inputs[k];
        unsigned own = ga_levels_of(x);
        entry->links[k] = (ga_link){own ? x->entry : GA_UNTRACKED_INPUT, x->type};
        entry->shapes[k] = x->shape;
        levels |= own;
        if (own) needs |= rule->needs[ga_min(k, GA_RULE_INPUTS - 1)];
    }
    for (int i = 0; i < count; i++) {
        if (is_differentiable(outputs[i]))
            outputs[i]->history = ga_retain(h), outputs[i]->entry = h->entries.count;
        h->entries.at[h->entries.count++] = i ? NULL : entry;
        h->shared.levels.at[h->shared.levels.count++] = levels;
    }
    for (int k = 0; k < entry->inputs; k++)
        if (needs & GA_NEEDS_INPUTS || (k < GA_RULE_INPUTS && needs >> k & 1))
            entry->saved[k] = save(operation->inputs[k]);
    for (int i = 0; i < count && needs & GA_NEEDS_OUTPUTS; i++)
        entry->saved[entry->inputs + i] = save(outputs[i]);
}

static void enter(const ga_operation *operation, int count, ga_array *const *outputs) {
    const ga_rule *rule = operation->rule ? operation->rule : ga_rule_of(operation, outputs[0]);
    bool matters = false;
    for (int i = 0; i < count; i++) matters |= is_differentiable(outputs[i]);
    if (rule && matters) add_entry(operation, rule, 0, count, outputs);
}

bool ga_begin_level(ga_level *level) {
    history *h = ga_is_tracking() ? (history *)ga_this_history : ga_object_new(sizeof *h, destroy);
    if (!h || !ga_check(h->depth < GA_MOST_LEVELS, AF_ERR_NOT_SUPPORTED,
                        "gradients are nested more than %d deep", GA_MOST_LEVELS))
        return false;
    *level = (ga_level){ga_retain(h), ga_this_history, 1U << h->depth++, h->entries.count};
    h->shared.enter = enter;
    h->shared.open |= level->bit;
    ga_this_history = &h->shared;
    return true;
}

ga_array *ga_track(const ga_level *level, ga_array *x) {
    ga_array *alias = ga_untracked_alias(x);
    if (!ga_failed())
        add_entry(&(ga_operation){.count = 1, .inputs = &x}, &ga_identity_rule, level->bit, 1, &alias);
    return alias;
}

void ga_close_level(const ga_level *level) { level->history->open &= ~level->bit; }

ga_entry *ga_entry_at(const ga_level *level, int number) {
    return ((history *)level->history)->entries.at[number];
}

void ga_leave_entry(const ga_level *level, int number) {
    history *h = (history *)level->history;
    ga_entry *entry = h->entries.at[number];
    if (!entry) return;
    for (int i = 0; i < entry->outputs; i++) h->shared.levels.at[number + i] &= ~level->bit;
    if (h->shared.levels.at[number]) return;
    h->entries.at[number] = NULL;
    free_entry(entry);
}

void ga_end_level(const ga_level *level) {
    history *h = (history *)level->history;
    ga_close_level(level);
    for (int number = h->entries.count; number-- > level->first;) ga_leave_entry(level, number);
    ga_this_history = level->outer;
    if (!--h->depth) {
        free(h->entries.at);
        free(h->shared.levels.at);
    }
    ga_release(h);
}
