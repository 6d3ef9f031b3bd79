#include "core/list.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "core/call.h"

// Most lists never grow past their first block.
enum { FIRST_BYTES = 1000 };

bool ga_grow(void *elements, int *room, int needed, size_t size) {
    size_t wanted = (size_t)ga_max(ga_max(needed, 2 * (dim_t)*room), FIRST_BYTES / (dim_t)size);
    void *block = NULL;
    memcpy(&block, elements, sizeof block);
    if (wanted > INT_MAX || !(block = realloc(block, wanted * size)))
        return ga_fail(AF_ERR_NO_MEM, "cannot allocate %zu bytes of host memory", wanted * size);
    memcpy(elements, &block, sizeof block);
    *room = (int)wanted;
    return true;
}
