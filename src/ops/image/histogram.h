// Histograms of real images.
#pragma once

#include "graph/graph.h"

// For each matrix of x, a u32 column of counts in equal bins from `low` to `high`. Values outside go to the
// end bins, and NaN to none.
ga_array *ga_histogram(ga_array *x, dim_t bins, double low, double high);
// Replaces each pixel, read as a bin of a column of counts, with the level that spreads those counts evenly.
ga_array *ga_equalise(ga_array *x, ga_array *counts);
// For each column of u32 counts, the last bin of the lower class that Otsu's method (1979) finds.
ga_array *ga_otsu(ga_array *counts);
