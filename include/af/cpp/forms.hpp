/** @file Lists from which the operators are declared and defined. */
#pragma once

// clang-format off
/** Calls X(type, ...) for each type of number that an operator takes. */
#define AFX_SCALAR_TYPES(X, ...) \
    X(bool, __VA_ARGS__) X(char, __VA_ARGS__) X(signed char, __VA_ARGS__) X(unsigned char, __VA_ARGS__) \
    X(short, __VA_ARGS__) X(unsigned short, __VA_ARGS__) X(int, __VA_ARGS__) X(unsigned, __VA_ARGS__) \
    X(long, __VA_ARGS__) X(unsigned long, __VA_ARGS__) X(long long, __VA_ARGS__) \
    X(unsigned long long, __VA_ARGS__) X(float, __VA_ARGS__) X(double, __VA_ARGS__) \
    X(cfloat, __VA_ARGS__) X(cdouble, __VA_ARGS__)

/** Calls X(operator, C function) for each operator of two operands. */
#define AFX_BINARY_OPERATORS(X) \
    X(+, af_add) X(-, af_sub) X(*, af_mul) X(/, af_div) X(%, af_mod) X(==, af_eq) X(!=, af_neq) \
    X(<, af_lt) X(<=, af_le) X(>, af_gt) X(>=, af_ge) X(&&, af_and) X(||, af_or) X(&, af_bitand) \
    X(|, af_bitor) X(^, af_bitxor) X(<<, af_bitshiftl) X(>>, af_bitshiftr)

/** Likewise for each compound assignment. */
#define AFX_COMPOUND_OPERATORS(X) \
    X(+=, af_add) X(-=, af_sub) X(*=, af_mul) X(/=, af_div)

/** Calls X(type, method, C function) for each question that both an array and a proxy answer. */
#define AFX_QUERIES(X) \
    X(dim_t, elements, af_get_elements) X(dtype, type, af_get_type) X(unsigned, numdims, af_get_numdims) \
    X(size_t, allocated, af_get_allocated_bytes) X(bool, isempty, af_is_empty) \
    X(bool, isscalar, af_is_scalar) X(bool, isvector, af_is_vector) X(bool, isrow, af_is_row) \
    X(bool, iscolumn, af_is_column) X(bool, iscomplex, af_is_complex) X(bool, isdouble, af_is_double) \
    X(bool, issingle, af_is_single) X(bool, ishalf, af_is_half) \
    X(bool, isrealfloating, af_is_realfloating) X(bool, isfloating, af_is_floating) \
    X(bool, isinteger, af_is_integer) X(bool, isbool, af_is_bool) X(bool, issparse, af_is_sparse)
// clang-format on
