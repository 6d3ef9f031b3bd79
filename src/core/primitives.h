// The cooperative primitives, for a backend that runs host loops instead of
// src/kernels/{scan,sort,attention}. Operands are packed and do not overlap. One that is not needed has no
// memory.
#pragma once

#include "core/backend.h"

// Element i of line (j, k) lies at j + width * (i + length * k), for j below width and k below count.
typedef struct {
    dim_t width, length, count;
} ga_lines;

typedef enum { GA_SCAN_ADD, GA_SCAN_MUL, GA_SCAN_MIN, GA_SCAN_MAX } ga_scan_op;

// What a pass of a scan writes: a result for each element, or one for each chunk.
typedef enum { GA_SCAN_EXCLUSIVE, GA_SCAN_INCLUSIVE, GA_SCAN_TOTALS } ga_scan_output;

// On a host, the most elements that are combined one after another.
enum { GA_SCAN_RUN = 4096 };

// A running product of floats is kept with an exponent, as kernels/product.h has it. So are its totals and
// carries, which have room for this many elements each, from the start of their memory.
enum { GA_PARTIAL_PRODUCT_ROOM = 2 };

// One pass over lines that are cut into chunks. What is kept for each chunk forms lines too.
typedef struct {
    ga_scan_op op;
    ga_scan_output output;
    ga_value identity;
    ga_lines lines;
    dim_t chunk;
    bool of_totals;       // `in` and `out` are kept as totals are
    ga_operand out, in;   // of one compute type
    ga_operand heads;     // b8, true where the scan starts again
    ga_operand out_heads; // with totals: whether the chunk holds a head
    ga_operand carries;   // the running result at the end of each chunk
} ga_scan_job;

// Sorts `count` runs of `length` elements. kernels/sort/order.h explains `flip` and `infinity`.
typedef struct {
    dim_t length, count;
    uint64_t flip, infinity;
    ga_operand out, in, spare;
    ga_operand positions, spare_positions; // u32: where each element of `out` was in its run
} ga_sort_job;

// One pass of attention, in f32 or f64: see kernels/attention/pass.h. Its inputs have strides.
typedef struct {
    int pass, mask_kind;
    const struct ga_attention_sizes *sizes;
    ga_operand out, out_log_sums, own, other, own_second, other_second, mask, log_sums, means;
} ga_attention_job;

typedef struct ga_host_primitives {
    void (*scan)(const ga_scan_job *job);
    void (*sort)(const ga_sort_job *job);
    void (*attend)(const ga_attention_job *job);
} ga_host_primitives;

extern const ga_host_primitives ga_cpu_primitives;
