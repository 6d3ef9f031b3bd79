// A long run is split by its highest digit, with the whole team, into parts that fit a core's cache. One
// thread then sorts each part from its lowest digit. Only the bits in which a part's keys differ are looked
// at.
#include "backend/cpu/sort.h"

#include <stdlib.h>
#include <string.h>

#include "backend/cpu/caches.h"
#include "backend/cpu/loops.h"
#include "backend/cpu/primitives.h"
#include "core/call.h"
#include "core/team.h"

enum {
    BITS = 11, // of a digit: three passes sort 32 bits, and the counters fit the first-level cache
    RADIX = 1 << BITS,
    LONG_RUN = 1 << 16,      // elements that no longer fit a core's cache
    TASK_ELEMENTS = 1 << 12, // below which another thread is not worth waking
};

static const ga_key_loops *loops_of(const ga_sort_job *job) {
    return ga_cpu_loops()->sort[__builtin_ctzll(ga_size(job->in.type))];
}

static ga_elements skip(const ga_sort_job *job, ga_elements all, dim_t count) {
    return (ga_elements){(char *)all.keys + count * ga_size(job->in.type),
                         all.positions ? all.positions + count : NULL};
}

static void copy(const ga_sort_job *job, ga_elements to, ga_elements from, dim_t length) {
    if (!to.keys || !from.keys || to.keys == from.keys) return;
    memcpy(to.keys, from.keys, length * ga_size(job->in.type));
    for (dim_t i = 0; to.positions && i < length; i++)
        to.positions[i] = from.positions ? from.positions[i] : i;
}

static int bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

// A sort, and the counters that its threads sort alone with.
typedef struct {
    const ga_sort_job *job;
    dim_t *counters, counters_each;
} sorter;

// `from` may be `out`.
static void sort_alone(const sorter *own, int member, ga_elements out, ga_elements from, ga_elements spare,
                       dim_t length) {
    const ga_sort_job *job = own->job;
    const ga_key_loops *loops = loops_of(job);
    if (length <= GA_SHORT_RUN) {
        loops->sort_short(job, out, from, (int)length);
        return;
    }
    ga_key_range keys = loops->measure(job, from, 0, length);
    // More counters than elements would cost more than another pass.
    int bits = bit_length(keys.high - keys.low),
        passes = (int)ga_div_up(bits, ga_min(bit_length(length), BITS));
    for (int pass = 0; pass < passes; pass++) {
        int width = (int)ga_div_up(bits, passes);
        ga_digit by = {keys.low, pass * width, (1U << width) - 1};
        dim_t *places = own->counters + member * own->counters_each, place = 0;
        memset(places, 0, sizeof *places << width);
        loops->count(job, places, from, 0, length, by);
        for (unsigned d = 0; d <= by.mask; d++) {
            dim_t counted = places[d];
            places[d] = place;
            place += counted;
        }
        ga_elements to = from.keys == out.keys || (pass == 0 && passes % 2 == 0) ? spare : out;
        loops->move(job, places, to, from, 0, length, by);
        from = to;
    }
    copy(job, out, from, length);
}

typedef struct {
    ga_key_range keys;
    dim_t places[RADIX];
} share;

typedef struct {
    const sorter *sorter;
    const ga_sort_job *job;
    ga_elements out, from, spare;
    dim_t length, share_length;
    share *shares;
    ga_digit by;
    const dim_t *ends; // of the parts
} split;

static dim_t share_start(const split *s, dim_t i) { return ga_min(i * s->share_length, s->length); }
static dim_t part_start(const split *s, dim_t d) { return d ? s->ends[d - 1] : 0; }

static void measure_share(void *data, dim_t i, __attribute__((unused)) int member) {
    const split *s = data;
    s->shares[i].keys = loops_of(s->job)->measure(s->job, s->from, share_start(s, i), share_start(s, i + 1));
}

static void count_share(void *data, dim_t i, __attribute__((unused)) int member) {
    const split *s = data;
    loops_of(s->job)->count(s->job, s->shares[i].places, s->from, share_start(s, i), share_start(s, i + 1),
                            s->by);
}

static void move_share(void *data, dim_t i, __attribute__((unused)) int member) {
    const split *s = data;
    loops_of(s->job)->move(s->job, s->shares[i].places, s->out, s->from, share_start(s, i),
                           share_start(s, i + 1), s->by);
}

// A member uses the same stretch of the spare for all its parts, so that it stays in the cache.
static dim_t longest_part(const split *s) { return s->length / ga_team_size(); }

static void sort_part(void *data, dim_t d, int member) {
    const split *s = data;
    dim_t length = s->ends[d] - part_start(s, d);
    ga_elements part = skip(s->job, s->out, part_start(s, d));
    if (length > 1 && length <= longest_part(s))
        sort_alone(s->sorter, member, part, part, skip(s->job, s->spare, member * longest_part(s)), length);
}

// Leaves the parts in `out` and their ends in `ends`. False if that has sorted them too.
static bool split_in_parts(split *s, dim_t shares) {
    ga_parallel(shares, measure_share, s);
    ga_key_range keys = s->shares[0].keys;
    for (dim_t i = 1; i < shares; i++) {
        if (s->shares[i].keys.low < keys.low) keys.low = s->shares[i].keys.low;
        if (s->shares[i].keys.high > keys.high) keys.high = s->shares[i].keys.high;
    }
    s->by = (ga_digit){keys.low, (int)ga_max(bit_length(keys.high - keys.low) - BITS, 0), RADIX - 1};
    ga_parallel(shares, count_share, s);
    dim_t place = 0;
    for (int d = 0; d < RADIX; d++)
        for (dim_t i = 0; i < shares; i++) {
            dim_t counted = s->shares[i].places[d];
            s->shares[i].places[d] = place;
            place += counted;
        }
    ga_parallel(shares, move_share, s);
    s->ends = s->shares[shares - 1].places;
    return s->by.shift > 0;
}

// `from` may be `spare`.
static void sort_together(const sorter *own, ga_elements out, ga_elements from, ga_elements spare,
                          dim_t length) {
    const ga_sort_job *job = own->job;
    size_t mark = ga_scope();
    dim_t shares = ga_min(ga_team_size(), ga_div_up(length, LONG_RUN / 4));
    split s = {own,
               job,
               out,
               from,
               spare,
               length,
               ga_div_up(length, shares),
               .shares = ga_temp(shares * sizeof(share))};
    if (s.shares && split_in_parts(&s, shares)) {
        ga_parallel(RADIX, sort_part, &s);
        for (int d = 0; d < RADIX; d++) {
            dim_t part_length = s.ends[d] - part_start(&s, d);
            if (part_length <= longest_part(&s)) continue;
            ga_elements part = skip(job, out, part_start(&s, d));
            if (part_length < LONG_RUN) {
                sort_alone(own, 0, part, part, spare, part_length);
            } else {
                copy(job, spare, part, part_length);
                sort_together(own, part, spare, spare, part_length);
            }
        }
    }
    ga_scope_end(mark, NULL);
}

static void sort_run(const sorter *own, int member, dim_t run, dim_t spare_run) {
    const ga_sort_job *job = own->job;
    dim_t first = run * job->length, spare_first = spare_run * job->length;
    ga_elements out = {ga_element(&job->out, first), ga_element(&job->positions, first)};
    ga_elements spare = {ga_element(&job->spare, spare_first),
                         ga_element(&job->spare_positions, spare_first)};
    ga_elements in = {ga_element(&job->in, first), NULL};
    if (job->length > GA_SHORT_RUN && loops_of(job)->is_sorted(job, in, job->length))
        copy(job, out, in, job->length);
    else if (job->length < LONG_RUN)
        sort_alone(own, member, out, in, spare, job->length);
    else
        sort_together(own, out, in, spare, job->length);
}

static void sort_runs(void *data, dim_t task, int member) {
    const sorter *own = data;
    const ga_sort_job *job = own->job;
    dim_t runs = ga_div_up(TASK_ELEMENTS, job->length), first = task * runs;
    for (dim_t run = first; run < ga_min(first + runs, job->count); run++) sort_run(own, member, run, first);
}

void ga_cpu_sort(const ga_sort_job *job) {
    dim_t tasks = ga_div_up(job->count, ga_div_up(TASK_ELEMENTS, job->length));
    dim_t members = tasks > 1 || job->length >= LONG_RUN ? ga_team_size() : 1;
    // A cache line more keeps the members apart.
    sorter own = {job, NULL, (1 << ga_min(bit_length(job->length), BITS)) + GA_LINE / (dim_t)sizeof(dim_t)};
    if (job->length > GA_SHORT_RUN) own.counters = ga_malloc(members * own.counters_each * sizeof(dim_t));
    if (job->length > GA_SHORT_RUN && !own.counters) return;
    if (job->length < LONG_RUN)
        ga_parallel(tasks, sort_runs, &own);
    else
        for (dim_t run = 0; run < job->count; run++) sort_run(&own, 0, run, 0);
    free(own.counters);
}
