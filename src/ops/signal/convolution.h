// What the two ways to convolve share. Other code uses ops/signal/convolve.h.
#pragma once

#include "graph/graph.h"

// A part of the whole convolution over the first `rank` axes: this shape, from `first` on. The two
// operands have one of f32, f64, c32 and c64, and may change places.
typedef struct {
    ga_array *x, *filter;
    int rank;
    dim_t first[GA_RANK];
    GA_SHAPED;
} ga_convolution;

// The elements in one signal or filter of a batch.
static inline dim_t ga_volume(ga_shape shape, int rank) {
    dim_t count = 1;
    for (int d = 0; d < rank; d++) count *= shape.dims[d];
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

ga_array *ga_convolve_by_sums(const ga_convolution *c);
// A draft of the result, with sums around its NaNs. `doubts` is one u32, which may be 0 only if there are
// none.
ga_array *ga_repair_by_sums(const ga_convolution *c, ga_array *draft, ga_array *doubts);
// Through FFTs. If `checked`, each result's error is small beside the sum of its own products' magnitudes,
// and a large convolution waits for the device. Else it is small beside the largest such sum, and all must be
// finite.
ga_array *ga_convolve_by_fft(const ga_convolution *c, bool checked);
