// Shapes: the lengths of an array's axes.
#pragma once

#include <string.h>

#include "core/types.h"

// ArrayFire's functions take and give AF_MAX_DIMS of these.
enum { GA_RANK = 8 };

// Keeps every count of bytes, and every sum of a few offsets, inside 63 bits.
#define GA_MAX_ELEMENTS ((dim_t)1 << 56)

// An axis that an array does not use has length 1, so make a shape with GA_SHAPE() or from another one.
typedef struct {
    dim_t dims[GA_RANK];
} ga_shape;

// The first lengths, followed by ones.
#define GA_SHAPE(...) GA_FIRST_LENGTHS(__VA_ARGS__, 1, 1, 1, 1, 1, 1, 1, 1)
#define GA_FIRST_LENGTHS(a, b, c, d, e, f, g, h, ...) ((ga_shape){{a, b, c, d, e, f, g, h}})
// A stride or distance for each of the first axes, followed by zeros.
#define GA_STEPS(...) ((const dim_t[GA_RANK]){__VA_ARGS__})

// A member that can be read whole, as x->shape, or by axis, as x->dims[d].
#define GA_SHAPED                                                                                            \
    union {                                                                                                  \
        ga_shape shape;                                                                                      \
        dim_t dims[GA_RANK];                                                                                 \
    }

static inline ga_shape ga_shape_with(ga_shape shape, int axis, dim_t length) {
    shape.dims[axis] = length;
    return shape;
}
static inline bool ga_same_shape(ga_shape a, ga_shape b) { return !memcmp(&a, &b, sizeof a); }

// The product of the lengths, or -1 if one is negative or the product passes GA_MAX_ELEMENTS.
dim_t ga_count(ga_shape shape);
// The axes up to the last whose length is not 1, and at least one.
int ga_rank(ga_shape shape);
// ArrayFire's ndims: the rank, or 0 with no elements.
int ga_ndims(ga_shape shape);
void ga_packed_strides(dim_t strides[GA_RANK], ga_shape shape);

// For messages, with at least four lengths: ga_fail(AF_ERR_SIZE, "in is %s", GA_TEXT_OF(in->shape)).
#define GA_TEXT_OF(shape) ga_describe(shape).text
typedef struct {
    char text[GA_RANK * sizeof "-9223372036854775808" + sizeof "[]"];
} ga_shape_text;
ga_shape_text ga_describe(ga_shape shape);

// What a coordinate outside 0..period-1 becomes. A mirror repeats the edge: -1 is 0.
typedef enum { GA_STRAIGHT, GA_WRAP, GA_CLAMP, GA_MIRROR } ga_boundary;
// As in the functions of kernels/boundaries.h.
static inline const char *ga_boundary_name(ga_boundary boundary) {
    return boundary == GA_WRAP ? "wrap" : boundary == GA_CLAMP ? "clamp" : "mirror";
}
