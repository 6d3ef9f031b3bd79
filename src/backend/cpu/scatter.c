// The step that scatters a block. Only one thread combines, so sums are in one order and need no atomics.
#include "backend/cpu/machine.h"

#include "kernels/scalars.h"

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

static void combine(const block *b, ga_op op, af_dtype type) {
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

bool ga_scatters_alone(const ga_step *step) {
    return ga_scatters(step) && (step->op != GA_REPLACE || ga_size(step->type) > sizeof(ga_u64));
}

void ga_scatter_values(const ga_machine *m, const ga_step *step, const ga_instruction *own) {
    const ga_nest *nest = m->p->nest;
    const ga_access *access = &nest->accesses[step->item];
    size_t size = ga_size(step->type);
    block b = {(char *)access->memory + access->base * (dim_t)size,
               access->length,
               ga_input_of(m, own, 1),
               ga_input_of(m, own, 0),
               nest->steps[step->in[1]].gives == s64,
               ga_lanes_of(m, own->sides)};
    if (step->type != step->gives) {
        m->p->loops->memory[step->type]->store(ga_register_at(m, 0), b.values,
                                               &(ga_patch){0, {1, 0}, {b.count, 1}, b.count});
        b.values = ga_register_at(m, 0);
    }
    if (step->op == GA_REPLACE)
        replace(&b, size);
    else
        combine(&b, step->op, step->type);
}
