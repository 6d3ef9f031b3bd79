#include "ops/reduce/where.h"
#include "graph/gather.h"

#include "exec/eval.h"
#include "exec/item.h"
#include "exec/trim.h"
#include "ops/data/layout.h"
#include "ops/reduce/kernels/items.def"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"

// The places that one item lists, where each thread takes a run of its own. Elsewhere it has one place.
enum { BLOCK = 256, ONE_BLOCK = 1 << 14 /* too few to share out */ };

// How many marks each block has; the last may be short.
static ga_array *counts_in_blocks(ga_array *marks, dim_t block) {
    dim_t whole = marks->count / block;
    if (block == 1) return ga_flat(ga_stored(ga_reduction_input(GA_COUNT, marks)));
    ga_array *blocks = ga_reshape(ga_part(marks, 0, 0, whole * block), GA_SHAPE(block, whole));
    ga_array *counts = ga_flat(ga_reduce_as(GA_COUNT, blocks, 1));
    if (whole * block == marks->count) return counts;
    ga_array *rest = ga_reduce_as(GA_COUNT, ga_part(marks, 0, whole * block, marks->count % block), 1);
    return ga_join(0, 2, (ga_array *[]){counts, rest});
}

ga_array *ga_where(ga_array *x) {
    if (!x->count || !ga_fits_u32(x->count)) return ga_new(u32, GA_SHAPE(0));
    size_t mark = ga_scope();
    dim_t block = ga_this_device()->coalesces ? 1 : x->count <= ONE_BLOCK ? x->count : BLOCK;
    ga_array *marks = block == 1 || x->type == b8 ? x : ga_unary(ga_op_is_nonzero, x);
    marks = block == 1 ? marks : ga_stored(ga_flat(marks));
    ga_array *counts = counts_in_blocks(marks, block);
    counts = counts->count > 1 ? ga_scan(ga_op_add, counts, 0, true) : counts;
    ga_array *arrays[] = {NULL, counts, block == 1 ? ga_new(b8, GA_SHAPE(0)) : marks};
    GA_KEEP_ONLY(mark, arrays[1], arrays[2]);
    ga_eval_many(2, arrays + 1);
    arrays[0] = ga_new(u32, GA_SHAPE(ga_first_integer(ga_last_element(counts))));
    ga_call_item(&ga_item_locate, u32, counts->count, arrays, (dim_t[]){block, x->count});
    // The device is idle, and a pending result would keep the counts alive.
    return ga_scope_end(mark, ga_eval(arrays[0]));
}

ga_array *ga_compress(ga_array *x, ga_array *keep) {
    ga_array *found = ga_where(keep);
    return found->count ? ga_stored(ga_gather(x, found)) : ga_new(x->type, GA_SHAPE(0));
}
