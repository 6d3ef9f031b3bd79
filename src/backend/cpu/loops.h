// The vector loops, which isa/ makes from the scalar functions once for each instruction set.
#pragma once

#include "core/item.h"
#include "ir/nest.h"

// Arithmetic runs over whole groups of lanes. The library's vector and scalar functions round differently,
// and this way an element's result does not depend on where it lies.
enum { GA_GROUP_LANES = 16 };

// `out` may be one of the operands. `uniform` has a bit for each operand that is one group, used throughout.
typedef void ga_op_loop(void *out, const void *a, const void *b, const void *c, int groups, unsigned uniform);

// Evenly spaced elements: count[1] rows of count[0]. In a register, rows start `pitch` lanes apart.
typedef struct {
    dim_t first, stride[2];
    int count[2], pitch;
} ga_patch;

// A long row is first accumulated into this many lanes, so that no operation waits for the one before.
enum { GA_FOLDED_LANES = 4 * GA_GROUP_LANES };

// Values and, in a search, their places.
typedef struct {
    void *values;
    uint32_t *places;
} ga_found;

// By compute type. They combine what is offered into what is kept, by add, mul, min or max.
typedef struct {
    // Lane by lane. `uniform` says that the places offered are one group.
    void (*search)(ga_op op, ga_found kept, ga_found offered, int groups, bool uniform);
    // Folds each row into one lane. It is a search if `kept` has places.
    void (*fold)(ga_op op, ga_found kept, ga_found offered, int width, int height, const void *identity);
} ga_reduction_loops;

// By stored type. They convert to and from its compute type, and read any b8 but 0 as 1.
typedef struct {
    // A patch of whole rows may spill up to a group past its end.
    void (*load)(void *out, const void *memory, const ga_patch *patch);
    void (*store)(void *memory, const void *values, const ga_patch *patch);
    void (*fill)(void *out, const void *element, int groups);
    void (*gather)(void *out, const void *from, dim_t length, const void *places, bool wide, int count);
} ga_memory_loops;

// Both give u32 or u64, for the places first, first + stride, ...
typedef struct {
    void (*count)(void *out, bool wide, dim_t first, dim_t stride, int count);
    void (*draw)(void *out, const ga_step *step, const ga_draw *draw, dim_t first, dim_t stride, int count);
} ga_source_loops;

typedef struct {
    const char *name;
    const char *flags; // that tell a compiler to use these instructions, with spaces between them
    int vector_bytes;
    bool own_exp;                     // see kernels/exp.h
    ga_op_loop *const *ops[GA_TYPES]; // by compute type, then by operation
    const ga_reduction_loops *const *reductions;
    const ga_memory_loops *const *memory;
    const ga_source_loops *sources;
    // Copies bytes, and writes whole cache lines past the caches: see ga_end_streaming().
    void (*stream)(void *to, const void *from, size_t bytes);
    const struct ga_key_loops *const *sort;            // see sort.h
    const struct ga_attention_loops *const *attention; // see attention.h
    const struct ga_panel_loops *const *panels;        // see panels.h
} ga_loops;

// Fills the rest of the last group, whose stale bytes could be subnormal, and slow. It may write a group
// more.
static inline void ga_pad(const ga_loops *loops, af_dtype type, void *values, int lanes) {
    if (lanes % GA_GROUP_LANES) loops->memory[type]->fill((char *)values + lanes * ga_size(type), values, 1);
}

// `arrays` has the result, and then the operands.
static inline void ga_apply_custom_step(const ga_nest *nest, const ga_step *step, void *const *arrays,
                                        int lanes) {
    ga_custom_of(nest, step)->item.loops[f32](0, lanes, arrays, &(dim_t){step->op});
}

// The sets that this processor runs, from the baseline at 0 to the best. NULL past that.
const ga_loops *ga_cpu_loop_set(int level);
// The best of them.
const ga_loops *ga_cpu_loops(void);

void ga_cpu_run_nests(const ga_nest *nests, int count);
void ga_cpu_run_item(const ga_item *item, af_dtype type, dim_t count, void *const *buffers,
                     const dim_t *numbers);
