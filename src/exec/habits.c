#include "exec/habits.h"

#include "core/hash.h"
#include "graph/opaque.h"

enum {
    // Making a graph takes about as long as launching its kernels this many times.
    SIGHTINGS = 10,
    // Flushes, after which a habit that has not come back gives way to a newcomer.
    PATIENCE = 16 * GA_HABIT_SETS * GA_HABIT_WAYS,
};

static bool add_to_key(ga_habits *habits, const void *data, size_t bytes) {
    int words = (int)ga_div_up((dim_t)bytes, sizeof *habits->key.at);
    if (!words || !ga_reserve(habits->key, words)) return !words;
    habits->key.at[habits->key.count + words - 1] = 0;
    memcpy(habits->key.at + habits->key.count, data, bytes);
    habits->key.count += words;
    return true;
}

// False if the node's parameter is new each time, or cannot be compared.
static bool add_parameter(ga_habits *habits, const ga_state *state) {
    const ga_array *x = state->node;
    switch (state->kind) {
    case GA_RANDOM:
    case GA_CHECK: return false;
    case GA_CONSTANT: return add_to_key(habits, &x->value, ga_size(ga_types[x->type].compute));
    case GA_OPAQUE:
        return x->opaque->callee->comparable && !x->opaque->kept &&
               add_to_key(habits, &(uintptr_t){(uintptr_t)x->opaque->callee}, sizeof(uintptr_t)) &&
               add_to_key(habits, x->opaque->parameters, x->opaque->parameter_bytes);
    default: return true;
    }
}

// All that the launches depend on.
static bool describe(ga_habits *habits, const ga_issuer *issuer, const ga_snapshot *s) {
    const ga_schedule *schedule = issuer->schedule;
    habits->key.count = 0;
    bool whole = add_to_key(habits, &schedule->serial, sizeof schedule->serial);
    for (int v = s->data_count; v < s->states.count && whole; v++)
        whole = add_parameter(habits, &s->states.at[v]);
    return whole && add_to_key(habits, issuer->offsets, s->offsets.count * sizeof *issuer->offsets) &&
           add_to_key(habits, issuer->memory, schedule->buffers.count * sizeof *issuer->memory);
}

static bool has_launches_to_join(const ga_schedule *schedule) {
    int launches = 0;
    for (int i = 0; i < schedule->commands.count && launches < GA_LEAST_JOINED; i++)
        launches += !schedule->commands.at[i].beside;
    return launches == GA_LEAST_JOINED;
}

// NULL if the set is full of habits that are in use.
static struct ga_habit *entry_for(ga_habits *habits, uint64_t hash) {
    struct ga_habit *set = habits->of[hash % GA_HABIT_SETS], *oldest = NULL;
    for (struct ga_habit *way = set; way < set + GA_HABIT_WAYS; way++) {
        if (way->hash == hash) return way;
        bool spare = !way->take || habits->clock - way->last_seen > PATIENCE;
        if (spare && (!oldest || way->last_seen < oldest->last_seen)) oldest = way;
    }
    if (!oldest) return NULL;
    ga_free_takes(oldest->take);
    *oldest = (struct ga_habit){.hash = hash};
    return oldest;
}

ga_take *ga_take_of_habit(ga_habits *habits, const ga_issuer *issuer, const ga_snapshot *s) {
    const ga_context *context = ga_current();
    if (!context || !context->backend->graphs || !has_launches_to_join(issuer->schedule)) return NULL;
    bool described = describe(habits, issuer, s);
    ga_recover();
    ga_take_key key = {habits->key.at, habits->key.count * sizeof *habits->key.at};
    struct ga_habit *habit = described ? entry_for(habits, ga_hash(key.data, key.bytes)) : NULL;
    if (!habit) return NULL;
    habit->last_seen = ++habits->clock;
    if (habit->take && !ga_take_serves(habit->take, key)) {
        ga_free_takes(habit->take);
        habit->take = NULL, habit->sightings = 0;
    }
    if (!habit->take && ++habit->sightings >= SIGHTINGS) habit->take = ga_new_take(key, true);
    return habit->take && ga_is_fit(habit->take) ? habit->take : NULL;
}
