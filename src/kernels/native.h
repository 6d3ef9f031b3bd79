// What the CPU backend and its native kernels share. A kernel computes one *box* of a nest's outputs at a
// time, and calls the library back for whatever must round as the interpreter's loops do.
#ifndef GA_NATIVE_H
#define GA_NATIVE_H

#include "kernels/prelude.h"

#define GA_BOX_RANK 8

typedef struct ga_box_call ga_box_call;

// A `step` is one of the nest's, by number. Arrays have room for a group of lanes past their `count`.
typedef struct {
    // Applies an operation. `lanes` has a bit for each operand that is an array, and not a single value.
    void (*apply)(const ga_box_call *call, int step, void *out, void *const *operands, unsigned lanes,
                  int count);
    void (*draw)(const ga_box_call *call, int step, void *out, ga_s64 place, ga_s64 stride, int again,
                 int count);
    void (*load)(const ga_box_call *call, int step, void *out, const void *memory, ga_s64 stride, int count);
    void (*store_halves)(ga_f16 *memory, const float *values, ga_s64 stride, int count);
    void (*stream)(void *memory, const void *from, ga_s64 bytes);
    // Folds each of `height` packed rows of terms into one of the lanes that are kept.
    void (*fold)(const ga_box_call *call, int step, void *kept, ga_u32 *kept_places, void *terms,
                 ga_u32 *places, int width, int height);
    // Where a step leaves its values, or with `second` its places, for the box: see native/boxes.c.
    void *(*room)(const ga_box_call *call, int step, int second);
} ga_library_calls;

struct ga_box_call {
    const char *accesses, *values; // the bound nest's tables, whose layout the kernel's text knows
    const ga_s64 *extents;         // of each axis
    ga_s64 repeats;
    // By the position of an axis in loop 0: the box, and how far apart its lanes lie in a room.
    ga_s64 begin[GA_BOX_RANK], end[GA_BOX_RANK], pitches[GA_BOX_RANK];
    // The other loops go through the program's blocks, as the interpreter does.
    const ga_s64 *cycles, *rounds;
    ga_s64 tile, first_round, end_round;
    const ga_library_calls *library;
};

typedef void ga_box_function(const ga_box_call *call);

#endif
