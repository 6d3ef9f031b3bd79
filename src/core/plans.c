#include "core/plans.h"

#include <stdatomic.h>
#include <string.h>

void *ga_plan_take(ga_cached_plan **cache, bool (*fits)(const void *plan, const void *key), const void *key) {
    while (*cache && !fits(*cache, key)) cache = &(*cache)->next;
    ga_cached_plan *plan = *cache;
    if (plan) *cache = plan->next;
    return plan;
}

void ga_plans_shrink(ga_cached_plan **cache, size_t kept, void (*destroy)(void *plan)) {
    for (; kept && *cache; kept--) cache = &(*cache)->next;
    for (ga_cached_plan *plan; (plan = *cache);) {
        *cache = plan->next;
        destroy(plan);
    }
}

void ga_plan_put(ga_cached_plan **cache, ga_cached_plan *plan, size_t kept, void (*destroy)(void *plan)) {
    plan->next = *cache;
    *cache = plan;
    ga_plans_shrink(cache, kept, destroy);
}

static atomic_size_t limit = 8;

void ga_set_plan_limit(size_t plans) { limit = plans; }

ga_fft_plan ga_plan_key(const ga_job *job, int variant) {
    return (ga_fft_plan){.shape = job->fft, .type = job->out.type, .variant = variant};
}

static bool same_fft(const void *plan, const void *key) {
    const ga_fft_plan *a = plan, *b = key;
    return a->type == b->type && a->variant == b->variant && a->shape.kind == b->shape.kind &&
           a->shape.rank == b->shape.rank && a->shape.batch == b->shape.batch &&
           !memcmp(a->shape.lengths, b->shape.lengths, a->shape.rank * sizeof(dim_t));
}

void *ga_fft_plan_take(ga_cached_plan **cache, const ga_fft_plan *key) {
    return ga_plan_take(cache, same_fft, key);
}

void ga_fft_plan_put(ga_cached_plan **cache, ga_fft_plan *plan, void (*destroy)(void *plan)) {
    ga_plan_put(cache, &plan->link, limit, destroy);
}
