// Sliding windows over each matrix of a batch: as the columns or rows of a matrix, and in the convolution of
// neural networks, which multiplies that matrix by the filters.
#pragma once

#include "graph/graph.h"

// For axes 0 and 1. The padding is zeros at both ends, and a window's taps lie `dilation` apart.
typedef struct {
    dim_t size[2], stride[2], padding[2], dilation[2];
} ga_windows;

// No sum or product of two such numbers overflows.
#define GA_MAX_WINDOW_NUMBER ((dim_t)INT32_MAX)

// How many windows fit along an axis of this length.
dim_t ga_window_count(const ga_windows *w, int axis, dim_t length);

// In all of these, nothing is empty and at least one window fits.
ga_array *ga_unwrap(ga_array *x, const ga_windows *w, bool as_columns);
// Puts windows back into matrices of `rows` by `columns`, adding where they overlap.
ga_array *ga_wrap_windows(ga_array *x, dim_t rows, dim_t columns, const ga_windows *w, bool as_columns);

// So many windows along each axis. Their padding is that before the image; after it there is what they need.
typedef struct {
    ga_windows windows;
    dim_t counts[2];
} ga_window_grid;

// In one matrix, a row has one window of every channel, and the images follow each other down the rows.
typedef enum { GA_AS_ROWS, GA_AS_COLUMNS, GA_AS_ONE_MATRIX } ga_window_order;

// From the first pixel of so many windows to just past their last.
dim_t ga_window_reach(const ga_windows *w, int axis, dim_t count);
ga_window_grid ga_grid_over(ga_shape images, const ga_windows *w);
// That of the windows as columns. It fails the call if they have too many elements.
ga_shape ga_windows_shape(ga_shape images, const ga_window_grid *g);
// ga_unwrap() and ga_wrap_windows() for any grid. The second gives the type that x computes in.
ga_array *ga_spread_windows(ga_array *x, const ga_window_grid *g, ga_window_order how);
ga_array *ga_add_up_windows(ga_array *x, ga_shape images, const ga_window_grid *g, ga_window_order how);

// Layers, which layer.c has. x is rows x columns x channels x images, and the filters, which are flipped,
// size[0] x size[1] x channels x filters. The result, and so `incoming`, is windows x windows x filters x
// images. All have one floating type.
ga_array *ga_convolve_layer(ga_array *x, ga_array *filters, const ga_windows *w);
ga_array *ga_layer_filter_gradient(ga_array *incoming, ga_array *x, const ga_windows *w);
ga_array *ga_layer_data_gradient(ga_array *incoming, ga_shape x_shape, ga_array *filters,
                                 const ga_windows *w);
