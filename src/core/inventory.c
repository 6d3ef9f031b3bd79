#include "core/inventory.h"

#include "core/call.h"

struct ga_pools *ga_pools_new(void) {
    struct ga_pools *pools = ga_alloc(sizeof *pools);
    if (pools) pools->settings.step = 1024;
    return pools;
}

struct ga_shelves *ga_shelves_new(void) {
    return ga_alloc(sizeof(struct ga_shelves));
}

void ga_pools_inherit(struct ga_pools *pools, const struct ga_pools *old) {
    pools->settings.step = old->settings.step;
    pools->settings.limit = old->settings.limit;
}
