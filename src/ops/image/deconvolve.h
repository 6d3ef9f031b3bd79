// Undoes the blurring of each matrix of x by a matrix `blur`, whose element at half of each length lies on
// the pixel. Both are real, the blur has elements, and results have the type of ga_floats(x).
#pragma once

#include "graph/graph.h"

// The least squares solution, with `gamma` times its own squares added to the error.
ga_array *ga_tikhonov(ga_array *x, ga_array *blur, double gamma);
// One round or more of gradient descent on the squared error, in steps of `relax` (Landweber, 1951).
ga_array *ga_landweber(ga_array *x, ga_array *blur, unsigned rounds, double relax);
// The most likely image under Poisson noise (Richardson, 1972; Lucy, 1974).
ga_array *ga_richardson_lucy(ga_array *x, ga_array *blur, unsigned rounds);
