// Regions: the elements of a buffer that a strided layout reaches, and whether two have any in common.
#pragma once

#include "core/types.h"

// The elements at offset + the sum of strides[d] * i[d], for each i[d] below lengths[d]. No length is 0.
typedef struct {
    int size; // of an element, in bytes
    int rank;
    dim_t offset, lengths[GA_RANK], strides[GA_RANK];
} ga_region;

// From the first byte of a region to just past its last.
typedef struct {
    dim_t begin, end;
} ga_interval;

ga_interval ga_interval_of(const ga_region *region);
// Exact for any two slices of one array, stepped ones too. Where that would take long, or the elements differ
// in size, it may answer true for regions whose intervals meet.
bool ga_regions_meet(const ga_region *a, const ga_region *b);
