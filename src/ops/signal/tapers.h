// Window functions, which taper a stretch of a signal or a filter.
#pragma once

#include <af/numpy.h>

#include "graph/graph.h"

// I0(80) is near the greatest f32.
enum { GA_MOST_KAISER_BETA = 80 };

// A column of ga_widest_real(), as afx_get_window() describes it. The parameter is in range.
ga_array *ga_taper(afx_window kind, double parameter, dim_t length, bool periodic);
