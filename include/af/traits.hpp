/** @file The element type that goes with each of C++'s types. */
#pragma once

#include <af/complex.h>
#include <af/defines.h>
#include <af/half.h>

#ifdef AFX_CPP_LAYER
#include <complex>

namespace af {

/** af_type is the element type that holds a T, and ctype is the one that constant() makes of it by default.
 */
template <typename T> struct dtype_traits;

#define AFX_TRAITS(T, type, constant, Base, name)                                                            \
    template <> struct dtype_traits<T> {                                                                     \
        enum { af_type = type, ctype = constant };                                                           \
        typedef Base base_type;                                                                              \
        static const char *getName() { return name; }                                                        \
    };
AFX_TRAITS(float, f32, f32, float, "float")
AFX_TRAITS(double, f64, f32, double, "double")
AFX_TRAITS(half, f16, f16, half, "half")
AFX_TRAITS(cfloat, c32, c32, float, "std::complex<float>")
AFX_TRAITS(cdouble, c64, c64, double, "std::complex<double>")
AFX_TRAITS(std::complex<float>, c32, c32, float, "std::complex<float>")
AFX_TRAITS(std::complex<double>, c64, c64, double, "std::complex<double>")
AFX_TRAITS(char, b8, f32, char, "char")
AFX_TRAITS(signed char, s8, f32, signed char, "schar")
AFX_TRAITS(unsigned char, u8, f32, unsigned char, "uchar")
AFX_TRAITS(short, s16, s16, short, "short")
AFX_TRAITS(unsigned short, u16, u16, unsigned short, "ushort")
AFX_TRAITS(int, s32, f32, int, "int")
AFX_TRAITS(unsigned, u32, f32, unsigned, "uint")
AFX_TRAITS(long long, s64, s64, long long, "long")
AFX_TRAITS(unsigned long long, u64, u64, unsigned long long, "ulong")
#undef AFX_TRAITS

} // namespace af
#endif
