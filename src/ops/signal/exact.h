// Sums of products in any type, through routines that compute in floats.
#pragma once

#include "graph/graph.h"

enum { GA_MOST_FACTORS = 3 };

// A function that is linear in each of its operands, such as a convolution. Each result is a sum of at
// most `terms` products of an element of each operand, and has any combination of the later operands'
// elements at most once.
typedef struct {
    // The operands have one of f32, f64, c32 and c64. If they are `finite`, the error of a result only has to
    // be small beside the largest sum of products' magnitudes that they allow.
    ga_array *(*apply)(const void *data, ga_array *const *operands, bool finite);
    const void *data;
    int count;
    ga_array *operands[GA_MOST_FACTORS];
    dim_t terms;
    int lost_bits; // of a float's precision, if `apply` is not exact for whole numbers that fit one
} ga_multilinear;

// The function's value, in the type of the first operand. If that is floating, all are cast to that of
// ga_floats(). For integers, whole results are exact, and saturate. Others go to the nearest integer, and
// halves away from zero; one within rounding error of a half may go either way. NaN gives 0. With a first
// operand of b8, every b8 counts as 0 or 1, and the rounded result is tested for non-zero.
//
// Unless the operands' types show that f32 holds every sum, the precision for integers is chosen from their
// magnitudes, which waits for the device once.
ga_array *ga_sums_of_products(const ga_multilinear *f);
