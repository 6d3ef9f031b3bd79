// Scans lines that lie side by side. A thread takes one chunk of one line, and its neighbours the next lines.
#include "kernels/scan/common.h"

GA_KERNEL(SCAN_PARAMETERS) {
    ga_s64 chunks = (length + ITEMS - 1) / ITEMS, unit = GA_GROUP * GA_GROUP_SIZE + GA_THREAD;
    if (unit >= width * chunks * count) return;
    ga_s64 row = unit / width, slab = row / chunks, begin = (row - slab * chunks) * ITEMS;
    ga_s64 first = unit - row * width + width * (begin + length * slab);
    int valid = length - begin < ITEMS ? (int)(length - begin) : ITEMS;
    Total identity = from_words(identity_low, identity_high);
    Element blank = AS_ELEMENT(identity), elements[ITEMS];

    ga_u32 starts = 0;
    GA_UNROLL
    for (int i = 0; i < ITEMS; i++) elements[i] = i < valid ? GA_FIRST(in)[first + i * width] : blank;
    if (HEADS)
        for (int i = 0; i < valid; i++) starts |= (ga_u32)(GA_FIRST(heads)[first + i * width] != 0) << i;

    Total carry = carries_buffer && begin ? GA_FIRST(carries)[unit - width] : identity;
    Total running = start_from(carry, identity);
    GA_UNROLL
    for (int i = 0; i < ITEMS; i++) {
        Element result =
            advance(&carry, &running, elements[i], starts >> i & 1, output == INCLUSIVE, identity);
        if (output != TOTALS && i < valid) GA_FIRST(out)[first + i * width] = result;
    }
    if (output == TOTALS) TOTALS_OUT[unit] = running;
    if (out_heads_buffer) GA_FIRST(out_heads)[unit] = starts != 0;
}
