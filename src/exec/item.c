#include "exec/item.h"

#include "graph/maps.h"

// An item of a heavy kernel does about this much arithmetic, at least.
enum { HEAVY_OPERATIONS = 4096 };

typedef struct {
    const ga_item *item;
    dim_t type, count, numbers[GA_MAX_NUMBERS];
} item_call;

static void prepare_item(const void *parameters) {
    const item_call *call = parameters;
    ga_prepare_item(call->item, (af_dtype)call->type);
}

static void run_item(const ga_invocation *invocation) {
    const item_call *call = invocation->parameters;
    ga_launch_item(call->item, (af_dtype)call->type, call->count, invocation->outputs, call->numbers);
}

void ga_call_item(const ga_item *item, af_dtype type, dim_t count, ga_array **arrays, const dim_t *numbers) {
    static const ga_callee callee = {"an item kernel", prepare_item, run_item, .comparable = true};
    if (count <= 0 || !ga_assert(item->numbers <= GA_MAX_NUMBERS)) return;
    item_call call = {item, type, count, {0}};
    for (int i = 0; i < item->numbers; i++) call.numbers[i] = numbers[i];
    double operations = item->types & GA_HEAVY ? (double)count * HEAVY_OPERATIONS : 0;
    for (int i = item->outputs; i < item->outputs + item->inputs; i++)
        arrays[i] = arrays[i]->count ? ga_packed(arrays[i]) : arrays[i];
    ga_opaque *invoked = ga_invoke(
        (ga_opaque_call){&callee, &call, offsetof(item_call, numbers) + item->numbers * sizeof *numbers,
                         item->outputs, item->inputs, operations},
        arrays);
    if (invoked) invoked->kept = ga_retain(item->custom);
}
