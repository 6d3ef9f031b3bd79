// What the node of an opaque call records. The first output that is not empty is the GA_OPAQUE node, and the
// later ones are GA_OUTPUT nodes with that as their input. The `op` of each is the number of its port.
#pragma once

#include "core/shape.h"

typedef struct {
    int input; // among the node's, or -1: the operand, or what an output starts from
    // The rest is for outputs.
    af_dtype type;
    bool workspace;
    dim_t count;
    ga_shape shape;
    struct ga_array
        *node; // weak, under the call's lock; null for the call's own node, and once it is not pending
} ga_port;

typedef struct ga_opaque {
    const struct ga_callee *callee;
    void *parameters;
    size_t parameter_bytes;
    int outputs, inputs;
    bool urgent;
    void *kept; // a reference to an object that the parameters point to, or null
    ga_port ports[];
} ga_opaque;
