#include "grad/rules.h"

#include "grad/elementwise.h"
#include "grad/moves.h"
#include "grad/reductions.h"

const ga_rule *ga_rule_of(const ga_operation *operation, const ga_array *y) {
    af_dtype from = operation->inputs[0]->type;
    switch (operation->kind) {
    case GA_APPLY: return ga_elementwise_rule(operation->op);
    case GA_CAST:
        return ga_is_complex(from) && !ga_is_complex(y->type) ? &ga_magnitude_rule : &ga_identity_rule;
    case GA_COPY:
    case GA_LAID_OUT: return &ga_identity_rule;
    case GA_REDUCE: return ga_reduction_rule(operation->op);
    case GA_MAP: return &ga_map_rule;
    case GA_SLICE: return &ga_slice_rule;
    case GA_RESHAPE: return &ga_reshape_rule;
    case GA_STRIDED: return from == y->type ? &ga_strided_rule : &ga_missing_rule;
    case GA_GATHER: return &ga_gather_rule;
    case GA_UPDATE: return &ga_update_rule;
    case GA_SCATTER: return ga_scatter_rule(operation->op);
    case GA_JOIN: return &ga_join_rule;
    default: return &ga_missing_rule;
    }
}
