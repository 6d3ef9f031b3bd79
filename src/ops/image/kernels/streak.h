#ifndef GA_STREAK
#define GA_STREAK
// An item's latest values, which fell into one bin. In smooth data most do, and then share an atomic
// addition.
typedef struct {
    ga_s64 bin;
    ga_u32 length;
} ga_streak;

GA_FN void ga_end_streak(GA_GLOBAL ga_u32 *counts, ga_streak streak) {
    if (streak.length) GA_ATOMIC_ADD(counts + streak.bin, streak.length);
}

GA_FN ga_streak ga_count_in(GA_GLOBAL ga_u32 *counts, ga_streak streak, ga_s64 bin) {
    if (bin != streak.bin) ga_end_streak(counts, streak);
    ga_streak next = {bin, bin == streak.bin ? streak.length + 1 : 1};
    return next;
}
#endif
