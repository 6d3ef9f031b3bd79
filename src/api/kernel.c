#include "api/entry.h"
#include "ops/custom/custom.h"

af_err afx_create_kernel(afx_kernel *kernel, const char *name, const char *parameters, const char *body) {
    GA_BEGIN();
    if (!ga_given(kernel) || !ga_given(name) || !ga_given(parameters) || !ga_given(body)) return ga_end();
    ga_user_kernel *made = ga_user_kernel_new(name, parameters, body);
    afx_kernel handle = made ? ga_handle_new(made) : NULL;
    return ga_return_value(kernel, handle);
}

static ga_kernel_argument in_argument(const afx_operand *operand) {
    if (operand->is_array)
        return (ga_kernel_argument){
            .array = ga_argument_array(operand->as.array, "an argument", GA_ON_ACTIVE_DEVICE)};
    af_dtype type = operand->type;
    if (type == s64 || type == u64) return (ga_kernel_argument){NULL, type, {.u64 = operand->as.natural}};
    bool real =
        ga_check(type == f32 || type == f64, AF_ERR_ARG, "an argument is no operand; use afx_arguments()");
    return (ga_kernel_argument){NULL, real ? type : f64,
                                ga_value_from(real ? type : f64, operand->as.real, 0)};
}

af_err afx_run_kernel(afx_kernel kernel, unsigned output_count, af_array *outputs, unsigned count,
                      const afx_operand *arguments) {
    GA_BEGIN();
    ga_user_kernel *own = ga_handle_get(kernel, ga_user_kernel_destroy);
    if (!ga_check(own, AF_ERR_ARG, "kernel is not a live kernel") || !ga_given(outputs) ||
        (count && !ga_given(arguments)))
        return ga_end();
    const int *counts = own->text.signature.counts;
    unsigned taken = counts[GA_INPUT] + counts[GA_NUMBER], given = counts[GA_RESULT];
    if (!ga_check(count == taken && output_count == given, AF_ERR_ARG,
                  "there are %u arguments and %u outputs; %s has %u and %u", count, output_count,
                  own->text.name, taken, given))
        return ga_end();
    ga_kernel_argument in[GA_MAX_ARGUMENTS_OF_KERNEL];
    ga_array *results[GA_MAX_CUSTOM_ARRAYS];
    af_array *outs[GA_MAX_CUSTOM_ARRAYS];
    for (unsigned i = 0; i < count; i++) in[i] = in_argument(&arguments[i]);
    for (unsigned i = 0; i < given; i++) results[i] = ga_none(), outs[i] = &outputs[i];
    if (!ga_failed()) ga_run_user_kernel(own, results, in);
    return ga_return_many((int)given, outs, results);
}

af_err afx_release_kernel(afx_kernel kernel) {
    GA_BEGIN();
    if (kernel && !ga_handle_free(kernel, ga_user_kernel_destroy))
        ga_fail(AF_ERR_ARG, "kernel is not a live kernel");
    return ga_end();
}
