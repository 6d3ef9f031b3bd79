#include "backend/cpu/panels.h"

#include <string.h>

#include "backend/cpu/isa/isa.h"
#include "kernels/scalars.h"

// Of a panel. They are added up apart from the rest, which bounds the rounding error.
enum { MOST_TERMS = 256 };

// NOLINTBEGIN(readability-duplicate-include)
#define GA_TYPE f32
#include "backend/cpu/isa/panel_loops.h"
#define GA_TYPE f64
#include "backend/cpu/isa/panel_loops.h"
// NOLINTEND(readability-duplicate-include)

const ga_panel_loops *const FOR_THIS_ISA(ga_panel_loops)[GA_TYPES] = {
    [f32] = &ga_panels_f32, [f64] = &ga_panels_f64};
