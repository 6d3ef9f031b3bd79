// Products of dense matrices, and of vectors.
#pragma once

#include "graph/graph.h"

// The cublasMath_t of this thread's products on CUDA. It starts at 0, which keeps f32 true.
extern _Thread_local int ga_math_mode;

// A matrix, or a batch of them, under AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS.
typedef struct {
    ga_array *x;
    af_mat_prop op;
} ga_factor;

static inline dim_t ga_factor_rows(ga_factor f) { return f.x->dims[f.op != AF_MAT_NONE]; }
static inline dim_t ga_factor_columns(ga_factor f) { return f.x->dims[f.op == AF_MAT_NONE]; }
static inline af_dtype ga_product_type(af_dtype factors) { return factors == s8 ? f32 : factors; }
ga_shape ga_product_shape(ga_factor a, ga_factor b);

// The same matrices, in a type and a layout that BLAS takes. A pending transpose moves into `op`, which is
// AF_MAT_CTRANS only for a complex type.
ga_factor ga_for_blas(ga_factor f);
// Of such matrices, the elements from one column to the next.
static inline dim_t ga_lead(const ga_operand *x) { return x->dims[1] == 1 ? x->dims[0] : x->strides[1]; }

// The factors have one type, floating or s8. Their inner lengths agree and their batches broadcast.
// alpha and beta have the product's type.
ga_array *ga_product(ga_value alpha, ga_factor a, ga_factor b);
// a b^H, a^H b and a b.
ga_array *ga_times_adjoint(ga_array *a, ga_array *b);
ga_array *ga_adjoint_times(ga_array *a, ga_array *b);
ga_array *ga_matrix_product(ga_array *a, ga_array *b);
// alpha a b + beta c, as a call that starts from c if BLAS can take that. With a beta of 0, c is not read.
ga_array *ga_product_onto(ga_array *c, ga_value alpha, ga_factor a, ga_factor b, ga_value beta);

// x, or its conjugate.
ga_array *ga_conjugate_if(bool conjugate, ga_array *x);
// The sum of products, as a reduction that fuses with what makes its inputs.
ga_array *ga_dot(ga_array *a, ga_array *b);
// The same as a real and an imaginary part, which may lie outside the range of the vectors' type.
void ga_dot_parts(double parts[2], ga_array *a, ga_array *b);
