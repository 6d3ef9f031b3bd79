#include "ops/reduce/where.h"
#include "graph/gather.h"

#include "exec/eval.h"
#include "exec/item.h"
#include "exec/trim.h"
#include "ops/data/layout.h"
#include "ops/reduce/kernels/items.def"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"

ga_array *ga_where(ga_array *x) {
    if (!x->count || !ga_fits_u32(x->count)) return ga_new(u32, GA_SHAPE(0));
    size_t mark = ga_scope();
    ga_array *ranks = ga_scan(ga_op_add, ga_flat(ga_stored(ga_reduction_input(GA_COUNT, x))), 0, true);
    ranks = ga_eval(ga_scope_end(mark, ranks));
    dim_t found = ga_first_integer(ga_part(ranks, 0, x->count - 1, 1));
    ga_array *arrays[] = {ga_new(u32, GA_SHAPE(found)), ranks};
    ga_call_item(&ga_item_locate, u32, x->count, arrays, NULL);
    // The device is idle, and a pending result would keep the ranks alive.
    return ga_scope_end(mark, ga_eval(arrays[0]));
}

ga_array *ga_compress(ga_array *x, ga_array *keep) {
    ga_array *found = ga_where(keep);
    return found->count ? ga_stored(ga_gather(x, found)) : ga_new(x->type, GA_SHAPE(0));
}
