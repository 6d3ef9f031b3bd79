/** @file Complex numbers on the host. */
#pragma once

#include <istream>
#include <ostream>

#include <af/defines.h>

namespace af {

/** One element of a c32 array. */
struct af_cfloat {
    float real, imag;
    constexpr af_cfloat(float re = 0, float im = 0) : real(re), imag(im) {}
};

/** One element of a c64 array. */
struct af_cdouble {
    double real, imag;
    constexpr af_cdouble(double re = 0, double im = 0) : real(re), imag(im) {}
};

typedef af_cfloat cfloat;
typedef af_cdouble cdouble;

/** Streams use the form "(1, 2)". */
#define AFX_DECLARE(Complex, Real)                                                                           \
    AFAPI Real real(Complex val);                                                                            \
    AFAPI Real imag(Complex val);                                                                            \
    AFAPI Real abs(const Complex &val);                                                                      \
    AFAPI Complex conj(const Complex &val);                                                                  \
    AFAPI bool operator==(const Complex &lhs, const Complex &rhs);                                           \
    AFAPI bool operator!=(const Complex &lhs, const Complex &rhs);                                           \
    AFAPI std::istream &operator>>(std::istream &is, Complex &in);                                           \
    AFAPI std::ostream &operator<<(std::ostream &os, const Complex &in);
AFX_DECLARE(cfloat, float)
AFX_DECLARE(cdouble, double)
#undef AFX_DECLARE

// clang-format off
/** Calls X(operator, result, left, right) for each form of an operator. */
#define AFX_COMPLEX_FORMS(X, op) \
    X(op, cfloat, cfloat, cfloat) X(op, cfloat, cfloat, double) X(op, cfloat, double, cfloat) \
    X(op, cdouble, cdouble, cdouble) X(op, cdouble, cdouble, double) X(op, cdouble, double, cdouble) \
    X(op, cdouble, cfloat, cdouble) X(op, cdouble, cdouble, cfloat)
#define AFX_COMPLEX_OPERATORS(X) \
    AFX_COMPLEX_FORMS(X, +) AFX_COMPLEX_FORMS(X, -) AFX_COMPLEX_FORMS(X, *) AFX_COMPLEX_FORMS(X, /)
// clang-format on

#define AFX_DECLARE(op, Result, Left, Right) AFAPI Result operator op(const Left &lhs, const Right &rhs);
AFX_COMPLEX_OPERATORS(AFX_DECLARE)
#undef AFX_DECLARE

} // namespace af

// Where C has them.
using af::af_cdouble;
using af::af_cfloat;
