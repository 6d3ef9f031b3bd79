// Reads the subscripts of ops/linear/einsum.h.
#pragma once

#include "graph/graph.h"

enum { GA_MOST_FACTORS = 32 };

// A label is a number: one for each letter, in the order of ASCII, and then one for each axis of an ellipsis.
enum { GA_LETTERS = 52, GA_LABELS = GA_LETTERS + GA_RANK };
typedef uint64_t ga_label_set;

// For an array's first axes. The others have length 1.
typedef struct {
    int count;
    uint8_t of[GA_RANK];
} ga_labels;

typedef struct {
    ga_labels inputs[GA_MOST_FACTORS], output;
    dim_t lengths[GA_LABELS]; // to which the operands broadcast
} ga_subscripts;

// False, with an error, unless the text suits the operands.
bool ga_read_subscripts(ga_subscripts *s, const char *text, int count, ga_array *const *operands);

static inline ga_label_set ga_label_bit(int label) { return (ga_label_set)1 << label; }
static inline ga_label_set ga_set_of(ga_labels labels) {
    ga_label_set set = 0;
    for (int d = 0; d < labels.count; d++) set |= ga_label_bit(labels.of[d]);
    return set;
}
