// A loop nest on a GPU: grid.c shares its rounds among threads and launches it, and emit.c writes its text.
//
// A thread has as many lanes as fill 16 bytes. A *team* of threads shares one round of loop 0 and takes the
// rounds of the top loops in turn. With too few teams to fill the device, the top loop is split into *parts*,
// and a second launch of the same kernel, phase 1, combines their partial results.
//
// Nests without top loops may share a kernel. Each is then a function, which some of the groups call.
#pragma once

#include "core/kernel_cache.h"
#include "ir/nest.h"

// The most threads that share a held column. More would leave too few neighbours to fill a sector.
enum { GA_COLUMN_TEAM = 32 };

// The bytes of the widest load or store that a thread has.
enum { GA_WIDEST_MOVE = 16 };

// How an access runs along the vector axis.
typedef enum {
    GA_SCATTERED,
    GA_ADJACENT, // its lanes lie side by side
    GA_PAGED,    // a draw whose lanes come from the same calls of the generator
} ga_pattern;

// What changes the text, besides the nest's structure. It has no padding, being part of the cache's key.
typedef struct {
    unsigned char lanes;
    unsigned char across;                 // an axis of loop 0, by position, that groups cover in tiles; or 0
    unsigned char unrolled[GA_MAX_LOOPS]; // the rounds of a short inner loop, which is unrolled; or 0
    unsigned char held;    // the rounds of each top loop that a thread keeps in registers; or 0
    bool batched;          // a lone top loop has more rounds than that, and loads so many at a time
    bool whole;            // a held row is aligned vectors throughout; else it has none
    bool wraps_once;       // no coordinate passes its period twice
    bool row, paged, wide; // wide places need 64 bits
} ga_class;

typedef struct {
    const ga_nest *nest;
    ga_class class;
    bool solitary; // the device is no GPU, so every team is one thread
    unsigned char patterns[GA_MAX_ACCESSES];
    unsigned char
        original_accesses[GA_MAX_ACCESSES]; // the first access to the same elements, in any top loop

    // Arguments.
    bool vectors;      // adjacent lanes move together
    int gap;           // between a thread's lanes; a power of two
    int along, across; // a tile's rounds; powers of two
    int team, phase;
    dim_t parts, part_groups;                        // each part has this many groups of threads
    dim_t cycles[GA_MAX_AXES], rounds[GA_MAX_LOOPS]; // the rounds along each axis, and in each loop
    void *partials[GA_ALL_STEPS];
} ga_grid;

// The nests of one kernel.
typedef struct {
    int count;
    ga_grid *of;
} ga_grids;

// The kernel and arguments of bound nests, which last until the call or its scope ends. NULL on failure.
typedef struct ga_launches ga_launches;
ga_launches *ga_prepare_launches(const ga_nest *nests, int count);
void ga_issue_launches(const ga_launches *launches);
void ga_order_nests(ga_orders *orders, const ga_nest *nests, int count);
// The whole source, for checking that it compiles where it cannot run.
void ga_nest_source(ga_text *source, const ga_device *device, const ga_nest *nests, int count);

// Fills in the class, patterns, original accesses and `vectors`.
void ga_classify(ga_grid *grid, const ga_nest *nest, const ga_device *device);

// The least team of a batched nest, which has no parts.
int ga_batched_team(const ga_grid *grid, const ga_device *device);

// The first that reaches `least`, unless it would pass `most`.
static inline int ga_power_of_two(dim_t least, dim_t most) {
    int power = 1;
    while (power < least && 2 * (dim_t)power <= most) power *= 2;
    return power;
}

// Fills in a kernel's arguments, and returns their number, which ga_argument_words() bounds.
int ga_kernel_arguments(const ga_grids *grids, ga_argument arguments[GA_MAX_ARGUMENTS]);
// These write lists: of the kernel's parameters, of those of one nest's function, and of what that is passed.
void ga_put_kernel_parameters(ga_text *text, const ga_grids *grids);
void ga_put_nest_parameters(ga_text *text, const ga_grid *grid);
void ga_put_nest_arguments(ga_text *text, const ga_grids *grids, int index);
// They take a ga_grids.
void ga_name_kernel(ga_text *name, const void *grids);
void ga_emit(ga_text *text, const void *grids);

// A search's place, with its padding, is no larger than its value.
static inline size_t ga_accumulator_size(const ga_step *step) {
    return ga_size(step->type) << (step->action == GA_DO_SEARCH);
}

static inline bool ga_is_unit(const ga_grid *grid, int access, const ga_term *term) {
    return grid->patterns[access] != GA_SCATTERED && ga_is_vector(grid->nest, term->axis);
}
