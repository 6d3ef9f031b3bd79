/** @file Your own kernels: a few lines of C that run on every backend. docs/kernels.md is the guide. */
#pragma once

#include <af/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A kernel. Any thread may run it, on any backend and device. */
typedef void *afx_kernel;

/**
 * Makes a kernel of its text, which is copied. `parameters` is a list such as "in T x, f32 gain, out T y",
 * and `body` has C statements. Mistakes in the list give AF_ERR_ARG here. The body is compiled when it is
 * first run with each set of types.
 */
AFAPI af_err afx_create_kernel(afx_kernel *kernel, const char *name, const char *parameters,
                               const char *body);

/**
 * Gives a new array for each `out` parameter. `arguments` has the inputs and the numbers, in the order of
 * their parameters. A body that does not compile gives AF_ERR_ARG, with the compiler's message. On the CPU,
 * having no C compiler gives AF_ERR_NOT_CONFIGURED.
 */
AFAPI af_err afx_run_kernel(afx_kernel kernel, unsigned output_count, af_array *outputs, unsigned count,
                            const afx_operand *arguments);

/** Ends the handle. Arrays that the kernel has yet to compute still get their values. */
AFAPI af_err afx_release_kernel(afx_kernel kernel);

#ifdef __cplusplus
}
#endif

/** @cond */
// clang-format off
#define AFX_ARGUMENTS_1(x) AFX_OPERAND(x)
#define AFX_ARGUMENTS_2(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_1(__VA_ARGS__)
#define AFX_ARGUMENTS_3(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_2(__VA_ARGS__)
#define AFX_ARGUMENTS_4(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_3(__VA_ARGS__)
#define AFX_ARGUMENTS_5(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_4(__VA_ARGS__)
#define AFX_ARGUMENTS_6(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_5(__VA_ARGS__)
#define AFX_ARGUMENTS_7(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_6(__VA_ARGS__)
#define AFX_ARGUMENTS_8(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_7(__VA_ARGS__)
#define AFX_ARGUMENTS_9(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_8(__VA_ARGS__)
#define AFX_ARGUMENTS_10(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_9(__VA_ARGS__)
#define AFX_ARGUMENTS_11(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_10(__VA_ARGS__)
#define AFX_ARGUMENTS_12(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_11(__VA_ARGS__)
#define AFX_ARGUMENTS_13(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_12(__VA_ARGS__)
#define AFX_ARGUMENTS_14(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_13(__VA_ARGS__)
#define AFX_ARGUMENTS_15(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_14(__VA_ARGS__)
#define AFX_ARGUMENTS_16(x, ...) AFX_OPERAND(x), AFX_ARGUMENTS_15(__VA_ARGS__)
#define AFX_ARGUMENTS_BY(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) AFX_ARGUMENTS_##count
#define AFX_ARGUMENTS(...) \
    AFX_ARGUMENTS_BY(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)
// clang-format on
/** @endcond */

/** As afx_dims(), for up to 16 arrays and numbers. */
#define afx_arguments(...) AFX_LIST(afx_operand, AFX_ARGUMENTS(__VA_ARGS__))

/** The one output of a kernel, which the scope owns: afx_apply(kernel, x, 0.5). */
#define afx_apply(kernel, ...) afx_apply_arguments(kernel, afx_arguments(__VA_ARGS__))

/** The function behind afx_apply(). */
static inline af_array afx_apply_arguments(afx_kernel kernel, unsigned count, const afx_operand *arguments) {
    af_array out = NULL;
    return afx_error() ? NULL : afx_take(afx_run_kernel(kernel, 1, &out, count, arguments), &out);
}
