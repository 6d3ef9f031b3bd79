// Scans one contiguous line, a tile to a group. It also starts again at each multiple of `period`, unless
// that is 0, so lines that lie end to end are scanned as one. With a board it needs no carries.
#include "kernels/scan/common.h"

#define TILE (GA_GROUP_SIZE * ITEMS)

// A stretch of elements: the result since its last head, and whether it has one.
typedef struct {
    Total value;
    int head;
} Part;

GA_FN Part join(Part earlier, Part later) {
    if (!HEADS || !later.head) later.value = COMBINE(earlier.value, later.value);
    later.head |= earlier.head;
    return later;
}

#include "kernels/group_scan.h"
#if GA_FORWARD_PROGRESS
#include "kernels/scan/board.h"
#endif

// A bit for each of a thread's elements that is a head.
GA_FN ga_u32 find_starts(GA_GLOBAL const ga_b8 *heads, ga_s64 first, ga_s64 length, ga_s64 period) {
    ga_u32 starts = 0;
    if (heads) {
        GA_UNROLL
        for (int i = 0; i < ITEMS; i++)
            if (first + i < length) starts |= (ga_u32)(heads[first + i] != 0) << i;
    }
    if (period)
        for (ga_s64 i = period - 1 - (first + period - 1) % period; i < ITEMS; i += period) starts |= 1u << i;
    return starts;
}

GA_KERNEL(SCAN_PARAMETERS) {
    // Neighbouring threads move neighbouring elements, but each scans a run. ITEMS is odd, so those runs
    // start in different banks.
    GA_SHARED Element elements[TILE];
    GA_SHARED Part scratch[GROUP_SCAN_SCRATCH];
    ga_u32 tile = (ga_u32)GA_GROUP;
#if GA_FORWARD_PROGRESS
    GA_SHARED ga_u32 ticket;
    if (board_buffer) tile = take_ticket(GA_FIRST(board), &ticket);
#endif
    ga_s64 first = (ga_s64)tile * TILE;
    int left = (length - first < TILE ? (int)(length - first) : TILE) - GA_THREAD;
    Total identity = from_words(identity_low, identity_high);
    Element blank = AS_ELEMENT(identity), loaded[ITEMS];

    GA_GLOBAL const Element *from = GA_FIRST(in) + first + GA_THREAD;
    GA_UNROLL
    for (int i = 0; i < ITEMS; i++) loaded[i] = i * GA_GROUP_SIZE < left ? from[i * GA_GROUP_SIZE] : blank;
    GA_BARRIER(); // makes the compiler start every load before it waits for one
    GA_UNROLL
    for (int i = 0; i < ITEMS; i++) elements[i * GA_GROUP_SIZE + GA_THREAD] = loaded[i];
    ga_u32 starts = HEADS ? find_starts(GA_FIRST(heads), first + GA_THREAD * ITEMS, length, period) : 0;
    GA_BARRIER();

    GA_LOCAL Element *run = elements + GA_THREAD * ITEMS;
    Part none = {identity, 0}, own = {identity, starts != 0}, total;
    GA_UNROLL
    for (int i = 0; i < ITEMS; i++)
        own.value = COMBINE(starts >> i & 1 ? identity : own.value, AS_TOTAL(run[i]));
    Part before = group_scan(own, none, scratch, &total);

    Total carry = carries_buffer && tile ? GA_FIRST(carries)[tile - 1] : identity;
#if GA_FORWARD_PROGRESS
    if (board_buffer)
        carry =
            exchange(GA_FIRST(board), (ga_u32)((length + TILE - 1) / TILE), tile, total, none, scratch).value;
#endif
    if (before.head) carry = identity;
    if (output != TOTALS) {
        before.value = start_from(carry, before.value);
        GA_UNROLL
        for (int i = 0; i < ITEMS; i++)
            run[i] = advance(&carry, &before.value, run[i], starts >> i & 1, output == INCLUSIVE, identity);
    }
    GA_BARRIER();

    if (output != TOTALS) {
        GA_GLOBAL Element *to = GA_FIRST(out) + first + GA_THREAD;
        GA_UNROLL
        for (int i = 0; i < ITEMS; i++)
            if (i * GA_GROUP_SIZE < left) to[i * GA_GROUP_SIZE] = elements[i * GA_GROUP_SIZE + GA_THREAD];
    } else if (GA_THREAD == 0) {
        TOTALS_OUT[tile] = total.value;
        if (out_heads_buffer) GA_FIRST(out_heads)[tile] = (ga_b8)total.head;
    }
}
