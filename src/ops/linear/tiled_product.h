// Products of f32 that a GPU ends in about the time that the host takes to call a library, and which
// therefore have a kernel of their own.
#pragma once

#include "codegen/handwritten.h"
#include "core/libraries.h"

typedef struct ga_product_tile ga_product_tile;

// NULL unless one of these lengths is such a product.
const ga_product_tile *ga_tile_for(af_dtype type, dim_t m, dim_t n, dim_t k);
ga_primitive ga_tiled_product_kernel(const ga_product_tile *tile, const af_mat_prop ops[2]);
// False, with nothing done, unless the matrices are aligned as the kernel needs.
bool ga_issue_tiled_product(const ga_product_tile *tile, const ga_job *job);
