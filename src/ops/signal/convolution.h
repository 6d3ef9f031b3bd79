// What the two ways to convolve share. Other code uses ops/signal/convolve.h.
#pragma once

#include "jit/graph.h"

// A part of the whole convolution over the first `rank` axes: `dims` elements, from `first` on. The two
// operands have one of f32, f64, c32 and c64, and may change places.
typedef struct {
    ga_array *x, *filter;
    int rank;
    dim_t first[GA_RANK], dims[GA_RANK];
} ga_convolution;

// The elements in one signal or filter of a batch.
static inline dim_t ga_volume(const dim_t dims[GA_RANK], int rank) {
    dim_t count = 1;
    for (int d = 0; d < rank; d++) count *= dims[d];
    return count;
}

// The same result, from only the elements that reach it, with the smaller operand as the filter and the
// least rank. The functions below take this form.
ga_convolution ga_trimmed(ga_convolution c);
// The convolution whose result is that of c with axes 0 and 1 exchanged, trimmed.
ga_convolution ga_transposed(const ga_convolution *c);

// A result of FFTs is off by a few epsilons of the largest sum that the operands allow. If that sum leaves
// this many bits of a float unused, whole results round rightly.
enum { GA_FFT_LOST_BITS = 6 };

// Sums of products. Given a `draft` of the result that is the caller's own, it computes only around its NaNs.
ga_array *ga_convolve_by_sums(const ga_convolution *c, ga_array *draft);
// Through FFTs. If `checked`, each result's error is small beside the sum of its own products' magnitudes,
// and the call waits for the device. Else it is small beside the largest such sum, and all must be finite.
ga_array *ga_convolve_by_fft(const ga_convolution *c, bool checked);
