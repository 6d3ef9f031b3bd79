#include "graph/opaque.h"

#include "graph/tracking.h"

// A call that takes longer than moving this many bytes starts at once, so that it overlaps the host's work.
// That is some microseconds on a GPU, which has time for so many operations beside each byte.
enum { URGENT_BYTES = 16 << 20, OPERATIONS_PER_BYTE = 16 };

// Only a recorded function has more.
enum { FEW_PORTS = 16 };

ga_opaque *ga_invoke(ga_opaque_call call, ga_array **arrays) {
    int total = call.outputs + call.inputs, first = 0, count = 0;
    while (first < call.outputs && !arrays[first]->count) first++;
    if (first == call.outputs) return NULL;

    ga_array *few_inputs[FEW_PORTS];
    int few_numbers[FEW_PORTS];
    ga_array **inputs = total <= FEW_PORTS ? few_inputs : ga_scratch(total * sizeof(ga_array *));
    int *input_of = total <= FEW_PORTS ? few_numbers : ga_scratch(total * sizeof(int));
    if (!inputs || !input_of) return NULL;
    double bytes = call.operations / OPERATIONS_PER_BYTE;
    for (int i = 0; i < total; i++) {
        bool read = arrays[i]->count && (i >= call.outputs || arrays[i]->kind != GA_BLANK || arrays[i]->view);
        input_of[i] = read ? count : -1;
        if (read) inputs[count++] = arrays[i];
        bytes += (double)ga_bytes(arrays[i]);
    }
    size_t port_bytes = sizeof(ga_opaque) + total * sizeof(ga_port);
    ga_array *x = ga_node(GA_OPAQUE, arrays[first]->type, &arrays[first]->shape, count, inputs,
                          port_bytes + call.parameter_bytes);
    if (x->count) {
        *x->opaque = (ga_opaque){call.callee,
                                 (char *)x->opaque + port_bytes,
                                 call.parameter_bytes,
                                 call.outputs,
                                 call.inputs,
                                 bytes > URGENT_BYTES,
                                 NULL};
        ga_refresh(x, count, inputs);
        if (call.parameter_bytes) memcpy(x->opaque->parameters, call.parameters, call.parameter_bytes);
        for (int i = 0; i < total; i++) {
            const ga_array *given = arrays[i];
            x->opaque->ports[i] =
                (ga_port){input_of[i], given->type, given->workspace, given->count, given->shape, NULL};
        }
    }
    for (int i = first; i < call.outputs; i++) {
        const ga_array *given = arrays[i];
        if (!given->count) continue;
        ga_array *output = arrays[i] =
            i == first ? x : ga_node(GA_OUTPUT, given->type, &given->shape, 1, &x, 0);
        if (!output->count) continue;
        output->op = i;
        output->workspace = given->workspace;
        if (output->input_bytes < ga_bytes(output)) output->input_bytes = ga_bytes(output);
        if (output != x) x->opaque->ports[i].node = output;
    }
    if (ga_any_tracked(count, inputs))
        ga_enter_operation(&(ga_operation){.rule = &ga_missing_rule, count, inputs}, call.outputs, arrays);
    return x->count ? x->opaque : NULL;
}
