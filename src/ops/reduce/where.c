#include "ops/reduce/where.h"

#include "jit/eval.h"
#include "ops/data/kernels/items.def"
#include "ops/data/layout.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/scan.h"

ga_array *ga_where(ga_array *x) {
    if (!x->count || !ga_fits_u32(x->count)) return ga_new(u32, GA_COLUMN(0));
    size_t mark = ga_scope();
    ga_array *ranks = ga_scan(ga_op_add, ga_flat(ga_eval(ga_reduction_input(GA_COUNT, x))), 0, true);
    ga_array *found = ga_new(u32, GA_COLUMN(ga_first_integer(ga_part(ranks, 0, x->count - 1, 1))));
    if (found->count) ga_run_item(&ga_item_locate, u32, x->count, (ga_array *[]){found, ranks}, NULL);
    return ga_scope_end(mark, found);
}

ga_array *ga_compress(ga_array *x, ga_array *keep) {
    ga_array *found = ga_where(keep);
    return found->count ? ga_eval(ga_gather(x, found)) : ga_new(x->type, GA_COLUMN(0));
}
