// ArrayFire's headers only declare their templates, so a program built against them looks for these here.
#include "cpp/support.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// Such programs also use the type of the `half` library, by this name and with this layout.
namespace half_float {
class half {
    af_half value;

  public:
    explicit half(double number) : value(af::detail::toHalf(number)) {}
    half() = default;
    explicit operator double() const { return af::detail::Scalar(value).real; }
};
} // namespace half_float
struct __half;

namespace af {

template <> struct dtype_traits<half_float::half> : dtype_traits<half> {};

#define POINTER(T)                                                                                           \
    template T *array::device<T>() const;                                                                    \
    template T *array::array_proxy::device<T>() const;

#define ELEMENT(T)                                                                                           \
    POINTER(T)                                                                                               \
    template array::array(const dim4 &, const T *, source);                                                  \
    template array::array(dim_t, const T *, source);                                                         \
    template array::array(dim_t, dim_t, const T *, source);                                                  \
    template array::array(dim_t, dim_t, dim_t, const T *, source);                                           \
    template array::array(dim_t, dim_t, dim_t, dim_t, const T *, source);                                    \
    template T *array::host<T>() const;                                                                      \
    template T array::scalar<T>() const;                                                                     \
    template void array::write<T>(const T *, size_t, source);                                                \
    template T *array::array_proxy::host<T>() const;                                                         \
    template T array::array_proxy::scalar<T>() const;                                                        \
    template T *alloc<T>(size_t);                                                                            \
    template T *pinned<T>(size_t);                                                                           \
    template T *allocHost<T>(size_t);

#define NUMBER(T, unused)                                                                                    \
    template array constant<T>(T, const dim4 &, dtype);                                                      \
    template array constant<T>(T, dim_t, dtype);                                                             \
    template array constant<T>(T, dim_t, dim_t, dtype);                                                      \
    template array constant<T>(T, dim_t, dim_t, dim_t, dtype);                                               \
    template array constant<T>(T, dim_t, dim_t, dim_t, dim_t, dtype);                                        \
    template T sum<T>(const array &);                                                                        \
    template T sum<T>(const array &, double);                                                                \
    template T product<T>(const array &);                                                                    \
    template T product<T>(const array &, double);                                                            \
    template T mul<T>(const array &);                                                                        \
    template T min<T>(const array &);                                                                        \
    template T max<T>(const array &);                                                                        \
    template void min<T>(T *, unsigned *, const array &);                                                    \
    template void max<T>(T *, unsigned *, const array &);                                                    \
    template T allTrue<T>(const array &);                                                                    \
    template T anyTrue<T>(const array &);                                                                    \
    template T alltrue<T>(const array &);                                                                    \
    template T anytrue<T>(const array &);                                                                    \
    template T count<T>(const array &);                                                                      \
    template T mean<T>(const array &);                                                                       \
    template T mean<T>(const array &, const array &);                                                        \
    template T var<T>(const array &, bool);                                                                  \
    template T var<T>(const array &, af_var_bias);                                                           \
    template T var<T>(const array &, const array &);                                                         \
    template T stdev<T>(const array &);                                                                      \
    template T stdev<T>(const array &, af_var_bias);                                                         \
    template T median<T>(const array &);                                                                     \
    template T corrcoef<T>(const array &, const array &);                                                    \
    template T det<T>(const array &);                                                                        \
    template T dot<T>(const array &, const array &, matProp, matProp);

POINTER(void)
POINTER(_cl_mem)
POINTER(_cl_mem *)
POINTER(__half)
ELEMENT(char)
ELEMENT(signed char)
ELEMENT(unsigned char)
ELEMENT(short)
ELEMENT(unsigned short)
ELEMENT(int)
ELEMENT(unsigned)
ELEMENT(long long)
ELEMENT(unsigned long long)
ELEMENT(float)
ELEMENT(double)
ELEMENT(cfloat)
ELEMENT(cdouble)
ELEMENT(half)
ELEMENT(half_float::half)
AFX_SCALAR_TYPES(NUMBER, none)
NUMBER(half, none)
NUMBER(half_float::half, none)

} // namespace af
