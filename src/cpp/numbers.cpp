// Numbers on the host: constants, conversions and complex arithmetic.
#include <cmath>
#include <limits>

#include "cpp/support.hpp"

namespace af {

const double NaN = std::numeric_limits<double>::quiet_NaN();
const double Inf = std::numeric_limits<double>::infinity();
const double Pi = M_PI;

namespace detail {

static double toDouble(half value) {
    const int fractionBits = 10, bias = 15, special = 31; // of IEEE 754's binary16
    const int exponent = value.exponent, fraction = value.fraction;
    const double size = exponent == special ? (fraction ? NaN : Inf)
                        : exponent == 0
                            ? std::ldexp(fraction, 1 - bias - fractionBits)
                            : std::ldexp(fraction + (1 << fractionBits), exponent - bias - fractionBits);
    return value.sign ? -size : size;
}

Scalar::Scalar(half value) : Scalar(toDouble(value)) {}

half toHalf(double value) { return af::constant(value, 1, f16).scalar<half>(); }

unsigned long long toInteger(double value) {
    if (!(value >= -std::ldexp(1, 63) && value < std::ldexp(1, 64)))
        fail(AF_ERR_ARG, "the result is " + std::to_string(value) + ", which no integer holds");
    return value < 0 ? static_cast<long long>(value) : static_cast<unsigned long long>(value);
}

array constant(const Scalar &value, const dim4 &dims, dtype type) {
    // char is the type of b8's elements, so it is stored as it is, as it would be from a pointer.
    if (type == b8 && value.type == b8 && value.bits > 1 && dims.ndims())
        return tile(array({static_cast<char>(value.bits)}), dims);
    const bool integer = value.type != f64 && value.type != c64;
    if (integer && type == s64)
        return make(af_constant_long, static_cast<long long>(value.bits), AF_MAX_DIMS, dims.get());
    if (integer && type == u64) return make(af_constant_ulong, value.bits, AF_MAX_DIMS, dims.get());
    if (type == c32 || type == c64)
        return make(af_constant_complex, value.real, value.imag, AF_MAX_DIMS, dims.get(), type);
    return make(af_constant, value.real, AF_MAX_DIMS, dims.get(), type);
}

} // namespace detail

template <typename Real> static std::complex<Real> standard(cdouble z) {
    return {Real(z.real), Real(z.imag)};
}
template <typename Real> static std::complex<Real> standard(cfloat z) { return {z.real, z.imag}; }
template <typename Real> static Real standard(double x) { return Real(x); }

#define DEFINE(op, Result, Left, Right)                                                                      \
    Result operator op(const Left &lhs, const Right &rhs) {                                                  \
        const auto z = standard<decltype(Result::real)>(lhs) op standard<decltype(Result::real)>(rhs);       \
        return {z.real(), z.imag()};                                                                         \
    }
AFX_COMPLEX_OPERATORS(DEFINE)
#undef DEFINE

template <typename Real, typename Complex> static std::istream &read(std::istream &is, Complex &out) {
    std::complex<Real> z;
    if (is >> z) out = {z.real(), z.imag()};
    return is;
}

#define DEFINE(Complex, Real)                                                                                \
    Real real(Complex val) { return val.real; }                                                              \
    Real imag(Complex val) { return val.imag; }                                                              \
    Real abs(const Complex &val) { return std::hypot(val.real, val.imag); }                                  \
    Complex conj(const Complex &val) { return {val.real, -val.imag}; }                                       \
    bool operator==(const Complex &lhs, const Complex &rhs) {                                                \
        return lhs.real == rhs.real && lhs.imag == rhs.imag;                                                 \
    }                                                                                                        \
    bool operator!=(const Complex &lhs, const Complex &rhs) { return !(lhs == rhs); }                        \
    std::istream &operator>>(std::istream &is, Complex &in) { return read<Real>(is, in); }                   \
    std::ostream &operator<<(std::ostream &os, const Complex &in) {                                          \
        return os << '(' << in.real << ", " << in.imag << ')';                                               \
    }
DEFINE(cfloat, float)
DEFINE(cdouble, double)
#undef DEFINE

} // namespace af
