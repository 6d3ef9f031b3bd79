// Expressions that each need a kernel of their own.
#pragma once

#include <gpuarray.h>

enum { EXPRESSION_STEPS = 9 }; // so 4^9 of them differ

// Each pair of the number's bits picks one operation on the s32 array x.
static inline af_array expression(af_array x, unsigned number) {
    static af_err (*const operations[])(af_array *, af_array, af_array, bool) = {af_add, af_sub, af_mul,
                                                                                 af_bitxor};
    for (int i = 0; i < EXPRESSION_STEPS; i++, number >>= 2)
        x = afx_binary("an operation", operations[number & 3], AFX_OPERAND(x), AFX_OPERAND(3));
    return x;
}

static inline int expression_of(int x, unsigned number) {
    for (int i = 0; i < EXPRESSION_STEPS; i++, number >>= 2)
        x = (int[]){x + 3, x - 3, x * 3, x ^ 3}[number & 3];
    return x;
}

// Evaluates one in the open scope. False if its values are wrong, or the scope has an error.
static inline bool expression_is_right(unsigned number) {
    int values[] = {5, -2, 11, 0, 7}, got[5] = {0};
    afx_get_data_ptr(got, expression(afx_create_array(values, afx_dims(5), s32), number));
    for (int i = 0; i < 5; i++)
        if (got[i] != expression_of(values[i], number)) return false;
    return !afx_error();
}
