#include "backend/cpu/attention.h"

#include <string.h>

#include "backend/cpu/isa/isa.h"
#include "backend/cpu/primitives.h"
#include "kernels/attention/pass.h"
#include "kernels/scalars.h"

// NOLINTBEGIN(readability-duplicate-include)
#define GA_TYPE f32
#include "backend/cpu/isa/attention_loops.h"
#define GA_TYPE f64
#include "backend/cpu/isa/attention_loops.h"
// NOLINTEND(readability-duplicate-include)

const ga_attention_loops *const FOR_THIS_ISA(ga_attention_loops)[GA_TYPES] = {
    [f32] = &ga_attention_f32, [f64] = &ga_attention_f64};
