// Brings neighbouring kernels into one launch. Two maps over the same loops become one nest, if each element
// that both touch is touched in the same round: a value then passes from one to the other in a register.
// Maps that have nothing to do with each other run side by side.
#include <math.h>

#include "ir/builder.h"
#include "plan/planner.h"

enum {
    MERGED_STEPS = 192, // about what compiles in a tenth of a second
    // A map is small if it takes less time than so many launches, or than this part of its neighbour.
    SMALL_LAUNCHES = 4,
    SMALL_SHARE = 16,
};

typedef struct {
    ga_planner *p;
    ga_builder *builder;
    ga_command *commands;
    int first, end; // the launch so far, among the commands that have been kept
    int finished;   // the last group that earlier launches complete
    int latest;     // the group of the launch's latest command
    bool merged[GA_MAX_NESTS];
} combiner;

static const ga_access *access_of(const ga_nest *nest, const ga_step *step) {
    return &nest->accesses[step->item];
}

static const ga_step *end_of(const ga_nest *nest) { return nest->steps + nest->step_count; }

// Dependences.

static bool can_merge(const ga_nest *a, const ga_nest *b) {
    bool same = !memcmp(a->loops, b->loops, sizeof *a->loops) &&
                a->step_count + b->step_count <= MERGED_STEPS && !a->repeats && !b->repeats &&
                !ga_scatters(end_of(a) - 1) && !ga_scatters(end_of(b) - 1);
    for (int i = 0; same && i < a->loops->count; i++)
        same = a->extents[a->loops->axes[i]] == b->extents[a->loops->axes[i]];
    return same;
}

// Of two nests that can merge: whether the steps move the same element in every round.
static bool move_the_same(ga_planner *p, const ga_nest *a, const ga_step *x, const ga_nest *b,
                          const ga_step *y) {
    return ga_moves_memory(x) && ga_moves_memory(y) && !ga_is_indirect(x) && !ga_is_indirect(y) &&
           x->type == y->type && ga_guarded_same_places(p, access_of(a, x), access_of(b, y));
}

static ga_place place_of(const ga_nest *nest, const ga_step *step) {
    return (ga_place){access_of(nest, step)->buffer, access_of(nest, step)->formula,
                      ga_reached_region(nest, step)};
}

// In order of strength.
typedef enum {
    UNRELATED,
    SAME_LOADS,
    SAME_ROUNDS, // one writes what the other reads or writes, in the same round
    OTHER_ROUNDS,
} dependence;

static dependence dependence_of(ga_planner *p, const ga_nest *a, const ga_nest *b) {
    bool mergeable = can_merge(a, b);
    dependence found = UNRELATED;
    for (const ga_step *y = b->steps; y < end_of(b); y++)
        for (const ga_step *x = a->steps; ga_moves_memory(y) && x < end_of(a); x++) {
            if (!ga_moves_memory(x) || access_of(a, x)->buffer != access_of(b, y)->buffer) continue;
            bool writes = x->action == GA_DO_STORE || y->action == GA_DO_STORE;
            if (mergeable && (writes || !found) && move_the_same(p, a, x, b, y)) {
                found = writes ? SAME_ROUNDS : SAME_LOADS;
            } else if (writes) {
                ga_place first = place_of(a, x), second = place_of(b, y);
                if (ga_guarded_relation(p, &first, &second) != GA_DISJOINT) return OTHER_ROUNDS;
            }
        }
    return found;
}

static bool is_finished(const combiner *c, int v) {
    return v == GA_NONE || !c->p->of[v].reason || c->p->of[v].group <= c->finished;
}

// A load that meets none of the launch's writes gets what was there before its updates in place. False if
// one needs anything else that the launch has yet to finish.
static bool read_from_before(const combiner *c, ga_nest *nest, bool change) {
    const ga_planner *p = c->p;
    for (const ga_step *step = nest->steps; step < end_of(nest); step++) {
        if (!ga_reads_memory(step)) continue;
        ga_access *access = &nest->accesses[step->item];
        int v = access->source;
        if (v != GA_NONE && ga_kind_of(p, v) == GA_DATA) continue;
        for (; !is_finished(c, v); v = p->of[ga_input(p, v, 0)].origin)
            if (ga_kind_of(p, v) != GA_UPDATE || p->of[v].mode == GA_ELSEWHERE) return false;
        if (change) access->source = v;
    }
    return true;
}

// Merging.

// The last of a's steps that moves the same element as step y of b, or null.
static const ga_step *last_move(ga_planner *p, const ga_nest *a, const ga_nest *b, const ga_step *y) {
    for (const ga_step *x = end_of(a); x-- > a->steps;)
        if (move_the_same(p, a, x, b, y)) return x;
    return NULL;
}

static bool is_stored_again(ga_planner *p, const ga_nest *a, const ga_step *x, const ga_nest *b) {
    const ga_step *again = last_move(p, b, a, x);
    return again && again->action == GA_DO_STORE;
}

// Builds the nest that runs b after a in each round. False if it is too large.
static bool build_merged(combiner *c, const ga_nest *a, const ga_nest *b) {
    ga_builder *builder = c->builder;
    short in_a[MERGED_STEPS], in_b[MERGED_STEPS];
    int stores = 0;
    ga_start_map_like(builder, a);
    for (const ga_step *x = a->steps; x < end_of(a); x++) {
        if (x->action == GA_DO_STORE && is_stored_again(c->p, a, x, b)) continue;
        stores += x->action == GA_DO_STORE;
        in_a[x - a->steps] = (short)ga_add_copy(builder, a, x, in_a);
    }
    for (const ga_step *y = b->steps; y < end_of(b); y++) {
        const ga_step *x = y->action == GA_DO_LOAD ? last_move(c->p, a, b, y) : NULL;
        stores += y->action == GA_DO_STORE;
        in_b[y - b->steps] = (short)(x ? in_a[x->action == GA_DO_STORE ? x->in[0] : x - a->steps]
                                       : ga_add_copy(builder, b, y, in_b));
    }
    if (builder->full || stores > GA_MAX_OUTPUTS) return false;
    ga_finish_nest(builder);
    return true;
}

static void replace_by_built(combiner *c, ga_command *command) {
    ga_nest built = c->builder->nest;
    if (!ga_nest_detach(&built)) return;
    ga_nest_free(&command->nest);
    command->nest = built;
}

// Whether the launch has room for a nest, which takes the place of `former` unless that is null.
static bool has_room(const combiner *c, const ga_nest *nest, const ga_command *former) {
    int words = ga_argument_words(nest);
    for (const ga_command *own = c->commands + c->first; own < c->commands + c->end; own++)
        words += own == former ? 0 : ga_argument_words(&own->nest);
    return words <= ga_most_argument_words(c->p->snapshot->device);
}

static bool merge(combiner *c, ga_command *into, ga_command *next) {
    ga_nest *built = &c->builder->nest;
    if (!build_merged(c, &into->nest, &next->nest) || !has_room(c, built, into) ||
        !read_from_before(c, built, true))
        return false;
    replace_by_built(c, into);
    ga_nest_free(&next->nest);
    into->role = next->role;
    into->reason = next->reason;
    into->node = next->node;
    into->overwrites |= next->overwrites;
    return c->merged[into - c->commands - c->first] = true;
}

// Whether nothing is left to read what a store writes, now that its readers have it from a register.
static bool is_dead(const combiner *c, const ga_access *store) {
    int v = store->source;
    const ga_decision *d = v == GA_NONE ? NULL : &c->p->of[v];
    if (!d || !d->reason || d->place.buffer != store->buffer || ga_kind_of(c->p, v) == GA_DATA ||
        ga_is_owed(ga_kind_of(c->p, v)) || d->uses.survives || d->uses.last > c->finished ||
        d->uses.updated_until != GA_NONE || d->uses.last_slice != GA_NONE)
        return false;
    for (const ga_command *own = c->commands + c->first; own < c->commands + c->end; own++)
        for (const ga_step *step = own->nest.steps; step < end_of(&own->nest); step++)
            if (ga_reads_memory(step) && access_of(&own->nest, step)->buffer == store->buffer) return false;
    return true;
}

static void drop_dead_stores(combiner *c, ga_command *command) {
    const ga_nest *nest = &command->nest;
    short numbers[MERGED_STEPS];
    ga_start_map_like(c->builder, nest);
    for (const ga_step *step = nest->steps; step < end_of(nest); step++) {
        if (step->action == GA_DO_STORE && step + 1 < end_of(nest) && is_dead(c, access_of(nest, step)))
            c->p->of[access_of(nest, step)->source].elided = true;
        else
            numbers[step - nest->steps] = (short)ga_add_copy(c->builder, nest, step, numbers);
    }
    if (c->builder->added_count == nest->step_count) return;
    ga_finish_nest(c->builder);
    replace_by_built(c, command);
}

// Launches.

static bool is_map(const ga_command *command) {
    return command->role != GA_CALL && command->nest.loop_count == 1;
}

static double bytes_moved(const ga_nest *nest) {
    double bytes = 0;
    for (const ga_step *step = nest->steps; step < end_of(nest); step++)
        if (ga_moves_memory(step) && access_of(nest, step)->like == step->item)
            bytes += (double)ga_size(step->type);
    return bytes * (double)ga_rounds(nest, 0, 1);
}

// A CPU shares out a scatter that combines by giving threads copies of its target, if it has its launch
// alone.
static bool needs_own_launch(const combiner *c, const ga_nest *nest) {
    const ga_device *device = c->p->snapshot->device;
    const ga_step *last = end_of(nest) - 1;
    return device->scatters_in_order && ga_scatters(last) && last->op != GA_REPLACE &&
           bytes_moved(nest) >= SMALL_LAUNCHES * (double)device->launch_bytes;
}

// Two large maps would gain nothing, and might contend for the same cache lines.
static bool can_run_beside(const combiner *c, ga_command *next) {
    if (needs_own_launch(c, &next->nest) || needs_own_launch(c, &c->commands[c->first].nest)) return false;
    double own = bytes_moved(&next->nest), largest = 0;
    for (int i = c->first; i < c->end; i++) largest = fmax(largest, bytes_moved(&c->commands[i].nest));
    double small =
        fmax(SMALL_LAUNCHES * (double)c->p->snapshot->device->launch_bytes, fmax(own, largest) / SMALL_SHARE);
    return c->end - c->first < GA_MAX_NESTS && fmin(own, largest) < small && has_room(c, &next->nest, NULL) &&
           read_from_before(c, &next->nest, false);
}

// False if it needs a launch of its own.
static bool take_in(combiner *c, ga_command *next) {
    if (c->end == c->first || !is_map(next) || !is_map(&c->commands[c->first])) return false;
    ga_command *closest = NULL;
    dependence strongest = UNRELATED;
    for (ga_command *own = c->commands + c->first; own < c->commands + c->end; own++) {
        dependence found = dependence_of(c->p, &own->nest, &next->nest);
        if (found == OTHER_ROUNDS || (found == SAME_ROUNDS && strongest == SAME_ROUNDS)) return false;
        if (found > strongest) strongest = found, closest = own;
    }
    if (closest && merge(c, closest, next)) return true;
    if (strongest == SAME_ROUNDS || !can_run_beside(c, next)) return false;
    read_from_before(c, &next->nest, true);
    next->beside = true;
    c->merged[c->end - c->first] = false;
    c->commands[c->end++] = *next;
    return true;
}

// `next` is the group of the command that follows, or GA_FOREVER.
static void end_launch(combiner *c, int next) {
    if (c->end == c->first) return;
    c->finished = c->commands[c->end - 1].finished = next == c->latest ? c->latest - 1 : c->latest;
    for (int i = c->first; i < c->end; i++)
        if (c->merged[i - c->first]) drop_dead_stores(c, &c->commands[i]);
    c->first = c->end;
}

void ga_combine_launches(ga_planner *p) {
    ga_schedule *schedule = p->schedule;
    size_t mark = ga_scope();
    int count = schedule->commands.count;
    combiner c = {p, count > 1 ? ga_scratch(sizeof(ga_builder)) : NULL, schedule->commands.at,
                  .finished = GA_NONE};
    for (int i = 0; i < count; i++) {
        ga_command next = c.commands[i];
        int guards = schedule->guards.count, guarded = schedule->guarded.count;
        // Short of memory, each value frees what it has read before the next is made.
        if (ga_failed() || p->snapshot->frugal || !take_in(&c, &next)) {
            schedule->guards.count = guards;
            schedule->guarded.count = guarded;
            end_launch(&c, next.node);
            c.merged[0] = false;
            c.commands[c.end++] = next;
        }
        c.latest = next.node;
    }
    end_launch(&c, GA_FOREVER);
    schedule->commands.count = c.end;
    ga_scope_end(mark, NULL);
}
