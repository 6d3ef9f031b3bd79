/** @file For the templates in other headers: passing numbers of any type to the C API and back. */
#pragma once

#include <complex>
#include <type_traits>

#include <af/array.h>

namespace af {
namespace detail {

/** A number of any type, held exactly. */
struct AFAPI Scalar {
    dtype type; /**< The element type that goes with its own. */
    double real, imag = 0;
    unsigned long long bits = 0; /**< An integer's value, modulo 2^64. */

    template <typename T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
    explicit Scalar(T value)
        : type(std::is_same<T, bool>::value || std::is_same<T, char>::value
                   ? b8
                   : integerType(sizeof(T), std::is_signed<T>::value)),
          real(static_cast<double>(value)), bits(static_cast<unsigned long long>(value)) {}
    template <typename T, typename std::enable_if<!std::is_integral<T>::value, int>::type = 0>
    explicit Scalar(T value) : type(f64), real(static_cast<double>(value)) {}
    template <typename T>
    explicit Scalar(std::complex<T> value) : Scalar(cdouble(value.real(), value.imag())) {}
    explicit Scalar(cfloat value) : Scalar(cdouble(value.real, value.imag)) {}
    explicit Scalar(cdouble value) : type(c64), real(value.real), imag(value.imag) {}
    explicit Scalar(half value);

    static constexpr dtype integerType(size_t size, bool sign) {
        return size == 1   ? (sign ? s8 : u8)
               : size == 2 ? (sign ? s16 : u16)
               : size == 4 ? (sign ? s32 : u32)
                           : (sign ? s64 : u64);
    }
};

AFAPI array constant(const Scalar &value, const dim4 &dims, dtype type);
/** The whole part, modulo 2^64. It throws if no integer of 64 bits holds that. */
AFAPI unsigned long long toInteger(double value);
AFAPI half toHalf(double value);

/** Makes a T of a result from the C API. */
template <typename T, bool integer = std::is_integral<T>::value && !std::is_same<T, bool>::value>
struct Number {
    static T of(double re, double) { return static_cast<T>(re); }
};
template <typename T> struct Number<T, true> {
    static T of(double re, double) { return static_cast<T>(toInteger(re)); }
};
template <typename T> struct Number<std::complex<T>, false> {
    static std::complex<T> of(double re, double im) { return {static_cast<T>(re), static_cast<T>(im)}; }
};
template <> struct Number<cfloat> {
    static cfloat of(double re, double im) { return {static_cast<float>(re), static_cast<float>(im)}; }
};
template <> struct Number<cdouble> {
    static cdouble of(double re, double im) { return {re, im}; }
};
template <> struct Number<half> {
    static half of(double re, double) { return toHalf(re); }
};

/** Calls a C function that gives a real and an imaginary part. */
template <typename T, typename Function, typename... Arguments>
T number(Function function, Arguments... arguments) {
    double re = 0, im = 0;
    check(function(&re, &im, arguments...));
    return Number<T>::of(re, im);
}

/** Whether T is an integer with more digits than a double, so that a result must not pass through one. */
template <typename T>
using IsWide = std::integral_constant<bool, std::is_integral<T>::value && (sizeof(T) > 4)>;

template <typename T> T firstOf(const array &integers, std::true_type) {
    return static_cast<T>(integers.as(u64).scalar<unsigned long long>());
}
template <typename T> T firstOf(const array &, std::false_type) {
    return T();
} // only so that the callers compile

/** As number(), but reduces integers to a wide T by the function that gives an array. */
template <typename T, typename ToHost, typename ToArray, typename... Arguments>
T exactNumber(ToHost toHost, ToArray toArray, const array &in, Arguments... arguments) {
    if (!IsWide<T>::value || !in.isinteger()) return number<T>(toHost, in.get(), arguments...);
    const array wide = in.type() == u64 ? in : in.as(s64);
    return firstOf<T>(array(ask(toArray, wide.get(), arguments...)), IsWide<T>());
}

/** The least or greatest element, and its position. */
template <typename T, typename Function> T extreme(Function function, unsigned *position, const array &in) {
    double re = 0, im = 0;
    check(function(&re, &im, position, in.get()));
    if (!IsWide<T>::value || !in.isinteger()) return Number<T>::of(re, im);
    return firstOf<T>(in(seq(*position, *position)), IsWide<T>());
}

} // namespace detail
} // namespace af
