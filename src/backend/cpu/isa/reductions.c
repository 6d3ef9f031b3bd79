// The loops of reductions. Their order of combining is the same for every instruction set.
#include <string.h>

#include "backend/cpu/isa/isa.h"
#include "kernels/scalars.h"

// Makes a group of the last elements of an array.
__attribute__((noinline)) static void *padded(void *group, const void *elements, int count, size_t size) {
    memset(group, 0, GROUP * size);
    return memcpy(group, elements, count * size);
}

// NOLINTBEGIN(readability-duplicate-include)
#define FLOATING 0
#define GA_TYPE s32
#include "backend/cpu/isa/reductions.h"
#define GA_TYPE u32
#include "backend/cpu/isa/reductions.h"
#define GA_TYPE s64
#include "backend/cpu/isa/reductions.h"
#define GA_TYPE u64
#include "backend/cpu/isa/reductions.h"
#undef FLOATING
#define FLOATING 1
#define GA_TYPE f32
#include "backend/cpu/isa/reductions.h"
#define GA_TYPE f64
#include "backend/cpu/isa/reductions.h"
#define GA_TYPE c32
#include "backend/cpu/isa/reductions.h"
#define GA_TYPE c64
#include "backend/cpu/isa/reductions.h"
// NOLINTEND(readability-duplicate-include)

const ga_reduction_loops *const FOR_THIS_ISA(ga_reduction_loops)[GA_TYPES] = {
    [s32] = &ga_reductions_s32, [u32] = &ga_reductions_u32, [s64] = &ga_reductions_s64,
    [u64] = &ga_reductions_u64, [f32] = &ga_reductions_f32, [f64] = &ga_reductions_f64,
    [c32] = &ga_reductions_c32, [c64] = &ga_reductions_c64};
