#include "backend/cpu/scatter.h"

#include <string.h>

#include "core/team.h"
#include "kernels/scalars.h"

enum {
    MOST_TARGETS = 16,     // which keep the threads of a large processor busy
    TERMS_EACH = 8,        // for an element of a copy, which pay for clearing and merging it
    LEAST_TERMS = 1 << 15, // for a copy, which pay for waking a thread
    MERGED_AT_ONCE = 4096, // elements, which stay in a near cache
};

typedef struct {
    char *memory;
    dim_t length;
    const void *places, *values;
    bool wide; // the places are s64, and else s32
    int count;
} block;

// GA_NONE if it lies outside.
static inline dim_t place_of(const block *b, int i) {
    dim_t place = b->wide ? ((const int64_t *)b->places)[i] : ((const int32_t *)b->places)[i];
    return place >= 0 && place < b->length ? place : GA_NONE;
}

#define FOR_EACH_PLACE(b, Element, statement)                                                                \
    for (int i = 0; i < (b)->count; i++) {                                                                   \
        dim_t place = place_of(b, i);                                                                        \
        if (place == GA_NONE) continue;                                                                      \
        __typeof__(Element) *element = (__typeof__(Element) *)(b)->memory + place;                           \
        __typeof__(Element) x = ((const __typeof__(Element) *)(b)->values)[i];                               \
        statement;                                                                                           \
    }

#define COMBINE(b, op, type)                                                                                 \
    if ((op) == ga_op_add) FOR_EACH_PLACE(b, ga_##type, *element = ga_add_##type(*element, x))               \
    if ((op) == ga_op_min) FOR_EACH_PLACE(b, ga_##type, *element = ga_min_##type(*element, x))               \
    if ((op) == ga_op_max) FOR_EACH_PLACE(b, ga_##type, *element = ga_max_##type(*element, x))

// The block is a copy, which no store can change.
static void combine(block own, ga_op op, af_dtype type) {
    const block *b = &own;
    switch (type) {
    case s32: COMBINE(b, op, s32) break;
    case u32: COMBINE(b, op, u32) break;
    case s64: COMBINE(b, op, s64) break;
    case u64: COMBINE(b, op, u64) break;
    case f32: COMBINE(b, op, f32) break;
    default: COMBINE(b, op, f64) break;
    }
}

// To C, two plain stores in one place are a race even if either will do.
#define REPLACE(b, Element) FOR_EACH_PLACE(b, Element, __atomic_store_n(element, x, __ATOMIC_RELAXED))

static void replace(const block *b, size_t size) {
    switch (size) {
    case sizeof(ga_u8): REPLACE(b, ga_u8) break;
    case sizeof(ga_u16): REPLACE(b, ga_u16) break;
    case sizeof(ga_u32): REPLACE(b, ga_u32) break;
    case sizeof(ga_u64): REPLACE(b, ga_u64) break;
    default: FOR_EACH_PLACE(b, ga_u128, *element = x) break;
    }
}

static char *target_of(const ga_nest *nest, const ga_step *step) {
    const ga_access *access = &nest->accesses[step->item];
    return (char *)access->memory + access->base * (dim_t)ga_size(step->type);
}

void ga_scatter_block(const ga_program *p, const ga_step *step, ga_scattered lanes) {
    const ga_nest *nest = p->nest;
    block b = {lanes.copy ? lanes.copy : target_of(nest, step),
               nest->accesses[step->item].length,
               lanes.places,
               lanes.values,
               nest->steps[step->in[1]].gives == s64,
               lanes.count};
    if (step->type != step->gives) {
        p->loops->memory[step->type]->store(lanes.spare, b.values,
                                            &(ga_patch){0, {1, 0}, {b.count, 1}, b.count});
        b.values = lanes.spare;
    }
    if (step->op == GA_REPLACE)
        replace(&b, ga_size(step->type));
    else
        combine(b, step->op, step->type);
}

const ga_step *ga_scatter_of(const ga_nest *nest) {
    for (const ga_step *step = nest->steps + nest->step_count; step-- > nest->steps;)
        if (ga_scatters(step)) return step;
    return NULL;
}

bool ga_scatters_alone(const ga_step *step) {
    return step->op != GA_REPLACE || ga_size(step->type) > sizeof(ga_u64);
}

// Copies.

static const ga_step *last_step(const ga_nest *nest) { return &nest->steps[nest->step_count - 1]; }

int ga_scatter_targets(const ga_nest *nest) {
    const ga_step *last = last_step(nest);
    if (!ga_scatters(last) || last->op == GA_REPLACE || nest->top_loops) return 1;
    const ga_access *target = &nest->accesses[last->item];
    dim_t terms = 0;
    for (const ga_step *step = nest->steps; step <= last; step++) {
        if (!ga_scatters(step)) continue;
        const ga_access *own = &nest->accesses[step->item];
        if (step->op != last->op || own->buffer != target->buffer || own->base != target->base) return 1;
        terms += ga_rounds(nest, 0, 1);
    }
    int count = 1;
    while (count < MOST_TARGETS && terms / (2 * count) >= ga_max(LEAST_TERMS, TERMS_EACH * target->length))
        count *= 2;
    return count;
}

size_t ga_copy_bytes(const ga_nest *nest) {
    const ga_step *step = last_step(nest);
    return (size_t)ga_groups(nest->accesses[step->item].length) * GA_GROUP_LANES * ga_size(step->type);
}

void ga_clear_copy(const ga_program *p, char *copy) {
    const ga_step *step = last_step(p->nest);
    // Adding a positive zero would change a negative one.
    ga_value neutral =
        step->op == ga_op_add ? ga_value_from(step->type, -0.0, 0) : ga_identity(step->op, step->type);
    p->loops->memory[step->type]->fill(copy, &neutral, ga_groups(p->nest->accesses[step->item].length));
}

typedef struct {
    const ga_program *p;
    const ga_step *step;
    const char *copies;
    size_t copy_bytes;
    int count;
} merging;

static void merge_some(void *data, dim_t task, int member) {
    (void)member;
    const merging *m = data;
    const ga_step *step = m->step;
    ga_op_loop *combiner = m->p->loops->ops[step->type][step->op];
    dim_t first = task * MERGED_AT_ONCE, size = (dim_t)ga_size(step->type);
    dim_t count = ga_min(MERGED_AT_ONCE, m->p->nest->accesses[step->item].length - first);
    dim_t whole = count / GA_GROUP_LANES * GA_GROUP_LANES;
    char *target = target_of(m->p->nest, step) + first * size;
    ga_u64 rest[GA_GROUP_LANES] = {0};
    memcpy(rest, target + whole * size, (count - whole) * size);
    for (int k = 0; k < m->count; k++) {
        const char *copy = m->copies + k * m->copy_bytes + first * size;
        combiner(target, target, copy, NULL, (int)(whole / GA_GROUP_LANES), 0);
        combiner(rest, rest, copy + whole * size, NULL, whole < count, 0);
    }
    memcpy(target + whole * size, rest, (count - whole) * size);
}

void ga_merge_copies(const ga_program *p, const char *copies, int count) {
    merging m = {p, last_step(p->nest), copies, ga_copy_bytes(p->nest), count};
    ga_parallel(ga_div_up(p->nest->accesses[m.step->item].length, MERGED_AT_ONCE), merge_some, &m);
}
