#include "io/bulk.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

void ga_expect_bytes(ga_text *list, size_t bytes) {
    list->data = malloc(bytes + 1);
    if (!list->data) return;
    list->capacity = bytes + 1;
    size_t page = (size_t)getpagesize(), skew = (uintptr_t)list->data % page;
    if (bytes >= 2 * HUGE_PAGE) madvise(list->data - skew, bytes + skew, MADV_HUGEPAGE);
}
