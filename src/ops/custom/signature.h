// The parameters of a user's kernel, as in "in T points[3, n], f32 radius, out s32 near[n], each i < n".
#pragma once

#include "core/custom.h"
#include "core/shape.h"

enum {
    GA_MAX_ARGUMENTS_OF_KERNEL = 16, // inputs and numbers
    GA_MAX_LENGTHS = 16,             // that have names of their own
    GA_NAME_BYTES = 48,
    GA_LETTERS = 26,
};

typedef enum {
    GA_INPUT,
    GA_NUMBER,
    GA_RESULT,
    GA_INDEX_OF_ITEM, // its one extent is its range
    GA_NAMED_LENGTH,  // which an input's shape gives
} ga_parameter_role;

// A length: that of a parameter, or else a fixed one.
typedef struct {
    int parameter; // or -1
    dim_t fixed;
} ga_extent;

typedef struct {
    ga_parameter_role role;
    char name[GA_NAME_BYTES];
    char letter; // of a generic type, or 0
    af_dtype type;
    int rank;
    ga_extent extents[AF_MAX_DIMS];
} ga_kernel_parameter;

enum { GA_MAX_PARAMETERS = GA_MAX_ARGUMENTS_OF_KERNEL + GA_MAX_CUSTOM_ARRAYS + AF_MAX_DIMS + GA_MAX_LENGTHS };

typedef struct {
    bool elementwise;                       // it has no shapes and no indices
    int count, counts[GA_NAMED_LENGTH + 1]; // in all, and by role
    ga_kernel_parameter parameters[GA_MAX_PARAMETERS];
} ga_signature;

// These fail the call with AF_ERR_ARG. The signature starts as zeros.
void ga_read_signature(ga_signature *signature, const char *text);
bool ga_check_kernel_name(const char *name);

// The length of the identifier or number that starts here, which may be 0.
size_t ga_word_length(const char *text);
