// For kernels that multiply tiles in a group's memory, which their threads read four elements at a time.
#include "kernels/warp.h"

enum { QUAD = 4 };
typedef struct __attribute__((aligned(16))) {
    T at[QUAD];
} quad;

// A thread's place in rows of `width`. An NVIDIA warp reads quads twice as fast if its threads ask for them
// in pairs, whose numbers differ in the lowest bit or in the next. So those two bits go to different
// coordinates.
#define GA_PAIRED_X(thread, width) ((int)((ga_u32)(thread) / 2 % (width)))
#define GA_PAIRED_Y(thread, width) ((int)((ga_u32)(thread) / (2 * (width)) * 2 + (ga_u32)(thread) % 2))
