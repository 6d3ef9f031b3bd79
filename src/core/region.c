#include "core/region.h"

#include <limits.h>
#include <stdlib.h>

// Slices of one array need two or three tries for each axis.
enum { MOST_TRIES = 256 };

ga_region ga_packed_region(af_dtype type, ga_shape shape) {
    ga_region region = {.size = (int)ga_size(type), .rank = ga_rank(shape), .shape = shape};
    ga_packed_strides(region.strides, shape);
    return region;
}

bool ga_is_packed(const ga_region *region) {
    dim_t stride = 1;
    for (int d = 0; d < region->rank; stride *= region->dims[d++])
        if (region->dims[d] > 1 && region->strides[d] != stride) return false;
    return true;
}

bool ga_lies_in_columns(const ga_region *region) {
    dim_t extent = 1;
    for (int d = 0; d < region->rank; d++) {
        if (region->dims[d] == 1) continue;
        if (d ? region->strides[d] < extent : region->strides[d] != 1) return false;
        extent += region->strides[d] * (region->dims[d] - 1);
    }
    return region->dims[1] == 1 || region->strides[1] <= INT_MAX;
}

bool ga_same_region(const ga_region *a, const ga_region *b) {
    bool same = a->size == b->size && a->offset == b->offset && a->rank == b->rank;
    for (int d = 0; d < a->rank && same; d++)
        same = a->dims[d] == b->dims[d] && (a->dims[d] == 1 || a->strides[d] == b->strides[d]);
    return same;
}

ga_interval ga_interval_of(const ga_region *region) {
    dim_t first = region->offset, last = region->offset;
    for (int d = 0; d < region->rank; d++) {
        dim_t reach = region->strides[d] * (region->dims[d] - 1);
        *(reach < 0 ? &first : &last) += reach;
    }
    return (ga_interval){first * region->size, (last + 1) * region->size};
}

static dim_t common_period(dim_t a, dim_t b) { return a == b || !a ? b : ga_gcd(a, b); }

// Axes that carry on where the earlier ones end lengthen the run, and the others repeat it.
ga_stripes ga_stripes_of(const ga_region *region) {
    dim_t length = region->size, period = 0, begin = ga_interval_of(region).begin;
    for (int d = 0; d < region->rank; d++) {
        dim_t stride = llabs(region->strides[d]) * region->size;
        if (stride <= length)
            length += stride * (region->dims[d] - 1);
        else if (region->dims[d] > 1)
            period = common_period(period, stride);
    }
    return (ga_stripes){{begin, begin + length}, period};
}

ga_stripes ga_joined_stripes(ga_stripes a, ga_stripes b) {
    return (ga_stripes){{ga_min(a.run.begin, b.run.begin), ga_max(a.run.end, b.run.end)},
                        common_period(a.period, b.period)};
}

// They do if b's run can be moved by a multiple of the period that lies from `least` to `most`.
bool ga_stripes_meet(ga_stripes a, ga_stripes b) {
    dim_t period = common_period(a.period, b.period);
    dim_t least = a.run.begin - b.run.end + 1, most = a.run.end - b.run.begin - 1;
    if (least <= 0 && most >= 0) return true;
    return period && (least > 0 ? most / period * period >= least : least / period * period <= most);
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
        term fresh = {.stride = llabs(region->strides[d]), .most = region->dims[d] - 1};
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

static bool is_sum(equation *e, int first, dim_t distance) {
    if (first == e->count) return !distance;
    const term *t = &e->terms[first];
    if (distance % ga_gcd(t->stride, t->divisor)) return false;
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
        divisor = ga_gcd(t->stride, divisor);
    }
    return is_sum(&e, 0, (in_b.end - in_a.begin) / a->size - 1);
}
