#include "core/region.h"

#include <stdlib.h>

// Slices of one array need two or three tries for each axis.
enum { MOST_TRIES = 256 };

ga_interval ga_interval_of(const ga_region *region) {
    dim_t first = region->offset, last = region->offset;
    for (int d = 0; d < region->rank; d++) {
        dim_t reach = region->strides[d] * (region->lengths[d] - 1);
        *(reach < 0 ? &first : &last) += reach;
    }
    return (ga_interval){first * region->size, (last + 1) * region->size};
}

// Two regions meet if the distance from the first element of one to the last of the other is a sum of their
// strides, each taken no more often than its axis allows.
typedef struct {
    dim_t stride, most;
    dim_t reach, divisor; // the largest sum of the smaller strides, and their greatest common divisor
} term;

typedef struct {
    int count, tries;
    term terms[2 * GA_RANK]; // the largest stride first
} equation;

static void add_terms(equation *e, const ga_region *region) {
    for (int d = 0; d < region->rank; d++) {
        term fresh = {.stride = llabs(region->strides[d]), .most = region->lengths[d] - 1};
        if (!fresh.stride || !fresh.most) continue;
        int at = 0;
        while (at < e->count && e->terms[at].stride > fresh.stride) at++;
        if (at < e->count && e->terms[at].stride == fresh.stride) {
            e->terms[at].most += fresh.most;
            continue;
        }
        for (int i = e->count++; i > at; i--) e->terms[i] = e->terms[i - 1];
        e->terms[at] = fresh;
    }
}

static dim_t gcd(dim_t a, dim_t b) { return b ? gcd(b, a % b) : a; }

static bool is_sum(equation *e, int first, dim_t distance) {
    if (first == e->count) return !distance;
    const term *t = &e->terms[first];
    if (distance % gcd(t->stride, t->divisor)) return false;
    dim_t least = ga_div_up(ga_max(distance - t->reach, 0), t->stride);
    for (dim_t times = ga_min(t->most, distance / t->stride); times >= least; times--)
        if (++e->tries > MOST_TRIES || is_sum(e, first + 1, distance - times * t->stride)) return true;
    return false;
}

bool ga_regions_meet(const ga_region *a, const ga_region *b) {
    ga_interval in_a = ga_interval_of(a), in_b = ga_interval_of(b);
    if (in_a.end <= in_b.begin || in_b.end <= in_a.begin) return false;
    if (a->size != b->size) return true;
    equation e;
    e.count = e.tries = 0;
    add_terms(&e, a);
    add_terms(&e, b);
    dim_t reach = 0, divisor = 0;
    for (term *t = e.terms + e.count; t-- > e.terms;) {
        t->reach = reach;
        t->divisor = divisor;
        reach += t->stride * t->most;
        divisor = gcd(t->stride, divisor);
    }
    return is_sum(&e, 0, (in_b.end - in_a.begin) / a->size - 1);
}
