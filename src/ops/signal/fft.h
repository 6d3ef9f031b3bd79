// Unscaled Fourier transforms over the first `rank` axes. The other axes are batches.
#pragma once

#include "graph/graph.h"

// Cuts or zero-pads the end of each of those axes.
ga_array *ga_fft_resize(ga_array *x, int rank, const dim_t *lengths);

// x is f32, f64, c32 or c64.
ga_array *ga_fft(ga_array *x, int rank, bool inverse);
// The first n / 2 + 1 of the n rows of a real array's transform.
ga_array *ga_fft_from_real(ga_array *x, int rank);
// The inverse of that, with `rows` for n.
ga_array *ga_fft_to_real(ga_array *x, int rank, dim_t rows);
// The same for any x: the real part of the inverse, once the missing rows are filled in as conjugates.
ga_array *ga_fft_to_real_part(ga_array *x, int rank, dim_t rows);
