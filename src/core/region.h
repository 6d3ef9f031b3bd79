// Regions: how an array lies in a buffer, and whether two have any element in common.
#pragma once

#include "core/shape.h"

// The elements at offset + the sum of strides[d] * i[d], for each i[d] below dims[d]. No length is 0.
typedef struct {
    int size; // of an element, in bytes
    int rank; // the later axes have length 1
    GA_SHAPED;
    dim_t offset, strides[GA_RANK];
} ga_region;

ga_region ga_packed_region(af_dtype type, ga_shape shape);
// Whether the elements lie in order with no gaps, at any offset.
bool ga_is_packed(const ga_region *region);
// Whether it has whole columns, in order and with no element twice, as BLAS takes them.
bool ga_lies_in_columns(const ga_region *region);

// From the first byte of a region to just past its last.
typedef struct {
    dim_t begin, end;
} ga_interval;
ga_interval ga_interval_of(const ga_region *region);

// A cover of some regions: the bytes of `run`, and of its repeats at every multiple of `period` before and
// after. It tells the rows of a matrix apart, whose intervals all meet.
typedef struct {
    ga_interval run;
    dim_t period; // 0 if it does not repeat
} ga_stripes;
ga_stripes ga_stripes_of(const ga_region *region);
ga_stripes ga_joined_stripes(ga_stripes a, ga_stripes b);
bool ga_stripes_meet(ga_stripes a, ga_stripes b);

// Exact for slices of one array, stepped ones too, unless that would take long, as it may where their steps
// differ along a long axis. Then, or if the elements differ in size, it is true if their intervals meet.
bool ga_regions_meet(const ga_region *a, const ga_region *b);
// Whether they have the same elements in the same order.
bool ga_same_region(const ga_region *a, const ga_region *b);
