// Users' kernels: matching arguments to parameters, and building the nodes.
#pragma once

#include "graph/node.h"
#include "ops/custom/source.h"

typedef struct {
    ga_object object; // its lock guards the list
    ga_kernel_text text;
    struct ga_instance *instances; // one for each set of types that it has had
} ga_user_kernel;

// Lends it; NULL on failure.
ga_user_kernel *ga_user_kernel_new(const char *name, const char *parameters, const char *body);
void ga_user_kernel_destroy(ga_object *object);

// An array, or else a number of the type s64, u64, f32 or f64.
typedef struct {
    ga_array *array;
    af_dtype type;
    ga_value number;
} ga_kernel_argument;

// There is an argument for each input and number, and an output for each result. It compiles the kernel.
void ga_run_user_kernel(ga_user_kernel *kernel, ga_array **outputs, const ga_kernel_argument *arguments);
