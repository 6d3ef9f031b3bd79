// The short-time Fourier transform, as afx_stft() describes it. Nothing is empty.
#pragma once

#include "graph/graph.h"

typedef struct {
    ga_array *window; // a real column, of the signal's precision
    dim_t hop;        // from one segment to the next: 1 to the window's length
    dim_t length;     // of a transform: at least the window's
} ga_segments;

// From a matrix of signals to frequencies by segments by signals, and back.
ga_array *ga_stft(ga_array *x, ga_segments s);
ga_array *ga_istft(ga_array *spectra, ga_segments s, bool one_sided);
