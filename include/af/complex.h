/** @file Host types of complex elements. */
#pragma once

#include <af/defines.h>

#ifdef AFX_CPP_LAYER
extern "C++" {
#include <af/cpp/complex.hpp>
}
#else
/** One element of a c32 array. */
typedef struct af_cfloat {
    float real; /**< The real part. */
    float imag; /**< The imaginary part. */
} af_cfloat;

/** One element of a c64 array. */
typedef struct af_cdouble {
    double real; /**< The real part. */
    double imag; /**< The imaginary part. */
} af_cdouble;
#endif
