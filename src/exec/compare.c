// AF_CHECK_RECORDINGS: finds what has frozen in a recording, and has changed since.
#include "exec/recording.h"
#include "graph/opaque.h"

#define CHANGED "the function's body has changed since it was recorded: "
#define REMEDY "; pass what changes as an input"

static void compare_constants(af_dtype type, ga_value kept, ga_value later) {
    double was[2], is[2];
    if (!memcmp(&kept, &later, ga_size(ga_types[type].compute))) return;
    ga_value_parts(type, kept, was);
    ga_value_parts(type, later, is);
    int part = ga_is_complex(type) && was[0] == is[0], digits = ga_types[type].part == f32 ? 9 : 17;
    ga_fail(AF_ERR_ARG, CHANGED "a constant was %.*g, and is now %.*g" REMEDY, digits, was[part], digits,
            is[part]);
}

static void compare_calls(const ga_opaque *kept, const ga_opaque *later) {
    bool same =
        kept->callee == later->callee && kept->parameter_bytes == later->parameter_bytes &&
        (!kept->callee->comparable || !memcmp(kept->parameters, later->parameters, kept->parameter_bytes));
    ga_check(same, AF_ERR_ARG, CHANGED "%s has other arguments" REMEDY, kept->callee->name);
}

void ga_compare_recordings(const ga_recording *kept, const ga_recording *later) {
    if (!ga_check(kept->structure == later->structure && kept->nodes.count == later->nodes.count, AF_ERR_ARG,
                  CHANGED "it makes other calls, or its arrays have other shapes" REMEDY))
        return;
    for (int v = 0; v < kept->nodes.count; v++) {
        const struct ga_recorded_node *node = &kept->nodes.at[v];
        const ga_parameter *was = &kept->parameters.at[v], *is = &later->parameters.at[v];
        if (node->kind == GA_CONSTANT) compare_constants(node->type, was->value, is->value);
        if (node->kind == GA_OPAQUE) compare_calls(was->opaque, is->opaque);
        ga_check(node->digest == later->nodes.at[v].digest, AF_ERR_ARG,
                 CHANGED "an array of %s that does not come from its inputs has other values" REMEDY,
                 ga_types[node->type].name);
    }
    for (int i = 0; i < kept->offsets.count && i < later->offsets.count; i++)
        ga_check(kept->offsets.at[i] == later->offsets.at[i], AF_ERR_ARG,
                 CHANGED "a slice began at %lld, and now begins at %lld" REMEDY ", for afx_slice_at",
                 kept->offsets.at[i], later->offsets.at[i]);
}
