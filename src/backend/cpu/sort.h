// The inner loops of sort.c, which isa/sort.c makes for each instruction set.
#pragma once

#include "core/primitives.h"

enum { GA_SHORT_RUN = 128, GA_KEY_SIZES = 4 };

// Keys of any size. An input with no positions has them in order, from 0; an output does not keep them.
typedef struct {
    void *keys;
    uint32_t *positions;
} ga_elements;

// Of keys as kernels/sort/order.h maps them.
typedef struct {
    uint64_t low, high;
} ga_key_range;

// (key - low) >> shift & mask
typedef struct {
    uint64_t low;
    int shift;
    unsigned mask;
} ga_digit;

// For one size of key. The first three take the elements begin..end-1.
typedef struct ga_key_loops {
    ga_key_range (*measure)(const ga_sort_job *job, ga_elements from, dim_t begin, dim_t end);
    void (*count)(const ga_sort_job *job, dim_t *counts, ga_elements from, dim_t begin, dim_t end,
                  ga_digit by);
    // `places` has where the next element of each digit goes.
    void (*move)(const ga_sort_job *job, dim_t *places, ga_elements to, ga_elements from, dim_t begin,
                 dim_t end, ga_digit by);
    bool (*is_sorted)(const ga_sort_job *job, ga_elements from, dim_t length);
    // For at most GA_SHORT_RUN elements. `to` may be `from`.
    void (*sort_short)(const ga_sort_job *job, ga_elements to, ga_elements from, int length);
} ga_key_loops;

// By the logarithm of the size.
extern const ga_key_loops *const ga_key_loops_baseline[GA_KEY_SIZES],
    *const ga_key_loops_avx2[GA_KEY_SIZES], *const ga_key_loops_avx512[GA_KEY_SIZES];
