// The CPU's own products, of f32 and f64: those that are too small for OpenBLAS to pay for its
// set-up, and convolutional layers, whose matrix of windows is never stored.
//
// A few vectors' worth of the left factor's rows are copied into a *panel* that fits the first-level cache,
// and multiplied by some columns of the right factor where those lie. That gives a *tile* of the result. No
// element depends on the size of the tiles, and so none on the number of threads.
#pragma once

#include "core/libraries.h"

enum { GA_PANEL_BYTES = 24 << 10 };

// A left factor with a row for each window of an image, and a column for each tap of each channel. Along
// either axis, tap t of window i is pixel origin + stride * i + spacing * t, or 0 outside the image.
typedef struct {
    int pixels[2], taps[2], origin[2], stride[2], spacing[2];
    int across; // windows along axis 0
} ga_panel_windows;

// Strides count elements: from row to row, from column to column, and from matrix to matrix.
typedef struct {
    void *first;
    dim_t strides[3];
} ga_panel_matrix;

// out = alpha left right + beta out, which is m x n with k terms. The rows of `out` follow each other.
typedef struct {
    dim_t m, n, k, batch;
    ga_panel_matrix out, left, right;
    ga_value alpha, beta;
    const ga_panel_windows *windows; // or null. Else `left` has the images, and only its last stride counts
} ga_panel_product;

typedef struct {
    dim_t matrix, row, column;
    int columns;
    void *room; // it starts a cache line, and holds a panel and then the tile's sums
} ga_tile;

// By type.
typedef struct ga_panel_loops {
    int lanes; // the rows of a whole tile
    void (*run)(const ga_panel_product *p, const ga_tile *tile);
} ga_panel_loops;
