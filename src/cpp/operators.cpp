// The operators, and the type that a number takes beside an array.
#include <climits>
#include <cmath>

#include "cpp/support.hpp"

namespace af {
namespace detail {
namespace {

bool isComplex(dtype type) { return type == c32 || type == c64; }
bool isFloating(dtype type) {
    return type == f16 || type == afx_bf16 || type == f32 || type == f64 || isComplex(type);
}
int bitsOf(dtype type) { return type == b8 ? 1 : CHAR_BIT * static_cast<int>(getSizeOf(type)); }

// Whether b8 or an integer type has this value.
bool holds(dtype type, double number) {
    const bool sign = type == s8 || type == s16 || type == s32 || type == s64;
    const double limit = std::ldexp(1, bitsOf(type) - sign);
    return number == std::trunc(number) && number < limit && number >= (sign ? -limit : 0);
}

dtype widestReal() { return isDoubleAvailable(getDevice()) ? f64 : f32; }

// For the free operators.
dtype operandType(dtype other, const Scalar &number) {
    if (number.type == c64) return other == f64 || other == c64 ? c64 : c32;
    if (isFloating(other)) return other;
    if (number.type == f64) return other == s64 || other == u64 ? widestReal() : f32;
    // A char goes with b8, but as a number it may be more than true or false.
    if (number.type == b8 && !holds(b8, number.real)) return Scalar::integerType(1, CHAR_MIN < 0);
    return number.type;
}

// The array's type if that has the number. Otherwise a floating one that has both it and the array's values.
dtype holdingType(dtype other, double number) {
    if (isFloating(other) || holds(other, number)) return other;
    return bitsOf(other) <= bitsOf(s16) ? f32 : widestReal();
}

// A constant in the shape of another array, which may have more dimensions than a dim4.
array filledLike(const array &other, const Scalar &number, dtype type) {
    dim_t d[AF_MAX_DIMS];
    if (af_get_dims(d, d + 1, d + 2, d + 3, other.get()) == AF_SUCCESS)
        return constant(number, dim4(AF_MAX_DIMS, d), type);
    const array one = constant(number, dim4(1), type),
                nowhere = make(af_neq, other.get(), other.get(), false);
    return make(af_select, nowhere.get(), one.get(), one.get());
}

array operandFor(const array &other, const Scalar &number) {
    return filledLike(other, number, operandType(other.type(), number));
}

array apply(Binary op, const array &lhs, const array &rhs) {
    return make(op, lhs.get(), rhs.get(), gforGet());
}
// Not inlined into each of the operators' many forms.
[[gnu::noinline]] array apply(Binary op, const array &lhs, const Scalar &rhs) {
    return apply(op, lhs, operandFor(lhs, rhs));
}
[[gnu::noinline]] array apply(Binary op, const Scalar &lhs, const array &rhs) {
    return apply(op, operandFor(rhs, lhs), rhs);
}

} // namespace

array argumentFor(const array &other, double number) {
    const dtype type = other.type();
    const dtype own = type == c32 ? f32 : type == c64 ? f64 : holdingType(type, number);
    return filledLike(other, Scalar(number), own);
}

array compound(Binary op, const array &lhs, const array &rhs) { return apply(op, lhs, rhs); }

array compound(Binary op, const array &lhs, const Scalar &rhs) {
    const dtype type = lhs.type();
    if (isFloating(type) || rhs.type == c64) return apply(op, lhs, rhs);
    if (rhs.type == f64 || holds(type, rhs.real))
        return apply(op, lhs, filledLike(lhs, rhs, holdingType(type, rhs.real)));
    // As in C++, an integer beyond the type's range takes part whole, and the result wraps.
    return apply(op, lhs, rhs).as(type);
}

} // namespace detail
using namespace detail;

#define DEFINE_MIXED(Type, op, function)                                                                     \
    array operator op(const array &lhs, const Type &rhs) { return apply(function, lhs, Scalar(rhs)); }       \
    array operator op(const Type &lhs, const array &rhs) { return apply(function, Scalar(lhs), rhs); }
#define DEFINE(op, function)                                                                                 \
    array operator op(const array &lhs, const array &rhs) { return apply(function, lhs, rhs); }              \
    AFX_SCALAR_TYPES(DEFINE_MIXED, op, function)
AFX_BINARY_OPERATORS(DEFINE)
#undef DEFINE
#undef DEFINE_MIXED

#define DEFINE_MIXED(Type, op, function)                                                                     \
    array &array::operator op(const Type &value) { return *this = compound(function, *this, Scalar(value)); }
#define DEFINE(op, function)                                                                                 \
    array &array::operator op(const array &value) { return *this = compound(function, *this, value); }       \
    AFX_SCALAR_TYPES(DEFINE_MIXED, op, function)
AFX_COMPOUND_OPERATORS(DEFINE)
#undef DEFINE
#undef DEFINE_MIXED

#define DEFINE(Type, unused)                                                                                 \
    array &array::operator=(const Type &value) { return *this = filledLike(*this, Scalar(value), type()); }
AFX_SCALAR_TYPES(DEFINE, none)
#undef DEFINE

array array::operator-() const { return filledLike(*this, Scalar(0), type()) - *this; }
array array::operator!() const { return make(af_not, arr); }
array array::operator~() const { return make(af_bitnot, arr); }

array clamp(const array &in, const array &lo, double hi) { return clamp(in, lo, argumentFor(in, hi)); }
array clamp(const array &in, double lo, const array &hi) { return clamp(in, argumentFor(in, lo), hi); }
array clamp(const array &in, double lo, double hi) {
    return clamp(in, argumentFor(in, lo), argumentFor(in, hi));
}

} // namespace af
