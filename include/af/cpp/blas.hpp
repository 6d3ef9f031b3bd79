/** @file Products and transposes. */
#pragma once

#include <af/array.h>
#include <af/cpp/numbers.hpp>

namespace af {

/** As af_matmul(). */
AFAPI array matmul(const array &lhs, const array &rhs, matProp optLhs = AF_MAT_NONE,
                   matProp optRhs = AF_MAT_NONE);

/** A product with the operands marked T transposed. */
AFAPI array matmulNT(const array &lhs, const array &rhs);
AFAPI array matmulTN(const array &lhs, const array &rhs);
AFAPI array matmulTT(const array &lhs, const array &rhs);

/** A product of several, which forms the smaller partial product first. */
AFAPI array matmul(const array &a, const array &b, const array &c);
AFAPI array matmul(const array &a, const array &b, const array &c, const array &d);

/** As af_dot(). */
AFAPI array dot(const array &lhs, const array &rhs, matProp optLhs = AF_MAT_NONE,
                matProp optRhs = AF_MAT_NONE);

/** As af_transpose(). */
AFAPI array transpose(const array &in, bool conjugate = false);

/** As af_transpose_inplace(). */
AFAPI void transposeInPlace(array &in, bool conjugate = false);

/** As af_dot_all(). */
template <typename T>
T dot(const array &lhs, const array &rhs, matProp optLhs = AF_MAT_NONE, matProp optRhs = AF_MAT_NONE) {
    return detail::number<T>(af_dot_all, lhs.get(), rhs.get(), optLhs, optRhs);
}

} // namespace af
